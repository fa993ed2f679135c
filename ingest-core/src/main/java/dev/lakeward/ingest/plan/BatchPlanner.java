package dev.lakeward.ingest.plan;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.KafkaColumns;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.infer.InferredTypes;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.EvolutionPolicy;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.RowTime;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.schema.SchemaEvolution;
import dev.lakeward.ingest.schema.Widening;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.TypeRules;
import dev.lakeward.ingest.transform.ComputedColumns;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Decides a table's columns, from those that it has, the schemas of its records, its transformer and its partitioning. */
public final class BatchPlanner {
    private static final StructType NO_COLUMNS = new StructType();

    /**
     * The fields that reach the table, from its records or from its transformer.
     *
     * @param newest the fields of the topic's current schema, which a new table is created with; empty if none is known
     * @param versions the fields of each schema that a record has been seen with
     * @param all every field that SQL can name
     */
    private record Incoming(Optional<StructType> newest, List<StructType> versions, StructType all) {}

    private final TableConfig config;
    private final Sink sink;
    private final TableSchemas schemas;
    private final TransformStep transform;
    private final Supplier<SparkSession> session;

    private final RulePlanner rulePlanner;

    /** The key of the last plan. Once the table has been created with it, later Kafka keys must not change it. */
    private List<String> plannedKey = List.of();

    private boolean rewritesAnyColumn;

    BatchPlanner(
            TableConfig config,
            Sink sink,
            TableSchemas schemas,
            TransformStep transform,
            Supplier<SparkSession> session) {
        this.config = config;
        this.sink = sink;
        this.schemas = schemas;
        this.transform = transform;
        this.session = session;
        this.rulePlanner = new RulePlanner(config, schemas.source(), session);
    }

    TransformStep transform() {
        return transform;
    }

    /** From now on a column that is too narrow for the records is planned wider, even if that takes a rewrite. */
    void rewriteAnyColumn() {
        rewritesAnyColumn = true;
    }

    /** The plan for a table that has the stored columns. */
    BatchPlan plan(StructType stored) {
        return plan(stored, schemas.source(), WriteModes.of(config).followsKeys());
    }

    /** The plan as it would be if the table had this source, and a mode that follows keys or not. */
    BatchPlan plan(StructType asStored, SourceSchemas source, boolean followsKeys) {
        RecordFlattener flattener = source.flattener(sink.types(), asStored, schemas.keyOnlyFields());
        StructType stored = TablePlans.renamed(config, asStored);
        schemas.follow(stored);
        List<TableSchemas.Version> versions = schemas.versions();

        List<String> key = key(stored);
        plannedKey = key;
        if (schemas.awaitsRow()) {
            return new BatchPlan(
                    config.decode(), flattener, uncheckedProjector(NO_COLUMNS, key), null, versions, stored);
        }
        RuleEvaluator rules = rulePlanner
                .plan(
                        versions.stream()
                                .map(version ->
                                        flattener.fields(version.compile().type()))
                                .toList(),
                        ListUtils.union(schemas.kafkaKeys(), List.of(stored)),
                        key,
                        followsKeys,
                        sink.types())
                .orElse(null);
        Incoming records = fieldsOfRecords(
                type -> rules == null ? flattener.fields(type) : rules.fields(flattener.fields(type)), versions);
        requireKeyIsStored(key);
        boolean awaitsSchema = records.newest().isEmpty() && (stored.isEmpty() || !transform.isEmpty());
        if (awaitsSchema || (stored.isEmpty() && awaitsKafkaKey(key, records.all()))) {
            return new BatchPlan(
                    config.decode(),
                    flattener,
                    uncheckedProjector(NO_COLUMNS, key).after(rules),
                    null,
                    versions,
                    stored);
        }
        if (transform.isEmpty()) {
            StructType widened = widened(stored, records.all());
            RowProjector table = tableProjector(widened, records, key).after(rules);
            return new BatchPlan(config.decode(), flattener, table, table, versions, widened);
        }
        RowProjector input = uncheckedProjector(records.all(), source.identifiesRowsByKafkaKey() ? key : List.of())
                .after(rules);
        StructType output = transformerOutput(input.layout(), source);
        StructType widened = widened(stored, output);
        RowProjector table = tableProjector(widened, new Incoming(Optional.of(output), List.of(output), output), key);
        if (stored.isEmpty()) {
            requireKafkaKeyIn(table.layout());
        }
        return new BatchPlan(config.decode(), flattener, input, table, versions, widened);
    }

