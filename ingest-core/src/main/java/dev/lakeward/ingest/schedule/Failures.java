package dev.lakeward.ingest.schedule;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.monitor.TableStats;
import java.time.Duration;

/** Counts a table's failures in a row, tells of them, and says what follows each. */
final class Failures {
    private static final Duration AFTER_AN_EXCUSE = Duration.ofSeconds(2);
    private static final int EXCUSES_BEFORE_A_STALL = 10;

    private final TableStats stats;
    private final Ownership ownership;
    private long failures;
    private long excuses;

    Failures(TableStats stats, Ownership ownership) {
        this.stats = stats;
        this.ownership = ownership;
    }

    /** The step is only deferred if the failure says nothing about the table. */
    Next after(Failure failure, ErrorPolicy policy) {
        if (ownership.excuses(failure)) {
            if (++excuses == EXCUSES_BEFORE_A_STALL) {
                stats.recordStall(failure.getMessage());
            }
            return new Next.Deferred(AFTER_AN_EXCUSE);
        }
        ErrorPolicy.Decision decision = policy.decide(failure.kind(), ++failures);
        stats.recordFailure(decision.state(), failure, decision.consequence());
        return decision.next();
    }

    void forget() {
        failures = 0;
        excuses = 0;
    }
}
