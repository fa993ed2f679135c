package dev.lakeward.ingest.route;

import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.transform.ComputedColumns;
import dev.lakeward.ingest.transform.Unrepeatable;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * An SQL expression over records of any schema, or of none. The driver resolves it once for each combination of types that its inputs have.
 *
 * @param inputs the paths that it reads, of which none is inside another
 * @param resolved the expression for each combination; it has no result where it does not take those types
 */
record RecordSql(String sql, List<List<String>> inputs, Map<List<DataType>, ComputedColumns> resolved)
        implements Serializable {
    private static final Pattern WRONG_TYPES = Pattern.compile("DATATYPE_MISMATCH|INVALID_EXTRACT_|FIELD_NOT_FOUND");

    /** A task has met types that the driver has yet to resolve the expression for. */
    static final class Unresolved extends RuntimeException {
        private final transient Request request;

        Unresolved(Request request) {
            super(null, null, false, false);
            this.request = request;
        }

        Request request() {
            return request;
        }
    }

    /** The types are in Spark's JSON. */
    record Request(String sql, List<String> types) {}

    static RecordSql of(String sql) {
        List<List<String>> paths = SqlText.pathsOf(sql).stream()
                .map(path ->
                        path.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList())
                .distinct()
                .toList();
        return new RecordSql(
                sql,
                paths.stream()
                        .filter(path -> paths.stream().noneMatch(other -> isInside(path, other)))
                        .toList(),
                Map.of());
    }

    /** This expression, with the request met if it is about it. */
    RecordSql with(Request request, Supplier<SparkSession> session) {
        if (!request.sql().equals(sql)) {
            return this;
        }
        List<DataType> types = request.types().stream().map(DataType::fromJson).toList();
        Map<List<DataType>, ComputedColumns> more = new HashMap<>(resolved);
        more.put(types, resolve(types, session));
        return new RecordSql(sql, inputs, more);
    }

    /** Gives a record's result, from a way to find its fields. The result is NULL where the expression fails. One per task. */
    Function<Function<List<String>, Cell>, Cell> evaluator() {
        Map<List<DataType>, Function<List<Cell>, Cell>> byTypes = new HashMap<>();
        return fields -> {
            List<Cell> cells =
                    inputs.stream().map(path -> fields.apply(path).forSql()).toList();
            return byTypes.computeIfAbsent(cells.stream().map(Cell::type).toList(), this::evaluator)
                    .apply(cells);
        };
    }

    private Function<List<Cell>, Cell> evaluator(List<DataType> types) {
        ComputedColumns expression = resolved.get(types);
        if (expression == null) {
            throw new Unresolved(
                    new Request(sql, types.stream().map(DataType::json).toList()));
        }
        if (expression.results().isEmpty()) {
            return cells -> Cell.NULL;
        }
        UnaryOperator<Object[]> evaluate = expression.lenientEvaluator();
        DataType type = expression.results().fields()[0].dataType();
        return cells -> new Cell(evaluate.apply(row(expression.inputs(), List.of(), cells))[0], type);
    }

    private ComputedColumns resolve(List<DataType> types, Supplier<SparkSession> session) {
        ComputedColumns expression;
        try {
            expression = ComputedColumns.of(
                    session, struct(List.of(), types), Map.of("ingest.route.by", sql), ColumnRules.NONE);
        } catch (Failure e) {
            if (WRONG_TYPES.matcher(ExceptionUtils.getStackTrace(e)).find()) {
                return ComputedColumns.NONE;
            }
            throw e;
        }
        if (!Unrepeatable.NOTHING.after(expression).columns().isEmpty()) {
            throw Failure.fault(
                    sql
                            + " reads the clock or a random number, so two tables could disagree about a record; route by the record's own fields");
        }
        return expression;
    }

    /** The inputs below a path, as fields. */
    private StructType struct(List<String> above, List<DataType> types) {
        List<String> names = inputs.stream()
                .filter(path -> isInside(path, above))
                .map(path -> path.get(above.size()))
                .distinct()
                .toList();
        StructType struct = new StructType();
        for (String name : names) {
            List<String> path = ListUtils.union(above, List.of(name));
            struct = struct.add(name, inputs.contains(path) ? types.get(inputs.indexOf(path)) : struct(path, types));
        }
        return struct;
    }

    private Object[] row(StructType struct, List<String> above, List<Cell> cells) {
        Object[] row = new Object[struct.size()];
        for (int i = 0; i < row.length; i++) {
            StructField field = struct.fields()[i];
            List<String> path = inputPath(above, field.name());
            row[i] = inputs.contains(path)
                    ? cells.get(inputs.indexOf(path)).value()
                    : new GenericInternalRow(row((StructType) field.dataType(), path, cells));
        }
        return row;
    }

    /** A resolved expression knows its inputs by the names that they would have as columns. */
    private List<String> inputPath(List<String> above, String name) {
        for (List<String> path : inputs) {
            if (isInside(path, above) && Names.fold(path.get(above.size())).equals(Names.fold(name))) {
                return path.subList(0, above.size() + 1);
            }
        }
        throw new IllegalStateException(name);
    }

    private static boolean isInside(List<String> path, List<String> outer) {
        return path.size() > outer.size() && path.subList(0, outer.size()).equals(outer);
    }
}
