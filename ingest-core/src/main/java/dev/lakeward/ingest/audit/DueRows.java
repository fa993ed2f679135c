package dev.lakeward.ingest.audit;

import dev.lakeward.ingest.batch.Sources;
import dev.lakeward.ingest.batch.task.DecodeSpec;
import dev.lakeward.ingest.batch.task.RecordCounts;
import dev.lakeward.ingest.batch.task.TaskReport;
import dev.lakeward.ingest.cache.CachedRows;
import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.mode.WriteMode;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.plan.RuleEvaluator;
import dev.lakeward.ingest.plan.TablePlans;
import dev.lakeward.ingest.position.ChangeState;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.SchemaText;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.StoredRows;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.source.Doubts;
import dev.lakeward.ingest.source.KeyedStep;
import dev.lakeward.ingest.source.Source;
import dev.lakeward.ingest.source.SourceBatch;
import dev.lakeward.ingest.source.Workspace;
import dev.lakeward.ingest.transform.Unrepeatable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Gives the rows that records call for, as one batch would, and writes nothing. Bad records are only counted. */
public final class DueRows implements AutoCloseable {
    /**
     * The records to read.
     *
     * @param records rows of {@link KafkaRecord#SCHEMA}
     * @param tasks the offsets that each of their tasks covers
     * @param position the table's position after them
     * @param hasGap whether Kafka has dropped records that the table has read
     * @param earlierRows is told how many records there are. If changes before them are gone, it gives the rows that
     *     the changes apply to.
     */
    public record Records(
            JavaRDD<InternalRow> records,
            List<OffsetRange> tasks,
            Position position,
            boolean hasGap,
            LongFunction<Optional<Dataset<Row>>> earlierRows) {}

    /**
     * The rows of a pass. Debezium's changes are merged, and plain upserts are not.
     *
     * @param lateDefaults the defaults in whose place a row may rightly have NULL. Tasks may call it.
     * @param hasOffsets whether each row has the offset of its record, and not only a number that keeps their order
     */
    public record Due(
            Rows rows,
            Supplier<List<Defaults>> lateDefaults,
            Unrepeatable unrepeatable,
            boolean areInferred,
            boolean hasOffsets) {}

    /** The pass that stood, and what its reader made of it. */
    public record Pass<T>(
            Due due,
            T result,
            RecordCounts counts,
            @Nullable String firstError) {}

    private final TableConfig config;
    private final Sink sink;
    private final TablePlans plans;
    private final SparkSession spark;
    private final CachedRows cache;

    public DueRows(TableConfig config, Sink sink, TablePlans plans, SparkSession spark) {
        this.config = config;
        this.sink = sink;
        this.plans = plans;
        this.spark = spark;
        this.cache = new CachedRows(spark);
    }

    /** Calls the reader, which must compute all the rows. It is called again if they turn out to need other schemas. */
    public <T> Pass<T> read(Records records, Function<Due, T> reader) {
        // A TRUNCATE that is gone from Kafka still covers the changes that it overtook.
        Position position = records.position()
                .withChanges(records.hasGap() ? records.position().changes().onlyTruncations() : ChangeState.NONE);
        Source source = Sources.of(config);
        SourceBatch batch =
                source.begin(new Source.Start(position, /* isInOrder= */ true, /* keepsEarlierDefaults= */ true));
        while (true) {
            cache.close();
            BatchPlan plan = plans.current();
            DecodeSpec spec = DecodeSpec.of(plans.schemas(), plan, batch, new DecodeSpec.Skip(), List.of(), spark);
            JavaRDD<InternalRow> decoded = records.records().mapPartitionsWithIndex(spec::decode, false);
            TableLayout layout = plan.decoded().layout();
            boolean streams = plan.table() != null
                    && plans.transform().isEmpty()
                    && !source.identifiesRowsByKafkaKey()
                    && WriteModes.of(config).proof() != WriteMode.Proof.ALL_ROWS;
            Rows rows =
                    streams ? new Rows(spark, decoded, layout, List.of(), 0) : cache.keep(decoded, layout, List.of());
            Optional<T> streamed = streams ? Optional.of(reader.apply(due(rows, plan))) : Optional.empty();
            TaskReport report = TaskReport.sum(spec.reports().value(), decoded.getNumPartitions());
            if (!report.unresolved().isEmpty()) {
                plans.schemas().resolve(report.unresolved());
            } else if (batch.accept(report.ofSource())) {
                Due due = due(streams ? rows : finished(batch, rows, plan, records, report.counts()), plan);
                return new Pass<>(
                        due, streamed.orElseGet(() -> reader.apply(due)), report.counts(), report.firstError());
            }
        }
    }

