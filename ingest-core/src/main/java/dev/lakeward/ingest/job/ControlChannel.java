package dev.lakeward.ingest.job;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schedule.Scheduler;
import dev.lakeward.ingest.state.JobProcess;
import dev.lakeward.ingest.state.JobRecord;
import dev.lakeward.ingest.state.JobRecords;
import dev.lakeward.ingest.state.Mailbox;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.state.Request;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A job's presence in one state folder: it writes the heartbeat with the states of the folder's tables, and takes in requests. */
final class ControlChannel {
    /** On S3 a heartbeat takes three requests and a look for commands one, so an idle job makes 14,400 a day here. */
    private static final Intervals IN_OBJECT_STORES = new Intervals(Duration.ofSeconds(30), Duration.ofSeconds(15));

    private static final Intervals ELSEWHERE = new Intervals(Duration.ofSeconds(10), Duration.ZERO);
    private static final Duration TICK = Duration.ofSeconds(1);

    /** Commands often come in a row, so after one the job looks at every tick for this long. */
    private static final Duration FAST_POLLING_LASTS = Duration.ofMinutes(1);

    private static final Duration CLOCKS_DIFFER = Duration.ofSeconds(15);

    private record Intervals(Duration beat, Duration look) {}

    /** The job, as its channel needs it. Any thread may call these. */
    interface Owner {
        boolean isContinuous();

        default boolean isCutOff() {
            return false;
        }

        /** How the tables of this folder stand, by their folded names. */
        Map<String, JobRecord.TableNote> notes(StateFolder folder);

        /** The job is heard of for the first time or after a silence, in which a command may have acted without it. */
        void afterSilence();

        /** Takes in edits that were made just before a command. */
        void beforeRequests();

        CompletableFuture<Reply> carryOut(Request request);
    }

    private final String id = UUID.randomUUID().toString();
    private final JobRecords records;
    private final Mailbox mailbox;
    private final Owner owner;
    private final Scheduler scheduler;
    private final Intervals intervals;
    private final Map<String, CompletableFuture<?>> unanswered = new ConcurrentHashMap<>();
    private final AtomicBoolean warned = new AtomicBoolean();
    private volatile boolean hasChanged = true;
    private volatile boolean isEnding;
    private @Nullable JobRecord written;
    private long nextBeat;
    private long nextLook;
    private long fastPollingUntil;

    /** Starts at once. If storage hangs, no second attempt piles up behind the first. */
    ControlChannel(Storage storage, StateFolder folder, Owner owner, Scheduler scheduler) {
        this.records = new JobRecords(storage, folder);
        this.mailbox = new Mailbox(storage, folder, id);
        this.owner = owner;
        this.scheduler = scheduler;
        this.intervals = folder.isInObjectStore() ? IN_OBJECT_STORES : ELSEWHERE;
        this.nextLook = scheduler.nanoTime();
        this.fastPollingUntil = nextLook;
        scheduler.repeat(TICK, scheduler.background(), () -> orWarn(this::beatIfDue));
        scheduler.repeat(TICK, scheduler.background(), () -> orWarn(this::collectIfDue));
    }

    /** Makes the next tick write the tables' states. */
    void markChanged() {
        hasChanged = true;
    }

    /** Writes the last record, behind the replies. */
    CompletableFuture<?> end() {
        isEnding = true;
        return CompletableFuture.allOf(unanswered.values().toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, 2, TimeUnit.SECONDS)
                .thenRunAsync(() -> orWarn(() -> beat(true)), scheduler.background());
    }

    private synchronized void beatIfDue() {
        if (hasChanged || scheduler.nanoTime() - nextBeat >= 0) {
            beat(false);
        }
    }

    private synchronized void beat(boolean isLast) {
        JobRecord before = written;
        if (before != null && before.ended()) {
            return;
        }
        hasChanged = false;
        nextBeat = scheduler.nanoTime() + intervals.beat().toNanos();
        JobRecord record = new JobRecord(
                JobRecord.VERSION,
                id,
                JobProcess.CURRENT,
                owner.isContinuous(),
                System.currentTimeMillis(),
                intervals.beat().toMillis(),
                isLast,
                owner.isCutOff(),
                owner.notes(records.folder()));
        records.write(record);
        written = record;
        if (before == null || !before.livesAt(Instant.now().plus(CLOCKS_DIFFER))) {
            owner.afterSilence();
        }
        if (before == null) {
            records.prune(Instant.now());
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A reply that cannot be written is told in the log.
    private void collectIfDue() {
        long now = scheduler.nanoTime();
        if (isEnding || (now - nextLook < 0 && now - fastPollingUntil >= 0)) {
            return;
        }
        nextLook = now + intervals.look().toNanos();
        List<String> waiting = mailbox.waiting();
        if (!waiting.isEmpty()) {
            fastPollingUntil = now + FAST_POLLING_LASTS.toNanos();
            owner.beforeRequests();
        }
        for (String requestId : waiting) {
            if (!isEnding && mailbox.take(requestId)) {
                CompletableFuture<?> answered =
                        carryOut(requestId).thenAcceptAsync(reply -> answer(requestId, reply), scheduler.background());
                unanswered.put(requestId, answered);
                answered.thenRun(() -> unanswered.remove(requestId));
            }
        }
    }

    private CompletableFuture<Reply> carryOut(String requestId) {
        try {
            Optional<Request> request = mailbox.request(requestId);
            if (request.filter(asked -> asked.kind() == Request.Kind.PURGE).isPresent()) {
                mailbox.forget(requestId);
            }
            return request.map(owner::carryOut)
                    .orElseGet(() -> CompletableFuture.completedFuture(Reply.failed("the request was taken back")));
        } catch (RuntimeException e) {
            return CompletableFuture.completedFuture(Reply.failed(Failure.of(e).getMessage()));
        }
    }

    /** The states go first, so that a status just after the command shows its effect. The sender waits for as long as the job lives. */
    private void answer(String requestId, Reply reply) {
        orWarn(() -> beat(false));
        if (!orWarn(() -> mailbox.answer(requestId, reply))) {
            scheduler.after(intervals.beat(), () -> scheduler.background().execute(() -> answer(requestId, reply)));
        }
    }

    /** Returns whether the work succeeded. */
    private boolean orWarn(Runnable work) {
        try {
            work.run();
            return true;
        } catch (RuntimeException e) {
            Log.trace("job", e);
            if (!warned.getAndSet(true)) {
                Log.warn(
                        "job",
                        "cannot use its state folder, so status and commands may not reach it: "
                                + Failure.of(e).getMessage());
            }
            return false;
        }
    }
}
