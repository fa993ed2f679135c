package dev.lakeward.ingest.sink.delta;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.delta.log.Definition;
import dev.lakeward.ingest.util.Json;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.collections4.IterableUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StructField;

/** Refuses, by name, what a table asks of its writers and Lakeward does not do. */
record TableRules(Definition definition) {
    /** The entries in a field's metadata that ask for something, each with the name of its feature. */
    private static final Map<String, String> IN_FIELDS = Map.of(
            "CURRENT_DEFAULT", "a column default (allowColumnDefaults)",
            "__COLLATIONS", "a collation (collations)");

    private static final String CHANGE_FEED = "delta.enableChangeDataFeed";

    /** The properties under which Lakeward only appends. */
    static final List<String> FORBIDDING_REMOVAL = List.of("delta.appendOnly", CHANGE_FEED);

    private static final Pattern OF_CHANGE_FEED = Pattern.compile("(?i)_change_type|_commit_version|_commit_timestamp");
    private static final Pattern OTHER_TYPE = Pattern.compile("(variant|geometry|geography|void|interval|udt).*");

    void requireWritable(Path table, WriteConfig mode) {
        definition.requireKnownFeatures(table);
        JsonNode schema = Json.read(definition.schemaJson(), JsonNode.class);
        IN_FIELDS.forEach((key, feature) -> refuseIf(schema.findValue(key) != null, feature));
        typesIn(schema).forEach(type -> refuseIf(OTHER_TYPE.matcher(type).matches(), "a column of the type " + type));
        for (JsonNode change : schema.findParents("fromType")) {
            boolean isOfMapKey =
                    ArrayUtils.contains(change.path("fieldPath").asText().split("\\.", -1), "key");
            refuseIf(
                    isOfMapKey || change.get("fromType").asText().equals("date"),
                    "a date or a map's key that was widened in place (typeWidening)");
        }
        requireWritableColumns();
        refuseIf(definition.supports("catalogManaged"), "commits that a catalog manages (catalogManaged)");
        refuseIf(
                definition.properties().keySet().stream()
                                .anyMatch(
                                        key -> key.startsWith("delta.enableIcebergCompat") && definition.isEnabled(key))
                        || !definition
                                .properties()
                                .getOrDefault("delta.universalFormat.enabledFormats", "")
                                .isEmpty(),
                "UniForm (icebergCompat), whose other metadata would go stale");
        if (mode.replacesRows()) {
            requireRemovable("an upsert");
        }
    }

    /** @param cause what needs rows to be removed */
    void requireRemovable(String cause) {
        for (String property : FORBIDDING_REMOVAL) {
            if (definition.isEnabled(property)) {
                throw Failure.fault("the table has " + property + "=true, under which Lakeward only appends, and "
                        + cause + " needs rows to be removed. Nothing was written; set " + DeltaSettings.NEW_TABLE
                        + property + "=false and run alter, or use a new table");
            }
        }
    }

    /** Why its files are left for other engines to merge, if they are. */
    Optional<String> whyNotMerged() {
        if (definition.isEnabled("delta.enableRowTracking")) {
            return Optional.of("has row tracking, whose ids a merge would lose; use OPTIMIZE");
        }
        return definition.supports("clustering") ? Optional.of("is clustered; use OPTIMIZE") : Optional.empty();
    }

    boolean mayCleanLog() {
        return !"false".equalsIgnoreCase(definition.properties().get("delta.enableExpiredLogCleanup"))
                && !definition.supports("checkpointProtection");
    }

    /** Refuses the columns that the table cannot have, or whose values the log cannot spell. */
    void requireWritableColumns() {
        for (StructField column : definition.schema().fields()) {
            if (column.dataType() instanceof BinaryType
                    && definition.partitionColumns().stream().anyMatch(column.name()::equalsIgnoreCase)) {
                throw Failure.fault("the table is partitioned by the binary column " + column.name()
                        + ", which Lakeward does not write; use a new table");
            }
            if (definition.isEnabled(CHANGE_FEED)
                    && OF_CHANGE_FEED.matcher(column.name()).matches()) {
                throw Failure.fault("the table's change data feed has a column " + column.name()
                        + " of its own; give the field another name by ingest.columns.rename");
            }
        }
    }

    private static Stream<String> typesIn(JsonNode node) {
        if (node.isTextual()) {
            return Stream.of(node.asText());
        }
        return Stream.concat(
                        Stream.of("type", "elementType", "keyType", "valueType")
                                .map(node::get)
                                .filter(Objects::nonNull),
                        IterableUtils.toList(node.path("fields")).stream())
                .flatMap(TableRules::typesIn);
    }

    private static void refuseIf(boolean isUsed, String feature) {
        if (isUsed) {
            throw Failure.fault("the table has " + feature
                    + ", which Lakeward does not write; drop that in another engine, or use a new table");
        }
    }
}
