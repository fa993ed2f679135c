package dev.lakeward.ingest.web;

import dev.lakeward.ingest.error.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Something from storage that is read again in the background when it is asked for and has grown old. So nothing is read while nobody looks. */
final class Cached<T> {
    /** A request waits this long for a reading, and then takes the last one. */
    private static final Duration PATIENCE = Duration.ofMillis(400);

    private static final int LIFETIMES_SHOWN = 5;

    private final Duration lifetime;
    private final Executor threads;
    private final Supplier<T> reader;
    private CompletableFuture<?> reading = CompletableFuture.completedFuture(null);
    private volatile Instant outdatedAt = Instant.MIN;
    private volatile Instant uselessAt = Instant.MIN;
    private volatile @Nullable T value;
    private volatile @Nullable String problem;

    Cached(Duration lifetime, Executor threads, Supplier<T> reader) {
        this.threads = threads;
        this.lifetime = lifetime;
        this.reader = reader;
    }

    /** Empty unless a reading has succeeded lately. */
    Optional<T> get() {
        refresh()
                .copy()
                .completeOnTimeout(null, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return Optional.ofNullable(value).filter(unused -> Instant.now().isBefore(uselessAt));
    }

    /** Why the last reading failed. */
    Optional<String> problem() {
        return Optional.ofNullable(problem);
    }

    private synchronized CompletableFuture<?> refresh() {
        if (reading.isDone() && Instant.now().isAfter(outdatedAt)) {
            reading = CompletableFuture.supplyAsync(reader, threads).handle((read, thrown) -> {
                if (thrown == null) {
                    value = read;
                    uselessAt = Instant.now().plus(lifetime.multipliedBy(LIFETIMES_SHOWN));
                }
                problem = thrown == null ? null : Failure.of(thrown).getMessage();
                outdatedAt = Instant.now().plus(lifetime);
                return true;
            });
        }
        return reading;
    }
}
