package dev.lakeward.ingest.sink.iceberg;

import static java.util.stream.Collectors.toCollection;

import dev.lakeward.ingest.config.Compression;
import dev.lakeward.ingest.config.TargetConfig;
import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.config.spec.ValueType;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.sink.TableFormat;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The settings that only Iceberg tables have, beside the {@code iceberg.*} keys that go to Iceberg as they are. */
final class IcebergSettings {
    static final Section SECTION = new Section("Iceberg");

    static final String HIVE_LOCKS_KEY = "iceberg.engine.hive.lock-enabled";
    static final String NEW_TABLE = "iceberg.table.";
    private static final String CATALOG = "iceberg.catalog.";

    /** Iceberg's own keys are in lower case, but for the names of tags and columns at their ends. */
    private static final Pattern OWN_KEY = Pattern.compile(
            "(?i)type|uri|warehouse|name|credential|token|scope|catalog-impl|io-impl|oauth2-server-uri|format-version"
                    + "|(s3|client|glue|rest|gcs|write|read|commit|history|gc|engine)(?!.*\\.(tags|column)\\.)\\..*");

    private static final Set<String> CATALOG_TYPES =
            Set.of("hive", "hadoop", "rest", "glue", "jdbc", "nessie", "bigquery");

    private static final Setting<Long> SNAPSHOTS = SECTION.add(Setting.of(
            "ingest.maintenance.snapshots",
            ValueType.number(1, 1_000_000),
            null,
            "How many snapshots to keep. By default a day's, and at least 100."));

    private static final Setting<Boolean> IDENTIFIER_FIELDS = SECTION.add(Setting.of(
            "ingest.identifier.fields",
            ValueType.BOOLEAN,
            "true",
            "Make the key the table's identifier fields, and not only its property `lakeward.key`."));

    private static final Setting<Boolean> HIVE_LOCKS = SECTION.add(Setting.of(
            HIVE_LOCKS_KEY,
            ValueType.BOOLEAN,
            null,
            "Take the metastore's lock for each commit. By default true for a server."));

    static final Setting<List<SortColumn>> SORT_BY = SECTION.add(Setting.of(
            "ingest.sort.by",
            new ValueType<>("column [desc]", SortColumn::parse).list(),
            null,
            "The sort order of a new table, or for `alter`, such as `country, at desc`."));

    private IcebergSettings() {}

    static IcebergConfig read(TableFormat.Table table, Values values) {
        TargetConfig target = table.target();
        SortedMap<String, String> catalog = under(CATALOG, values);
        catalog.computeIfPresent("type", (key, type) -> type.toLowerCase(Locale.ROOT));
        check(target, catalog, values);
        boolean catalogChooses =
                !values.isSet(TableSettings.PATH) && (catalog.containsKey("warehouse") || !isHive(catalog));
        return new IcebergConfig(
                Collections.unmodifiableSortedMap(catalog),
                Collections.unmodifiableSortedMap(under(NEW_TABLE, values)),
                fileProperties(target, values),
                ownKeys(values),
                values.given(SORT_BY).orElse(List.of()),
                values.given(HIVE_LOCKS),
                values.isSet(TableSettings.OPERATION),
                catalogChooses ? null : target.path(),
                values.get(IDENTIFIER_FIELDS) && !target.write().hasRowPerVersion(),
                values.get(TableSettings.MAINTENANCE),
                values.given(SNAPSHOTS).map(Math::toIntExact),
                Math.toIntExact(values.get(TableSettings.MAX_NEW_PARTITIONS)),
                /* takesTableAsFound= */ false);
    }

    static boolean isHive(Map<String, String> catalog) {
        return !catalog.containsKey("catalog-impl")
                && catalog.getOrDefault("type", "hive").equals("hive");
    }

