package dev.lakeward.ingest.table;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.batch.Batch;
import dev.lakeward.ingest.batch.BatchTooLarge;
import dev.lakeward.ingest.batch.BatchWriter;
import dev.lakeward.ingest.batch.ColumnChanges;
import dev.lakeward.ingest.batch.CommitResult;
import dev.lakeward.ingest.batch.Committer;
import dev.lakeward.ingest.compat.SparkCores;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.BatchCutter;
import dev.lakeward.ingest.kafka.RecordTimes;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.mode.WriteMode;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Succession;
import dev.lakeward.ingest.query.TableQuery;
import dev.lakeward.ingest.route.Share;
import dev.lakeward.ingest.route.TableRoute;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.spark.SparkHost;
import dev.lakeward.ingest.util.Log;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Moves an open table's position forward, batch by batch. After any failure it is closed, and the table is opened afresh. */
public final class TableWriter implements AutoCloseable {
    /** A continuous job keeps tasks short, so that a backlog does not hold every core for long. */
    public static final long LONGEST_CONTINUOUS_TASK = 500_000;

    public static final long LONGEST_TASK = 20_000_000;

    private final Supplier<OpenTable> opener;
    private volatile OpenTable table;
    private final TableConfig config;
    private final SparkHost spark;
    private final Runnable beforeCommit;
    private final RoutedBatches routed;
    private final JobGroup jobs;
    private final Chores chores;
    private volatile @Nullable TableQuery query;
    private volatile Position position;
    private volatile @Nullable Thread batchThread;
    private volatile boolean isAbandoned;
    private @Nullable FirstLoad firstLoad;

    TableWriter(Supplier<OpenTable> opener, SparkHost spark, Runnable beforeCommit) {
        this.beforeCommit = beforeCommit;
        this.opener = opener;
        this.table = opener.get();
        this.config = table.config();
        this.spark = spark;
        this.routed = new RoutedBatches(config);
        this.jobs = new JobGroup(config.name(), spark);
        this.chores = new Chores(this, config);
        try {
            Position start = table.startingPosition();
            this.position = table.route().map(route -> route.noteIn(start)).orElse(start);
        } catch (RuntimeException e) {
            table.close();
            throw e;
        }
    }

    public OpenTable table() {
        return table;
    }

    public Position position() {
        return position;
    }

    /** The position of the last commit that is known to have happened, though publishing it may have failed. */
    public Optional<Position> lastCommitted() {
        return table.committer().lastCommitted();
    }

    /** Stores the first position, or one that {@code --checkpoint} has moved, before anything is read. */
    public void storeStartingPosition() {
        table.guard().warnIfTableWentBack();
        Optional.ofNullable(table.state().position()).ifPresent(table.guard()::noteInHistory);
        ListUtils.removeAll(position.topics().names(), config.source().topics())
                .forEach(
                        topic -> Log.warn(
                                config.name(),
                                "no longer reads topic " + topic
                                        + ", and keeps its rows and its position; records that it had not read by then are missing"));
        if (!position.equals(table.state().position())) {
            position = table.withInheritedPurges(position);
            // If records are waiting, their own schemas should decide the columns of a new table.
            boolean isIdle =
                    table.topic().lag(position) == 0 && !position.life().isLoading();
            if (isIdle && table.sink().capabilities().createsEmptyTables()) {
                position = table.batches().createAt(position);
            } else {
                position = table.committer().moveTo(position);
            }
            table.guard().noteInHistory(position);
            Log.info(config.name(), "starts at " + position);
        }
        skipLostRecords();
    }

    /** Whether the table was restored, rolled back or removed since this writer last read or committed its position. */
    public boolean wentBack() {
        return Succession.of(
                        table.committer().lastCommitted().orElse(null),
                        table.sink().readPosition().orElse(null))
                == Succession.WENT_BACK;
    }

    /** See {@link BatchWriter#mayStream}. */
    public boolean mayStream() {
        return table.batches().mayStream();
    }

    /** Looks at the topic again. */
    public void refresh() {
        table.refreshTopic();
        skipLostRecords();
    }

    /**
     * Cuts a batch of about this many offsets from what is pending, or fewer if memory demands it, and commits it. The result is empty
     * if all its records are other tables'. The position then moves on with no commit, until {@link #storePassedOffsets}.
     */
    public Optional<CommitResult> writeNextBatch(List<OffsetRange> pending, long offsets, long longestTask) {
        while (true) {
            List<OffsetRange> ranges =
                    cut(pending, Math.min(offsets, table.batches().mostRecords()));
            try {
                if (table.route().isPresent()) {
                    return writeShare(ranges, longestTask);
                }
                return Optional.of(runQuery(ranges, position.after(ranges), List.of(), longestTask));
            } catch (BatchTooLarge e) {
                Log.trace(config.name(), e);
            }
        }
    }

