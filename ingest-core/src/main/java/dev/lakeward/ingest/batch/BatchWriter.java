package dev.lakeward.ingest.batch;

import dev.lakeward.ingest.batch.task.DecodeSpec;
import dev.lakeward.ingest.batch.task.RecordCounts;
import dev.lakeward.ingest.batch.task.TaskReport;
import dev.lakeward.ingest.cache.CachedRows;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.compat.SetAccumulator;
import dev.lakeward.ingest.config.CompletenessConfig;
import dev.lakeward.ingest.config.ErrorConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.BatchCutter;
import dev.lakeward.ingest.memory.MemoryBudget;
import dev.lakeward.ingest.mode.WriteMode;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.order.KeyMemory;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.plan.TablePlans;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Facts;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Progress;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.source.Doubts;
import dev.lakeward.ingest.source.KeyedStep;
import dev.lakeward.ingest.source.Source;
import dev.lakeward.ingest.source.SourceBatch;
import dev.lakeward.ingest.source.Workspace;
import dev.lakeward.ingest.util.Log;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * Writes one table's batches: tasks decode the records, the source makes changes of them, the write mode chooses the rows, and the
 * sink commits those.
 *
 * <p>Only the driver calls the schema registry. So a pass over a batch that meets unknown schemas is dropped, the driver looks
 * them up and decides the new columns, and the batch gets another pass.
 */
public final class BatchWriter {
    /** After so many conflicts with other engines in one batch, the error policy takes over. */
    private static final int MOST_CONFLICTS = 5;

    /** What the sink was given. The rows include the deletes. */
    private record Staged(StructType columns, long rows, long deletes, long copies, Set<String> doubts) {}

    private final TableConfig config;
    private final Source source;
    private final WriteMode mode;
    private final Sink sink;
    private final TablePlans plans;
    private final SinkContext context;
    private final Committer committer;
    private final Supplier<Purges> purges;
    private final BadRecordLimit badRecordLimit;
    private final KeyMemory keys;
    private final BatchSizer sizer = new BatchSizer();
    private final Set<String> warned = new HashSet<>();

    public BatchWriter(
            TableConfig config,
            Sink sink,
            TablePlans plans,
            SinkContext context,
            Committer committer,
            Supplier<Purges> purges) {
        this.purges = purges;
        this.config = config;
        this.source = Sources.of(config);
        this.mode = WriteModes.of(config);
        this.sink = sink;
        this.plans = plans;
        this.context = context;
        this.committer = committer;
        this.badRecordLimit = new BadRecordLimit(config.errors().maxBadShare());
        this.keys = new KeyMemory(context.storage(), context.storage().qualify(sink.workFolder()));
    }

    /** How many records the next batch may have, by what is known of their size. */
    public long mostRecords() {
        return sizer.mostRecords();
    }

    /** Whether tasks decode records straight into files, so that a batch of any size fits the memory. */
    public boolean mayStream() {
        return mode.passesRowsOn() && needsNoStepBeforeSink();
    }

    private boolean needsNoStepBeforeSink() {
        return plans.transform().isEmpty() && sink.capabilities().stagesInOnePass();
    }

    /** A first load whose keys are proved unique has nothing to merge, so it may stream into an upsert table too. */
    private boolean streams(Batch batch, SourceBatch reading, BatchPlan plan) {
        if (plan.table() == null) {
            return false;
        }
        if (batch.hasOnlyNewKeys() && mode.passesNewKeysOn()) {
            return needsNoStepBeforeSink() && !reading.mustFoldNewKeys(plan, plans.storedColumns());
        }
        return mayStream();
    }

    /** Like {@link Committer#moveTo}, but it also gives a new table its columns if they are known. */
    public Position createAt(Position position) {
        Optional<TableLayout> layout = plans.storedColumns().isEmpty() ? plans.layout() : Optional.empty();
        if (layout.isEmpty()) {
            return committer.moveTo(position);
        }
        try (Write write = sink.begin()) {
            write.stage(Rows.none(spark(), layout.get()));
            plans.committed(layout.get().columns(), position.facts().fields());
            return committer.move(write, position);
        }
    }

