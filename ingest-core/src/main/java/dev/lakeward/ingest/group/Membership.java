package dev.lakeward.ingest.group;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.config.ServiceConfig;
import dev.lakeward.ingest.kafka.GroupClients;
import dev.lakeward.ingest.util.Log;
import dev.lakeward.ingest.util.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.Metric;
import org.jspecify.annotations.Nullable;

/** Keeps an instance in its Kafka group, by a consumer that reads no topic. */
public final class Membership implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(250);
    private static final Duration TO_LEAVE = Duration.ofSeconds(2);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(2);
    private static final Pattern NO_TOPIC = Pattern.compile("(?!)");

    private final ServiceConfig.Group group;
    private final Supplier<KafkaConfig> kafka;
    private final Tenure tenure;
    private final CountDownLatch leaving = new CountDownLatch(1);
    private final CompletableFuture<Boolean> left = new CompletableFuture<>();
    private volatile @Nullable String problem;
    private volatile boolean hasJoined;

    /**
     * Makes a member that has yet to join.
     *
     * @param kafka gives the client's settings as they are now
     */
    public Membership(ServiceConfig.Group group, Supplier<KafkaConfig> kafka, Runnable onShare) {
        this.group = group;
        this.kafka = kafka;
        this.tenure = new Tenure(group.timeout(), System::nanoTime, onShare);
    }

    public Tenure tenure() {
        return tenure;
    }

    public void join() {
        hasJoined = true;
        Threads.background("group").execute(() -> {
            try {
                boolean stays = leaving.getCount() > 0;
                while (stays) {
                    takePart();
                    stays = !leaving.await(AFTER_FAILURE.toMillis(), TimeUnit.MILLISECONDS);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                left.complete(true);
            }
        });
    }

    /** Why the instance may write no table; empty if it is in touch with its group. */
    public Optional<String> problem() {
        return tenure.isValid()
                ? Optional.empty()
                : Optional.of(requireNonNullElse(
                        problem,
                        "it waits for the coordinator of the Kafka group " + group.name() + " at " + kafka.get()));
    }

    /** Whether an error has ended the thread, so that only a restart brings the instance back. */
    public boolean hasDied() {
        return left.isDone() && leaving.getCount() > 0;
    }

    /** Leaves the group, whose other instances take the tables at once. They must be closed by now. */
    @Override
    public void close() {
        leaving.countDown();
        left.completeOnTimeout(false, hasJoined ? 2 * TO_LEAVE.toSeconds() : 0, TimeUnit.SECONDS)
                .join();
    }

    private void takePart() {
        KafkaConfig settings = kafka.get();
        KafkaConsumer<byte[], byte[]> consumer = null;
        try {
            tenure.tick(false);
            consumer = GroupClients.member(
                    settings,
                    group,
                    Map.of(
                            "partition.assignment.strategy",
                            List.of(TableAssignor.class),
                            TableAssignor.TENURE,
                            tenure));
            consumer.subscribe(NO_TOPIC);
            poll(consumer, settings);
        } catch (RuntimeException e) {
            Log.trace("job", e);
            String cause = GroupClients.explain(group, e).getMessage();
            if (!cause.equals(problem)) {
                Log.error("job", cause);
            }
            problem = cause;
        } finally {
            if (consumer != null) {
                leave(consumer);
            }
        }
    }

    private void poll(KafkaConsumer<byte[], byte[]> consumer, KafkaConfig settings) {
        Metric answers = consumer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("heartbeat-total"))
                .findFirst()
                .orElseThrow();
        Object heard = answers.metricValue();
        // A client that works keeps its settings, since leaving would move its tables.
        while (leaving.getCount() > 0 && (tenure.isValid() || settings.equals(kafka.get()))) {
            consumer.poll(POLL);
            Object now = answers.metricValue();
            tenure.tick(!now.equals(heard));
            heard = now;
            if (tenure.isValid()) {
                problem = null;
            }
            if (tenure.needsJoin()) {
                consumer.enforceRebalance();
            }
        }
    }

    private void leave(KafkaConsumer<byte[], byte[]> consumer) {
        tenure.giveUp();
        try {
            consumer.close(TO_LEAVE);
        } catch (RuntimeException e) {
            // The coordinator then waits for the timeout.
            Log.trace("job", e);
        }
    }
}