    /**
     * Commits the next parts of the first load. After the last, the writer must be closed.
     *
     * @param spareCores how many of Spark's cores are left to other tables. The tasks of a batch that has grown take turns with theirs instead.
     */
    public CommitResult loadNextParts(int spareCores) {
        spark.start();
        CommitResult committed = jobs.run(() -> {
            firstLoad = firstLoad != null
                    ? firstLoad
                    : new FirstLoad(table, requireNonNull(position.life().load()));
            return commit(firstLoad.next(position, Math.max(1, SparkCores.of(table.session()) - spareCores)));
        });
        Life.Load load = requireNonNull(position.life().load());
        Log.info(
                config.name(),
                "has " + load.loadedParts() + " of the " + load.parts() + " parts of its first load, with "
                        + load.rows() + " rows");
        return committed;
    }

    /** Whether the offsets that the table has passed with no commit have waited long enough for one. */
    public boolean isStoringDue() {
        return routed.isStoringDue();
    }

    /** Commits the position, if it has moved on since the last commit. */
    public Optional<CommitResult> storePassedOffsets() {
        if (!routed.hasUnstoredOffsets()) {
            return Optional.empty();
        }
        List<OffsetRange> passed = lastCommitted().orElseThrow().rangesUpTo(position);
        return Optional.of(commit(Share.none(table.session().sparkContext(), passed, Map.of()), position, List.of()));
    }

    private List<OffsetRange> cut(List<OffsetRange> pending, long offsets) {
        WriteMode mode = WriteModes.of(config);
        if (mode.needsOneBatch()) {
            return pending;
        }
        long limit = Math.min(
                offsets, table.route().map(route -> route.mostOffsets(pending)).orElse(offsets));
        if (mode.passesRowsOn()) {
            return BatchCutter.limit(pending, limit);
        }
        return BatchCutter.limitByTime(
                pending, limit, RecordTimes.of(config.source().kafka(), table.kafka(), table.topic()));
    }

    private Optional<CommitResult> writeShare(List<OffsetRange> ranges, long longestTask) {
        Share share = table.route()
                .orElseThrow()
                .nextBatch(
                        position,
                        ranges,
                        !WriteModes.of(config).needsOneBatch(),
                        RoutedBatches.cluster(table, spark, longestTask));
        Position after = routed.after(position, share, table);
        // The home table stores at once how many tables it has left records to.
        if (share.isEmpty() && after.facts().equals(position.facts())) {
            requireSameTopic(after);
            position = after;
            routed.notePassed();
            tellOtherTables();
            return Optional.empty();
        }
        return Optional.of(commit(share, after, List.of()));
    }

    private CommitResult commit(Share share, Position after, List<Path> replayed) {
        CommitResult committed = jobs.run(() -> {
            table.discoverSchemas(share);
            return commit(new Batch(share.records(), share.tasks(), after, table.partitionsBehind(after), replayed));
        });
        routed.noteStored();
        tellOtherTables();
        return committed;
    }

    private void tellOtherTables() {
        table.route().ifPresent(route -> route.moveTo(position, table.topic()));
    }

    /** Reads ranges that the table has passed once more, in place of the dead letters in these files. */
    public CommitResult readAgain(List<OffsetRange> ranges, List<Path> letters) {
        return table.route()
                .map(route -> route.passed(
                        position, table.topic(), ranges, RoutedBatches.cluster(table, spark, LONGEST_TASK)))
                .map(share -> commit(share, position, letters))
                .orElseGet(() -> runQuery(ranges, position, letters, LONGEST_TASK));
    }

    /** Commits the records of the dead letters in these files, and removes the files. */
    public CommitResult commitLetters(JavaRDD<InternalRow> records, List<OffsetRange> spans, List<Path> letters) {
        JavaRDD<InternalRow> own =
                table.route().map(route -> route.pick(records, table.topic())).orElse(records);
        return commit(new Batch(own, spans, position, table.partitionsBehind(position), letters));
    }

    public void rewind(RewindPlan plan) {
        change(plan::commit);
        if (config.source().copyOffsets()) {
            copyPositionToGroup();
        }
    }

    /** Makes commits that are no batch. */
    void change(Consumer<Committer> commits) {
        beforeCommit.run();
        commits.accept(table.committer());
        position = lastCommitted().orElseThrow();
        tellOtherTables();
        table.guard().record(position);
    }

    /** Returns how many were cleared. */
    public int clearDoubts(Predicate<String> isSettled) {
        Position stored = table.state().position();
        List<String> doubts = stored == null ? List.of() : stored.facts().doubts();
        List<String> left = doubts.stream().filter(isSettled.negate()).toList();
        if (stored != null && left.size() < doubts.size()) {
            change(committer -> committer.moveTo(stored.withFacts(stored.facts().withDoubts(left))));
        }
        return doubts.size() - left.size();
    }

