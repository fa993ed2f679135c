package dev.lakeward.ingest.schedule;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.batch.CommitResult;
import dev.lakeward.ingest.command.Inspector;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.kafka.BatchCutter;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.monitor.TableReport;
import dev.lakeward.ingest.monitor.TableStats;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.state.TableMarks;
import dev.lakeward.ingest.table.TableWriter;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** The work of one table's steps: it is opened if need be, and writes a batch if one is due. */
final class TableIngestion implements Ingestion {
    private static final Duration IDLE_QUERY_KEPT = Duration.ofMinutes(10);

    private static final int RECORDS_SAMPLED_FOR_SIZE = 100;
    private static final Duration WAIT_FOR_GROUP = Duration.ofSeconds(1);
    private static final int OBJECTIONS_BEFORE_A_STALL = 20;
    private static final Duration WAIT_FOR_LOCK = Duration.ofMillis(200);

    private final TableConfig config;
    private final boolean continuous;
    private final JobParts parts;
    private final Optional<Admission> admission;
    private final ReferencedFiles files;
    private final CrashGuard crashGuard;
    private final TableStats stats;
    private final BatchTrigger trigger;
    private final BatchLimit batchLimit;
    private final Scheduler scheduler;

    /** Null before the first step, and after a failure. */
    private volatile @Nullable TableWriter writer;
    /** The topic as this run first saw it. A one-off run ends at these offsets. */
    private volatile @Nullable TopicState goal;
    /** The last position that was known, by which the lag is reported even while the table cannot be opened. */
    private volatile @Nullable Position position;

    private volatile boolean needsMaintenance;
    private volatile Instant nextMaintenance = Instant.MAX;
    private volatile boolean isClosed;
    private volatile long lastLookAtStorage;
    private boolean needsCheck;
    private long objectionsInARow;

    TableIngestion(TableConfig config, JobParts parts, TableStats stats, boolean needsCheck) {
        Optional<TableMarks> marks =
                StateFolder.of(config).map(folder -> new TableMarks(parts.storage(), folder, config.name()));
        this.config = config;
        this.continuous = parts.continuous();
        this.parts = parts;
        this.scheduler = parts.scheduler();
        this.admission = marks.map(Admission::new);
        this.files = new ReferencedFiles(config, parts.storage());
        this.crashGuard = new CrashGuard(marks);
        this.stats = stats;
        this.trigger =
                new BatchTrigger(config.source().minInterval(), config.target().flush(), parts.tableCount());
        this.batchLimit = new BatchLimit(
                config.source().limit(),
                !continuous && !config.source().isLimitChosen(),
                config.target().flush().size());
        this.needsCheck = needsCheck;
    }

    @Override
    public synchronized Next admit() {
        files.noteOnce();
        Optional<String> objection = parts.ownership().objection(config);
        objectionsInARow = objection.isPresent() ? objectionsInARow + 1 : 0;
        if (objection.isPresent()) {
            closeWriter();
            if (objectionsInARow == OBJECTIONS_BEFORE_A_STALL) {
                stats.recordStall(objection.get());
            }
            return new Next.Deferred(WAIT_FOR_GROUP);
        }
        return admission
                .flatMap(marks -> marks.objection(parts.idleInterval(config), this::closeWriter))
                .or(() -> crashGuard.recover(Instant.now()).map(this::backOff))
                .orElseGet(Next.Admitted::new);
    }

    private Next backOff(CrashGuard.BackOff backOff) {
        if (!continuous && backOff.isLong()) {
            throw backOff.cause();
        }
        stats.recordFailure(TableReport.State.FAILED, backOff.cause(), "");
        return new Next.Deferred(backOff.time());
    }

    @Override
    public CompletableFuture<Optional<Duration>> look() {
        return parts.kafka()
                .of(config.source().kafka(), scheduler.background())
                .thenCompose(cluster -> cluster.watch(config.source().topics()))
                .thenApplyAsync(this::restBeforeNextBatch, scheduler.clock());
    }

    @Override
    public CompletableFuture<Boolean> filesHaveChanged() {
        return files.haveChanged(scheduler.background());
    }

