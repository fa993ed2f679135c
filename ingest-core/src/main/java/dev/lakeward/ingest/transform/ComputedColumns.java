package dev.lakeward.ingest.transform;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Names;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedProjection;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.JavaConverters;

/**
 * SQL expressions that tasks evaluate row by row, so that a computed partition needs no pass through a query.
 *
 * @param inputs the fields that they read
 * @param results their types as Spark gives them
 * @param labels how messages name each expression
 * @param showsValues whether a message may show what an expression failed at
 * @param clockReaders the results that have in them the time at which they were resolved
 */
public record ComputedColumns(
        StructType inputs,
        StructType results,
        List<Expression> expressions,
        List<String> labels,
        boolean showsValues,
        List<String> clockReaders)
        implements Serializable {
    public static final ComputedColumns NONE =
            new ComputedColumns(new StructType(), new StructType(), List.of(), List.of(), false, List.of());

    /** Resolves the expressions of partitions, by the name of their result, against the fields of the rows. */
    public static ComputedColumns ofPartitions(
            Supplier<SparkSession> spark, StructType fields, Map<String, String> sql, ColumnRules rules) {
        ComputedColumns partitions = resolveAll(spark, fields, sql, rules.renames(), /* showsValues= */ true);
        List<String> names = List.copyOf(sql.keySet());
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            boolean readsItself = partitions.inputsOf(i).stream()
                    .anyMatch(place -> partitions.inputs.fields()[place].name().equalsIgnoreCase(name));
            if (Names.indexOf(fields, name) >= 0 && !readsItself) {
                throw Failure.fault("the records have a field " + name + ", which the partition " + name + ":"
                        + sql.get(name) + " would replace; give the partition another name");
            }
        }
        return partitions;
    }

    /** Like {@link #ofPartitions}, for expressions that may replace fields, and that see the values which the rules hide. */
    public static ComputedColumns of(
            Supplier<SparkSession> spark, StructType fields, Map<String, String> sql, ColumnRules rules) {
        return resolveAll(spark, fields, sql, rules.renames(), !rules.mayHideValues());
    }

    public boolean readsClock() {
        return !clockReaders.isEmpty();
    }

    /** The places among the inputs that one of the expressions reads. */
    public List<Integer> inputsOf(int expression) {
        return places(expressions.get(expression)).distinct().toList();
    }

    private static Stream<Integer> places(Expression expression) {
        if (expression instanceof BoundReference input) {
            return Stream.of(input.ordinal());
        }
        return JavaConverters.asJavaCollection(expression.children()).stream().flatMap(ComputedColumns::places);
    }

    private static ComputedColumns resolveAll(
            Supplier<SparkSession> spark,
            StructType fields,
            Map<String, String> sql,
            Map<String, String> renames,
            boolean showsValues) {
        if (sql.isEmpty()) {
            return NONE;
        }
        // Spark parses an expression under the settings of the thread's active session.
        return spark.get()
                .withActive(() -> resolveAll(
                        withEarlierNames(Datasets.empty(spark.get(), fields), renames), fields, sql, showsValues));
    }

    /** SQL may name a renamed field by either name. */
    public static Dataset<Row> withEarlierNames(Dataset<Row> rows, Map<String, String> renames) {
        Dataset<Row> all = rows;
        for (Map.Entry<String, String> rename : renames.entrySet()) {
            if (Names.indexOf(rows.schema(), rename.getValue()) >= 0
                    && Names.indexOf(all.schema(), rename.getKey()) < 0) {
                all = all.withColumn(rename.getKey(), Datasets.column(rename.getValue()));
            }
        }
        return all;
    }

    private static ComputedColumns resolveAll(
            Dataset<Row> rows, StructType fields, Map<String, String> sql, boolean showsValues) {
        Map<String, Expression> resolved = new LinkedHashMap<>();
        Set<Attribute> read = new LinkedHashSet<>();
        sql.forEach((name, text) -> {
            Expression expression = resolve(rows, name, text);
            ExpressionChecks.refusal(
                            rows.select(functions.expr(text))
                                    .queryExecution()
                                    .analyzed()
                                    .expressions()
                                    .head(),
                            fields)
                    .ifPresent(why -> {
                        throw Failure.fault("cannot compute " + label(name, text) + ": " + why);
                    });
            Collection<Attribute> references =
                    JavaConverters.asJavaCollection(expression.references().toSeq());

            resolved.put(name, expression);
            read.addAll(references);
        });
        var order = org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(
                JavaConverters.asScalaBuffer(new ArrayList<>(read)).toList());
        return new ComputedColumns(
                Names.struct(read.stream()
                        .map(field -> Names.field(field.name(), field.dataType()))
                        .toList()),
                new StructType(resolved.entrySet().stream()
                        .map(entry ->
                                Names.field(entry.getKey(), entry.getValue().dataType()))
                        .toArray(StructField[]::new)),
                resolved.values().stream()
                        .map(expression -> BindReferences.<Expression>bindReference(expression, order, false))
                        .toList(),
                sql.entrySet().stream()
                        .map(entry -> label(entry.getKey(), entry.getValue()))
                        .toList(),
                showsValues,
                sql.keySet().stream()
                        .filter(name -> rows.select(functions.expr(sql.get(name)))
                                .queryExecution()
                                .analyzed()
                                .containsPattern(TreePattern.CURRENT_LIKE()))
                        .toList());
    }

    /** Maps the inputs to the results. It throws {@link BadValue} where an expression fails. */
    public UnaryOperator<Object[]> evaluator() {
        return evaluator(false);
    }

    /** Gives NULL where an expression fails. It is for deletes, whose other fields than the key may hold anything. */
    public UnaryOperator<Object[]> lenientEvaluator() {
        return evaluator(true);
    }

    private UnaryOperator<Object[]> evaluator(boolean isLenient) {
        List<InterpretedProjection> projections = expressions.stream()
                .map(expression -> new InterpretedProjection(
                        JavaConverters.asScalaBuffer(List.of(expression)).toList()))
                .toList();
        projections.forEach(projection -> projection.initialize(0));
        return inputs -> {
            InternalRow row = new GenericInternalRow(inputs);
            Object[] cells = new Object[projections.size()];
            for (int i = 0; i < cells.length; i++) {
                try {
                    cells[i] = projections.get(i).apply(row).get(0, results.fields()[i].dataType());
                    ExpressionChecks.requireSaneTime(expressions.get(i), cells[i]);
                } catch (Error e) {
                    throw new BadValue("cannot compute " + labels.get(i) + ": " + Failure.describe(e))
                            .asTableFault("Correct the SQL; nothing is lost");
                } catch (Exception e) {
                    cells[i] = null;
                    if (!isLenient) {
                        throw new BadValue("cannot compute " + labels.get(i) + ": " + reason(e));
                    }
                }
            }
            return cells;
        };
    }

    private String reason(Exception failure) {
        if (showsValues || failure instanceof BadValue) {
            return StringUtils.substringBefore(Failure.reason(failure), " If necessary set");
        }
        Matcher kind = Pattern.compile("^\\[[A-Z_.]+]").matcher(String.valueOf(failure.getMessage()));
        return kind.find() ? kind.group() : failure.getClass().getSimpleName();
    }

    private static String label(String name, String text) {
        return name.equals(RowLayout.EVENT_TIME) ? "the event time " + text : name + ":" + text;
    }

    private static Expression resolve(Dataset<Row> rows, String name, String text) {
        try {
            // The second column keeps the optimizer from dropping a projection that changes nothing.
            if (rows.select(functions.expr(text), functions.lit(1))
                                    .queryExecution()
                                    .optimizedPlan()
                            instanceof Project project
                    && project.projectList().size() == 2
                    && project.child().children().isEmpty()) {
                return (Expression) project.projectList().head();
            }
        } catch (Exception e) {
            throw Failure.fault("cannot compute " + name + ":" + text, e);
        } catch (Error e) {
            throw Failure.fault("cannot compute " + name + ":" + text + ": " + Failure.describe(e));
        }
        throw Failure.fault(
                "cannot compute " + name + ":" + text + "; write an expression that gives one value for each row");
    }
}
