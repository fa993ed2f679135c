package dev.lakeward.ingest.command;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.purge.Receipt;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.state.Claims;
import dev.lakeward.ingest.state.JobClient;
import dev.lakeward.ingest.state.JobRecords;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.state.Request;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.state.TableMarks;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.table.TableWriter;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.ingest.util.Log;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Carries out the commands that change a table. If a job has the table, the job does that between two batches, and the command waits.
 * Whoever does it holds the table's {@link Claims claim} meanwhile, which keeps out a job that has just started or is only silent.
 */
public final class Commands {
    private final TableOpener tables;
    private final Storage storage;

    public Commands(TableOpener tables, Storage storage) {
        this.tables = tables;
        this.storage = storage;
    }

    public Reply send(TableConfig table, Request request) {
        if (request.isDryRun()) {
            return replyOf(
                    table,
                    () -> request.kind() == Request.Kind.ALTER
                            ? new Alter(tables, storage).preview(table)
                            : new Rewind(tables).preview(table, target(request)));
        }
        if (request.kind() == Request.Kind.RELOAD || request.kind() == Request.Kind.ALTER) {
            return replyOf(table, () -> inJobsStead(table, request));
        }
        // The mark comes first, so that a job which is not found below still reads it.
        if (request.kind() == Request.Kind.PAUSE) {
            marks(table).pause(Instant.now());
        } else if (request.kind() == Request.Kind.RESUME) {
            marks(table).resume();
        }
        return ask(table, request).orElseGet(() -> carryOut(table, request));
    }

    /** Carries out the request in this process. Its sender has changed the table's marks. */
    public Reply carryOut(TableConfig table, Request request) {
        if (request.kind() == Request.Kind.YIELD) {
            return Reply.done("yielded");
        }
        return replyOf(table, () -> claiming(table, beforeCommit -> carryOut(table, request, beforeCommit)));
    }

    /** Says what a purge would erase. It writes nothing. */
    public Receipt previewPurge(TableConfig table, String condition) {
        return new Purge(tables, storage, condition).preview(table);
    }

    public Receipt purge(TableConfig table, String condition) {
        Reply reply =
                inJobsStead(table, Request.of(Request.Kind.PURGE, table.name(), Map.of(Request.WHERE, condition)));
        if (!reply.succeeded()) {
            throw Failure.fault(reply.message());
        }
        return Json.read(reply.message(), Receipt.class);
    }

    /**
     * This process does the work, and a job only yields. The job may not have today's settings yet, and a request would store a purge's
     * condition. Only a job that has the embedded metastore gets the request itself, since no other process can then commit.
     */
    private Reply inJobsStead(TableConfig table, Request request) {
        try {
            return claiming(table, beforeCommit -> {
                ask(table, Request.of(Request.Kind.YIELD, table.name(), Map.of()));
                return carryOut(table, request, beforeCommit);
            });
        } catch (Exception e) {
            Failure failure = TableFormats.classify(table, e);
            boolean needsOwnFlags =
                    request.kind() == Request.Kind.RELOAD && table.source().checkpoint() != null;
            if (!failure.isOfEmbeddedMetastoreInUse() || needsOwnFlags) {
                throw failure;
            }
            return ask(table, request).orElseThrow(() -> failure);
        }
    }

    private Optional<Reply> ask(TableConfig table, Request request) {
        return StateFolder.of(table)
                .flatMap(folder ->
                        new JobClient(new JobRecords(storage, folder), Clock.systemUTC()).ask(table.name(), request));
    }

    /** The work is given what it must run before each commit. */
    private <T> T claiming(TableConfig table, Function<Runnable, T> work) {
        Optional<StateFolder> folder = StateFolder.of(table);
        if (folder.isEmpty()) {
            return work.apply(() -> {});
        }
        try (Claims.Claim claim = new Claims(storage, folder.get(), table.name(), Clock.systemUTC()).take()) {
            return work.apply(claim::requireHeld);
        }
    }

    private Reply carryOut(TableConfig table, Request request, Runnable beforeCommit) {
        return switch (request.kind()) {
            case PAUSE -> Reply.done("paused");
            case RESUME -> Reply.done("resumed");
            case REPLAY -> new Replay(tables, storage).run(table, beforeCommit);
            case REWIND -> new Rewind(tables).run(table, target(request), beforeCommit);
            case COMPACT -> compact(table);
            case PURGE ->
                Reply.done(Json.write(new Purge(
                                tables,
                                storage,
                                requireNonNull(request.options().get(Request.WHERE)))
                        .run(table, beforeCommit)));
            case RELOAD ->
                new Reload(tables, storage, table, request.options().containsKey(Request.DROP_FOREIGN_ROWS))
                        .run(beforeCommit);
            case ALTER -> new Alter(tables, storage).run(table, beforeCommit);
            case YIELD -> throw new IllegalArgumentException("yielding takes no claim");
            case TRUST -> trust(table, request, beforeCommit);
        };
    }

    private static Reply replyOf(TableConfig table, Supplier<Reply> work) {
        try {
            return work.get();
        } catch (Exception e) {
            Log.trace(table.name(), e);
            return Reply.failed(TableFormats.classify(table, e).getMessage());
        }
    }

    private static String target(Request request) {
        return requireNonNull(request.options().get(Request.TO));
    }

    private Reply compact(TableConfig table) {
        try (Sink sink = tables.writeSink(table)) {
            return Reply.done(sink.upkeep().compact());
        }
    }

    private Reply trust(TableConfig table, Request request, Runnable beforeCommit) {
        String only = request.options().get(Request.DOUBTS);
        try (TableWriter writer = tables.write(table, beforeCommit)) {
            return Reply.done(
                    "cleared " + writer.clearDoubts(doubt -> only == null || only.contains(doubt)) + " doubts");
        }
    }

    private TableMarks marks(TableConfig table) {
        return new TableMarks(storage, StateFolder.require(table), table.name());
    }
}