    /** How long the table may rest, given this look at its topic; empty if it has work. */
    private Optional<Duration> restBeforeNextBatch(TopicState look) {
        TopicState first = goal;
        if (first == null || !first.topics().equals(look.topics())) {
            goal = look;
        }
        Position known = position;
        if (!continuous || known == null || known.life().isLoading()) {
            return Optional.empty();
        }
        TopicState topic = look.numberedAs(known.topics());
        stats.recordLook(topic, known, scheduler.nanoTime());
        long lag = topic.lag(known);
        stats.recordLag(lag);
        Duration wait = trigger.waitBefore(lag, scheduler.nanoTime());
        // An idle table that was restored from a backup would otherwise keep its hole until the next record.
        boolean shouldLookAtStorage =
                scheduler.nanoTime() - lastLookAtStorage > TimeUnit.NANOSECONDS.convert(parts.idleInterval(config));
        TableWriter open = writer;
        boolean hasWork = open == null
                || open.isStoringDue()
                || wait.isZero()
                || trigger.needsSample(lag)
                || topic.contradicts(known)
                || shouldLookAtStorage
                || isMaintenanceDue()
                || crashGuard.hasCutShort()
                || hasIdleQuery();
        return hasWork ? Optional.empty() : Optional.of(wait);
    }

    /** Any failure closes the table, so that the next step reads from storage what really happened. */
    @Override
    public synchronized Next write() {
        if (crashGuard.isSuspect() && !parts.suspects().tryLock(config.name(), scheduler.nanoTime())) {
            return new Next.WaitFor(WAIT_FOR_LOCK);
        }
        try {
            long start = scheduler.nanoTime();
            lastLookAtStorage = start;
            Next admitted = admit();
            if (!(admitted instanceof Next.Admitted)) {
                return admitted;
            }
            if (needsCheck) {
                new Inspector(parts.tables(), parts.kafka(), parts.storage()).check(config);
                needsCheck = false;
            }
            TableWriter open = openOrRefresh();
            stats.recordExpiredLetters(open.table().expireDeadLetters());
            if (open.position().life().isLoading()) {
                return loadingStep(open, start);
            }
            return continuous ? continuousStep(open, start) : catchUpStep(open, start);
        } catch (Throwable thrown) {
            Log.trace(config.name(), thrown);
            Optional.ofNullable(writer)
                    .flatMap(open -> open.lastCommitted())
                    .map(Position::accounts)
                    .ifPresent(stats::reconcile);
            closeWriter();
            if (isAnothers() || wasOvertakenByCommand()) {
                return new Next.Deferred(WAIT_FOR_LOCK);
            }
            if (ExceptionUtils.indexOfType(thrown, Sink.Altered.class) >= 0) {
                return new Next.Deferred(Duration.ZERO);
            }
            throw TableFormats.classify(config, thrown);
        } finally {
            parts.suspects().unlock(config.name());
        }
    }

    @Override
    public void abandonBatch() {
        Optional.ofNullable(writer).ifPresent(TableWriter::abandon);
    }

    @Override
    public Optional<Thread> batchThread() {
        return Optional.ofNullable(writer).flatMap(TableWriter::batchThread);
    }

    @Override
    public void close() {
        isClosed = true;
        synchronized (this) {
            closeWriter();
        }
    }

    private void requireCommitIsWanted() {
        if (isClosed || admission.filter(Admission::wasClaimedSince).isPresent() || isAnothers()) {
            throw Failure.outage(
                    "the batch was dropped, because an edit, a command or another instance has taken the table");
        }
    }

    private boolean isAnothers() {
        return parts.ownership().objection(config).isPresent();
    }

    /** A step that fails while a command works on its table says nothing about the table. */
    private boolean wasOvertakenByCommand() {
        try {
            return admission.filter(Admission::wasClaimedSince).isPresent();
        } catch (Failure e) {
            Log.trace(config.name(), e);
            return false;
        }
    }

    private boolean hasIdleQuery() {
        return trigger.hasRested(IDLE_QUERY_KEPT, scheduler.nanoTime())
                && Optional.ofNullable(writer).filter(TableWriter::hasQuery).isPresent();
    }

    private TableWriter openOrRefresh() {
        TableWriter open = writer;
        if (open != null && !open.table().sink().wasAltered() && !open.wentBack()) {
            open.refresh();
            return open;
        }
        closeWriter();
        open = parts.tables().write(config, this::requireCommitIsWanted);
        writer = open;
        position = open.position();
        Optional.ofNullable(open.table().state().position())
                .map(Position::accounts)
                .ifPresentOrElse(stats::reconcile, () -> stats.reconcile(Accounts.NONE));
        open.table().state().committedAt().ifPresent(stats::recordEarlierCommit);
        open.storeStartingPosition();
        stats.recordStored(open.position(), open.table().countDeadLetters());
        noteNextMaintenance(open);
        return open;
    }

    /** The topic's records need other plans than the loaded rows did, so the table is opened again for them. */
    private Next loadingStep(TableWriter open, long start) {
        stats.recordCommit(open.loadNextParts(continuous ? 1 : 0), 0, Duration.ofNanos(scheduler.nanoTime() - start));
        position = open.position();
        needsMaintenance = true;
        if (!open.position().life().isLoading()) {
            closeWriter();
        }
        return new Next.WaitFor(Duration.ZERO);
    }

