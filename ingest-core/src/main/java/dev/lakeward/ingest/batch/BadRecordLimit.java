package dev.lakeward.ingest.batch;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.error.Failure;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Stops a table whose share of bad records passes {@code ingest.error.max.bad.share}. A small batch is judged together
 * with the batches before it, so that a single bad record does not count as 100%.
 */
final class BadRecordLimit {
    /** A batch of fewer records is topped up to this many with earlier ones. */
    private static final double WINDOW = 1000;

    /** With no setting, only a topic that is plainly misread stops its table. */
    private static final double DEFAULT_LIMIT = 0.9;

    private static final int FEWEST_BAD_BY_DEFAULT = 100;

    private final double limit;
    private final int fewestBad;
    private double records;
    private double bad;

    BadRecordLimit(@Nullable Double limit) {
        this.limit = requireNonNullElse(limit, DEFAULT_LIMIT);
        this.fewestBad = limit == null ? FEWEST_BAD_BY_DEFAULT : 0;
    }

    void check(long batchRecords, long batchBad, @Nullable String firstError) {
        double weightOfEarlier = records == 0 ? 0 : Math.min(1, Math.max(0, WINDOW - batchRecords) / records);
        records = records * weightOfEarlier + batchRecords;
        bad = bad * weightOfEarlier + batchBad;
        if (batchBad > 0 && bad >= fewestBad && bad / records > limit) {
            throw Failure.fault(String.format(
                    Locale.ROOT,
                    "%d of the batch's %d records are bad, a share of %.3f, above ingest.error.max.bad.share=%s. The first is at %s. Nothing is lost; mend the cause, or raise the share",
                    batchBad,
                    batchRecords,
                    bad / records,
                    limit,
                    firstError));
        }
    }
}