    /** The stored columns in the types that the incoming fields need, where that takes a rewrite of the table. */
    private StructType widened(StructType stored, StructType incoming) {
        RowRules rules = config.decode().rules();
        if ((config.decode().evolution() != EvolutionPolicy.ADD && !rewritesAnyColumn)
                || sink.types().widening().equals(Widening.NONE)) {
            return stored;
        }
        Set<String> chosen = new HashSet<>(transform.isEmpty() ? rules.types().keySet() : Set.of());
        chosen.removeIf(path -> ColumnPaths.covers(rules.columns().set().keySet(), path));
        StructType fields = Names.without(
                incoming,
                ListUtils.union(
                        List.copyOf(expressions().keySet()),
                        sink.state().layout().partitionColumns()));
        if (schemas.isInferred()) {
            return InferredTypes.widened(stored, fields, chosen);
        }
        StructType parsed = InferredTypes.widened(
                stored, ColumnPaths.only(fields, rules.columns().json()), chosen);
        // A schema may turn an int or a float into a double, which few formats can do in place.
        Widening inPlace = sink.types().widening();
        StructType evolved = SchemaEvolution.evolve(
                parsed,
                List.of(Names.without(fields, plannedKey)),
                EvolutionPolicy.ADD,
                (from, to) -> to instanceof DoubleType && !inPlace.allows(from, to));
        evolved = SchemaEvolution.evolve(
                evolved, List.of(fields), EvolutionPolicy.ADD, sink.types().wideningByRewrite());
        // Any other rewrite is for the user to ask for.
        StructType asked = rewritesAnyColumn
                ? Names.without(fields, plannedKey)
                : ColumnPaths.only(Names.without(fields, plannedKey), chosen);
        evolved = SchemaEvolution.evolve(
                evolved, List.of(asked), EvolutionPolicy.ADD, (from, to) -> !inPlace.allows(from, to));
        return SchemaEvolution.withTypesOf(stored, evolved);
    }

    /** What the Kafka keys that were seen give cause to warn of, in a table that has this key. */
    List<String> keyWarnings(List<String> key) {
        return schemas.kafkaKeys().stream()
                .flatMap(fields -> new KeyFit(KeyFit.identity(fields, config.decode()), key).warning().stream())
                .distinct()
                .toList();
    }

    /** A new table of changes cannot be planned while its key, or a part of it, has yet to come with the first Kafka key. */
    private boolean awaitsKafkaKey(List<String> key, StructType fields) {
        if (!schemas.source().identifiesRowsByKafkaKey()
                || !schemas.kafkaKeys().isEmpty()
                || schemas.sawRowWithoutKey()) {
            return false;
        }
        return key.isEmpty()
                || key.stream()
                        .anyMatch(name -> Names.indexOf(fields, name) < 0
                                && !expressions().containsKey(name));
    }

    private void requireKeyIsStored(List<String> key) {
        Stream<String> ofKafka = schemas.source().identifiesRowsByKafkaKey()
                ? schemas.kafkaKeys().stream().flatMap(fields -> Arrays.stream(fields.fieldNames()))
                : Stream.empty();
        Set<String> needed =
                Stream.concat(key.stream(), ofKafka).map(Names::fold).collect(toSet());
        ColumnRules rules = config.decode().rules().columns();
        for (String name : needed) {
            if (!rules.keep().isEmpty()
                    && transform.isEmpty()
                    && !name.equals(Topics.COLUMN)
                    && !ColumnPaths.covers(
                            ListUtils.union(
                                    rules.keep(),
                                    ListUtils.removeAll(rules.set().keySet(), rules.masks())),
                            name)
                    && !expressions().containsKey(name)) {
                throw Failure.fault(
                        "ingest.columns.keep lacks " + name + ", which the table needs to tell its rows apart; add it");
            }
        }
        for (String dropped : rules.drop()) {
            if (needed.contains(Names.fold(dropped)) || ChangeColumns.ALL.contains(dropped)) {
                throw Failure.fault(
                        "ingest.columns.drop names " + dropped
                                + ", which the table needs to tell its rows apart and to order them; a key can be masked instead, as by ingest.columns.mask=id:sha2(string(id), 256)");
            }
        }
    }