    private Next catchUpStep(TableWriter open, long start) {
        if (!pending(open).isEmpty()) {
            writeBatch(open, start);
        }
        if (pending(open).isEmpty() || open.isStoringDue()) {
            storePassedOffsets(open, start);
        }
        maintainIfNeeded(open);
        if (needsMaintenance || !pending(open).isEmpty()) {
            return new Next.WaitFor(Duration.ZERO);
        }
        open.table().topic().whyHeld(open.position()).ifPresent(why -> Log.warn(config.name(), why));
        crashGuard.reset();
        closeWriter();
        return new Next.CaughtUp();
    }

    private Next continuousStep(TableWriter open, long start) {
        List<OffsetRange> pending = pending(open);
        if (trigger.needsSample(BatchCutter.size(pending))) {
            trigger.estimate(open.table().sample(pending, RECORDS_SAMPLED_FOR_SIZE).stream()
                    .mapToInt(record -> requireNonNull(record.value()).length)
                    .average()
                    .orElse(1));
        }
        // The rest of a batch that was cut short does not wait.
        if (!pending.isEmpty()
                && (crashGuard.hasCutShort()
                        || trigger.waitBefore(BatchCutter.size(pending), start).isZero())) {
            writeBatch(open, start);
        } else if (hasIdleQuery()) {
            open.stopQuery();
        }
        if (open.isStoringDue()) {
            storePassedOffsets(open, start);
        }
        maintainIfNeeded(open);
        if (pending(open).isEmpty()) {
            crashGuard.reset();
        }
        if (crashGuard.hasCutShort()) {
            return new Next.WaitFor(Duration.ZERO);
        }
        return new Next.WaitFor(trigger.waitBefore(BatchCutter.size(pending(open)), scheduler.nanoTime()));
    }

    private void writeBatch(TableWriter open, long start) {
        List<OffsetRange> pending = pending(open);
        if (config.routing() != null && open.mayStream()) {
            batchLimit.growFully();
        }
        long limit = Math.min(crashGuard.limit(), batchLimit.records());
        Optional<CommitResult> committed = crashGuard.guard(
                Math.min(limit, BatchCutter.size(pending)),
                () -> open.writeNextBatch(
                        pending, limit, continuous ? TableWriter.LONGEST_CONTINUOUS_TASK : TableWriter.LONGEST_TASK));
        long lag = BatchCutter.size(pending(open));
        trigger.began(start, lag);
        committed.ifPresent(batch -> {
            stats.recordCommit(batch, BatchCutter.size(pending) - lag, Duration.ofNanos(scheduler.nanoTime() - start));
            trigger.estimateFrom(batch);
            if (open.mayStream()) {
                batchLimit.committed(BatchCutter.size(pending) - lag, batch.written());
            }
            needsMaintenance = true;
        });
    }

    private void storePassedOffsets(TableWriter open, long start) {
        open.storePassedOffsets().ifPresent(batch -> {
            stats.recordCommit(batch, 0, Duration.ofNanos(scheduler.nanoTime() - start));
            needsMaintenance = true;
        });
    }

    /** A step has at most one step, so that upkeep holds up neither this table's batches nor other tables. */
    private void maintainIfNeeded(TableWriter open) {
        if (isMaintenanceDue()) {
            needsMaintenance = open.chores().step();
            noteNextMaintenance(open);
        }
    }

    private boolean isMaintenanceDue() {
        return needsMaintenance || nextMaintenance.isBefore(Instant.now());
    }

    private void noteNextMaintenance(TableWriter open) {
        nextMaintenance = open.chores().nextStep();
    }

    /** What the table has yet to read in this run. The lag is reported on the way. */
    private List<OffsetRange> pending(TableWriter open) {
        TopicState topic = open.table().topic();
        TopicState first = continuous || goal == null ? null : goal.numberedAs(topic.topics());
        Map<Integer, Long> ends = new TreeMap<>(topic.latest());
        if (first != null && first.topics().equals(topic.topics())) {
            ends.replaceAll((partition, end) -> Math.min(end, first.latest().getOrDefault(partition, 0L)));
        }
        List<OffsetRange> pending = TopicState.pending(open.position(), ends);
        position = open.position();
        stats.recordLag(BatchCutter.size(pending));
        return pending;
    }

    private void closeWriter() {
        Optional.ofNullable(writer).ifPresent(TableWriter::close);
        writer = null;
    }
}