    /**
     * Commits a batch.
     *
     * @param beforeCommit runs once the rows are staged, and throws to call the commit off
     * @throws BatchTooLarge if the batch must be cut shorter
     * @throws ColumnChanges.Committed if the table must be opened again
     */
    public CommitResult write(Batch batch, Runnable beforeCommit) {
        if (!batch.isReplay() || mode.followsKeys()) {
            purges.get().requireTraced(batch.tasks(), batch.after().topics());
        }
        SourceBatch reading =
                source.begin(new Source.Start(batch.after(), !batch.isReplay(), EarlierDefaults.holdFor(sink.state())));
        int conflicts = 0;
        while (true) {
            plans.changedColumns().ifPresent(this::changeColumns);
            try (Write write = sink.begin();
                    CachedRows cache = new CachedRows(spark())) {
                Optional<CommitResult> committed = pass(batch, reading, write, cache, beforeCommit);
                if (committed.isPresent()) {
                    return committed.get();
                }
            } catch (Write.Repeat e) {
                Log.trace(config.name(), e);
            } catch (Write.Conflict e) {
                if (++conflicts > MOST_CONFLICTS) {
                    throw e;
                }
            }
        }
    }

    /** Empty if the pass was dropped, and the batch needs another. */
    private Optional<CommitResult> pass(
            Batch batch, SourceBatch reading, Write write, CachedRows cache, Runnable beforeCommit) {
        BatchPlan plan =
                batch.loading() == null ? plans.current() : batch.loading().withoutPurged(plans.current());
        if (batch.hasOnlyNewKeys()) {
            write.expectOnlyNewKeys();
            keys.forgetAfter(batch.after().accounts().commits());
        } else if (batch.loading() != null) {
            write.expectManyKeys(batch.loading().growth());
        }
        TableLayout layout = plan.decoded().layout();
        // On the fast path each task decodes its records straight into the sink's files, with nothing cached in
        // between.
        boolean streams = streams(batch, reading, plan);
        DecodeSpec spec = DecodeSpec.of(
                plans.schemas(),
                plan,
                reading,
                badRecords(batch, write),
                streams ? List.of() : allowances(batch),
                spark());
        JavaRDD<InternalRow> decoding = Rdds.mapTasks(purges.get().blank(batch.records(), batch.tasks()), spec::decode);
        Rows decoded = streams
                ? new Rows(spark(), decoding, layout, List.of(), BatchCutter.size(batch.tasks()))
                : cache.keep(decoding, layout, List.of());
        if (streams) {
            write.stage(decoded);
        }
        TaskReport report =
                TaskReport.sum(spec.reports().value(), batch.records().getNumPartitions());
        if (!stands(batch, report) || !reading.accept(report.ofSource())) {
            return Optional.empty();
        }
        // The reports may have shown rows that need a fold after all.
        if (streams && !streams(batch, reading, plan)) {
            return Optional.empty();
        }
        if (!batch.isReplay()) {
            // A home table gets the unreadable records of a whole topic, and may get no others.
            long records = config.isHomeTable()
                    ? BatchCutter.size(batch.tasks())
                    : report.counts().records();
            badRecordLimit.check(records, report.counts().bad(), report.firstError());
        }
        Facts.Fields fields = plans.requireRulesFit();
        Staged staged = new Staged(
                streams ? layout.columns() : plans.storedColumns(),
                streams ? report.counts().rows() : 0,
                streams ? report.counts().deletes() : 0,
                0,
                Set.of());
        if (!streams
                && (report.counts().rows() > 0
                        || (reading.changesOtherRows() && !layout.columns().isEmpty()))) {
            SetAccumulator doubts = SetAccumulator.of(spark());
            WriteMode.Applied applied = mode.apply(
                    reading.changes(decoded, workspace(batch, plan, write, cache, doubts::add)), write, cache);
            Rows rows = applied.rows();
            write.stage(rows);
            staged =
                    new Staged(rows.layout().columns(), rows.count(), rows.deletes(), applied.copies(), doubts.value());
        }
        beforeCommit.run();
        sizer.committed(batch.tasks(), report.counts().bytes(), batchBytes());
        return Optional.of(commit(batch, write, report, staged, reading.conclude(plan, plans.storedColumns()), fields));
    }

    /** Whether the tasks have read all their records. */
    private boolean stands(Batch batch, TaskReport report) {
        if (!report.overflows().isEmpty()) {
            sizer.overflowed(batch.tasks(), report.overflows());
            throw new BatchTooLarge();
        }
        if (!report.unresolved().isEmpty()) {
            plans.schemas().resolve(report.unresolved());
        }
        return report.unresolved().isEmpty();
    }

