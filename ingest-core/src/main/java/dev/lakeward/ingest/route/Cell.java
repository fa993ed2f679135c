package dev.lakeward.ingest.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.decode.common.Payload;
import dev.lakeward.ingest.decode.json.JsonText;
import dev.lakeward.ingest.schema.Names;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.sql.catalyst.expressions.Cast$;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** A value of a record as it was sent: one of Spark's in its type, or a part of JSON that has no schema. */
record Cell(@Nullable Object value, DataType type) {
    static final Cell NULL = new Cell(null, DataTypes.NullType);

    private static final DataType TEXT_MAP = DataTypes.createMapType(DataTypes.StringType, DataTypes.StringType);

    static Cell of(JsonNode json) {
        if (json.isContainerNode()) {
            return new Cell(json, DataTypes.NullType);
        }
        if (json.isBoolean()) {
            return new Cell(json.booleanValue(), DataTypes.BooleanType);
        }
        if (json.isLong()) {
            return new Cell(json.longValue(), DataTypes.LongType);
        }
        if (json.isFloatingPointNumber()) {
            return new Cell(json.doubleValue(), DataTypes.DoubleType);
        }
        return json.isNull() ? NULL : new Cell(UTF8String.fromString(json.asText()), DataTypes.StringType);
    }

    /** The field at the path; null if there is none. Names match as those of columns do. */
    @Nullable
    Cell at(List<String> path) {
        Cell cell = this;
        for (int i = 0; i < path.size() && cell != null; i++) {
            cell = cell.field(path.get(i));
        }
        return cell;
    }

    @Nullable
    Cell field(String name) {
        if (type instanceof StructType struct) {
            int place = Names.indexOf(struct, name);
            return place < 0 ? null : member(value, place, struct.fields()[place].dataType());
        }
        if (value instanceof MapData map
                && type instanceof MapType entries
                && entries.keyType() instanceof StringType) {
            for (int i = 0; i < map.numElements(); i++) {
                if (map.keyArray().getUTF8String(i).toString().equals(name)) {
                    return member(map.valueArray(), i, entries.valueType());
                }
            }
        }
        if (value instanceof JsonNode json) {
            String folded = Names.fold(name);
            for (Map.Entry<String, JsonNode> entry : json.properties()) {
                if (Names.fold(entry.getKey()).equals(folded)) {
                    return of(entry.getValue());
                }
            }
        }
        return null;
    }

    /** The JSON that the cell's text holds. Any other cell, and empty text, stays as it is. */
    Cell parsed() {
        Object bytes = value instanceof UTF8String text ? text.toString().getBytes(UTF_8) : value;
        return bytes instanceof byte[] json && json.length > 0 ? of(JsonText.parse(new Payload(json, 0, null))) : this;
    }

    /** The cell as SQL takes it. A JSON object is a map of texts, and an array is one of texts. */
    Cell forSql() {
        if (!(value instanceof JsonNode json)) {
            return this;
        }
        ArrayData texts = new GenericArrayData(
                IteratorUtils.toArray(IteratorUtils.transformedIterator(json.elements(), Cell::textOf)));
        if (json.isArray()) {
            return new Cell(texts, DataTypes.createArrayType(DataTypes.StringType));
        }
        ArrayData keys = new GenericArrayData(json.properties().stream()
                .map(entry -> UTF8String.fromString(entry.getKey()))
                .toArray());
        return new Cell(new ArrayBasedMapData(keys, texts), TEXT_MAP);
    }

    /** The value as {@code CAST(... AS STRING)} gives it; null for NULL, and for what holds several values. */
    @Nullable
    String text(ZoneId zone) {
        if (value == null
                || value instanceof JsonNode
                || value instanceof SpecializedGetters
                || value instanceof MapData) {
            return null;
        }
        if (value instanceof UTF8String || type instanceof LongType || type instanceof IntegerType) {
            return value.toString();
        }
        return Cast$.MODULE$
                .apply(new Literal(value, type), DataTypes.StringType, Option.apply(zone.getId()), false)
                .eval(null)
                .toString();
    }

    private static Cell member(@Nullable Object holder, int place, DataType type) {
        return new Cell(
                holder instanceof SpecializedGetters cells && !cells.isNullAt(place) ? cells.get(place, type) : null,
                type);
    }

    private static @Nullable UTF8String textOf(JsonNode json) {
        if (json.isNull()) {
            return null;
        }
        return UTF8String.fromString(json.isContainerNode() ? json.toString() : json.asText());
    }
}
