package dev.lakeward.ingest.table;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.batch.Committer;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.erased.PurgeFiles;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.kafka.BatchCutter;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.order.KeyMemory;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Log;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.Path;

/** The table that a reload builds beside the real one, with the usual batches. No reader knows of it. */
public final class Draft implements AutoCloseable {
    private final TableOpener tables;
    private final Storage storage;
    private final String workFolder;
    private final TableConfig config;
    private final Runnable beforeCommit;

    /** It removes what a reload that died has left. */
    public Draft(TableOpener tables, Storage storage, TableConfig today, Sink real, Runnable beforeCommit) {
        this.tables = tables;
        this.storage = storage;
        this.workFolder = real.workFolder();
        this.config = today.asDraftIn(
                new Path(folder(storage, workFolder), UUID.randomUUID().toString()).toString());
        this.beforeCommit = beforeCommit;
        removeAll(storage, workFolder);
    }

    static void removeAll(Storage storage, String workFolder) {
        storage.delete(folder(storage, workFolder));
    }

    public TableConfig config() {
        return config;
    }

    /** Stores where the draft begins, and which records and rows it must leave out. */
    public void begin(Position start, Purges purges) {
        try (Sink sink = tables.writeSink(config)) {
            Life life = start.life();
            if (life.purge() != null) {
                life = life.with(new Life.Purge(
                        new PurgeFiles(storage, sink.workFolder()).write(purges),
                        life.purge().began(),
                        true));
            }
            new Committer(sink, storage).moveTo(start.withLife(life));
        }
    }

    /** Loads the first load, and then reads up to these offsets. */
    public void build(Map<Integer, Long> ends) {
        boolean isBuilt = false;
        while (!isBuilt) {
            try (TableWriter writer = open()) {
                writer.storeStartingPosition();
                isBuilt = !writer.position().life().isLoading();
                while (writer.position().life().isLoading()) {
                    writer.loadNextParts(0);
                }
                if (isBuilt) {
                    catchUp(writer, ends);
                }
            } catch (Sink.Altered e) {
                // The load has changed the draft's columns, and goes on once the draft is open again.
                Log.trace(config.name(), e);
                isBuilt = false;
            }
        }
    }

    /** Removes the rows that are too old to be kept. */
    public void expire() {
        if (config.life().retention() != null) {
            try (TableWriter writer = open()) {
                new Retention(config.life().retention()).step(writer);
            }
        }
    }

    /** Gives the real table the draft's rows, position, key memory and dead letters, in one commit. Returns the position. */
    public Position swapInto(TableConfig today, Sink real, Position start) {
        try (OpenTable draft = tables.read(config)) {
            Position old = requireNonNull(real.state().position());
            Position built = requireNonNull(draft.state().position());
            Position next = takenOver(old, built);
            // The letters of records that Kafka no longer has are the only copy of those, so they stay.
            LetterCut outdated = LetterCut.ofRanges(today, workFolder, draft.context(), built, start.rangesUpTo(built));
            KeyMemory keys = new KeyMemory(storage, storage.qualify(workFolder));
            Committer committer = new Committer(real, storage);
            try (Write write = real.rebuilder()
                    .orElseThrow()
                    .beginReplacing(
                            today,
                            Rows.ofTable(draft.sink().readRows(), draft.state().layout()))) {
                PendingLetters letters = withLettersOf(draft, outdated.stage(write.staging()), today, write.staging());
                beforeCommit.run();
                keys.adopt(
                        new KeyMemory(storage, storage.qualify(draft.sink().workFolder())),
                        old.accounts().commits());
                committer.commit(
                        write,
                        new Write.Commit(next, letters, draft.partitionsBehind(next)),
                        built.accounts().total().minus(old.accounts().total()));
            }
            keys.forgetUpTo(old.accounts().commits());
            Position committed = committer.lastCommitted().orElseThrow();
            new PositionGuard(today, real, storage).record(committed);
            return committed;
        }
    }

    @Override
    public void close() {
        removeAll(storage, workFolder);
    }

    private TableWriter open() {
        return tables.write(config, beforeCommit);
    }

    private void catchUp(TableWriter writer, Map<Integer, Long> ends) {
        List<OffsetRange> pending = TopicState.pending(writer.position(), ends);
        while (!pending.isEmpty()) {
            writer.writeNextBatch(pending, config.source().limit(), TableWriter.LONGEST_TASK);
            pending = TopicState.pending(writer.position(), ends);
            Log.info(config.name(), "has " + BatchCutter.size(pending) + " offsets left to reload");
        }
        writer.storePassedOffsets();
    }

    /** The draft's position, with the old total, to which the commit adds the difference. */
    private static Position takenOver(Position old, Position built) {
        Accounts accounts = built.accounts();
        Life life = built.life();
        return built.withAccounts(new Accounts(
                        accounts.commits(),
                        accounts.from(),
                        accounts.last(),
                        old.accounts().total(),
                        accounts.coverage()))
                .withLife(new Life(life.load(), old.life().purge(), life.expiry(), accounts.commits() + 1));
    }

    private PendingLetters withLettersOf(OpenTable draft, PendingLetters others, TableConfig today, Path staging) {
        List<FileMove> moves = new ArrayList<>(others.moves());
        for (Path file : DeadLetters.of(config, draft.sink().workFolder()).files(storage)) {
            Path staged = new Path(staging, file.getName());
            storage.move(file, staged);
            moves.add(DeadLetters.of(today, workFolder).move(storage, storage.qualify(workFolder), staged));
        }
        return new PendingLetters(moves, others.replayed());
    }

    private static Path folder(Storage storage, String workFolder) {
        return new Path(storage.qualify(workFolder), "_ingest/reload");
    }
}
