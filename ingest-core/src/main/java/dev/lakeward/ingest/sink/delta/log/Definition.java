package dev.lakeward.ingest.sink.delta.log;

import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.util.Json;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.rowtracking.MaterializedRowTrackingColumn;
import io.delta.kernel.internal.tablefeatures.TableFeature;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.types.DataTypeJsonSerDe;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.internal.util.Tuple2;
import io.delta.kernel.internal.util.VectorUtils;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table's schema, partition columns, properties and protocol. */
public final class Definition {
    /** Every reader and writer of Delta Lake knows this protocol. Features raise it only as far as they need. */
    private static final Protocol LOWEST = new Protocol(1, 2);

    private static final Pattern BOOLEAN =
            Pattern.compile("(?i)delta\\.(enable.*|appendOnly|checkpoint\\.writeStats.*)");

    /** Without its prefix, one of Delta's properties would be stored as a note of the user's own, and do nothing. */
    private static final Pattern LACKS_PREFIX = Pattern.compile(
            "(?i)enable[a-z0-9]+|appendOnly|checkpoint(Interval|Policy)|columnMapping\\..*|dataSkipping.*|[a-z]+RetentionDuration");

    private final Metadata metadata;
    private final Protocol protocol;

    Definition(Metadata metadata, Protocol protocol) {
        this.metadata = metadata;
        this.protocol = protocol;
    }

    /**
     * The property, under the spelling that Delta gives it.
     *
     * @throws IllegalArgumentException if Delta does not know it, or refuses its value
     */
    public static Map<String, String> normalized(String key, String value) {
        if (LACKS_PREFIX.matcher(key).matches()) {
            throw new IllegalArgumentException("the property's name is delta." + key);
        }
        // Kernel takes any text for false, and delta-spark would then fail to open the table.
        boolean isBoolean = BOOLEAN.matcher(key).matches();
        if (isBoolean && !value.matches("(?i)true|false")) {
            throw new IllegalArgumentException("expected true or false");
        }
        try {
            return TableConfig.validateAndNormalizeDeltaProperties(
                    Map.of(key, isBoolean ? value.toLowerCase(Locale.ROOT) : value));
        } catch (KernelException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    public static Definition ofNewTable(StructType schema, List<String> partitions, Map<String, String> properties) {
        String json = Json.write(Map.of(
                "id", UUID.randomUUID().toString(),
                "format", Map.of("provider", "parquet", "options", Map.of()),
                "schemaString", schema.json(),
                "partitionColumns", partitions,
                "createdTime", System.currentTimeMillis(),
                "configuration", properties));
        Metadata given = Metadata.fromRow(JsonUtils.rowFromJson(json, Metadata.FULL_SCHEMA));
        Tuple2<Set<TableFeature>, Optional<Metadata>> asked = TableFeatures.extractFeaturePropertyOverrides(given);
        Metadata plain = asked._2.orElse(given);
        return completed(
                MaterializedRowTrackingColumn.assignMaterializedColumnNamesIfNeeded(plain)
                        .orElse(plain),
                asked._1,
                LOWEST);
    }

    /** New columns get their physical names, and the protocol gets the features that their types need. */
    public Definition withSchema(StructType schema) {
        return completed(
                metadata.withNewSchema(DataTypeJsonSerDe.deserializeStructType(schema.json())), Set.of(), protocol);
    }

    /** The same table with these partitions and these properties alone. The protocol gets the features that they ask for. */
    public Definition with(StructType schema, List<String> partitions, Map<String, String> properties) {
        Map<String, Object> fields = new HashMap<>(Map.of(
                "id", metadata.getId(),
                "format", Map.of("provider", "parquet", "options", Map.of()),
                "schemaString", schema.json(),
                "partitionColumns", partitions,
                "configuration", properties));
        metadata.getName().ifPresent(name -> fields.put("name", name));
        metadata.getDescription().ifPresent(text -> fields.put("description", text));
        metadata.getCreatedTime().ifPresent(time -> fields.put("createdTime", time));
        Metadata given = Metadata.fromRow(JsonUtils.rowFromJson(Json.write(fields), Metadata.FULL_SCHEMA));
        Tuple2<Set<TableFeature>, Optional<Metadata>> asked = TableFeatures.extractFeaturePropertyOverrides(given);
        return completed(asked._2.orElse(given), asked._1, protocol);
    }

    public Definition withProperty(String key, String value) {
        return new Definition(metadata.withMergedConfiguration(Map.of(key, value)), protocol);
    }

    public String schemaJson() {
        return metadata.getSchemaString();
    }

    public StructType schema() {
        return (StructType) DataType.fromJson(schemaJson());
    }

    /** The top-level columns that an earlier definition had under another name, by those names. Only column mapping allows that. */
    public Map<String, String> renamedSince(Definition earlier) {
        Map<String, String> byPhysicalName = metadata.getSchema().fields().stream()
                .collect(toMap(ColumnMapping::getPhysicalName, column -> column.getName()));
        StructType columns = schema();
        Map<String, String> renamed = new HashMap<>();
        for (io.delta.kernel.types.StructField column :
                earlier.metadata.getSchema().fields()) {
            String now = byPhysicalName.get(ColumnMapping.getPhysicalName(column));
            if (now != null && Names.indexOf(columns, column.getName()) < 0) {
                renamed.put(column.getName(), now);
            }
        }
        return renamed;
    }

    public List<String> partitionColumns() {
        return VectorUtils.toJavaList(metadata.getPartitionColumns());
    }

    public Map<String, String> properties() {
        return metadata.getConfiguration();
    }

    public boolean isEnabled(String property) {
        return Boolean.parseBoolean(properties().get(property));
    }

    public boolean supports(String feature) {
        return protocol.supportsFeature(TableFeatures.getTableFeature(feature));
    }

    /** {@code none}, {@code name} or {@code id}. */
    public String columnMapping() {
        return TableConfig.COLUMN_MAPPING_MODE.fromMetadata(metadata).value;
    }

    public Duration fileRetention() {
        return Duration.ofMillis(TableConfig.TOMBSTONE_RETENTION.fromMetadata(metadata));
    }

    public Duration logRetention() {
        return Duration.ofMillis(TableConfig.LOG_RETENTION.fromMetadata(metadata));
    }

    /** Refuses the features that Kernel does not know, and those that need SQL to be evaluated for each row. */
    public void requireKnownFeatures(Path table) {
        try {
            TableFeatures.validateKernelCanWriteToTable(protocol, metadata, table.toString());
        } catch (KernelException e) {
            throw refusal(e);
        }
    }

    static Failure refusal(KernelException cause) {
        return Failure.fault(
                "Lakeward does not write this table; drop that feature in another engine, or use a new table", cause);
    }

    Metadata metadata() {
        return metadata;
    }

    Protocol protocol() {
        return protocol;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Definition definition && parts().equals(definition.parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    private List<Object> parts() {
        return List.of(metadata.getId(), schemaJson(), partitionColumns(), properties(), protocol);
    }

    private static Definition completed(Metadata metadata, Set<TableFeature> asked, Protocol before) {
        Metadata mapped = ColumnMapping.updateColumnMappingMetadataIfNeeded(metadata, /* isNewTable= */ true)
                .orElse(metadata);
        return new Definition(
                mapped,
                TableFeatures.autoUpgradeProtocolBasedOnMetadata(mapped, asked, before)
                        .map(upgrade -> upgrade._1)
                        .orElse(before));
    }
}
