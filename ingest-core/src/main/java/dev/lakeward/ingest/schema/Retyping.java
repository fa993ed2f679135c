package dev.lakeward.ingest.schema;

import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Converts values to the types that the user has asked for. It goes further than a change of schema may, as from text to
 * a number, and still keeps each value or refuses it.
 */
public record Retyping(ZoneId zone) {
    /** The conversion of rows. Both types have the same fields in the same places. */
    public UnaryOperator<Object[]> rows(StructType from, StructType to) {
        int[] changed = IntStream.range(0, from.size())
                .filter(i -> !from.fields()[i].dataType().equals(to.fields()[i].dataType()))
                .toArray();
        List<UnaryOperator<Object>> conversions = Arrays.stream(changed)
                .mapToObj(i -> value(from.fields()[i].dataType(), to.fields()[i]))
                .toList();
        return row -> {
            Object[] converted = changed.length == 0 ? row : row.clone();
            for (int i = 0; i < changed.length; i++) {
                if (row[changed[i]] != null) {
                    converted[changed[i]] = conversions.get(i).apply(row[changed[i]]);
                }
            }
            return converted;
        };
    }

    /**
     * The paths of the fields whose types differ, such as {@code items.price}. A path passes through arrays and maps.
     *
     * @throws Failure if one of the types has no conversion to the other
     */
    public List<String> changedPaths(StructType from, StructType to) {
        if (!Arrays.equals(from.fieldNames(), to.fieldNames())) {
            throw new IllegalArgumentException("the fields differ in more than their types");
        }
        List<String> paths = new ArrayList<>();
        for (int i = 0; i < from.size(); i++) {
            paths.addAll(changedPaths(from.fields()[i].dataType(), to.fields()[i].dataType(), from.fields()[i].name()));
        }
        return paths;
    }

    /** The conversion of one column's values. It must not be given null. */
    public UnaryOperator<Object> value(DataType from, StructField column) {
        UnaryOperator<Object> conversion = conversion(from, column.dataType(), column.name());
        return value -> {
            try {
                return conversion.apply(value);
            } catch (ArithmeticException e) {
                throw new BadValue(BadValue.quote(value) + " does not fit the type "
                                + column.dataType().catalogString())
                        .in(column.name());
            } catch (BadValue e) {
                throw e.in(column.name());
            }
        };
    }

    /** Whether values of one primitive type can be given another. */
    public boolean converts(DataType from, DataType to) {
        return primitive(from, to).isPresent();
    }

    private List<String> changedPaths(DataType from, DataType to, String path) {
        if (from instanceof StructType source && to instanceof StructType target) {
            return changedPaths(source, target).stream()
                    .map(inner -> path + "." + inner)
                    .toList();
        }
        if (from instanceof ArrayType source && to instanceof ArrayType target) {
            return changedPaths(source.elementType(), target.elementType(), path);
        }
        if (from instanceof MapType source && to instanceof MapType target && hasSameKeys(source, target)) {
            return changedPaths(source.valueType(), target.valueType(), path);
        }
        if (from.equals(to)) {
            return List.of();
        }
        if (primitive(from, to).isEmpty()) {
            throw Failure.fault(
                    "the column " + path + " is " + from.catalogString() + ", which has no exact conversion to "
                            + to.catalogString() + "; keep its type, or build the table again, as reload does");
        }
        return List.of(path);
    }

    private static boolean hasSameKeys(MapType one, MapType other) {
        return one.keyType().catalogString().equals(other.keyType().catalogString());
    }

    private UnaryOperator<Object> conversion(DataType from, DataType to, String name) {
        if (from instanceof StructType source && to instanceof StructType target) {
            UnaryOperator<Object[]> rows = rows(source, target);
            return value -> new GenericInternalRow(rows.apply(SchemaConverter.cells(value, source)));
        }
        if (from instanceof ArrayType source && to instanceof ArrayType target) {
            return SchemaConverter.elements(
                    source.elementType(), conversion(source.elementType(), target.elementType(), name));
        }
        if (from instanceof MapType source && to instanceof MapType target && hasSameKeys(source, target)) {
            UnaryOperator<Object> values = SchemaConverter.elements(
                    source.valueType(), conversion(source.valueType(), target.valueType(), name));
            return value -> new ArrayBasedMapData(
                    ((MapData) value).keyArray(), (ArrayData) values.apply(((MapData) value).valueArray()));
        }
        return primitive(from, to)
                .orElseThrow(() -> Failure.fault("field " + name + " is " + from.catalogString()
                        + " in the records, which has no exact conversion to " + to.catalogString()
                        + "; correct ingest.columns.type, or say how to convert it in ingest.columns.set"));
    }

    private Optional<UnaryOperator<Object>> primitive(DataType from, DataType to) {
        if (from instanceof BooleanType && to instanceof NumericType) {
            return Optional.of(value -> Numbers.exact(Integer.valueOf((Boolean) value ? 1 : 0), to));
        }
        if (from instanceof NumericType && to instanceof BooleanType) {
            return Optional.of(Retyping::toBoolean);
        }
        if (from instanceof TimestampType && Primitives.isText(to)) {
            // A wall clock would be ambiguous when summer time ends.
            return Optional.of(value -> UTF8String.fromString(
                    DateTimeUtils.microsToInstant((Long) value).toString()));
        }
        if (Primitives.isText(from) && to instanceof DoubleType) {
            return Optional.of(Retyping::toDouble);
        }
        return Primitives.conversion(from, to, /* viaText= */ true, zone);
    }

    private static Object toBoolean(Object number) {
        int value = (Integer) Numbers.exact(number, DataTypes.IntegerType);
        if (value != 0 && value != 1) {
            throw new ArithmeticException();
        }
        return value == 1;
    }

    /** A double keeps a number if it prints as that number again, as 0.1 does. */
    private static Object toDouble(Object text) {
        if (!text.toString().matches("[-+]?\\d{1,400}(\\.\\d{1,400})?([eE][-+]?\\d{1,3})?")) {
            throw new BadValue(BadValue.quote(text) + " is not of type double");
        }
        BigDecimal exact = new BigDecimal(text.toString());
        double real = exact.doubleValue();
        if (!Double.isFinite(real) || BigDecimal.valueOf(real).compareTo(exact) != 0) {
            throw new ArithmeticException();
        }
        return real;
    }
}
