package dev.lakeward.ingest.decode.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.infer.RowReader;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * One kind of row that has a schema, with the text of its {@code ingest.columns.json} fields read as JSON that has none. A field of
 * which no record has told the type yet is of the type void. Not for use by two threads.
 */
final class ParsedRow {
    /** A field's place in the row, and in the inferred columns, where it is -1 if they lack the field. */
    private record Place(String name, int inRow, int inferred) {}

    private final JsonFields parser;
    private final InferredRows rows;
    private final List<Place> places = new ArrayList<>();
    private final StructType type;
    private final int rescued;
    private final int inferredRescued;

    /** The rows have the rules of {@link RowRules#withinJson}. */
    ParsedRow(StructType fields, InferredRows rows, DecodeConfig config) {
        this.parser = new JsonFields(config);
        this.rows = rows;
        StructField[] parsed = fields.fields().clone();
        for (int i = 0; i < parsed.length; i++) {
            String name = parsed[i].name();
            if (ColumnPaths.covers(config.rules().columns().json(), name) && isText(parsed[i])) {
                int inferred = Names.indexOf(rows.type(), name);
                places.add(new Place(name, i, inferred));
                parsed[i] = Names.field(
                        name,
                        inferred < 0
                                ? DataTypes.NullType
                                : rows.type().fields()[inferred].dataType());
            }
        }
        this.inferredRescued = places.isEmpty() ? -1 : Names.indexOf(rows.type(), RescuedKeys.COLUMN);
        boolean addsRescued = inferredRescued >= 0 && Names.indexOf(fields, RescuedKeys.COLUMN) < 0;
        this.type = addsRescued
                ? new StructType(parsed).add(RescuedKeys.COLUMN, DataTypes.StringType)
                : new StructType(parsed);
        this.rescued = Names.indexOf(type, RescuedKeys.COLUMN);
    }

    StructType type() {
        return type;
    }

    /** A text is no default of a parsed column. One that has values makes the column required, so that a mirror doubts its older rows. */
    Defaults defaults(Defaults declared) {
        Map<String, Defaults.Value> values = new HashMap<>(declared.values());
        Set<String> required = new HashSet<>(declared.required());
        for (Place place : places) {
            String name = Names.fold(place.name());
            Defaults.Value fallback = values.remove(name);
            if (fallback != null && fallback.value().toString().matches("[\\s{}\\[\\]]*|null")) {
                required.remove(name);
            } else if (fallback != null) {
                required.add(name);
            }
        }
        return new Defaults(values, declared.nested(), required);
    }

    /**
     * Gives the row's cells in {@link #type}.
     *
     * @throws UnknownSchema with a patch, if the texts teach new columns
     */
    Object[] read(Object[] row) {
        ObjectNode fields = JsonNodeFactory.instance.objectNode();
        for (Place place : places) {
            Object text = row[place.inRow()];
            if (text != null) {
                fields.set(
                        place.name(),
                        parser.parse(
                                place.name(),
                                text instanceof UTF8String utf8
                                        ? utf8.toString().getBytes(UTF_8)
                                        : (byte[]) text));
            }
        }
        SchemaPatch patch = new SchemaPatch();
        RowReader.Row read = rows.readParsed(fields, patch);
        patch.report();

        Object[] inferred = rows.cells(read);
        Object[] cells = Arrays.copyOf(row, type.size());
        places.forEach(place -> cells[place.inRow()] = place.inferred() < 0 ? null : inferred[place.inferred()]);
        if (inferredRescued >= 0 && inferred[inferredRescued] instanceof UTF8String more) {
            cells[rescued] = cells[rescued] == null ? more : joined(cells[rescued].toString(), more.toString());
        }
        return cells;
    }

    /** A field that has parts of its own is parsed already. */
    private static boolean isText(StructField field) {
        DataType type = field.dataType();
        if (type instanceof StringType || type instanceof BinaryType) {
            return true;
        }
        if (Primitives.isNested(type)) {
            return false;
        }
        throw Failure.fault("ingest.columns.json names " + field.name() + ", which is no text but of the type "
                + type.catalogString() + "; remove it from that setting");
    }

    /** A JSON Schema's unlisted keys are rescued too. */
    private static UTF8String joined(String one, String other) {
        if (!one.startsWith("{") || !one.endsWith("}")) {
            throw new BadValue("the record has this field of its own, and a parsed column needs it")
                    .in(RescuedKeys.COLUMN);
        }
        return UTF8String.fromString(StringUtils.chop(one) + "," + other.substring(1));
    }
}
