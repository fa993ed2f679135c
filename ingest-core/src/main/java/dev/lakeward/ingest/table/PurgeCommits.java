package dev.lakeward.ingest.table;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.batch.Committer;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.erased.PurgeFiles;
import dev.lakeward.ingest.order.KeyMemory;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.purge.PurgePlan;
import dev.lakeward.ingest.sink.Eraser;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.state.JobRecords;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.storage.Storage;
import java.time.Instant;

/**
 * Carries out a purge. Its first commit takes the rows and the dead letters out, and says that the purge is unfinished. Whoever
 * opens such a table for writing removes its earlier versions, so a kill leaves nothing to be done by hand.
 */
public final class PurgeCommits {
    private PurgeCommits() {}

    /** The writer must be closed afterwards. */
    public static void commit(TableWriter writer, PurgePlan plan, Instant began) {
        OpenTable table = writer.table();
        Sink sink = table.sink();
        Storage storage = table.context().storage();
        Draft.removeAll(storage, sink.workFolder());
        if (plan.findsNothing()) {
            plan.eraser().ifPresent(Eraser::forgetUnreadableVersions);
            return;
        }
        LetterCut letters = LetterCut.of(table.config(), sink.workFolder(), table.context(), plan.letters());
        // If the commit fails, these keys are only ordered less exactly until the purge is given again.
        plan.keys().ifPresent(new KeyMemory(storage, storage.qualify(sink.workFolder()))::forget);
        String file = new PurgeFiles(storage, sink.workFolder()).write(plan.purges());
        Position position = writer.lastCommitted().orElseThrow();
        Position purged = position.withLife(
                position.life().with(new Life.Purge(file, began.toEpochMilli(), !plan.forgetsPast())));
        try (Write write =
                plan.eraser().map(eraser -> eraser.begin(plan.rows())).orElseGet(sink::begin)) {
            Write.Commit commit = new Write.Commit(
                    purged, letters.stage(write.staging()), purged.offsets().keySet());
            writer.change(committer -> committer.commit(
                    write, commit, Accounts.Account.ofErasure(plan.receipt().rows(), letters.count())));
        }
        writer.change(committer -> finish(table.config(), sink, committer, storage));
    }

    static boolean isUnfinished(Sink sink) {
        Position position = sink.state().position();
        Life.Purge last = position == null ? null : position.life().purge();
        return last != null && !last.isFinished();
    }

    /** The sink must be opened again afterwards. */
    static void finish(TableConfig config, Sink sink, Committer committer, Storage storage) {
        Life.Purge purge =
                requireNonNull(committer.lastCommitted().orElseThrow().life().purge());
        StateFolder.of(config)
                .ifPresent(folder -> new JobRecords(storage, folder).forgetProblem(config.name(), Instant.now()));
        if (!purge.isFinished()) {
            // The first commit itself tells of the files that it removed, so it must become an earlier version too.
            Position position = committer.moveTo(committer.lastCommitted().orElseThrow());
            sink.eraser("a purge").forgetPast(Instant.ofEpochMilli(purge.began()));
            committer.moveTo(
                    position.withLife(position.life().with(new Life.Purge(purge.file(), purge.began(), true))));
        }
        new PurgeFiles(storage, sink.workFolder()).removeAllBut(purge.file());
    }
}
