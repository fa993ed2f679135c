package dev.lakeward.ingest.sink.delta;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.position.Succession;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.delta.files.DeltaChanges;
import dev.lakeward.ingest.sink.delta.log.Definition;
import dev.lakeward.ingest.sink.delta.log.DeltaLog;
import dev.lakeward.ingest.sink.delta.log.LogEntry;
import dev.lakeward.ingest.sink.delta.log.LogFile;
import dev.lakeward.ingest.sink.table.KnownTable;
import dev.lakeward.ingest.sink.table.WorkFolder;
import dev.lakeward.ingest.storage.Storage;
import java.util.ConcurrentModificationException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** What one sink knows of its table: the newest version that it has seen, and the commit and definition that the pipeline has been told of. */
final class DeltaTable extends KnownTable<DeltaCommit> {
    /** Each lost race means that another engine has committed within a few milliseconds. */
    private static final int MOST_ATTEMPTS = 20;

    private final Storage storage;
    private final DeltaLog log;
    private final PositionFiles positions;
    private Standing standing = Standing.NONE;
    private Optional<Definition> definition;

    /** It stays set if working the standing out fails, since a failure in maintenance leaves the table open. */
    private boolean isStandingOutdated;

    DeltaTable(SinkContext context, Path root) {
        super(new WorkFolder(context, root));
        this.storage = context.storage();
        this.log = new DeltaLog(storage, root);
        this.positions = new PositionFiles(storage, root);
        refresh();
        storedCommit().ifPresent(this::committed);
        this.definition = log.definition();
    }

    Storage storage() {
        return storage;
    }

    DeltaLog log() {
        return log;
    }

    PositionFiles positions() {
        return positions;
    }

    Standing standing() {
        return standing;
    }

    /** Empty if the table does not exist. */
    Optional<Definition> definition() {
        return definition;
    }

    @Override
    public void refresh() {
        isStandingOutdated |= log.refresh();
        if (isStandingOutdated) {
            standing = Standing.at(log.version(), log, positions, standing);
            isStandingOutdated = false;
        }
    }

    @Override
    public Optional<DeltaCommit> storedCommit() {
        if (standing.transaction() == 0) {
            return folder().starts()
                    .readNewest()
                    .map(json -> DeltaCommit.read(json, folder().starts().folder()));
        }
        return standing.valid();
    }

    @Override
    public boolean wasAltered() {
        return !log.definition().equals(definition);
    }

    /**
     * Commits the changes after whatever other engines have committed meanwhile, if that leaves them right.
     *
     * @param next null if the changes only move rows between files
     * @param searched the version among whose rows the changes were worked out; empty if they do not depend on any
     * @param replacesTable whether this is the commit of a reload
     * @throws Write.Conflict if nothing was committed
     */
    void commit(
            Definition evolved,
            DeltaChanges changes,
            @Nullable DeltaCommit next,
            Optional<Long> searched,
            boolean replacesTable) {
        Long number = null;
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            refresh();
            requireStillRight(changes, searched);
            if (next != null && (number == null || number <= standing.transaction())) {
                number = positions.add(next, standing.transaction());
            }
            if (log.commit(new DeltaLog.Change(evolved, number, changes.added(), changes.removed(), replacesTable))) {
                definition = log.definition();
                Optional.ofNullable(next).ifPresent(this::committed);
                standing = next == null
                        ? standing.movedTo(log.version())
                        : Standing.of(log.version(), requireNonNull(number), next);
                return;
            }
        }
        throw conflict("other engines kept taking the next version");
    }

    @Override
    protected String location() {
        return log.table().toString();
    }

    private void requireStillRight(DeltaChanges changes, Optional<Long> searched) {
        if (succession() != Succession.FOLLOWS || wasAltered()) {
            throw conflict("the table has another position or definition");
        }
        for (long version = searched.orElse(log.version()) + 1; version <= log.version(); version++) {
            if (log.entry(version).map(LogEntry::changesRows).orElse(true)) {
                throw conflict("version " + version + " has changed rows");
            }
        }
        List<LogFile> removed = changes.removed();
        if (!removed.isEmpty() && !new HashSet<>(log.files()).containsAll(removed)) {
            throw conflict("a file that was read has been rewritten");
        }
    }

    private static Write.Conflict conflict(String why) {
        return new Write.Conflict(new ConcurrentModificationException(why));
    }
}
