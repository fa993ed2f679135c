package dev.lakeward.ingest.monitor;

import dev.lakeward.ingest.batch.CommitResult;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.state.JobRecord;
import dev.lakeward.ingest.util.Log;
import dev.lakeward.ingest.util.Secrets;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Counts what one table does, and logs it. */
public final class TableStats {
    /** How many of a table's commits the status page shows. */
    public static final int RECENT_COMMITS = 40;

    private final TableName name;
    private final HeldRecords held = new HeldRecords();
    private final Freshness freshness = new Freshness(Instant.now());
    private final Runnable onChange;

    /** By the commit's number. */
    private final NavigableMap<Long, Long> lagAfterCommits = new TreeMap<>();

    private Instant since = Instant.now();
    private Optional<Failure.Place> stoppedAt = Optional.empty();
    private TableReport.State state = TableReport.State.STARTING;
    private Totals totals = Totals.NONE;
    private long retries;
    private long lag;
    private long waitingLetters;
    private @Nullable Position stored;
    private @Nullable Instant committedAt;
    private @Nullable String problem;
    /** The table's accounts as far as they have been counted here; null until the table is first opened. */
    private @Nullable Accounts counted;

    /** The listener hears of each change of the state or the problem, and must not block. */
    public TableStats(TableName name, Runnable onChange) {
        this.name = name;
        this.onChange = onChange;
    }

    public TableName name() {
        return name;
    }

    /** How the table stands, for the job's record in storage. A table that starts again keeps its problem only for the job's own report. */
    public synchronized JobRecord.TableNote note() {
        return new JobRecord.TableNote(
                state.word(),
                state == TableReport.State.STARTING ? null : problem,
                since.toEpochMilli(),
                stoppedAt
                        .map(place -> new JobRecord.RecordPlace(place.partition(), place.offset()))
                        .orElse(null),
                figures());
    }

    /** Null until the table has been opened, as when it was paused from the start. */
    private JobRecord.@Nullable Figures figures() {
        if (stored == null) {
            return null;
        }
        return new JobRecord.Figures(
                lag + held(),
                freshness.isProved() || committedAt != null ? completeThrough().toEpochMilli() : 0,
                committedAt == null ? 0 : committedAt.toEpochMilli(),
                waitingLetters,
                stored.facts().doubts());
    }

    /** The offsets that were left to read after each recent commit of this job, by the commit's number. */
    public synchronized Map<Long, Long> lagAfterCommits() {
        return Map.copyOf(lagAfterCommits);
    }

    /** When the table came into its state, or into trouble. */
    synchronized Instant since() {
        return since;
    }

    Instant completeThrough() {
        return freshness.completeThrough();
    }

    public synchronized TableReport report() {
        return new TableReport(
                name, state, totals, retries, lag, Optional.ofNullable(committedAt), Optional.ofNullable(problem));
    }

    /** Notes the time of the commit that the table had when it was opened. */
    public synchronized void recordEarlierCommit(Instant time) {
        committedAt = ObjectUtils.max(committedAt, time);
        freshness.committedEarlier(time);
    }

    /** Counts the table's last commit if a failure came between it and {@link #recordCommit}. */
    public synchronized void reconcile(Accounts stored) {
        if (counted != null
                && stored.commits() > counted.commits()
                && stored.last().records() > 0
                && stored.total().records()
                        == counted.total().records() + stored.last().records()) {
            totals = totals.plus(stored.last());
            if (stored.last().deadLetters() > 0) {
                Log.warn(
                        name,
                        "set " + stored.last().deadLetters()
                                + " bad records aside as dead letters, in a commit that has yet to be finished");
            }
        }
        counted = stored;
    }

    /** Notes what the table stores when it is opened. */
    public synchronized void recordStored(Position position, long deadLetters) {
        stored = position;
        waitingLetters = deadLetters;
    }

    public synchronized void recordExpiredLetters(long count) {
        waitingLetters -= count;
    }

    synchronized long doubts() {
        return stored == null ? 0 : stored.facts().doubts().size();
    }

