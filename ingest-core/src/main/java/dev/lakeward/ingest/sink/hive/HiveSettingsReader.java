package dev.lakeward.ingest.sink.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeward.ingest.config.CompletenessConfig;
import dev.lakeward.ingest.config.PartitionConfig;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.metastore.HiveSettings;
import dev.lakeward.ingest.sink.TableFormat;
import dev.lakeward.ingest.sink.file.FileFormat;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the settings of a Parquet or ORC table, and checks the shared ones against what Hive can hold. */
final class HiveSettingsReader {
    private static final int LONGEST_FILE_NAME = 240;
    private static final int QUIET_BATCHES = 10;

    private final TableFormat.Table table;
    private final Values values;

    HiveSettingsReader(TableFormat.Table table, Values values) {
        this.table = table;
        this.values = values;
    }

    HiveConfig read() {
        checkPlace();
        HiveSettings.keysWithoutEffect(table.target().metastore())
                .forEach(
                        key -> values.warn(
                                key
                                        + " has no effect, because the metastore client is that of Hive 2.3, which has no such setting"));
        table.target().partitions().columns().forEach(this::checkPartitionColumn);
        return new HiveConfig(
                table.formatName()
                        .map(name -> FileFormat.valueOf(name.toUpperCase(Locale.ROOT)))
                        .orElse(null),
                fileNames(),
                partitions(),
                doneMarkers(),
                compactAfter(),
                values.orNull(HiveTableSettings.CONNECT_LOGS));
    }

    private void checkPlace() {
        boolean sync = table.target().metastore().sync();
        if (sync && !table.name().toString().matches("\\w+\\.\\w+")) {
            values.problem("a metastore takes only ASCII letters, digits and _ in the name " + table.name()
                    + "; rename the table, or set ingest.sync=false");
        }
        if (!sync && table.target().path() == null) {
            values.problem(TableSettings.NO_LOCATION);
        }
    }

    private void checkPartitionColumn(PartitionConfig.PartitionColumn column) {
        String name = column.name();
        boolean needsKeyGenerator = table.target().partitions().grammar() == PartitionConfig.Grammar.KEY_GENERATORS
                && column.definition() != null
                && !column.definition().equalsIgnoreCase("SIMPLE");
        if (needsKeyGenerator) {
            values.refuse(
                    TableSettings.PARTITION_BY,
                    "key generators are Hudi's; for Parquet and ORC write ingest.partition.by=day:to_date(" + name
                            + ")");
        }
        if (!name.matches("\\w+")) {
            values.refuse(
                    TableSettings.PARTITION_BY,
                    "a partition column is named in ASCII letters, digits and _; give " + name
                            + " such a name, as in part:" + name);
        }
    }

    private HiveConfig.Partitions partitions() {
        HiveConfig.PartitionPolicy policy = values.get(HiveTableSettings.PARTITION_POLICY);
        if (policy == HiveConfig.PartitionPolicy.STRICT
                && !table.target().metastore().sync()) {
            values.refuse(
                    HiveTableSettings.PARTITION_POLICY,
                    "STRICT asks the metastore which partitions exist; set ingest.sync=true");
        }
        return new HiveConfig.Partitions(
                policy,
                values.get(HiveTableSettings.PARTITION_PATH),
                Math.toIntExact(values.get(TableSettings.MAX_NEW_PARTITIONS)),
                values.get(TableSettings.EMPTY_PARTITION_IS_NULL));
    }

    private HiveConfig.@Nullable DoneMarkers doneMarkers() {
        CompletenessConfig times = table.target().completeness();
        if (times.eventTime() == null) {
            return null;
        }
        return new HiveConfig.DoneMarkers(values.get(HiveTableSettings.DONE_PERIOD), times.delay(), times.idle());
    }

    private @Nullable Duration compactAfter() {
        if (!values.get(HiveTableSettings.COMPACT)) {
            return null;
        }
        return values.given(HiveTableSettings.COMPACT_QUIET)
                .orElseGet(() -> table.batchInterval().multipliedBy(QUIET_BATCHES));
    }

    private HiveConfig.FileNames fileNames() {
        FileTemplate template =
                new FileTemplate(values.get(HiveTableSettings.FILE_NAME), values.get(HiveTableSettings.FILE_PREFIX));
        String longest = template.name(table.topic(), 99_999, 999_999_999_999L, 999_999_999_999L);
        boolean startsWithUsersPrefix = values.isSet(HiveTableSettings.FILE_PREFIX)
                && template.template().startsWith("{prefix}");
        Setting<String> blamed = startsWithUsersPrefix ? HiveTableSettings.FILE_PREFIX : HiveTableSettings.FILE_NAME;
        if (longest.startsWith("_") || longest.startsWith(".")) {
            values.refuse(blamed, "readers skip files whose names start with _ or . as " + longest + " does");
        } else if (longest.getBytes(UTF_8).length > LONGEST_FILE_NAME) {
            values.refuse(
                    blamed,
                    "file names would pass " + LONGEST_FILE_NAME + " bytes; leave {topic} out or shorten the prefix");
        }
        return new HiveConfig.FileNames(template, values.get(HiveTableSettings.FILE_EXTENSION));
    }
}
