package dev.lakeward.ingest.plan;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.decode.common.TypeMapping;
import dev.lakeward.ingest.decode.json.RescuedText;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.infer.Condition;
import dev.lakeward.ingest.infer.InferenceRules;
import dev.lakeward.ingest.infer.InferredSchema;
import dev.lakeward.ingest.infer.Observations;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.EvolutionPolicy;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.schema.SchemaText;
import dev.lakeward.ingest.transform.ComputedColumns;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The driver's side of inferring columns: it gathers what tasks learn from JSON that has no schema. */
final class SchemaInference {
    /** After so many passes over a batch have taught columns, further keys are rescued. */
    static final int MOST_ROUNDS = 6;

    private final TableConfig config;
    private final Supplier<SparkSession> session;
    private final StructType stored;
    private final boolean isNewTable;

    private @Nullable InferredSchema schema;
    private int rounds;
    private List<Condition> filter = List.of();
    private @Nullable StructType columnsOfFilter;

    /** Starts from the table's columns, unless a transformer makes those. */
    SchemaInference(TableConfig config, TypeMapping mapping, Supplier<SparkSession> session) {
        this.config = config;
        this.session = session;
        this.stored = mapping.feedsTransformer() ? new StructType() : mapping.stored();
        this.isNewTable = mapping.stored().isEmpty();
    }

    /** Whether the table may do without a schema: its records are JSON, and the user has named no schema. */
    static boolean isAllowed(TableConfig config) {
        return (config.decode().source() == DecodeConfig.Source.JSON
                        || config.decode().isDebezium())
                && !config.schemas().isNamed();
    }

    /**
     * Returns the schema to start from, once a record has come without one.
     *
     * @param sawSchemas whether other records of the topic have had a schema
     * @throws BadValue if the table's columns cannot be inferred
     */
    SchemaText start(boolean sawSchemas) {
        // A table that schemas made has dates and decimals, whose bare values do not tell their units and scales.
        boolean hasTrueTypes = (sawSchemas || (config.decode().isDebezium() && !stored.isEmpty() && !acceptsRawTypes()))
                && !isInferredTable();
        if (!isAllowed(config) || hasTrueTypes) {
            throw new BadValue(
                    "it carries no schema, and none is configured (set schemas.enable=true in the connector, or ingest.schema.file)");
        }
        if (!config.decode().rules().eventTypes().isEmpty()) {
            throw Failure.fault(
                    "ingest.event.types chooses records by their schema's name, and these have no schema; use ingest.filter on the field that holds the type");
        }
        if (config.decode().isDebezium()
                && isNewTable
                && !Boolean.TRUE.equals(config.decode().rawTypes())) {
            throw Failure.fault(
                    "the change events carry no schema, so dates and times would be stored as bare numbers, and decimals as base64 text with no scale. Set schemas.enable=true in the connector and snapshot into a new topic, or accept such columns with ingest.raw.types=true");
        }
        boolean awaitsRow = stored.isEmpty()
                && !config.decode().rules().filters().isEmpty()
                && !config.decode().isDebezium();
        InferredSchema first =
                InferredSchema.of(stored, inputs(), partitions(/* readingThemselves= */ false), rules(), !awaitsRow);
        // The first batch gives a new table its columns under every policy.
        schema = stored.isEmpty() ? first : first.with(growth());
        return schema.text();
    }

    /** Returns the schema to start from for the columns of {@code ingest.columns.json} alone, in records that have a schema. */
    SchemaText startWithinJson() {
        List<String> json = config.decode().rules().columns().json();
        List<String> inputs =
                inputs().stream().filter(name -> ColumnPaths.covers(json, name)).toList();
        InferredSchema first =
                InferredSchema.of(ColumnPaths.only(stored, json), inputs, List.of(), rules(), /* hasRows= */ true);
        schema = stored.isEmpty() ? first : first.with(growth());
        return schema.text();
    }

    /** Returns the schema for a new batch. The last batch may have stored any of the columns, so their types are settled. */
    SchemaText beginBatch() {
        rounds = 0;
        schema = awaitsRow()
                ? requireNonNull(schema).with(InferredSchema.Growth.ALL)
                : requireNonNull(schema).settle().with(growth());
        return schema.text();
    }

    /** Returns the schema with what one record or one pass has taught. */
    SchemaText learn(List<String> patches) {
        schema = requireNonNull(schema).patched(patches, config.decode());
        return schema.text();
    }

    /** Like {@link #learn}, but it counts a pass over the batch. */
    SchemaText learnFromPass(List<String> patches) {
        if (!awaitsRow() && ++rounds >= MOST_ROUNDS) {
            schema = requireNonNull(schema).with(InferredSchema.Growth.NONE);
        }
        return learn(patches);
    }

    /** Whether the filter has rejected every record so far, so that nothing tells the table's columns. */
    boolean awaitsRow() {
        return schema != null && !schema.observations().hasPassed();
    }

    Observations observations() {
        return schema == null ? Observations.NONE : schema.observations();
    }

