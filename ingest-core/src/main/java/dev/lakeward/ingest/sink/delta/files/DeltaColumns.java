package dev.lakeward.ingest.sink.delta.files;

import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.delta.log.Definition;
import dev.lakeward.ingest.sink.file.ParquetSchemas;
import dev.lakeward.ingest.sink.table.ColumnNames;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Translates between the pipeline's columns, the table's schema, and the physical names in its files and statistics.
 *
 * @param schema as the log has it, with the metadata of its fields
 * @param partitions the partition columns, by the pipeline's names
 * @param mapping the table's mode of column mapping
 */
public record DeltaColumns(StructType schema, ColumnNames names, List<String> partitions, String mapping)
        implements Serializable {
    private static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";
    /** Lists, in a field's metadata, the narrower types that older files have. */
    public static final String TYPE_CHANGES = "delta.typeChanges";

    private static final String ID = "delta.columnMapping.id";

    public static DeltaColumns of(Definition definition, ColumnNames names) {
        StructType schema = definition.schema();
        List<String> partitions = definition.partitionColumns().stream()
                .map(name ->
                        names.inPipeline(Names.find(schema, name).orElseThrow().name()))
                .toList();
        return new DeltaColumns(schema, names, partitions, definition.columnMapping());
    }

    public StructType inPipeline() {
        return names.inPipeline((StructType) rebuilt(schema, field -> Names.field(field.name(), field.dataType())));
    }

    public boolean hasMapping() {
        return !mapping.equals("none");
    }

    boolean wasWidened() {
        return schema.existsRecursively(type -> type instanceof StructType struct
                && Arrays.stream(struct.fields())
                        .anyMatch(field -> field.metadata().contains(TYPE_CHANGES)));
    }

    String physicalName(String column) {
        return physical(fieldOf(column), false).name();
    }

    /** Some of the pipeline's columns, as a new file has them. */
    StructType forWriting(StructType columns) {
        return physical(columns, hasMapping());
    }

    StructType forReading(StructType columns) {
        return physical(columns, mapping.equals("id"));
    }

    private StructType physical(StructType columns, boolean withIds) {
        StructType stored = new StructType(
                Arrays.stream(columns.fieldNames()).map(this::fieldOf).toArray(StructField[]::new));
        return (StructType) rebuilt(stored, field -> physical(field, withIds));
    }

    private StructField physical(StructField field, boolean withId) {
        Metadata stored = field.metadata();
        return new StructField(
                hasMapping() ? stored.getString(PHYSICAL_NAME) : field.name(),
                field.dataType(),
                true,
                withId
                        ? new MetadataBuilder()
                                .putLong(ParquetSchemas.FIELD_ID, stored.getLong(ID))
                                .build()
                        : Metadata.empty());
    }

    private StructField fieldOf(String column) {
        return schema.apply(names.inTable(column));
    }

    /** The type with each of its fields changed, at every depth, and with NULL allowed in its arrays and maps. */
    private static DataType rebuilt(DataType type, UnaryOperator<StructField> change) {
        if (type instanceof StructType struct) {
            return new StructType(Arrays.stream(struct.fields())
                    .map(field ->
                            new StructField(field.name(), rebuilt(field.dataType(), change), true, field.metadata()))
                    .map(change)
                    .toArray(StructField[]::new));
        }
        if (type instanceof ArrayType array) {
            return new ArrayType(rebuilt(array.elementType(), change), true);
        }
        if (type instanceof MapType map) {
            return new MapType(rebuilt(map.keyType(), change), rebuilt(map.valueType(), change), true);
        }
        return type;
    }

    /** The type with NULL allowed everywhere, and with no metadata. */
    public static DataType plain(DataType type) {
        return rebuilt(
                CharVarcharUtils.replaceCharVarcharWithString(type),
                field -> Names.field(field.name(), field.dataType()));
    }
}
