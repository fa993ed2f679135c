package dev.lakeward.ingest.sink.file;

import java.util.Arrays;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The Parquet types of Spark's columns. Decimals have a fixed length, which is all that Hive 2.3 reads. */
public enum ParquetSchemas {
    /** Timestamps are INT96. */
    HIVE,
    /** Timestamps are microseconds. */
    STANDARD;

    /** A field with this entry in its metadata gets that id in the file, and Spark's reader finds it by that. */
    public static final String FIELD_ID = "parquet.field.id";

    public MessageType of(StructType columns) {
        return new MessageType("table", fields(columns));
    }

    private Type[] fields(StructType struct) {
        return Arrays.stream(struct.fields()).map(this::field).toArray(Type[]::new);
    }

    private Type field(StructField field) {
        Type type = type(field.name(), field.dataType(), Type.Repetition.OPTIONAL);
        return field.metadata().contains(FIELD_ID)
                ? type.withId((int) field.metadata().getLong(FIELD_ID))
                : type;
    }

    private Type type(String name, DataType type, Type.Repetition kind) {
        if (type instanceof StructType struct) {
            return Types.buildGroup(kind).addFields(fields(struct)).named(name);
        }
        if (type instanceof ArrayType array) {
            return Types.list(kind)
                    .element(type("element", array.elementType(), Type.Repetition.OPTIONAL))
                    .named(name);
        }
        if (type instanceof MapType map) {
            return Types.map(kind)
                    .key(type("key", map.keyType(), Type.Repetition.REQUIRED))
                    .value(type("value", map.valueType(), Type.Repetition.OPTIONAL))
                    .named(name);
        }
        return primitive(type, kind).named(name);
    }

    private Types.PrimitiveBuilder<PrimitiveType> primitive(DataType type, Type.Repetition kind) {
        if (type instanceof DecimalType decimal) {
            return Types.primitive(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY, kind)
                    .length(Decimal.minBytesForPrecision()[decimal.precision()])
                    .as(LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision()));
        }
        return switch (type.typeName()) {
            case "boolean" -> Types.primitive(PrimitiveTypeName.BOOLEAN, kind);
            case "byte", "short" ->
                Types.primitive(PrimitiveTypeName.INT32, kind)
                        .as(LogicalTypeAnnotation.intType(type.defaultSize() * Byte.SIZE, true));
            case "integer" -> Types.primitive(PrimitiveTypeName.INT32, kind);
            case "date" -> Types.primitive(PrimitiveTypeName.INT32, kind).as(LogicalTypeAnnotation.dateType());
            case "long" -> Types.primitive(PrimitiveTypeName.INT64, kind);
            case "float" -> Types.primitive(PrimitiveTypeName.FLOAT, kind);
            case "double" -> Types.primitive(PrimitiveTypeName.DOUBLE, kind);
            case "timestamp" -> this == HIVE ? Types.primitive(PrimitiveTypeName.INT96, kind) : micros(true, kind);
            case "timestamp_ntz" -> micros(false, kind);
            case "binary" -> Types.primitive(PrimitiveTypeName.BINARY, kind);
            default -> Types.primitive(PrimitiveTypeName.BINARY, kind).as(LogicalTypeAnnotation.stringType());
        };
    }

    private static Types.PrimitiveBuilder<PrimitiveType> micros(boolean isInstant, Type.Repetition kind) {
        return Types.primitive(PrimitiveTypeName.INT64, kind)
                .as(LogicalTypeAnnotation.timestampType(isInstant, LogicalTypeAnnotation.TimeUnit.MICROS));
    }
}