    /** Only a table that stores all of the Kafka key can see that two source rows have one key of its own. */
    private void requireKafkaKeyIn(TableLayout layout) {
        for (StructType key : schemas.kafkaKeys()) {
            for (String field :
                    Names.without(key, List.of(layout.columns().fieldNames())).fieldNames()) {
                throw Failure.fault("the transformer drops the column " + field
                        + ", which is part of the Kafka key and tells the source's rows apart; select it unchanged");
            }
        }
    }

    /** The configured key, or else the existing table's, or else for Debezium the fields of the Kafka key. */
    private List<String> key(StructType columns) {
        if (!config.target().write().key().isEmpty()) {
            return config.target().write().key();
        }
        List<String> stored = sink.state().layout().key();
        if (!stored.isEmpty() || !schemas.source().identifiesRowsByKafkaKey()) {
            return stored;
        }
        if (!columns.isEmpty() && !plannedKey.isEmpty()) {
            return plannedKey;
        }
        List<StructType> keys = schemas.kafkaKeys();
        return keys.isEmpty() ? List.of() : KeyFit.identity(keys.get(keys.size() - 1), config.decode());
    }

    private Incoming fieldsOfRecords(UnaryOperator<StructType> asRow, List<TableSchemas.Version> versions) {
        List<StructType> seen = schemas.seenTypes().stream().map(asRow).toList();
        StructType merged = SchemaEvolution.mergeVersions(seen);
        if (versions.isEmpty()) {
            return new Incoming(Optional.empty(), seen, merged);
        }
        StructType newest =
                asRow.apply(versions.get(versions.size() - 1).compile().type());
        // The newest schema gives the order of the fields, and the records give their types.
        StructType ordered = new StructType(Arrays.stream(newest.fields())
                .map(field -> Names.find(merged, field.name()).orElse(field))
                .toArray(StructField[]::new));
        return new Incoming(
                Optional.of(newest), seen, Names.concat(ordered, Names.without(merged, List.of(ordered.fieldNames()))));
    }

    /** Runs the transformer on no rows, to learn its columns. */
    private StructType transformerOutput(TableLayout input, SourceSchemas source) {
        Dataset<Row> none = Datasets.empty(session.get(), RowLayout.schemaOf(input.columns()));
        Dataset<Row> output = source.transformed(none, input.key(), transform);
        return Datasets.storable(
                RowLayout.dropTrailingCells(output).schema(), sink.types().hasZonelessTimestamps());
    }

    /** Decodes into columns that are not the table's, so the sink has no say. */
    private RowProjector uncheckedProjector(StructType columns, List<String> key) {
        return new RowProjector(
                new TableLayout(columns, List.of(), key),
                ComputedColumns.NONE,
                new SchemaConverter(config.decode().zone(), true),
                RowCheck.NONE,
                null);
    }

