package dev.lakeward.ingest.decode.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.decode.common.Payload;
import dev.lakeward.ingest.decode.common.RenamedFields;
import dev.lakeward.ingest.decode.common.TypeMapping;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.SkippedRecord;
import dev.lakeward.ingest.infer.ColumnLearner;
import dev.lakeward.ingest.infer.Condition;
import dev.lakeward.ingest.infer.InferredSchema;
import dev.lakeward.ingest.infer.Observations;
import dev.lakeward.ingest.infer.RowReader;
import dev.lakeward.ingest.infer.Scalars;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.EvolutionPolicy;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.util.JsonPaths;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of JSON that has no schema into the inferred columns, and notes in a patch what they teach. One per task.
 *
 * <p>A value that has a column is in that column, which widens if it must. {@code _rescued} takes the values that have none.
 */
final class InferredRows {
    private final InferredSchema schema;
    private final DecodeConfig config;
    private final ColumnRules rules;
    private final boolean rescues;
    private final boolean feedsTransformer;
    private final StructType type;
    private final RowReader reader;
    private final ColumnLearner learner;
    private final RenamedFields renamed;
    private final JsonFields jsonFields;
    private final NamedFieldWatcher namedFields;
    private final Map<Condition, Predicate<Object[]>> filter = new LinkedHashMap<>();

    /** Empty if all fields are wanted. */
    private final Set<String> wanted = new HashSet<>();

    /** Null where even a record that fits its columns must be looked at or changed. */
    private final @Nullable FlatJson flat;

    private boolean hasPatchedFilter;

    InferredRows(InferredSchema schema, DecodeConfig config, TypeMapping mapping, List<Condition> conditions) {
        this.schema = schema;
        this.config = config;
        this.rules = config.rules().columns();
        this.feedsTransformer = mapping.feedsTransformer();
        this.rescues = config.evolution() == EvolutionPolicy.ADD
                || feedsTransformer
                || mapping.stored().isEmpty()
                || Names.indexOf(mapping.stored(), RescuedKeys.COLUMN) >= 0;
        StructType columns = schema.columnsUnder(config.rules().types());
        StructType fields = Names.concat(columns, Names.without(schema.inputs(), List.of(columns.fieldNames())));
        this.type = rescues ? fields.add(RescuedKeys.COLUMN, DataTypes.StringType) : fields;
        this.reader = new RowReader(columns, config.rules(), config.zone());
        this.learner = schema.rowLearner(config);
        this.renamed = new RenamedFields(rules.renames(), false);
        this.jsonFields = new JsonFields(config);
        this.namedFields = new NamedFieldWatcher(rules, columns, schema.observations());
        boolean takesAsSent = schema.observations().hasPassed()
                && rules.renames().isEmpty()
                && rules.json().isEmpty()
                && rules.keep().isEmpty();
        this.flat = takesAsSent ? flatReader(columns, type.size(), config.zone()) : null;
        conditions.forEach(condition -> filter.put(
                condition,
                condition.test() == null ? cells -> false : condition.test().failures()));
        if (!rules.keep().isEmpty()) {
            Stream.of(rules.keep(), rules.hidden(), schema.rules().read(), InferredSchema.MARKERS)
                    .flatMap(List::stream)
                    .forEach(path -> wanted.addAll(
                            List.of(Names.fold(path), Names.fold(StringUtils.substringBefore(path, ".")))));
        }
    }

    StructType type() {
        return type;
    }

    /** Reads a plain record. */
    Object[] readRecord(Payload payload) {
        Object[] cells = flat == null ? null : flat.read(payload);
        return cells != null ? cells : readRecord(prepared(JsonText.parse(payload)), new SchemaPatch());
    }

    /** A record that fails the filter teaches only the fields that the filter reads, and gives the cells that it can. */
    private Object[] readRecord(JsonNode record, SchemaPatch patch) {
        RowReader.Row read = reader.read(record);
        if ((!read.fits() || !schema.observations().hasPassed()) && failsFilter(record, read, patch)) {
            if (!schema.observations().hasPassed()) {
                throw new SkippedRecord();
            }
            return Arrays.copyOf(read.cells(), type.size());
        }
        if (!schema.observations().hasPassed()) {
            patch.note(new Observations(true, List.of(), List.of()));
        }
        learn(record, read, patch);
        patch.report();
        return cells(read);
    }

    /** Reads a database's row. Its cells may be asked for once the patch has been reported. */
    RowReader.Row readImage(JsonNode image, SchemaPatch patch) {
        return readParsed(prepared(image), patch);
    }

    /** Like {@link #readImage}, for fields that have their columns' names and need no parsing. */
    RowReader.Row readParsed(JsonNode fields, SchemaPatch patch) {
        RowReader.Row read = reader.read(fields);
        learn(fields, read, patch);
        return read;
    }

