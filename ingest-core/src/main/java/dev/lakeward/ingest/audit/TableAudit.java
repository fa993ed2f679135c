package dev.lakeward.ingest.audit;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.kafka.BatchCutter;
import dev.lakeward.ingest.mode.WriteMode;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Coverage;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.AuditRules;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.TableState;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One attempt to prove a table against its topic. It writes nothing. */
public final class TableAudit {
    private static final int MOST_TASKS = 20_000;

    private final AuditedTable table;
    private final TableConfig config;
    private final Sink sink;
    private final SparkSession spark;
    private final Position position;
    private final Scope scope;
    private final AuditRules rules;
    private final Dataset<Row> stored;

    private TableAudit(AuditedTable table, SparkSession spark, Position position) {
        this.table = table;
        this.config = table.config();
        this.sink = table.sink();
        this.spark = spark;
        this.position = position;
        this.scope = Scope.of(position, table.topic(), config.source().offsetReset());
        boolean exists = !sink.state().columns().isEmpty();
        this.stored = exists ? sink.readRows() : Datasets.empty(spark, new StructType());
        this.rules = exists ? sink.auditRules() : AuditRules.PLAIN;
    }

    public static AuditReport run(AuditedTable table, Supplier<SparkSession> spark) {
        TableState state = table.sink().state();
        Position position = state.position();
        if (position == null) {
            return AuditReport.withoutPosition(state.hasData());
        }
        TableAudit audit = new TableAudit(table, spark.get(), position);
        table.discover().accept(audit.scope.ranges());
        try (DueRows due = new DueRows(table.config(), table.sink(), table.plans(), spark.get())) {
            return audit.report(
                    due.read(audit.records(), rows -> audit.comparison(rows).findings(audit.tasks())));
        }
    }

    private DueRows.Records records() {
        TopicRecords read = TopicRecords.of(table, spark, scope.ranges());
        SetAsideRecords letters = table.letters().isEmpty()
                ? SetAsideRecords.NONE
                : SetAsideRecords.of(DeadLetters.read(spark, table.letters())
                        .withColumn("partition", DeadLetters.partitionNumber(position.topics())));
        JavaRDD<InternalRow> records = Rdds.map(
                read.records(),
                rows -> IteratorUtils.transformedIterator(
                        rows, row -> letters.blank(KafkaRecord.fromRow(row)).toRow()));
        // A purged change may have had a large value that later ones left out.
        boolean hasPurged = !table.purges().records().isEmpty();
        LongFunction<Optional<Dataset<Row>>> earlierRows =
                count -> (gap(count) == null && !hasPurged) || stored.schema().isEmpty()
                        ? Optional.empty()
                        : Optional.of(stored);
        return new DueRows.Records(records, read.tasks(), position, scope.gap() != null, earlierRows);
    }

    /** Why the table may have rows that so many records do not explain. Transactions leave offsets empty, as compaction does. */
    private @Nullable String gap(long records) {
        if (scope.gap() != null || records == BatchCutter.size(scope.ranges())) {
            return scope.gap();
        }
        Accounts accounts = position.accounts();
        boolean hasAll = accounts.coverage().origin() == Coverage.Origin.NOTHING
                && accounts.total().records() == records;
        return hasAll
                ? null
                : table.kafka().whyMayBeCompacted(config.source().topics()).orElse(null);
    }

    /** The table's rows are not counted yet, but it has about one for each offset. */
    private int tasks() {
        long offsets =
                position.offsets().values().stream().mapToLong(Long::longValue).sum()
                        - BatchCutter.size(position.accounts().coverage().unread());
        long digests = offsets + BatchCutter.size(scope.ranges());
        return Math.min(MOST_TASKS, Datasets.tasksFor(spark, digests));
    }

    /** A table's rows in the {@link RowLayout} of these columns. */
    static JavaRDD<InternalRow> inColumns(Dataset<Row> stored, StructType columns, TableConfig config) {
        StructType from = stored.schema();
        StructType to = RowLayout.schemaOf(columns);
        SchemaConverter converter = new SchemaConverter(config.decode().zone(), false);
        return Datasets.rows(stored).mapPartitions(rows -> {
            UnaryOperator<Object[]> convert = converter.rows(from, to, Defaults.NONE, 0);
            return IteratorUtils.transformedIterator(
                    rows, row -> new GenericInternalRow(convert.apply(SchemaConverter.cells(row, from))));
        });
    }

