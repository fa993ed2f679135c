package dev.lakeward.ingest.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.batch.CommitResult;
import dev.lakeward.ingest.batch.task.RecordCounts;
import dev.lakeward.ingest.config.FlushConfig;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Write;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class BatchTriggerTest {
    private static final long SECOND = 1_000_000_000L;
    private static final FlushConfig NO_THRESHOLDS = new FlushConfig(Long.MAX_VALUE, 128 << 20, null);

    private final BatchTrigger thresholds =
            new BatchTrigger(Duration.ofSeconds(1), new FlushConfig(100, 10_000, Duration.ofSeconds(30)), () -> 1);

    @Test
    void batchesStartNoCloserThanTheLeastInterval() {
        BatchTrigger trigger = new BatchTrigger(Duration.ofSeconds(60), NO_THRESHOLDS, () -> 1);
        assertThat(trigger.waitBefore(1, 0)).isZero();
        trigger.began(0, 0);
        trigger.estimateFrom(batch(1, 10));
        assertThat(trigger.waitBefore(1_000_000, 58 * SECOND)).hasSeconds(2);
        assertThat(trigger.waitBefore(1, 60 * SECOND)).isZero();
    }

    @Test
    void idleTablesLookAtTheSameMoments() {
        BatchTrigger trigger = new BatchTrigger(Duration.ofSeconds(60), NO_THRESHOLDS, () -> 1);
        assertThat(trigger.waitBefore(0, 11 * SECOND)).hasSeconds(4);
        assertThat(trigger.waitBefore(0, 13 * SECOND)).hasSeconds(2);
    }

    @Test
    void thousandsOfTablesLookLessOftenAndTogetherAlsoAfterABatch() {
        BatchTrigger trigger = new BatchTrigger(Duration.ofSeconds(60), NO_THRESHOLDS, () -> 2000);
        assertThat(trigger.waitBefore(0, 11 * SECOND)).hasSeconds(9);

        trigger.began(23 * SECOND, 0);

        assertThat(trigger.waitBefore(0, 24 * SECOND)).hasSeconds(16);
    }

    @Test
    void theCountStartsABatch() {
        assertThat(thresholds.waitBefore(99, 0)).isPositive();
        assertThat(thresholds.waitBefore(100, 0)).isZero();
    }

    @Test
    void theSizeIsEstimatedFromTheLastBatch() {
        assertThat(thresholds.needsSample(1)).isTrue();
        thresholds.began(0, 0);
        thresholds.estimateFrom(batch(10, 5000));
        assertThat(thresholds.needsSample(1)).isFalse();
        assertThat(thresholds.waitBefore(19, SECOND)).isPositive();
        assertThat(thresholds.waitBefore(20, SECOND)).isZero();
    }

    @Test
    void theIntervalCountsFromTheFirstRecordThatWaits() {
        thresholds.waitBefore(0, 0);
        thresholds.waitBefore(1, 100 * SECOND);
        assertThat(thresholds.waitBefore(2, 129 * SECOND)).isPositive();
        assertThat(thresholds.waitBefore(2, 130 * SECOND)).isZero();
    }

    private static CommitResult batch(long records, long bytes) {
        return new CommitResult(
                Position.of("t", null, Map.of()),
                new RecordCounts(records, bytes, records, 0, 0, 0, 0, 0, 0),
                records,
                new Write.Written(1, bytes),
                Optional.empty());
    }
}