    private Workspace workspace(Batch batch, BatchPlan plan, Write write, CachedRows cache, Doubts doubts) {
        KeyedStep keyed = new KeyedStep(
                cache,
                earliest -> keys.forBatch(
                        batch.after().accounts().commits(),
                        earliest,
                        write.staging(),
                        context.taskStorage().get(),
                        spark()),
                keys::keep);
        return new Workspace(
                plan,
                plans.transform(),
                cache,
                keyed,
                sink,
                plans.storedColumns(),
                write,
                batch.tasks(),
                batch.behind(),
                doubts);
    }

    private CommitResult commit(
            Batch batch,
            Write write,
            TaskReport report,
            Staged staged,
            SourceBatch.Conclusion told,
            Facts.Fields fields) {
        RecordCounts counts = report.counts().withCopies(staged.copies());
        List<String> doubts = Stream.of(
                        told.doubts(),
                        staged.doubts(),
                        EarlierDefaults.doubts(config, counts, plans.schemas().isInferred()))
                .flatMap(Collection::stream)
                .toList();
        Facts facts = told.position().facts().withFields(fields);
        if (batch.loading() != null) {
            facts = facts.withLife(facts.life().with(batch.loading().progress()));
        }
        if (told.settlesDoubts()) {
            facts = facts.withDoubts(List.of());
        }
        Position position = told.position()
                .withProgress(progress(batch, report))
                .withFacts(facts.withRaised(doubts, told.position().accounts().commits() + 1));
        // The warnings come before the commit, because a crash between the two would lose them for good.
        ListUtils.union(told.warnings(), doubts).stream()
                .filter(warned::add)
                .forEach(warning -> Log.warn(config.name(), warning));
        List<Path> stagedLetters = report.letters().stream()
                .map(name -> new Path(write.staging(), name))
                .toList();
        PendingLetters letters =
                committer.pendingLetters(DeadLetters.of(config, sink.workFolder()), batch, stagedLetters);
        Write.Written written = committer.commit(
                write,
                new Write.Commit(position, letters, batch.behind()),
                new Accounts.Account(
                        counts.records(),
                        counts.nulls(),
                        counts.filtered(),
                        counts.bad(),
                        staged.rows(),
                        staged.deletes(),
                        told.truncates(),
                        counts.rescued()));
        plans.committed(staged.columns(), fields);
        mergeKeyFiles();
        return new CommitResult(
                committer.lastCommitted().orElseThrow(),
                counts,
                staged.rows(),
                written,
                Optional.ofNullable(report.firstError()));
    }

    private Progress progress(Batch batch, TaskReport report) {
        CompletenessConfig times = config.target().completeness();
        if (times.eventTime() == null && !sink.showsProgress()) {
            return Progress.NONE;
        }
        return batch.after()
                .progress()
                .after(report.reached(), batch.behind(), times.delay(), times.idle(), System.currentTimeMillis());
    }

    private void changeColumns(StructType wanted) {
        plans.requireRulesFit();
        throw ColumnChanges.commit(config, sink, committer, plans.storedColumns(), wanted);
    }

    private DecodeSpec.BadRecords badRecords(Batch batch, Write write) {
        if (!batch.isReplay() && config.errors().policy() != ErrorConfig.Policy.NOOP) {
            return new DecodeSpec.Stop();
        }
        return new DecodeSpec.SetAside(
                batch.after().topics(),
                context.taskStorage().get(),
                write.staging().toString(),
                config.errors().lettersKeepPrivate() || !plans.hideValues());
    }

    /** A replay must be one commit whatever its size, and a first load cuts its own batches. */
    private List<Long> allowances(Batch batch) {
        return batch.isReplay() || batch.loading() != null || mode.needsOneBatch()
                ? List.of()
                : BatchSizer.allowances(batch.tasks(), batchBytes());
    }

    private void mergeKeyFiles() {
        try {
            keys.mergeFiles();
        } catch (Failure e) {
            Log.warn(config.name(), "maintenance failed, and is tried again after the next commit: " + e.getMessage());
        }
    }

    private long batchBytes() {
        return MemoryBudget.ofExecutors(spark()).forBatch(spark().sparkContext().defaultParallelism());
    }

    private SparkSession spark() {
        return context.session().get();
    }
}
