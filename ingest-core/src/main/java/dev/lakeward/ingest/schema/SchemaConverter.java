package dev.lakeward.ingest.schema;

import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Builds the function that puts values of one schema into the columns of another. Fields that the target lacks are dropped,
 * so {@link SchemaEvolution} must have passed them first.
 *
 * @param createdByLakeward whether Lakeward chose the column types. If so, a number that does not fit is the table's
 *     fault and not the record's.
 */
public record SchemaConverter(ZoneId zone, boolean createdByLakeward) implements Serializable {
    private static final UnaryOperator<Object> IDENTITY = UnaryOperator.identity();

    /**
     * Returns a function that copies a row into a new array, with {@code trailingCells} empty cells after the columns.
     * A default fills only a column that {@code from} lacks, and never replaces a null.
     */
    public UnaryOperator<Object[]> rows(StructType from, StructType to, Defaults defaults, int trailingCells) {
        Map<String, Integer> places = Names.index(from);
        int[] sources = new int[to.size()];
        List<UnaryOperator<Object>> conversions = new ArrayList<>();
        Object[] blank = new Object[to.size() + trailingCells];
        for (int i = 0; i < sources.length; i++) {
            StructField column = to.fields()[i];
            sources[i] = places.getOrDefault(Names.fold(column.name()), -1);
            if (sources[i] < 0) {
                conversions.add(IDENTITY);
                blank[i] = defaults.of(column.name())
                        .map(found -> defaultFor(found, column))
                        .orElse(null);
            } else {
                conversions.add(value(from.fields()[sources[i]].dataType(), column, defaults.inside(column.name())));
            }
        }
        boolean isSame = from.size() == to.size()
                && IntStream.range(0, sources.length).allMatch(i -> sources[i] == i && conversions.get(i) == IDENTITY);
        if (isSame) {
            return row -> {
                Object[] longer = new Object[blank.length];
                System.arraycopy(row, 0, longer, 0, sources.length);
                return longer;
            };
        }
        return row -> {
            Object[] converted = blank.clone();
            for (int i = 0; i < sources.length; i++) {
                if (sources[i] >= 0 && row[sources[i]] != null) {
                    UnaryOperator<Object> conversion = conversions.get(i);
                    converted[i] = conversion == IDENTITY ? row[sources[i]] : conversion.apply(row[sources[i]]);
                }
            }
            return converted;
        };
    }

    /** Returns the function that converts values for the column. It must not be given null. */
    public UnaryOperator<Object> value(DataType from, StructField column, Defaults defaults) {
        UnaryOperator<Object> conversion =
                value(from, column.dataType(), defaults, SchemaEvolution.isPartition(column), column.name());
        if (conversion == IDENTITY) {
            return IDENTITY;
        }
        return value -> {
            try {
                return conversion.apply(value);
            } catch (BadValue e) {
                throw e.in(column.name());
            }
        };
    }

    /** A map can hold only one of the values, and nothing says which one its writer meant. */
    public static BadValue repeatedKey(Object key) {
        return new BadValue("the map has the key " + BadValue.quote(key) + " twice");
    }

    /** The cells of a struct value. */
    public static Object[] cells(Object struct, StructType type) {
        if (struct instanceof GenericInternalRow generic) {
            return generic.values();
        }
        InternalRow row = (InternalRow) struct;
        Object[] cells = new Object[type.size()];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = row.isNullAt(i) ? null : row.get(i, type.fields()[i].dataType());
        }
        return cells;
    }

    /** Copies rows into plain values that outlive Spark's buffers. */
    public static Function<InternalRow, Object[]> copier(StructType type) {
        var plain = SafeProjection.create(type);
        return row -> cells(plain.apply(row.copy()), type).clone();
    }

    /** A default in the type of its column; null if it does not fit. */
    public @Nullable Object defaultFor(Defaults.Value found, StructField column) {
        try {
            return value(found.type(), column, Defaults.NONE).apply(found.value());
        } catch (BadValue | Failure e) {
            // The default belongs to a later schema, which is refused by name when its first record comes.
            return null;
        }
    }

    private UnaryOperator<Object> value(DataType from, DataType to, Defaults defaults, boolean viaText, String name) {
        if (from.equals(to)) {
            return IDENTITY;
        }
        if (from instanceof StructType source && to instanceof StructType target) {
            UnaryOperator<Object[]> rows = rows(source, target, defaults, 0);
            return value -> new GenericInternalRow(rows.apply(cells(value, source)));
        }
        if (from instanceof ArrayType source && to instanceof ArrayType target) {
            return elements(
                    source.elementType(), value(source.elementType(), target.elementType(), defaults, false, name));
        }
        if (from instanceof MapType source && to instanceof MapType target) {
            UnaryOperator<Object> keys =
                    elements(source.keyType(), value(source.keyType(), target.keyType(), Defaults.NONE, true, name));
            UnaryOperator<Object> values =
                    elements(source.valueType(), value(source.valueType(), target.valueType(), defaults, false, name));
            return value -> new ArrayBasedMapData(
                    keys == IDENTITY
                            ? ((MapData) value).keyArray()
                            : requireDistinct((ArrayData) keys.apply(((MapData) value).keyArray())),
                    (ArrayData) values.apply(((MapData) value).valueArray()));
        }
        UnaryOperator<Object> conversion = Primitives.conversion(from, to, viaText, zone)
                .orElseThrow(() -> SchemaEvolution.refusal(name, to, from));
        if (conversion == IDENTITY) {
            return IDENTITY;
        }
        return value -> {
            try {
                return conversion.apply(value);
            } catch (ArithmeticException e) {
                BadValue outOfRange = new BadValue("the " + from.catalogString() + " " + BadValue.quote(value)
                        + " does not fit the column's type " + to.catalogString());
                if (!createdByLakeward) {
                    throw outOfRange;
                }
                throw outOfRange.asTableFault(remedyForNarrow(to, from));
            }
        };
    }

    private static String remedyForNarrow(DataType column, DataType value) {
        Optional<DataType> wider = column instanceof NumericType && value instanceof NumericType
                ? Numbers.wider(column, value)
                : Optional.empty();
        return wider.map(
                        type -> "To rewrite the column, run alter, or give it the type " + type.catalogString()
                                + " in ingest.columns.type; for a key or a partition column, build the table again, as reload does")
                .orElse(
                        "No number holds all of its values; give the column the type string in ingest.columns.type, and run alter");
    }

    /** Keys that differ as text, such as 1 and 01, can be one key after a conversion. */
    private static ArrayData requireDistinct(ArrayData keys) {
        Set<Object> distinct = new HashSet<>();
        for (Object key : keys.array()) {
            if (!distinct.add(key)) {
                throw repeatedKey(key);
            }
        }
        return keys;
    }

    static UnaryOperator<Object> elements(DataType type, UnaryOperator<Object> conversion) {
        if (conversion == IDENTITY) {
            return IDENTITY;
        }
        return value -> {
            ArrayData array = (ArrayData) value;
            Object[] converted = new Object[array.numElements()];
            for (int i = 0; i < converted.length; i++) {
                converted[i] = array.isNullAt(i) ? null : conversion.apply(array.get(i, type));
            }
            return new GenericArrayData(converted);
        };
    }
}
