package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.ErrorConfig;
import dev.lakeward.ingest.config.SourceConfig.CheckpointType;
import dev.lakeward.ingest.config.SourceConfig.DataLoss;
import dev.lakeward.ingest.config.SourceConfig.OffsetReset;
import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.ValueType;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Where a table's records come from, when they are read, and what happens when that goes wrong. */
final class SourceSettings {
    static final Section SECTION = new Section("Source");

    static final Setting<List<String>> TOPIC = SECTION.add(Setting.of(
                    "ingest.topic",
                    new ValueType<>("topic", SourceSettings::topic).list(),
                    null,
                    "The topics that the table reads.")
            .alias("S.source.kafka.topic"));
    static final Setting<Boolean> MERGE_TOPICS = SECTION.add(Setting.of(
            "ingest.topic.merge",
            ValueType.BOOLEAN,
            "false",
            "All topics to which the pattern gives the table's name feed it."));
    static final Setting<List<String>> BROKERS = SECTION.add(Setting.of(
            "bootstrap.servers",
            new ValueType<>("host:port", SourceSettings::broker).list(),
            null,
            "Kafka's brokers. Required."));
    static final Setting<OffsetReset> OFFSET_RESET = SECTION.add(Setting.of(
            "auto.offset.reset",
            ValueType.oneOf(OffsetReset.class),
            "earliest",
            "Where a table with no position starts. `group` takes the offsets of `group.id`."));
    static final Setting<String> CHECKPOINT = SECTION.add(Setting.of(
                    "ingest.checkpoint",
                    ValueType.TEXT,
                    null,
                    "Moves the position to these offsets, such as `topic,0:120,1:98`. Each value applies once, and removes no row.")
            .flag("checkpoint"));
    static final Setting<CheckpointType> CHECKPOINT_TYPE = SECTION.add(Setting.of(
                    "ingest.checkpoint.type",
                    ValueType.oneOf(CheckpointType.class),
                    "string",
                    "The checkpoint's form. A `timestamp` is in epoch seconds or milliseconds.")
            .alias("S.source.kafka.checkpoint.type"));
    static final Setting<Long> LIMIT = SECTION.add(Setting.of(
                    "ingest.source.limit",
                    ValueType.COUNT,
                    "5000000",
                    "The most records in one batch, roughly. Unless it is set, a one-off run of appends takes up to ten times as many, to fill its files.")
            .alias("S.kafka.source.maxEvents")
            .flag("source-limit"));
    static final Setting<Long> MIN_INTERVAL = SECTION.add(Setting.of(
                    "ingest.min.sync.interval.seconds",
                    ValueType.number(0, 31_536_000),
                    null,
                    "The least time between two batches. By default 60, and 1 for Hudi.")
            .flag("min-sync-interval-seconds"));
    static final Setting<Long> MIN_PARTITIONS = SECTION.add(Setting.of(
                    "ingest.min.partitions",
                    ValueType.number(0, 100_000),
                    null,
                    "The number of tasks in a batch. By default a large batch uses every core.")
            .alias("S.source.kafka.minPartitions", "minPartitions"));
    static final Setting<DataLoss> DATA_LOSS = SECTION.add(Setting.of(
                    "ingest.data.loss",
                    ValueType.oneOf(DataLoss.class, Map.of("true", DataLoss.FAIL, "false", DataLoss.SKIP)),
                    "fail",
                    "What happens if Kafka has lost unread records. `skip` records the range and goes on.")
            .alias("S.source.kafka.enable.failOnDataLoss"));
    static final Setting<Boolean> COPY_OFFSETS = SECTION.add(Setting.of(
                    "ingest.group.commit",
                    ValueType.BOOLEAN,
                    "false",
                    "Copy the position to a consumer group, for lag monitors.")
            .alias("S.source.kafka.enable.commit.offset"));
    static final Setting<String> GROUP = SECTION.add(
            Setting.of("group.id", ValueType.TEXT, null, "The consumer group, by default `lakeward.<db>.<table>`."));
    static final Setting<ErrorConfig.Policy> ERROR_POLICY = SECTION.add(Setting.of(
                    "ingest.error.policy",
                    ValueType.oneOf(ErrorConfig.Policy.class),
                    "retry",
                    "`THROW` stops a table at any error. `RETRY` retries outages. `NOOP` also sets bad records aside.")
            .flag("commit-on-errors", "NOOP"));
    static final Setting<Long> RETRIES = SECTION.add(Setting.of(
            "ingest.error.retries",
            ValueType.number(0, Integer.MAX_VALUE),
            "10",
            "The retries in an outage before the table counts as failed."));
    static final Setting<Duration> RETRY_INTERVAL = SECTION.add(Setting.of(
            "ingest.error.retry.interval", ValueType.DURATION, "60s", "The longest wait between two retries."));
    static final Setting<Double> MAX_BAD_SHARE = SECTION.add(
            Setting.of(
                    "ingest.error.max.bad.share",
                    ValueType.SHARE,
                    null,
                    "Under `NOOP`, a batch with a larger share of bad records stops the table. By default 90%, once 100 are bad."));

    static final Setting<Boolean> LETTERS_KEEP_PRIVATE = SECTION.add(Setting.of(
            "ingest.dead.letters.private",
            ValueType.BOOLEAN,
            "false",
            "Dead letters hold whole records despite private columns. It needs an expiry."));
    static final Setting<String> DEAD_LETTERS = SECTION.add(Setting.of(
            "ingest.dead.letters.path",
            ValueType.PATH,
            null,
            "The dead letters' folder, by default `_dead_letters` under the base path."));

    static final Setting<Duration> LETTERS_EXPIRY = SECTION.add(Setting.of(
            "ingest.dead.letters.expiry",
            ValueType.DURATION,
            null,
            "Delete dead letters at this age. By default they stay until replayed."));

    static final Setting<Duration> STALL_TIMEOUT = SECTION.add(Setting.of(
            "ingest.stall.timeout",
            new ValueType<>("duration", SourceSettings::stallTimeout),
            "10m",
            "A batch that makes no progress for this long is abandoned."));

    private SourceSettings() {}

    private static Duration stallTimeout(String text) {
        Duration timeout = ValueType.DURATION.parser().apply(text);
        if (timeout.toSeconds() < 2) {
            throw ValueType.expected("at least 2s");
        }
        return timeout;
    }

    private static String topic(String text) {
        if (!text.matches("[a-zA-Z0-9._-]{1,249}")) {
            throw ValueType.expected("a topic name, in letters, digits and . _ -, without quotes or a comment");
        }
        return text;
    }

    private static String broker(String text) {
        if (!text.matches("\\S+:\\d{1,5}")) {
            throw ValueType.expected("host:port, with commas between brokers");
        }
        return text;
    }
}