    Object[] cells(RowReader.Row read) {
        Object[] cells = Arrays.copyOf(read.cells(), type.size());
        read.conflicts().forEach(this::requireRescuable);
        if (read.misfits().isEmpty()) {
            return cells;
        }
        if (config.evolution() == EvolutionPolicy.MATCH && schema.growth() != InferredSchema.Growth.ALL) {
            throw new BadValue("no column fits what is at "
                            + BadValue.quote(String.join(", ", read.misfits().keySet()))
                            + ", which ingest.schema.evolution=MATCH refuses")
                    .asTableFault("Set it to ADD or IGNORE, or change the table");
        }
        if (rescues) {
            cells[cells.length - 1] = UTF8String.fromString(text(read.misfits()));
        } else if (read.unfit().contains(JsonPaths.ROOT)) {
            throw new BadValue(
                    "it is no JSON object (add the string column _rescued to the table, which keeps such records)");
        }
        return cells;
    }

    static FlatJson flatReader(StructType columns, int width, ZoneId zone) {
        return new FlatJson(
                Arrays.stream(columns.fields())
                        .map(field -> new FlatJson.Column(
                                field.dataType(), true, true, value -> Scalars.cell(value, field.dataType(), zone)))
                        .toList(),
                width,
                key -> Names.indexOf(columns, key));
    }

    private JsonNode prepared(JsonNode record) {
        if (record instanceof ObjectNode object) {
            renamed.in(object);
            if (!wanted.isEmpty()) {
                object.properties().removeIf(field -> !wanted.contains(Names.fold(field.getKey())));
            }
            if (!rules.json().isEmpty()) {
                jsonFields.parseIn(object);
            }
        }
        return record;
    }

    private boolean failsFilter(JsonNode record, RowReader.Row read, SchemaPatch patch) {
        // A record that fails a condition which can be asked now must teach nothing for the others.
        for (Map.Entry<Condition, Predicate<Object[]>> condition : filter.entrySet()) {
            if (Collections.disjoint(condition.getKey().fields(), read.unfit())
                    && condition.getValue().test(read.cells())) {
                return true;
            }
        }
        for (Condition condition : filter.keySet()) {
            List<String> fields = condition.fields();
            if (Collections.disjoint(fields, read.unfit())) {
                continue;
            }
            ObjectNode part = JsonNodeFactory.instance.objectNode();
            record.properties().stream()
                    .filter(field -> fields.contains(Names.fold(field.getKey())))
                    .forEach(field -> part.set(field.getKey(), field.getValue()));
            hasPatchedFilter = patch.note(InferredSchema.ROW, learned(part)) || hasPatchedFilter;
            patch.report();
            if (hasPatchedFilter) {
                // This pass will be dropped, and only the next can tell whether the record passes.
                throw new SkippedRecord();
            }
        }
        return false;
    }

    private void learn(JsonNode record, RowReader.Row read, SchemaPatch patch) {
        if (!read.fits()) {
            patch.note(InferredSchema.ROW, learned(record));
        }
        namedFields.observations(record, read.fits()).ifPresent(patch::note);
    }

    private ObjectNode learned(JsonNode record) {
        boolean onlyWidens =
                schema.growth() == InferredSchema.Growth.NONE && schema.rules().widens();
        return onlyWidens ? learner.widen(record) : learner.learn(schema.partToLearnFrom(record, config));
    }

    /** A rescued value is NULL in its column, which must not decide a filter, a mask or a row's rank. */
    private void requireRescuable(String path) {
        boolean isRead = schema.rules().read().contains(Names.fold(StringUtils.substringBefore(path, ".")));
        if (ColumnPaths.covers(rules.drop(), path) && !isRead) {
            return;
        }
        boolean mayBeRescued = rescues && !isRead && !feedsTransformer && !ColumnPaths.covers(rules.hidden(), path);
        if (ColumnPaths.covers(schema.rules().arranging(), path)) {
            throw new BadValue(
                            "its column cannot hold it, and cannot become text, since it identifies, partitions or orders the table's rows (if the value is a number in quotes, name the column's type in ingest.columns.type; otherwise build the table again, as reload does)")
                    .in(path);
        }
        if (!mayBeRescued || config.rules().conflicts() == RowRules.Conflicts.WIDEN) {
            throw new BadValue("its column has a type that cannot hold it (ingest.columns.type=" + path
                            + ":string stores any value as text"
                            + (mayBeRescued
                                    ? ", and ingest.schema.conflicts=rescue puts such values in _rescued)"
                                    : ")"))
                    .in(path);
        }
    }

    /** Half of a surrogate pair is written as an escape, since UTF-8 cannot hold it. */
    private static String text(Map<String, JsonNode> misfits) {
        StringBuilder text = new StringBuilder();
        JsonText.write(JsonNodeFactory.instance.objectNode().setAll(misfits))
                .codePoints()
                .forEach(point -> {
                    if (Character.getType(point) == Character.SURROGATE) {
                        text.append("\\u").append(Integer.toHexString(point));
                    } else {
                        text.appendCodePoint(point);
                    }
                });
        return text.toString();
    }
}