    public Chores chores() {
        return chores;
    }

    public boolean hasQuery() {
        return query != null && query.isUp();
    }

    /** Frees the query's thread, and abandons a batch that is being written. */
    public void stopQuery() {
        Optional.ofNullable(query).ifPresent(TableQuery::close);
    }

    /** Gives up the batch that is being written. This writer commits no more batches. */
    public void abandon() {
        isAbandoned = true;
        stopQuery();
        jobs.cancel();
        table.route().ifPresent(TableRoute::abandon);
    }

    /** The thread that writes a batch now. */
    public Optional<Thread> batchThread() {
        return Optional.ofNullable(batchThread);
    }

    @Override
    public void close() {
        stopQuery();
        table.close();
    }

    private void skipLostRecords() {
        Position next = table.pastLoss(position);
        if (!next.equals(position)) {
            next = table.committer().moveTo(next);
        }
        table.committer().lastCommitted().ifPresent(table.guard()::record);
        // The position has now been checked against the topic's id and epochs, which the next commit stores.
        TopicState topic = table.topic();
        position = next.withTopics(next.topics().withIdsOf(topic.topics())).withEpochs(topic.epochs());
        tellOtherTables();
    }

    /** Hands the ranges to the table's streaming query, and waits. The query's own thread calls {@link #commit}. It throws {@link BatchTooLarge} if the batch must be cut shorter. */
    private CommitResult runQuery(List<OffsetRange> ranges, Position after, List<Path> replayed, long longestTask) {
        spark.start();
        table.discoverSchemas(ranges);
        SparkHost.Started started = spark.get();
        List<OffsetRange> tasks =
                BatchCutter.split(ranges, config.source().minPartitions(), SparkCores.of(started.spark()), longestTask);
        TableQuery running = query != null ? query : new TableQuery(config, position.topics(), started.queries());
        query = running;
        CompletableFuture<Optional<CommitResult>> committed = new CompletableFuture<>();
        running.run(tasks, records -> {
            try {
                committed.complete(
                        Optional.of(commit(new Batch(records, tasks, after, table.partitionsBehind(after), replayed))));
            } catch (BatchTooLarge e) {
                // This is no failure, so the query stays up for the shorter batch.
                committed.complete(Optional.empty());
            }
        });
        return committed.join().orElseThrow(BatchTooLarge::new);
    }

    private CommitResult commit(Batch batch) {
        CommitResult committed;
        batchThread = Thread.currentThread();
        try {
            committed = write(batch);
        } finally {
            batchThread = null;
        }
        position = committed.position();
        table.guard().record(position);
        if (config.source().copyOffsets()) {
            copyPositionToGroup();
        }
        return committed;
    }

    /** A change of the stored columns is a commit of its own, after which the table is opened again. */
    private CommitResult write(Batch batch) {
        try {
            return table.batches().write(batch, () -> requireCommitIsWanted(batch.after()));
        } catch (ColumnChanges.Committed e) {
            Position changed = table.committer().lastCommitted().orElseThrow();
            table.guard().record(changed);
            if (batch.loading() != null) {
                throw new Sink.Altered();
            }
            OpenTable earlier = table;
            // The routed records of the batch are kept only while the earlier table stays in its group.
            earlier.sink().close();
            try {
                table = opener.get();
                return writeAgain(batch, changed);
            } finally {
                earlier.route().ifPresent(TableRoute::close);
            }
        }
    }

    private CommitResult writeAgain(Batch batch, Position changed) {
        Succession.require(changed, table.state().position(), table.state().location());
        table.discoverSchemas(batch.tasks());
        return write(new Batch(
                batch.records(),
                batch.tasks(),
                batch.after().withAccounts(changed.accounts()),
                batch.behind(),
                batch.replayed()));
    }

    private void requireCommitIsWanted(Position after) {
        if (isAbandoned) {
            throw Failure.outage("the batch was abandoned");
        }
        requireSameTopic(after);
        beforeCommit.run();
    }

    private void requireSameTopic(Position after) {
        if (table.lookAtTopics().replaced(after)) {
            throw Failure.outage("topic " + after.topics() + " was re-created while it was being read");
        }
    }

    /** The copy is only for lag monitors, so a failure does not stop the table. */
    private void copyPositionToGroup() {
        try {
            table.kafka().copyToGroup(config.source().group(), position, table.topic());
        } catch (Failure e) {
            Log.warn(
                    config.name(),
                    "cannot copy the position to the group " + config.source().group() + ": " + e.getMessage());
        }
    }
}
