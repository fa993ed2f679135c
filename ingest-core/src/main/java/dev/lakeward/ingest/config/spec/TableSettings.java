package dev.lakeward.ingest.config.spec;

import dev.lakeward.ingest.config.Compression;
import dev.lakeward.ingest.config.WriteConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The settings of a table that every table format shares. A format's reader may refuse values of them that it cannot honour. */
public final class TableSettings {
    public static final Section SECTION = new Section("Table");

    public static final String NO_LOCATION =
            "the table has no location; give --base-path-prefix, or set ingest.path in its file";

    public static final Setting<String> BASE_PATH = SECTION.add(Setting.of(
                    "ingest.base.path.prefix",
                    ValueType.PATH,
                    null,
                    "The lake's root folder, or base path. A table goes to `<db>/<table>` under it.")
            .flag("base-path-prefix"));

    public static final Setting<String> PATH =
            SECTION.add(Setting.of("ingest.path", ValueType.PATH, null, "The table's own folder.")
                    .alias("S.ingestion.targetBasePath"));

    public static final Setting<Boolean> SYNC = SECTION.add(Setting.of(
                    "ingest.sync",
                    ValueType.BOOLEAN,
                    null,
                    "Register the table in the metastore. By default true, except for Hudi.")
            .alias(
                    "hoodie.datasource.meta.sync.enable",
                    "hoodie.datasource.hive_sync.enable",
                    "ingest.enable.sync",
                    "ingest.enable.hive.sync")
            .flag("enable-sync", "true")
            .flag("enable-hive-sync", "true"));

    public static final Setting<List<String>> METASTORE = SECTION.add(Setting.of(
                    "hive.metastore.uris",
                    new ValueType<>("thrift://host:port", TableSettings::thriftUri).list(),
                    null,
                    "The Hive metastore. By default that of `hive-site.xml`, or else an embedded one.")
            .alias("hoodie.datasource.hive_sync.metastore.uris", "metastore.thrift.uris"));

    public static final Setting<Boolean> CREATE = SECTION.add(
            Setting.of("ingest.table.create", ValueType.BOOLEAN, "true", "Create the table if it does not exist."));

    public static final Setting<Boolean> SINGLE_WRITER = SECTION.add(Setting.of(
            "ingest.single.writer",
            ValueType.BOOLEAN,
            "false",
            "Promise that no two jobs ever write the table at once."));

    public static final Setting<WriteConfig.Operation> OPERATION = SECTION.add(Setting.of(
                    "ingest.op",
                    ValueType.oneOf(WriteConfig.Operation.class),
                    null,
                    "How rows are written. By default `upsert` for Hudi, and for Iceberg and Delta Lake with a key or Debezium; otherwise `insert`.")
            .alias("W.operation")
            .flag("op"));

    public static final Setting<List<String>> KEY = SECTION.add(Setting.of(
                    "ingest.key",
                    ValueType.LIST,
                    null,
                    "The columns that identify a row. By default an existing table's, or Debezium's Kafka key.")
            .alias("W.recordkey.field"));

    public static final Setting<List<String>> ORDERING = SECTION.add(Setting.of(
                    "ingest.source.ordering.field", ValueType.LIST, null, "The columns that rank the rows of one key.")
            .alias("hoodie.table.ordering.fields", "W.precombine.field")
            .flag("source-ordering-field"));

    public static final Setting<Boolean> DELETES = SECTION.add(Setting.of(
            "ingest.deletes",
            ValueType.words("hard, soft", Map.of("hard", false, "soft", true)),
            "hard",
            "Under `soft`, a deleted row stays, with `_deleted_at`."));
    public static final Setting<List<String>> HISTORY_IGNORE = SECTION.add(Setting.of(
            "ingest.history.ignore",
            ValueType.LIST,
            null,
            "Columns whose change updates the current version, and makes no new one."));
    public static final Setting<Duration> DEDUP_WINDOW = SECTION.add(Setting.of(
            "ingest.dedup.window",
            ValueType.DURATION,
            null,
            "How far back in Kafka's time copies are looked for. By default in the whole table."));
    public static final Setting<String> PARTITION_BY = SECTION.add(Setting.of(
                    "ingest.partition.by",
                    ValueType.SQL,
                    null,
                    "Fields or `name:SQL` expressions. Iceberg also takes transforms, such as `days(ts)`.")
            .alias("W.partitionpath.field"));

    public static final Setting<Long> MAX_NEW_PARTITIONS = SECTION.add(Setting.of(
            "ingest.partition.max.new",
            ValueType.number(1, 1_000_000),
            "5000",
            "A batch that would create more partitions stops the table, except in Hudi."));

    public static final Setting<Boolean> EMPTY_PARTITION_IS_NULL = SECTION.add(Setting.of(
            "ingest.partition.empty.as.null",
            ValueType.BOOLEAN,
            "false",
            "In Parquet, ORC and Delta Lake, store an empty partition value as NULL. Otherwise its record is bad."));
    public static final Setting<String> DONE_TIME = SECTION.add(
            Setting.of(
                    "ingest.partition.done.time",
                    ValueType.SQL,
                    null,
                    "Each row's event time, by which the table is complete. In Parquet and ORC it turns `_SUCCESS` markers on."));
    public static final Setting<Duration> DONE_DELAY = SECTION.add(Setting.of(
            "ingest.partition.done.delay",
            ValueType.DURATION,
            "0s",
            "How far the records' time must pass a time before that is complete."));
    public static final Setting<Duration> DONE_IDLE = SECTION.add(Setting.of(
            "ingest.partition.done.idle",
            ValueType.DURATION,
            "1h",
            "A Kafka partition that is silent this long holds nothing back."));
    public static final Setting<Compression> COMPRESSION = SECTION.add(Setting.of(
                    "ingest.file.compression",
                    ValueType.oneOf(
                            Compression.class, Map.of("uncompressed", Compression.NONE, "zlib", Compression.GZIP)),
                    "snappy",
                    "The codec of data files. A new Hudi table has `zstd`.")
            .alias("ingest.compression"));

    public static final Setting<Long> FLUSH_COUNT =
            SECTION.add(Setting.of("ingest.flush.count", ValueType.COUNT, null, "The most records in a file."));

    public static final Setting<Long> FLUSH_SIZE = SECTION.add(
            Setting.of("ingest.flush.size", ValueType.SIZE, "128MB", "The largest size of a file, roughly."));

    public static final Setting<Duration> FLUSH_INTERVAL = SECTION.add(Setting.of(
            "ingest.flush.interval", ValueType.DURATION, null, "How long records may wait in Kafka to fill a file."));

    public static final Setting<Boolean> MAINTENANCE = SECTION.add(Setting.of(
            "ingest.maintenance",
            ValueType.BOOLEAN,
            "true",
            "In Iceberg and Delta Lake, merge small files, expire old versions, and remove dead files."));

    private TableSettings() {}

    private static String thriftUri(String text) {
        if (!text.matches("(?i)thrift://\\S+")) {
            throw ValueType.expected("thrift://host:port, with commas between servers");
        }
        return "thrift" + text.substring("thrift".length());
    }
}
