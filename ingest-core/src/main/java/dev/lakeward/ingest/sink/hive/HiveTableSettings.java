package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.ValueType;
import java.time.Duration;

/** The settings that only Parquet and ORC tables have. */
final class HiveTableSettings {
    static final Section SECTION = new Section("Parquet or ORC");

    static final Setting<HiveConfig.PartitionPolicy> PARTITION_POLICY = SECTION.add(Setting.of(
            "ingest.partition.policy",
            ValueType.oneOf(HiveConfig.PartitionPolicy.class),
            "dynamic",
            "Under `STRICT`, a partition that the metastore lacks stops the table."));

    static final Setting<String> PARTITION_PATH = SECTION.add(Setting.of(
            "ingest.partition.path",
            ValueType.TEXT,
            "hive",
            "A new partition's folder: `hive` (`k1=v1/k2=v2`), `values` (`v1/v2`), or your own `PartitionPath`."));

    static final Setting<HiveConfig.Period> DONE_PERIOD = SECTION.add(Setting.of(
            "ingest.partition.done.period",
            ValueType.oneOf(HiveConfig.Period.class),
            "day",
            "The span of event time in one partition."));

    static final Setting<String> FILE_PREFIX = SECTION.add(Setting.of(
            "ingest.file.prefix",
            new ValueType<>("text", FileTemplate::checkPrefix),
            "ingest",
            "The `{prefix}` of file names."));

    static final Setting<String> FILE_NAME = SECTION.add(Setting.of(
            "ingest.file.name",
            new ValueType<>("template", FileTemplate::check),
            "{prefix}_{topic}_{partition}_{start}_{end}",
            "Data files' names. `{start}` and `{end}` are offsets; `{start:10}` pads to ten digits."));

    static final Setting<Boolean> FILE_EXTENSION = SECTION.add(
            Setting.of("ingest.file.extension", ValueType.BOOLEAN, "true", "End file names in `.parquet` or `.orc`."));

    static final Setting<Boolean> COMPACT = SECTION.add(Setting.of(
            "ingest.compact",
            ValueType.BOOLEAN,
            "false",
            "Merge the small files of quiet partitions as the job runs."));
    static final Setting<Duration> COMPACT_QUIET = SECTION.add(Setting.of(
            "ingest.compact.quiet",
            ValueType.DURATION,
            null,
            "How long a quiet partition has had no new file. By default ten batch intervals."));
    static final Setting<String> CONNECT_LOGS = SECTION.add(Setting.of(
            "ingest.takeover.logs.dir",
            ValueType.PATH,
            null,
            "The `logs.dir` of the Connect HDFS sink that wrote the table."));

    private HiveTableSettings() {}
}
