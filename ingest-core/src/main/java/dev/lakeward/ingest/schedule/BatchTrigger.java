package dev.lakeward.ingest.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.batch.CommitResult;
import dev.lakeward.ingest.config.FlushConfig;
import java.time.Duration;
import java.util.function.IntSupplier;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** When a table of a continuous job starts its next batch. Times are those of {@link System#nanoTime}. */
final class BatchTrigger {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(5);

    /** A look costs the job and the brokers time for each topic, so a job with more tables than this looks less often. */
    private static final int TABLES_OF_A_LOOK = 500;

    private final Duration minInterval;
    private final FlushConfig flush;
    private final IntSupplier tables;
    private @Nullable Long lastStart;
    private @Nullable Long pendingSince;
    private double bytesPerRecord;

    BatchTrigger(Duration minInterval, FlushConfig flush, IntSupplier tables) {
        this.tables = tables;
        this.minInterval = minInterval;
        this.flush = flush;
    }

    /** The time until the next look at the topic, or zero if a batch is due now. */
    synchronized Duration waitBefore(long lag, long now) {
        pendingSince = lag == 0 ? null : requireNonNullElse(pendingSince, now);
        long rest = lastStart == null ? 0 : lastStart + minInterval.toNanos() - now;
        // All tables look at the same moments, so that they share one request.
        long step = ObjectUtils.min(
                        minInterval,
                        BETWEEN_LOOKS.multipliedBy(1L + Math.max(0, tables.getAsInt() - 1) / TABLES_OF_A_LOOK))
                .toNanos();
        long nextLook = step - Math.floorMod(now, step);
        if (rest > 0) {
            return Duration.ofNanos(rest <= step ? rest : nextLook);
        }
        if (pendingSince == null) {
            return Duration.ofNanos(nextLook);
        }
        if (flush.interval() == null || lag >= flush.count() || lag * bytesPerRecord >= flush.size()) {
            return Duration.ZERO;
        }
        return Duration.ofNanos(
                Math.max(0, Math.min(nextLook, pendingSince + flush.interval().toNanos() - now)));
    }

    /** Whether the size threshold has nothing to estimate from. */
    synchronized boolean needsSample(long lag) {
        return lag > 0 && flush.interval() != null && bytesPerRecord == 0;
    }

    synchronized void estimate(double bytes) {
        bytesPerRecord = Math.max(1, bytes);
    }

    /** Takes note of a batch that began at this time, and that has left this lag. */
    synchronized void began(long start, long lag) {
        lastStart = start;
        pendingSince = lag == 0 ? null : pendingSince;
    }

    synchronized void estimateFrom(CommitResult batch) {
        if (batch.rows() > 0) {
            // A small file is mostly its footer, and Hudi counts the rows that it rewrote.
            estimate((double) Math.min(batch.written().bytes(), batch.decoded().bytes())
                    / batch.decoded().records());
        }
    }

    synchronized boolean hasRested(Duration time, long now) {
        return lastStart != null && now - lastStart > time.toNanos();
    }
}