    /** The filter's conditions, for the columns that are known by now. A database's columns are the same in all its rows. */
    List<Condition> filter() {
        if (schema == null
                || config.decode().isDebezium()
                || config.decode().rules().filters().isEmpty()) {
            return List.of();
        }
        StructType columns = schema.columnsUnder(config.decode().rules().types());
        if (!columns.equals(columnsOfFilter)) {
            filter = config.decode().rules().filters().stream()
                    .flatMap(sql -> SqlText.conjuncts(sql).stream())
                    // A condition on a text, such as an event's type, is asked first, since it decides what the other
                    // fields mean.
                    .sorted(Comparator.comparing(sql -> !sql.contains("'")))
                    .map(sql -> condition(sql, columns))
                    .toList();
            columnsOfFilter = columns;
        }
        return filter;
    }

    private Condition condition(String sql, StructType columns) {
        List<String> fields = columnsOf(sql).toList();
        if (fields.stream().anyMatch(name -> Names.indexOf(columns, name) < 0)) {
            return new Condition(fields, null);
        }
        ComputedColumns computed = ComputedColumns.of(
                session,
                columns,
                Map.of(RulePlanner.CONDITION, sql),
                config.decode().rules().columns());
        SchemaConverter converter = new SchemaConverter(config.decode().zone(), true);
        return new Condition(fields, () -> {
            UnaryOperator<Object[]> inputs = converter.rows(columns, computed.inputs(), Defaults.NONE, 0);
            UnaryOperator<Object[]> evaluate = computed.evaluator();
            return cells -> {
                try {
                    return !Boolean.TRUE.equals(evaluate.apply(inputs.apply(cells))[0]);
                } catch (BadValue e) {
                    // The whole filter is asked later, and reports it.
                    return false;
                }
            };
        });
    }

    /** A table that keeps only some fields has no {@code _rescued} to show how it was made. */
    private boolean acceptsRawTypes() {
        return Boolean.TRUE.equals(config.decode().rawTypes())
                && !config.decode().rules().columns().keep().isEmpty();
    }

    private boolean isInferredTable() {
        // Parsed columns bring _rescued to a table that has schemas, too.
        boolean isSure = config.decode().rules().columns().json().isEmpty()
                || Boolean.TRUE.equals(config.decode().rawTypes());
        return isSure && Names.indexOf(stored, RescuedText.COLUMN) >= 0;
    }

    private InferenceRules rules() {
        RowRules rows = config.decode().rules();
        WriteConfig mode = config.target().write();
        List<String> arranging =
                ListUtils.union(mode.key(), config.target().partitions().names());
        List<String> fixed = Stream.of(arranging, rows.types().keySet(), frozenColumns())
                .flatMap(Collection::stream)
                .toList();
        Stream<String> sql = Stream.of(
                        rows.filters(),
                        rows.columns().set().values(),
                        config.target().partitions().expressions().values())
                .flatMap(Collection::stream);
        List<String> read = Stream.concat(
                        sql.flatMap(this::columnsOf),
                        ListUtils.union(arranging, mode.ordering()).stream()
                                .map(path -> Names.fold(StringUtils.substringBefore(path, "."))))
                .distinct()
                .toList();
        return new InferenceRules(
                rows.conflicts() == RowRules.Conflicts.WIDEN,
                fixed,
                ListUtils.union(arranging, mode.ordering()),
                Stream.concat(mode.ordering().stream(), rows.filters().stream().flatMap(this::columnsOf))
                        .toList(),
                read);
    }

    /** The stored columns, if the policy lets none change. A field that only feeds a column's SQL is not stored. */
    private List<String> frozenColumns() {
        if (grows()) {
            return List.of();
        }
        Set<String> inputs = inputs().stream().map(Names::fold).collect(Collectors.toSet());
        return Arrays.stream(stored.fieldNames())
                .filter(name -> !inputs.contains(Names.fold(name)))
                .toList();
    }

    /** The folded names of the columns that some SQL reads. It may name a renamed field by either name. */
    private Stream<String> columnsOf(String sql) {
        return SqlText.columnsOf(sql).stream()
                .map(Names::fold)
                .map(config.decode().rules().columns()::columnOf)
                .map(Names::fold);
    }

    private boolean grows() {
        return config.decode().evolution() == EvolutionPolicy.ADD
                || !config.transformers().isEmpty();
    }

    private InferredSchema.Growth growth() {
        return grows() ? InferredSchema.Growth.ALL : InferredSchema.Growth.INPUTS;
    }

    private List<String> inputs() {
        return ListUtils.union(
                partitions(/* readingThemselves= */ true),
                List.copyOf(config.decode().rules().columns().set().keySet()));
    }

    /** The computed partition columns that replace the field of their name, or the others. A transformer's input has neither. */
    private List<String> partitions(boolean readingThemselves) {
        if (!config.transformers().isEmpty()) {
            return List.of();
        }
        return config.target().partitions().expressions().entrySet().stream()
                .filter(column ->
                        columnsOf(column.getValue()).anyMatch(Names.fold(column.getKey())::equals) == readingThemselves)
                .map(Map.Entry::getKey)
                .toList();
    }
}