    /**
     * Gives the reader a row for each record, with nothing merged. A row that a transformer has cut off from its record has no Kafka
     * time. Debezium's changes do not pass the transformer, so they have its input's columns.
     *
     * @param reader must compute all the rows. It is called again if they turn out to need other schemas.
     */
    public <T> Pass<T> readEach(
            TopicRecords records, Position position, DecodeSpec.BadRecords badRecords, Function<Rows, T> reader) {
        Source source = Sources.of(config);
        SourceBatch batch = source.begin(new Source.Start(
                position.withChanges(ChangeState.NONE), /* isInOrder= */ false, /* keepsEarlierDefaults= */ true));
        while (true) {
            cache.close();
            BatchPlan plan = plans.current();
            DecodeSpec spec = DecodeSpec.of(plans.schemas(), plan, batch, badRecords, List.of(), spark);
            JavaRDD<InternalRow> decoded = Rdds.mapTasks(records.records(), spec::decode);
            Rows rows = new Rows(spark, decoded, plan.decoded().layout(), List.of(), 0);
            if (plan.table() != null && !plans.transform().isEmpty() && !source.identifiesRowsByKafkaKey()) {
                Rows kept = cache.keep(decoded, rows.layout(), List.of());
                rows = new Rows(
                        spark,
                        plans.transform().withOrigins(kept, plan.requireTable(), records.tasks()),
                        plan.requireTable().layout(),
                        List.of(),
                        0);
            }
            T result = reader.apply(rows);
            TaskReport report = TaskReport.sum(spec.reports().value(), decoded.getNumPartitions());
            if (!report.unresolved().isEmpty()) {
                plans.schemas().resolve(report.unresolved());
            } else if (batch.accept(report.ofSource())) {
                return new Pass<>(due(rows, plan), result, report.counts(), report.firstError());
            }
        }
    }

    @Override
    public void close() {
        cache.close();
    }

    private Rows finished(SourceBatch batch, Rows decoded, BatchPlan plan, Records records, RecordCounts counts) {
        if (plan.table() == null) {
            return Rows.none(spark, sink.state().layout());
        }
        StoredRows earlier = () -> records.earlierRows().apply(counts.records());
        Workspace workspace = new Workspace(
                plan,
                plans.transform(),
                cache,
                KeyedStep.alone(cache),
                sink,
                new StructType(),
                earlier,
                records.tasks(),
                Set.of(),
                Doubts.IGNORED);
        WriteMode mode = WriteModes.of(config);
        return mode.proof() == WriteMode.Proof.ALL_ROWS
                ? mode.allRows(batch.changes(decoded, workspace))
                : batch.evidence(decoded, workspace);
    }

    private Due due(Rows rows, BatchPlan plan) {
        boolean areInferred =
                plan.versions().stream().anyMatch(version -> version.text().language() == SchemaText.Language.INFERRED);
        return new Due(
                rows,
                new LateDefaults(
                        plan, plans.schemas().seenTypes(), plans.schemas().sawBareRecords()),
                plan.table() == null ? Unrepeatable.NOTHING : unrepeatable(plan, areInferred),
                areInferred,
                plans.transform().isEmpty() || Sources.of(config).identifiesRowsByKafkaKey());
    }

    private Unrepeatable unrepeatable(BatchPlan plan, boolean areInferred) {
        Unrepeatable found = Unrepeatable.NOTHING;
        RuleEvaluator rules = plan.decoded().rules();
        if (rules != null) {
            if (!found.after(rules.filter()).columns().isEmpty()) {
                found = found.because("ingest.filter chooses rows by the clock or by chance");
            }
            found = found.after(rules.set());
        }
        if (!plans.transform().isEmpty()) {
            StructType input = RowLayout.schemaOf(plan.decoded().layout().columns());
            found = found.after(plans.transform().ofRows(Datasets.empty(spark, input)));
            if (areInferred) {
                found = found.because("the types of the transformer's input were inferred anew at each start");
            }
        }
        return found.after(plan.requireTable().computed());
    }
}
