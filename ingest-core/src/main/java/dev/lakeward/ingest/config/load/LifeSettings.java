package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.LifeConfig;
import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.ValueType;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.sink.TableFormat;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The settings of a table's first load and of its retention. */
final class LifeSettings {
    static final Section SECTION = new Section("First load and retention");

    static final Setting<String> FORMAT = SECTION.add(Setting.of(
            "ingest.initial.format",
            ValueType.TEXT,
            null,
            "The Spark data source from which a new table is first loaded, such as `parquet` or `jdbc`."));
    static final Setting<String> PATH = SECTION.add(
            Setting.of("ingest.initial.path", ValueType.TEXT, null, "The files or the table that it reads."));
    static final Setting<String> OPTIONS = SECTION.add(
            Setting.of("ingest.initial.option.*", ValueType.TEXT, null, "Its options, such as `url` and `dbtable`."));
    static final Setting<Duration> RETENTION = SECTION.add(Setting.of(
            "ingest.retention", ValueType.DURATION, null, "Maintenance removes the rows that are older than this."));
    static final Setting<String> RETENTION_TIME = SECTION.add(Setting.of(
            "ingest.retention.time",
            ValueType.TEXT,
            null,
            "The column of timestamps, dates or ISO text that tells a row's age."));

    private LifeSettings() {}

    static LifeConfig read(Values values, TableFormat format) {
        return new LifeConfig(initial(values, format), retention(values, format));
    }

    private static LifeConfig.@Nullable Initial initial(Values values, TableFormat format) {
        String prefix = StringUtils.removeEnd(OPTIONS.key(), "*");
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        values.select(key -> key.startsWith(prefix))
                .forEach((key, value) -> options.put(key.substring(prefix.length()), value));
        options.values().removeIf(String::isEmpty);
        if (!values.isSet(FORMAT)) {
            values.winners().stream()
                    .filter(entry -> entry.foldedKey().startsWith("ingest.initial.")
                            && values.isInTableFile(entry)
                            && !entry.value().isEmpty())
                    .forEach(entry -> values.problem(entry.problem("it needs ingest.initial.format")));
            return null;
        }
        if (!format.traits().hasAllModes()) {
            values.refuse(
                    FORMAT,
                    "a first load is built only for Iceberg and Delta Lake tables, and this is a "
                            + format.settings().title()
                            + " table; set ingest.format, or give the key an empty value in this table's file");
        } else if (values.isSet(RouteSettings.BY)) {
            values.refuse(
                    FORMAT,
                    "a first load is not built for routed tables; give the key an empty value in this table's file");
        }
        return new LifeConfig.Initial(
                values.given(FORMAT).orElseThrow(), values.orNull(PATH), Collections.unmodifiableMap(options));
    }

    private static LifeConfig.@Nullable Retention retention(Values values, TableFormat format) {
        Duration age = values.orNull(RETENTION);
        String column = values.orNull(RETENTION_TIME);
        if (age == null) {
            if (values.isChangedInTableFile(RETENTION_TIME) && !values.isSet(RETENTION)) {
                values.refuse(RETENTION_TIME, "it needs ingest.retention");
            }
            return null;
        }
        // A bare number counts milliseconds, and whoever writes 30 means days.
        if (values.entry(RETENTION).orElseThrow().value().matches("[\\d_.]+") || age.isZero()) {
            values.refuse(RETENTION, "expected a duration above zero with its unit, such as 30d");
        } else if (!format.traits().erasesRows()) {
            values.refuse(
                    RETENTION,
                    "retention is not built for " + format.settings().title()
                            + " tables; give the key an empty value in this table's file");
        } else if (column == null) {
            values.refuse(RETENTION, "name the column that tells a row's age in ingest.retention.time");
        }
        return column == null ? null : new LifeConfig.Retention(age, column);
    }
}
