package dev.lakeward.ingest.config;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The topics and how they are read.
 * @param merges whether several topics feed the table, or may come to
 * @param offsetReset null where the user has not chosen
 * @param resetsTableWithRows whether {@code offsetReset} also places a table that has rows. The common file's does not.
 * @param minPartitions null where the job should choose
 */
public record SourceConfig(
        List<String> topics,
        boolean merges,
        KafkaConfig kafka,
        @Nullable OffsetReset offsetReset,
        boolean resetsTableWithRows,
        @Nullable String checkpoint,
        CheckpointType checkpointType,
        long limit,
        boolean isLimitChosen,
        Duration minInterval,
        @Nullable Long minPartitions,
        DataLoss dataLoss,
        String group,
        boolean copyOffsets) {
    public enum OffsetReset {
        EARLIEST,
        LATEST,
        GROUP
    }

    public enum CheckpointType {
        STRING,
        TIMESTAMP,
        SINGLE_OFFSET
    }

    public enum DataLoss {
        FAIL,
        SKIP
    }

    /** The first topic. Its subject in the registry has the table's current schema. */
    public String topic() {
        return topics.get(0);
    }

    SourceConfig withoutCopy() {
        return new SourceConfig(
                topics,
                merges,
                kafka,
                offsetReset,
                resetsTableWithRows,
                checkpoint,
                checkpointType,
                limit,
                isLimitChosen,
                minInterval,
                minPartitions,
                dataLoss,
                group,
                false);
    }
}