    private RowProjector tableProjector(StructType stored, Incoming incoming, List<String> key) {
        TypeRules types = sink.types();
        EvolutionPolicy policy = config.decode().evolution();
        StructType readable = incoming.all().isEmpty()
                ? (StructType) CharVarcharUtils.replaceCharVarcharWithString(stored)
                : incoming.all();
        ComputedColumns computed = ComputedColumns.ofPartitions(
                session,
                readable,
                expressions(),
                config.decode().rules().columns().withAliases(List.of(readable.fieldNames()), types::storedName));
        StructType computedColumns = Datasets.storable(
                Names.without(computed.results(), List.of(RowLayout.EVENT_TIME)), types.hasZonelessTimestamps());
        UnaryOperator<StructType> asColumns = fields -> types.withStorableNames(
                Names.concat(Names.without(fields, List.of(computedColumns.fieldNames())), computedColumns));

        List<StructType> versions = incoming.versions().stream()
                .map(this::chosenByTargetSchema)
                .map(asColumns)
                .toList();
        StructType base = stored;
        if (stored.isEmpty()) {
            StructType newest =
                    asColumns.apply(chosenByTargetSchema(incoming.newest().orElseThrow()));
            base = SchemaEvolution.mergeVersions(
                    ListUtils.union(List.of(newest), policy == EvolutionPolicy.ADD ? versions : List.of()));
        }
        base = withOwnColumnsOfMode(
                base, /* hasRows= */ !stored.isEmpty() && sink.state().hasData());
        List<String> partitions = sink.partitioning()
                .folderColumns(base, incoming.all().isEmpty() ? base : asColumns.apply(incoming.all()));
        StructType columns =
                SchemaEvolution.evolve(markPartitions(base, partitions), versions, policy, types.widening());
        if (key.isEmpty() && config.target().write().replacesRows()) {
            throw Failure.fault("UPSERT needs a record key, and "
                    + (schemas.source().identifiesRowsByKafkaKey() ? "the topic's Kafka keys name none" : "none is set")
                    + "; set ingest.key, or ingest.op=insert to keep every record");
        }
        TableLayout layout = new TableLayout(columns, partitions, key);
        // A first load may bring the column, and a new table is planned once before its source is looked at.
        Optional.ofNullable(config.life().retention())
                .filter(unused -> config.life().initial() == null || !stored.isEmpty())
                .ifPresent(retention ->
                        RowTime.of(columns, retention.column(), config.decode().zone()));
        boolean lakewardChoseTypes = !types.widening().equals(Widening.NONE);
        return new RowProjector(
                layout,
                computed,
                new SchemaConverter(config.decode().zone(), lakewardChoseTypes),
                WriteModes.of(config).accept(layout).andThen(sink.accept(layout)),
                null);
    }

    /** Rows that one mode has written would mislead another. */
    private StructType withOwnColumnsOfMode(StructType columns, boolean hasRows) {
        StructType own = WriteModes.of(config).ownColumns();
        StructType lacking = Names.without(own, List.of(columns.fieldNames()));
        if (hasRows && (own.isEmpty() ? VersionColumns.areIn(columns) : !lacking.isEmpty())) {
            throw Failure.fault(
                    "the table's rows were written under another ingest.op or ingest.deletes. Nothing was written; restore the setting, or build the table again, as reload does");
        }
        for (StructField column : own.fields()) {
            if (Names.find(columns, column.name())
                    .filter(found -> !found.name().equals(column.name())
                            || !found.dataType().equals(column.dataType()))
                    .isPresent()) {
                throw Failure.fault("the table fills the column " + column.name()
                        + " itself; give the records' field of that name another with ingest.columns.rename");
            }
        }
        return lacking.isEmpty() ? columns : new StructType(ArrayUtils.addAll(columns.fields(), lacking.fields()));
    }

    private static StructType markPartitions(StructType columns, List<String> partitions) {
        return new StructType(Arrays.stream(columns.fields())
                .map(column -> partitions.contains(column.name()) ? SchemaEvolution.asPartition(column) : column)
                .toArray(StructField[]::new));
    }

    private Map<String, String> expressions() {
        Map<String, String> sql = new LinkedHashMap<>(sink.partitioning().computedColumns());
        Optional.ofNullable(config.target().completeness().eventTime())
                .ifPresent(time -> sql.put(RowLayout.EVENT_TIME, "CAST((" + time + ") AS TIMESTAMP)"));
        return sql;
    }

    /** A target schema chooses the columns, except for those that describe the change or the Kafka record. */
    private StructType chosenByTargetSchema(StructType fields) {
        Optional<StructType> target = schemas.target();
        if (target.isEmpty()) {
            return fields;
        }
        List<String> kafkaColumns = List.of(new KafkaColumns(config.decode())
                .appendedTo(schemas.keyOnlyFields())
                .fieldNames());
        List<StructField> metadata = Arrays.stream(
                        Names.without(fields, List.of(target.get().fieldNames()))
                                .fields())
                .filter(field -> ChangeColumns.ALL.contains(field.name()) || kafkaColumns.contains(field.name()))
                .toList();
        return Names.concat(target.get(), Names.struct(metadata));
    }
}
