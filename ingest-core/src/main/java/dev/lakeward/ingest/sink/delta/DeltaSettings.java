package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.config.TargetConfig;
import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.sink.TableFormat;
import dev.lakeward.ingest.sink.delta.log.Definition;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;

/** Reads a Delta Lake table's settings. Its only own keys are the properties of a new table. */
final class DeltaSettings {
    static final Section SECTION = new Section("Delta Lake");
    static final String PREFIX = "delta.";
    static final String NEW_TABLE = PREFIX + "table.";

    private DeltaSettings() {}

    static DeltaConfig read(TableFormat.Table table, Values values) {
        check(table.target(), values);
        Map<String, String> properties = new TreeMap<>();
        Set<String> ownKeys = new TreeSet<>();
        values.selectUndeclared(key -> key.startsWith(PREFIX)).forEach((key, value) -> {
            Map<String, String> property = value.isEmpty() ? Map.of() : property(key, value, values);
            properties.putAll(property);
            if (values.isSetAboveCommonFile(List.of(key))) {
                ownKeys.addAll(property.keySet());
            }
        });
        if (values.isSetAboveCommonFile(TableSettings.PARTITION_BY)) {
            ownKeys.add(TableSettings.PARTITION_BY.key());
        }
        return new DeltaConfig(
                Collections.unmodifiableMap(properties),
                Collections.unmodifiableSet(ownKeys),
                values.isSet(TableSettings.OPERATION),
                values.isSet(TableSettings.PATH),
                values.get(TableSettings.MAINTENANCE),
                values.get(TableSettings.EMPTY_PARTITION_IS_NULL),
                Math.toIntExact(values.get(TableSettings.MAX_NEW_PARTITIONS)),
                /* takesTableAsFound= */ false);
    }

    private static Map<String, String> property(String key, String value, Values values) {
        if (!StringUtils.startsWithIgnoreCase(key, NEW_TABLE)) {
            refuse(values, key, "a property of a new table is written " + NEW_TABLE + key);
            return Map.of();
        }
        try {
            return Definition.normalized(key.substring(NEW_TABLE.length()), value);
        } catch (IllegalArgumentException e) {
            refuse(
                    values,
                    key,
                    "Delta refuses it (" + e.getMessage() + "); correct it, or set it on the table in another engine");
            return Map.of();
        }
    }

    private static void refuse(Values values, String key, String why) {
        values.entry(List.of(key)).ifPresent(entry -> values.problem(entry.problem(why)));
    }

    private static void check(TargetConfig target, Values values) {
        if (target.path() == null && !target.metastore().sync()) {
            values.problem(TableSettings.NO_LOCATION);
        }
        if (target.write().discardsRows()) {
            values.refuse(TableSettings.OPERATION, "a Delta Lake table takes UPSERT, INSERT, HISTORY or DEDUP");
        }
        if (target.partitions().usesKeyGenerators()) {
            values.refuse(
                    TableSettings.PARTITION_BY,
                    "key generators are Hudi's; for Delta Lake write ingest.partition.by=day:date(ts)");
        }
    }
}