    private static void check(TargetConfig target, Map<String, String> catalog, Values values) {
        if (catalog.isEmpty() && target.path() == null && !target.metastore().sync()) {
            values.problem(TableSettings.NO_LOCATION);
        }
        if (target.write().discardsRows()) {
            values.refuse(TableSettings.OPERATION, "an Iceberg table takes UPSERT, INSERT, HISTORY or DEDUP");
        }
        if (target.partitions().usesKeyGenerators()) {
            values.refuse(
                    TableSettings.PARTITION_BY,
                    "key generators are Hudi's; for Iceberg write ingest.partition.by=days(ts)");
        }
        if (!CATALOG_TYPES.contains(catalog.getOrDefault("type", "hive"))) {
            refuse(
                    values,
                    CATALOG + "type",
                    "expected hive, rest, glue, jdbc or hadoop; for another catalog, set " + CATALOG + "catalog-impl");
        }
        if (isHive(catalog) && !catalog.getOrDefault("uri", "thrift://").startsWith("thrift://")) {
            refuse(
                    values,
                    CATALOG + "uri",
                    "a Hive catalog needs thrift://host:port; for another kind, set " + CATALOG + "type");
        }
        if (!under(NEW_TABLE, values).getOrDefault("format-version", "2").matches("[123]")) {
            refuse(values, NEW_TABLE + "format-version", "expected 1, 2 or 3");
        }
        values.selectUndeclared(
                        key -> key.startsWith("iceberg.") && !key.startsWith(CATALOG) && !key.startsWith(NEW_TABLE))
                .keySet()
                .forEach(key -> refuse(
                        values,
                        key,
                        "Lakeward reads only " + CATALOG + "* and " + NEW_TABLE
                                + "*; topics, keys and partitions are ingest.* settings"));
    }

    private static void refuse(Values values, String key, String why) {
        values.entry(List.of(key)).ifPresent(entry -> values.problem(entry.problem(why)));
    }

    /** Iceberg's own property is the more exact, so it wins if both are given. */
    private static Map<String, String> fileProperties(TargetConfig target, Values values) {
        Map<String, String> properties = new HashMap<>();
        if (values.isSet(TableSettings.COMPRESSION)) {
            properties.putAll(codecProperties(target.compression()));
        }
        if (values.isSet(TableSettings.FLUSH_SIZE)) {
            properties.put(
                    "write.target-file-size-bytes", Long.toString(target.flush().size()));
        }
        properties.keySet().removeAll(under(NEW_TABLE, values).keySet());
        return Map.copyOf(properties);
    }

    private static Map<String, String> codecProperties(Compression codec) {
        String name = codec.name().toLowerCase(Locale.ROOT);
        String inParquet = codec == Compression.NONE ? "uncompressed" : name;
        return Map.of(
                "write.parquet.compression-codec", inParquet,
                "write.avro.compression-codec", inParquet,
                "write.orc.compression-codec", codec == Compression.GZIP ? "zlib" : name);
    }

    private static Set<String> ownKeys(Values values) {
        Set<String> own = under(NEW_TABLE, values).keySet().stream()
                .filter(key -> values.isSetAboveCommonFile(List.of(NEW_TABLE + key)))
                .collect(toCollection(TreeSet::new));
        if (values.isSetAboveCommonFile(TableSettings.PARTITION_BY)) {
            own.add(TableSettings.PARTITION_BY.key());
        }
        if (values.isSetAboveCommonFile(SORT_BY)) {
            own.add(SORT_BY.key());
        }
        return Collections.unmodifiableSet(own);
    }

    /** The keys with this prefix, without it. */
    private static SortedMap<String, String> under(String prefix, Values values) {
        SortedMap<String, String> properties = new TreeMap<>();
        values.select(key -> key.startsWith(prefix)).forEach((key, value) -> {
            String name = key.substring(prefix.length());

            if (!value.isEmpty()) {
                properties.put(OWN_KEY.matcher(name).matches() ? name.toLowerCase(Locale.ROOT) : name, value);
            }
        });
        return properties;
    }
}
