package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.metastore.Metastore;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.delta.files.DeltaColumns;
import dev.lakeward.ingest.sink.delta.files.PartitionValues;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Refuses the values that the table rules out, though Spark's types allow them: NULL under NOT NULL, text past its length, and a partition value that the log cannot spell. */
final class DeltaRowCheck implements RowCheck {
    private static final UTF8String NULL_PARTITION = UTF8String.fromString(Metastore.NULL_PARTITION);

    /** With {@code varchar} and {@code char}, which the log has as metadata. */
    private final StructField[] fields;

    private final int[] constrained;
    private final int[] partitions;
    private final boolean emptyIsNull;
    private final RowLayout cells;

    /** The table has the columns of the rows. */
    DeltaRowCheck(DeltaColumns table, boolean emptyIsNull) {
        this.fields = CharVarcharUtils.getRawSchema(table.schema()).fields();
        this.constrained = IntStream.range(0, fields.length)
                .filter(place -> !fields[place].nullable()
                        || !fields[place]
                                .dataType()
                                .equals(fields[place].dataType().asNullable())
                        || CharVarcharUtils.hasCharVarchar(fields[place].dataType()))
                .toArray();
        this.partitions = Names.places(table.inPipeline(), table.partitions());
        this.emptyIsNull = emptyIsNull;
        this.cells = RowLayout.of(table.schema());
    }

    @Override
    public void prepare(Object[] row) {
        // A delete may carry only its key, and is never written as a row.
        if (cells.removesKey(row)) {
            return;
        }
        for (int place : partitions) {
            row[place] = partitionValue(row[place], fields[place]);
        }
        for (int place : constrained) {
            check(row[place], fields[place]);
        }
    }

    private @Nullable Object partitionValue(@Nullable Object value, StructField column) {
        if (value instanceof UTF8String text && (text.numBytes() == 0 || text.equals(NULL_PARTITION))) {
            if (emptyIsNull) {
                return null;
            }
            throw new BadValue("Delta Lake reads the partition value " + BadValue.quote(text)
                            + " back as NULL (ingest.partition.empty.as.null=true accepts that)")
                    .in(column.name());
        }
        if (value != null && !PartitionValues.hasText(value, column.dataType())) {
            throw new BadValue("a partition's date must lie in the years 1 to 9999").in(column.name());
        }
        return value;
    }

    private static void check(@Nullable Object value, StructField field) {
        try {
            check(value, field.dataType(), field.nullable());
        } catch (BadValue e) {
            throw e.in(field.name());
        }
    }

    private static void check(@Nullable Object value, DataType type, boolean mayBeNull) {
        if (value == null) {
            if (!mayBeNull) {
                throw new BadValue("it is null, and the table requires it");
            }
        } else if (type instanceof VarcharType text) {
            checkLength((UTF8String) value, text.length(), type);
        } else if (type instanceof CharType text) {
            checkLength((UTF8String) value, text.length(), type);
        } else if (type instanceof StructType struct) {
            Object[] members = SchemaConverter.cells(value, (StructType) DeltaColumns.plain(struct));
            IntStream.range(0, members.length).forEach(i -> check(members[i], struct.fields()[i]));
        } else if (type instanceof ArrayType array) {
            checkElements((ArrayData) value, array.elementType(), array.containsNull());
        } else if (type instanceof MapType map) {
            checkElements(((MapData) value).keyArray(), map.keyType(), false);
            checkElements(((MapData) value).valueArray(), map.valueType(), map.valueContainsNull());
        }
    }

    private static void checkLength(UTF8String text, int longest, DataType type) {
        if (text.numChars() > longest) {
            throw new BadValue(
                    "it has " + text.numChars() + " characters, and the table's type is " + type.catalogString());
        }
    }

    private static void checkElements(ArrayData elements, DataType type, boolean mayBeNull) {
        DataType plain = DeltaColumns.plain(type);
        for (int i = 0; i < elements.numElements(); i++) {
            check(elements.isNullAt(i) ? null : elements.get(i, plain), type, mayBeNull);
        }
    }
}
