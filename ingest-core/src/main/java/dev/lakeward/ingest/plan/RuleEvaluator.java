package dev.lakeward.ingest.plan;

import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.decode.KafkaColumns;
import dev.lakeward.ingest.decode.json.RescuedText;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.SkippedRecord;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.UnchangedValues;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.schema.Retyping;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.transform.ComputedColumns;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Applies a table's {@link RowRules} to flattened records: first the types, then the filter, then the columns that are
 * set, and last those that are dropped. So the filter and the expressions see the record's own values.
 *
 * @param followsKeys whether a row that fails the filter deletes its key. Otherwise it is left out.
 * @param hasChangeColumns whether a row tells its operation, and may leave out values that did not change
 * @param types the types that the user chose, and those that the planner added
 * @param setColumns the columns of the results of {@code set}, as the table can store them
 */
public record RuleEvaluator(
        DecodeConfig config,
        boolean followsKeys,
        boolean hasChangeColumns,
        Map<String, DataType> types,
        ComputedColumns filter,
        ComputedColumns set,
        StructType setColumns)
        implements Serializable {

    /** A row in the columns of {@link #fields}. If it failed the filter, it deletes its key. */
    @SuppressWarnings("ArrayRecordComponent") // It lives for one record.
    record Result(Object[] cells, boolean failedFilter, boolean isDelete) {}

    StructType retyped(StructType fields) {
        return ColumnPaths.retyped(fields, types);
    }

    /** The columns that records of these fields have under the rules. A column that is set keeps its place. */
    StructType fields(StructType fields) {
        StructField[] replaced = Arrays.stream(retyped(fields).fields())
                .map(field -> Names.find(setColumns, field.name())
                        .map(column -> Names.field(field.name(), column.dataType()))
                        .orElse(field))
                .toArray(StructField[]::new);
        ColumnRules rules = config.rules().columns();
        StructType added = Names.without(setColumns, List.of(fields.fieldNames()));
        // The stand-in of a masked or parsed field that no record has had makes no column.
        List<String> standIns = Arrays.stream(replaced)
                .filter(field -> field.dataType() instanceof NullType
                        && ColumnPaths.covers(ListUtils.union(rules.masks(), rules.json()), field.name()))
                .map(StructField::name)
                .toList();
        StructType all = ColumnPaths.without(
                Names.concat(new StructType(replaced), added), ListUtils.union(rules.drop(), standIns));
        return rules.keep().isEmpty() ? all : ColumnPaths.only(all, kept());
    }

    /** The columns that the user has asked for are kept too, and so are those that describe a change. */
    private List<String> kept() {
        ColumnRules rules = config.rules().columns();
        return Stream.of(
                        rules.keep(),
                        ListUtils.removeAll(rules.set().keySet(), rules.masks()),
                        List.of(new KafkaColumns(config)
                                .appendedTo(new StructType())
                                .fieldNames()),
                        List.of(ChangeColumns.DELETED_MARKER, "_event_type"),
                        ChangeColumns.ALL)
                .flatMap(Collection::stream)
                .toList();
    }

    /** The defaults of the columns, in the types that the columns are given. */
    Defaults retyped(Defaults defaults) {
        Map<String, Defaults.Value> values = new HashMap<>(defaults.values());
        types.forEach((path, type) ->
                values.computeIfPresent(Names.fold(path), (name, value) -> retyped(value, Names.field(path, type))));
        return new Defaults(values, defaults.nested());
    }

    /** What the rules make of the defaults, for rows that are stored already. A default that depends on other fields is none. */
    Defaults masked(Defaults defaults) {
        if (defaults.values().keySet().stream().noneMatch(name -> Names.indexOf(set.results(), name) >= 0)) {
            return defaults;
        }
        Object[] inputs = new SchemaConverter(config.zone(), true)
                .rows(new StructType(), set.inputs(), defaults, 0)
                .apply(new Object[0]);
        Object[] results = set.lenientEvaluator().apply(inputs);
        Map<String, Defaults.Value> values = new HashMap<>(defaults.values());
        for (int i = 0; i < results.length; i++) {
            StructField column = set.results().fields()[i];
            boolean readsOnlyItself = set.inputsOf(i).stream()
                    .allMatch(place -> set.inputs().fields()[place].name().equalsIgnoreCase(column.name()));
            if (values.remove(Names.fold(column.name())) != null && readsOnlyItself && results[i] != null) {
                values.put(Names.fold(column.name()), new Defaults.Value(column.dataType(), results[i]));
            }
        }
        return new Defaults(values, defaults.nested());
    }

    /** The function for records of these fields. It throws {@link SkippedRecord} for a row that an append table leaves out. */
    Function<Object[], Result> from(StructType fields, Defaults defaults) {
        SchemaConverter converter = new SchemaConverter(config.zone(), true);
        StructType typed = retyped(fields);
        UnaryOperator<Object[]> retype = new Retyping(config.zone()).rows(fields, typed);
        Predicate<Object[]> passes = filter(converter.rows(typed, filter.inputs(), defaults, 0));
        UnaryOperator<Object[]> inputsOfSet = converter.rows(typed, set.inputs(), defaults, 0);
        UnaryOperator<Object[]> compute = compute(inputsOfSet, set.evaluator());
        UnaryOperator<Object[]> computeForDelete = compute(inputsOfSet, set.lenientEvaluator());
        StructType result = fields(fields);
        // If two fields have one name, the later one counts. So a column that is set replaces the field of its name.
        UnaryOperator<Object[]> shape = converter.rows(
                new StructType(ArrayUtils.addAll(typed.fields(), set.results().fields())), result, Defaults.NONE, 0);
        int operation = appliesChanges() ? Names.indexOf(result, ChangeColumns.OPERATION) : -1;
        int operationAsSent = hasChangeColumns ? Names.indexOf(fields, ChangeColumns.OPERATION) : -1;
        List<String> hidden = config.rules().columns().hidden();
        int rescued = hidden.isEmpty() ? -1 : Names.indexOf(result, RescuedText.COLUMN);
        RescuedText rescuedText = new RescuedText(hidden);
        return record -> {
            Object[] row = retype.apply(record);
            boolean isDelete = operationAsSent >= 0 && ChangeColumns.DELETE.equals(row[operationAsSent]);
            boolean fails = !(isDelete && operation >= 0) && !passes.test(row);
            if (fails && !followsKeys) {
                throw new SkippedRecord();
            }
            Object[] cells =
                    shape.apply(ArrayUtils.addAll(row, (isDelete || fails ? computeForDelete : compute).apply(row)));
            if (fails && operation >= 0) {
                cells[operation] = ChangeColumns.DELETE;
            }
            if (rescued >= 0 && cells[rescued] instanceof UTF8String text) {
                cells[rescued] = rescuedText.withoutHidden(text);
            }
            return new Result(cells, fails, isDelete || fails);
        };
    }

    boolean readsClock() {
        return filter.readsClock() || set.readsClock();
    }

    private Defaults.@Nullable Value retyped(Defaults.Value value, StructField column) {
        try {
            return new Defaults.Value(
                    column.dataType(),
                    new Retyping(config.zone()).value(value.type(), column).apply(value.value()));
        } catch (BadValue e) {
            // The type cannot hold the default, so older records have NULL, as under any other change of type.
            return null;
        }
    }

    private Predicate<Object[]> filter(UnaryOperator<Object[]> inputsOf) {
        if (filter.expressions().isEmpty()) {
            return row -> true;
        }
        UnaryOperator<Object[]> evaluate = filter.evaluator();
        UnchangedValues placeholders = new UnchangedValues(config.placeholder());
        return row -> {
            Object[] inputs = inputsOf.apply(row);
            if (appliesChanges() && placeholders.isIn(inputs)) {
                throw leftOut("ingest.filter");
            }
            return Boolean.TRUE.equals(evaluate.apply(inputs)[0]);
        };
    }

    /** A text that depends only on an unchanged TOAST value is unchanged too. It becomes the placeholder, so that the stored text stays. */
    private UnaryOperator<Object[]> compute(UnaryOperator<Object[]> inputsOf, UnaryOperator<Object[]> evaluate) {
        if (set.expressions().isEmpty()) {
            return row -> ArrayUtils.EMPTY_OBJECT_ARRAY;
        }

        UnchangedValues placeholders = new UnchangedValues(config.placeholder());
        return row -> {
            Object[] inputs = inputsOf.apply(row);
            Object[] results = evaluate.apply(inputs);
            if (!appliesChanges() || !placeholders.isIn(inputs)) {
                return results;
            }
            for (int i = 0; i < results.length; i++) {
                List<Integer> read = set.inputsOf(i);
                if (read.stream().noneMatch(place -> placeholders.is(inputs[place]))) {
                    continue;
                }
                if (read.size() > 1
                        || !Primitives.isText(set.results().fields()[i].dataType())) {
                    throw leftOut(
                            "the expression of " + set.results().fields()[i].name());
                }
                results[i] = UTF8String.fromString(config.placeholder());
            }
            return results;
        };
    }

    private boolean appliesChanges() {
        return followsKeys && hasChangeColumns;
    }

    private static BadValue leftOut(String reader) {
        return new BadValue(reader + " reads a large (TOAST) value that this update left out")
                .asTableFault(
                        "Change the SQL so that it does not read that column, or set REPLICA IDENTITY FULL on the source table and snapshot it into a new topic");
    }
}