    private Comparison comparison(DueRows.Due due) {
        JavaRDD<InternalRow> converted = inColumns(stored, due.rows().layout().columns(), config);
        ComparedColumns columns = new ComparedColumns(config, sink, rules, due);
        return new Comparison(
                columns.digester(),
                columns.judges(),
                new RowDigester.Side(spark, due.rows().rdd(), false),
                new RowDigester.Side(spark, converted, true),
                config.decode().rules().columns());
    }

    private AuditReport report(DueRows.Pass<Findings> pass) {
        Findings findings = pass.result();
        ComparedColumns columns = new ComparedColumns(config, sink, rules, pass.due());
        Verdict verdict = new Verdict(findings, gap(pass.counts().records()), doubt(columns), accountedRows());
        boolean isKeyed = columns.isKeyed();
        Differences words = words(pass, verdict.wrong());
        words.name(findings, verdict.wrong(), isKeyed);
        List<AuditReport.Difference> differences = new ArrayList<>(words.named());
        verdict.imbalance().ifPresent(text -> differences.add(new AuditReport.Difference("accounts", null, text)));

        List<String> notProved = new ArrayList<>(verdict.notProved());
        columns.notCompared()
                .forEach((column, why) ->
                        notProved.add("the column " + sink.types().storedName(column) + ": " + why));
        if (!scope.passedOver().isEmpty()) {
            notProved.add("that the table is whole: it was told to pass over "
                    + StringUtils.abbreviate(StringUtils.join(scope.passedOver(), ", "), 400));
        }
        long withoutLetter = pass.counts().bad();
        String ofBadRecords =
                withoutLetter + " bad records are not among the dead letters; the first is at " + pass.firstError();
        if (withoutLetter > 0 && config.errors().lettersExpiry() != null) {
            notProved.add("that they were set aside, since dead letters expire: " + ofBadRecords);
            withoutLetter = 0;
        } else if (withoutLetter > 0) {
            differences.add(new AuditReport.Difference("missing", null, ofBadRecords));
        }

        AuditReport.Result result = notProved.isEmpty() ? AuditReport.Result.OK : AuditReport.Result.PARTIAL;
        return new AuditReport(
                differences.isEmpty() ? result : AuditReport.Result.DIFFERS,
                position.toString(),
                pass.counts().records(),
                findings.tableRows(),
                findings.count(Findings.Outcome.PROVED),
                verdict.countIfWrong(Findings.Outcome.MISSING) + withoutLetter - (isKeyed ? 0 : words.paired()),
                Stream.of(Findings.Outcome.EXTRA, Findings.Outcome.REPEATED, Findings.Outcome.UNEXPLAINED)
                                .mapToLong(verdict::countIfWrong)
                                .sum()
                        - words.paired(),
                verdict.countIfWrong(Findings.Outcome.CHANGED) + words.paired(),
                differences,
                notProved);
    }

    /** Only a table that differs is read a second time, for the cells of the rows that are named. */
    private Differences words(DueRows.Pass<Findings> pass, Set<Findings.Outcome> wrong) {
        List<Findings.Case> cases = wrong.stream()
                .flatMap(outcome -> pass.result().cases(outcome).stream())
                .toList();
        Comparison comparison = comparison(pass.due());
        return new Differences(
                comparison.cellsOf(
                        comparison.due(),
                        cases.stream()
                                .map(Findings.Case::due)
                                .filter(Objects::nonNull)
                                .collect(toSet()),
                        sink.types()),
                comparison.cellsOf(
                        comparison.stored(),
                        cases.stream()
                                .map(Findings.Case::stored)
                                .filter(Objects::nonNull)
                                .collect(toSet()),
                        sink.types()),
                one -> one.offset() < 0 || !pass.due().hasOffsets()
                        ? Optional.empty()
                        : Optional.of(position.topics().nameOf(one.partition()) + ","
                                + Topics.partitionOf(one.partition()) + ":" + one.offset()));
    }

    private @Nullable String doubt(ComparedColumns columns) {
        if (WriteModes.of(config).followsKeys()
                && !position.accounts().coverage().wentBackFrom().isEmpty()) {
            return "the table went back, and has the rows of records that it has yet to read again";
        }
        if (table.purges().mayHaveUntraced(scope.ranges(), position.topics())) {
            return "a purge erased rows whose records it could not tell";
        }
        return columns.doubt();
    }

    /** The accounts count the rows of an append table that has kept them from its start. */
    private @Nullable Long accountedRows() {
        Accounts accounts = position.accounts();
        boolean countRows = WriteModes.of(config).rewinding() == WriteMode.Rewinding.REMOVES_ROWS
                && rules.doubt() == null
                && accounts.coverage().origin() == Coverage.Origin.NOTHING;
        return countRows ? accounts.total().rows() : null;
    }
}
