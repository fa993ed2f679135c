package dev.lakeward.ingest.state;

import static java.util.Objects.requireNonNull;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** Hands a request to the job that has its table, and waits for the reply for as long as that job lives. */
public final class JobClient {
    private static final Duration AFTER_A_MOVE = Duration.ofSeconds(2);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);
    private static final Duration POLL_INTERVAL_IN_OBJECT_STORES = Duration.ofSeconds(1);

    private final JobRecords records;
    private final InstantSource clock;

    public JobClient(JobRecords records, InstantSource clock) {
        this.records = records;
        this.clock = clock;
    }

    /** Empty if the sender must do the work itself, because no job lives or the job went without having begun it. */
    public Optional<Reply> ask(TableName table, Request request) {
        // A table that has just left one instance is soon told of by another.
        return Failsafe.with(RetryPolicy.<Optional<Reply>>builder()
                        .handleIf((reply, thrown) ->
                                Optional.of(Reply.TABLE_REMOVED).equals(reply))
                        .withDelay(AFTER_A_MOVE)
                        .build())
                .get(() -> askOwner(table, request));
    }

    private Optional<Reply> askOwner(TableName table, Request request) {
        Instant now = clock.instant();
        return JobRecords.ofTable(records.readAll(now), table)
                .filter(job -> job.livesAt(now))
                .flatMap(job -> ask(job, request));
    }

    private Optional<Reply> ask(JobRecord job, Request request) {
        Mailbox mailbox = new Mailbox(records.storage(), records.folder(), job.id());
        String id = mailbox.send(request);
        Log.info(request.table(), "waits for the running job (" + job.process() + ") to carry this out");
        try {
            Optional<Reply> reply = awaitReply(mailbox, id, job).or(() -> mailbox.reply(id));
            if (reply.isPresent()
                    || request.kind() == Request.Kind.PAUSE
                    || (mailbox.request(id).isPresent() && mailbox.take(id))) {
                return reply;
            }
            return Optional.of(
                    Reply.failed(
                            "the job ended or fell silent before it had replied. Nothing is lost; see status, and give the command again"));
        } finally {
            try {
                mailbox.remove(id);
            } catch (Failure e) {
                // What is left goes with the job's record.
                Log.trace(request.table(), e);
            }
        }
    }

    /** A poll that fails or finds no heartbeat proves nothing, so the last heartbeat that was read stands until it is too old. */
    private Optional<Reply> awaitReply(Mailbox mailbox, String id, JobRecord job) {
        AtomicReference<JobRecord> lastRead = new AtomicReference<>(job);
        return Failsafe.with(RetryPolicy.<Optional<Reply>>builder()
                        .handleIf((reply, thrown) -> (thrown != null || reply.isEmpty())
                                && requireNonNull(lastRead.get()).livesAt(clock.instant()))
                        .abortIf((reply, thrown) ->
                                thrown != null && Failure.of(thrown).kind() != Failure.Kind.OUTAGE)
                        .withDelay(records.folder().isInObjectStore() ? POLL_INTERVAL_IN_OBJECT_STORES : POLL_INTERVAL)
                        .withMaxRetries(-1)
                        .build())
                .get(() -> {
                    records.read(job.id()).ifPresent(lastRead::set);
                    return mailbox.reply(id);
                });
    }
}
