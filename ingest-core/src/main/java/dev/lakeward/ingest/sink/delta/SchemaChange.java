package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.sink.delta.files.DeltaColumns;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Gives a table's schema other names, types and further fields. It keeps what the pipeline's columns cannot tell, such as NOT NULL and physical names.
 *
 * @param keepsFiles whether files with the present types stay, so that readers must be told of each change
 */
record SchemaChange(boolean keepsFiles) {
    private static final String TYPE_WITH_LENGTHS = "__CHAR_VARCHAR_TYPE_STRING";

    /** Each struct of the wanted schema has the stored fields first, in their order. */
    StructType apply(StructType stored, StructType wanted) {
        StructField[] fields =
                ((StructType) DeltaColumns.plain(wanted)).fields().clone();
        for (int i = 0; i < stored.size(); i++) {
            StructField old = stored.fields()[i];
            List<Metadata> changes = new ArrayList<>();
            DataType type = changed(old.dataType(), fields[i].dataType(), List.of(), changes);
            fields[i] = new StructField(fields[i].name(), type, old.nullable(), noted(withLengths(old, type), changes));
        }
        return new StructType(fields);
    }

    /** @param path leads from the nearest field into its arrays and maps */
    private DataType changed(DataType stored, DataType wanted, List<String> path, List<Metadata> changes) {
        if (stored instanceof StructType before && wanted instanceof StructType struct) {
            return apply(before, struct);
        }
        if (stored instanceof ArrayType before && wanted instanceof ArrayType array) {
            return new ArrayType(
                    changed(before.elementType(), array.elementType(), inside(path, "element"), changes),
                    before.containsNull());
        }
        if (stored instanceof MapType before && wanted instanceof MapType map) {
            return new MapType(
                    changed(before.keyType(), map.keyType(), inside(path, "key"), changes),
                    changed(before.valueType(), map.valueType(), inside(path, "value"), changes),
                    before.valueContainsNull());
        }
        if (!stored.equals(wanted)) {
            MetadataBuilder change = new MetadataBuilder()
                    .putString("fromType", stored.typeName())
                    .putString("toType", wanted.typeName());
            changes.add((path.isEmpty() ? change : change.putString("fieldPath", String.join(".", path))).build());
        }
        return wanted;
    }

    /** A field's metadata has its type once more if that has {@code varchar} or {@code char}, so it must follow a change. */
    private static Metadata withLengths(StructField old, DataType type) {
        if (type.equals(old.dataType()) || !old.metadata().contains(TYPE_WITH_LENGTHS)) {
            return old.metadata();
        }
        DataType limited = limited(CharVarcharUtils.getRawType(old.metadata()).get(), type);
        MetadataBuilder metadata =
                new MetadataBuilder().withMetadata(old.metadata()).remove(TYPE_WITH_LENGTHS);
        return (CharVarcharUtils.hasCharVarchar(limited)
                        ? metadata.putString(TYPE_WITH_LENGTHS, limited.catalogString())
                        : metadata)
                .build();
    }

    private static DataType limited(DataType before, DataType type) {
        StructType both = ColumnPaths.retyped(
                new StructType().add("value", type),
                new StructType().add("value", before),
                (path, own, old) -> own instanceof StringType && Primitives.isText(old) ? old : own);
        return both.fields()[0].dataType();
    }

    private Metadata noted(Metadata stored, List<Metadata> changes) {
        MetadataBuilder metadata = new MetadataBuilder().withMetadata(stored);
        if (!keepsFiles) {
            return metadata.remove(DeltaColumns.TYPE_CHANGES).build();
        }
        if (changes.isEmpty()) {
            return stored;
        }
        List<Metadata> earlier = stored.contains(DeltaColumns.TYPE_CHANGES)
                ? List.of(stored.getMetadataArray(DeltaColumns.TYPE_CHANGES))
                : List.of();
        return metadata.putMetadataArray(
                        DeltaColumns.TYPE_CHANGES,
                        ListUtils.union(earlier, changes).toArray(Metadata[]::new))
                .build();
    }

    private static List<String> inside(List<String> path, String step) {
        return ListUtils.union(path, List.of(step));
    }
}
