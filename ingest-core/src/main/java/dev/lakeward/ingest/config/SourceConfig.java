package dev.lakeward.ingest.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The topic and how it is read.
 *
 * @param offsetReset null where the user has not chosen
 * @param minPartitions null where the job should choose
 */
public record SourceConfig(
        String topic,
        KafkaConfig kafka,
        @Nullable OffsetReset offsetReset,
        @Nullable String checkpoint,
        CheckpointType checkpointType,
        long limit,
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
}