    synchronized long rescued() {
        return stored == null ? 0 : stored.accounts().total().rescued();
    }

    synchronized long waitingLetters() {
        return waitingLetters;
    }

    public synchronized void recordLag(long offsets) {
        lag = offsets;
    }

    public void recordLook(TopicState topic, Position position, long now) {
        freshness.look(topic.written(), position, Instant.now());
        held.look(topic, position, now).ifPresent(warning -> Log.warn(name, warning));
    }

    /** How many offsets wait behind an open transaction. The report's lag leaves them out, because no batch can read them. */
    long held() {
        return held.count();
    }

    public synchronized void recordCommit(CommitResult batch, long offsets, Duration took) {
        totals = totals.plus(batch, offsets, took);
        committedAt = Instant.now();
        counted = batch.position().accounts();
        lagAfterCommits.put(counted.commits(), lag);
        if (lagAfterCommits.size() > RECENT_COMMITS) {
            lagAfterCommits.pollFirstEntry();
        }
        recordStored(batch.position(), waitingLetters + batch.decoded().bad());
        Log.info(
                name,
                String.format(
                        Locale.ROOT,
                        "committed %s in %d files (%s) in %.1f s, up to %s%s%s%s",
                        changes(batch.position().accounts().last()),
                        batch.written().files(),
                        FileUtils.byteCountToDisplaySize(batch.written().bytes()),
                        took.toMillis() / 1000.0,
                        StringUtils.abbreviate(batch.position().toString(), 300),
                        batch.decoded().nulls() == 0
                                ? ""
                                : "; skipped " + batch.decoded().nulls() + " tombstones or repeats",
                        batch.decoded().rescued() == 0
                                ? ""
                                : "; " + batch.decoded().rescued() + " records have values in _rescued",
                        batch.decoded().filtered() == 0
                                ? ""
                                : "; filtered out " + batch.decoded().filtered() + " records"));
        if (batch.decoded().bad() > 0) {
            Log.warn(
                    name,
                    "set " + batch.decoded().bad() + " bad records aside as dead letters; the first is at "
                            + batch.firstError().orElseThrow());
        }
    }

    private static String changes(Accounts.Account commit) {
        String text = (commit.rows() - commit.deletes()) + " rows";
        if (commit.deletes() > 0) {
            text += ", " + commit.deletes() + " deletes";
        }
        if (commit.truncates() > 0) {
            text += ", " + commit.truncates() + " truncates";
        }
        return text;
    }

    public synchronized void recordStart() {
        enter(TableReport.State.STARTING, problem);
    }

    public synchronized void recordSuccess(TableReport.State next) {
        if (next == TableReport.State.PAUSED && state != next) {
            Log.info(name, "is paused; resume starts it");
        } else if (problem != null) {
            Log.info(name, "is well again");
        }
        stoppedAt = Optional.empty();
        enter(next, null);
    }

    /** Logs each retry. Any other failure is logged once, however often it recurs. */
    public synchronized void recordFailure(TableReport.State next, Failure failure, String consequence) {
        String hidden = Secrets.hide(failure.getMessage());
        if (next == TableReport.State.RETRYING) {
            retries++;
            Log.warn(name, hidden + consequence);
        } else if (next != state || !hidden.equals(problem)) {
            Log.error(name, hidden + consequence);
        }
        stoppedAt = failure.place();
        enter(next, hidden);
    }

    public void recordStop(String cause) {
        recordFailure(TableReport.State.STOPPED, Failure.fault(cause), "");
    }

    public synchronized void recordStall(String stall) {
        Log.warn(name, stall);
        enter(TableReport.State.STALLED, stall);
    }

    private void enter(TableReport.State next, @Nullable String nextProblem) {
        if (next == state && Objects.equals(nextProblem, problem)) {
            return;
        }
        if (problem == null || nextProblem == null) {
            since = Instant.now();
        }
        state = next;
        problem = nextProblem;
        onChange.run();
    }
}
