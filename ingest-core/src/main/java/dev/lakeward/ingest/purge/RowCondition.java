package dev.lakeward.ingest.purge;

import dev.lakeward.ingest.audit.AuditedTable;
import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaEvolution;
import dev.lakeward.ingest.transform.ComputedColumns;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The condition of a purge, resolved against some columns.
 *
 * @param lacking the columns that it reads and that the rows lack. It then holds for a row only if those do not matter, as in one side of an OR.
 * @param texts its text literals
 */
record RowCondition(ComputedColumns test, List<String> lacking, List<String> texts) implements Serializable {
    private static final String LABEL = "--where";

    /** With {@code mayLackColumns}, a column that the rows lack counts as one of text, so that dead letters can still be tested. */
    static RowCondition of(
            String sql, StructType columns, AuditedTable table, SparkSession spark, boolean mayLackColumns) {
        ColumnRules names = ColumnRules.NONE.withAliases(
                List.of(columns.fieldNames()), table.sink().types()::storedName);
        StructType known = (StructType) CharVarcharUtils.replaceCharVarcharWithString(columns);
        List<String> lacking = SqlText.pathsOf(sql).stream()
                .filter(path -> mayLackColumns && Names.indexOf(columns, names.columnOf(path.get(0))) < 0)
                .map(path -> String.join(".", path))
                .toList();
        for (String path : lacking) {
            known = SchemaEvolution.merge(known, List.of(textAt(List.of(path.split("\\.", -1)))));
        }
        ComputedColumns test = ComputedColumns.of(() -> spark, known, Map.of(LABEL, sql), names);
        if (!(test.results().fields()[0].dataType() instanceof BooleanType)
                || test.inputs().isEmpty()) {
            throw Failure.fault(
                    LABEL + " is no condition on the table's columns; write one such as email = 'ann@example.com'");
        }
        if (!test.expressions().get(0).deterministic()) {
            throw Failure.fault(LABEL + " chooses rows by chance; write a condition that always gives the same answer");
        }
        return new RowCondition(test, lacking, SqlText.textsOf(sql));
    }

    List<String> columns() {
        return List.of(test.inputs().fieldNames());
    }

    /** The test for one task's rows of these fields, which have the columns in their types. It throws {@link BadValue} where the SQL fails. */
    Predicate<InternalRow> in(StructType fields) {
        int[] places = Names.places(fields, columns());
        StructField[] inputs = test.inputs().fields();
        UnaryOperator<Object[]> evaluate = test.evaluator();
        UnaryOperator<Object[]> tryOut = test.lenientEvaluator();
        return row -> {
            Object[] cells = new Object[places.length];
            for (int i = 0; i < places.length; i++) {
                cells[i] = places[i] < 0 || row.isNullAt(places[i]) ? null : row.get(places[i], inputs[i].dataType());
            }
            if (!Boolean.TRUE.equals(evaluate.apply(cells)[0])) {
                return false;
            }
            // A condition such as email IS NULL must not empty the tables that have no such column.
            IntStream.range(0, places.length)
                    .filter(i -> places[i] < 0)
                    .forEach(i -> cells[i] = someValueOf(inputs[i].dataType()));
            return lacking.isEmpty() || Boolean.TRUE.equals(tryOut.apply(cells)[0]);
        };
    }

    private static Object someValueOf(DataType type) {
        return type instanceof StructType struct
                ? new GenericInternalRow(Arrays.stream(struct.fields())
                        .map(field -> someValueOf(field.dataType()))
                        .toArray())
                : UTF8String.fromString("0");
    }

    private static StructType textAt(List<String> path) {
        return new StructType()
                .add(path.get(0), path.size() == 1 ? DataTypes.StringType : textAt(path.subList(1, path.size())));
    }
}
