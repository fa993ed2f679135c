package dev.lakeward.ingest.sink.delta.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.file.ParquetFile;
import dev.lakeward.ingest.storage.Storage;
import io.delta.kernel.Operation;
import io.delta.kernel.SnapshotBuilder;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.MaxCommitRetryLimitReachedException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.exceptions.UnsupportedProtocolVersionException;
import io.delta.kernel.exceptions.UnsupportedTableFeatureException;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TransactionImpl;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.commit.DefaultFileSystemManagedTableOnlyCommitter;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The newest version of a table's log that this writer has seen. While it is the only writer, a commit reads and lists nothing of the log. */
public final class DeltaLog {
    /** The id of Lakeward's transactions. */
    static final String APPLICATION = "lakeward";

    public static final long NO_VERSION = -1;

    /**
     * What a commit does.
     *
     * @param definition the table's, once it is made
     * @param transaction null for a commit that only moves rows between files
     * @param removed a file that gets another deletion vector is removed as it was, and added again
     * @param replacesTable whether nothing of the earlier rows is left in the added files
     */
    public record Change(
            Definition definition,
            @Nullable Long transaction,
            List<LogFile> added,
            List<LogFile> removed,
            boolean replacesTable) {}

    private final Storage storage;
    private final Path table;
    private @Nullable SnapshotImpl snapshot;

    /** The snapshot's files by their paths; null until they are asked for. */
    private @Nullable Map<String, LogFile> files;

    /** What the snapshot's commit says of {@link OwnRows}; null unless this writer made it. */
    private @Nullable Boolean hasOnlyOwnRows;

    public DeltaLog(Storage storage, Path table) {
        this.storage = storage;
        this.table = table;
    }

    public static boolean existsAt(Storage storage, Path table) {
        return storage.exists(new Path(table, LogFolder.NAME));
    }

    public Path table() {
        return table;
    }

    /** Goes to the newest version, and returns whether someone else has changed the log. */
    public boolean refresh() {
        SnapshotImpl before = snapshot;
        // The log is cleaned from its oldest end, so in this order a missing next version proves that there was none.
        if (before != null && !storage.exists(pathOf(version() + 1)) && isStillThere(before)) {
            return false;
        }
        files = null;
        hasOnlyOwnRows = null;
        try {
            snapshot = existsAt(storage, table) ? load(TableManager.loadSnapshot(table.toString())) : null;
        } catch (TableNotFoundException e) {
            snapshot = null;
        } catch (UnsupportedTableFeatureException | UnsupportedProtocolVersionException e) {
            throw Definition.refusal(e);
        }
        return before != null || snapshot != null;
    }

    public long version() {
        return snapshot == null ? NO_VERSION : snapshot.getVersion();
    }

    /** Empty if the table does not exist. */
    public Optional<Definition> definition() {
        return Optional.ofNullable(snapshot).map(DeltaLog::definitionOf);
    }

    /** Empty if the log no longer reaches back so far. */
    public Optional<Definition> definitionAt(long version) {
        return storage.exists(pathOf(version)) ? Optional.of(definitionOf(at(version))) : Optional.empty();
    }

    /** The live files, oldest first. Each tells its number of rows. */
    public List<LogFile> files() {
        if (files == null) {
            files = snapshot == null ? new LinkedHashMap<>() : filesOf(snapshot);
        }
        return List.copyOf(files.values());
    }

    public List<LogFile> filesAt(long version) {
        return version == version() ? files() : List.copyOf(filesOf(at(version)).values());
    }

    public boolean hasFiles() {
        return snapshot != null && !scan(snapshot, 1).isEmpty();
    }

    /** The number of Lakeward's last transaction up to a version; empty if there is none, or the log no longer reaches back so far. */
    public Optional<Long> transactionAt(long version) {
        if (version < 0 || (version != version() && !storage.exists(pathOf(version)))) {
            return Optional.empty();
        }
        return at(version).getLatestTransactionVersion(engine(), APPLICATION);
    }

    /** Empty if the log has been cleaned past it. */
    public Optional<LogEntry> entry(long version) {
        return storage.readText(pathOf(version)).map(LogEntry::parse);
    }

    public Optional<Instant> timeOf(long version) {
        return storage.status(pathOf(version)).map(file -> Instant.ofEpochMilli(file.getModificationTime()));
    }

    /** It lists the whole log. */
    public long oldestVersion() {
        return folder().oldestVersion();
    }

    /** Makes the next version. Returns false, and commits nothing, if another writer has made it first. */
    public boolean commit(Change change) {
        if (snapshot == null) {
            files = new LinkedHashMap<>();
        }
        boolean changesRows = change.transaction() != null;
        List<Row> actions = Stream.concat(
                        change.removed().stream().map(file -> file.asRemoved(changesRows)),
                        change.added().stream().map(file -> file.asAdded(changesRows)))
                .toList();
        boolean areOwn =
                change.replacesTable() || requireNonNullElseGet(hasOnlyOwnRows, () -> OwnRows.areKnownIn(this));
        try {
            snapshot = (SnapshotImpl) transactionOf(change, OwnRows.engineInfo(areOwn))
                    .commit(engine(), CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator())))
                    .getPostCommitSnapshot()
                    .orElseThrow();
        } catch (MaxCommitRetryLimitReachedException e) {
            if (ExceptionUtils.indexOfType(e, FileAlreadyExistsException.class) < 0) {
                throw e;
            }
            return false;
        }
        hasOnlyOwnRows = areOwn;
        // Only the log knows the row ids that Kernel has given the new files.
        Map<String, LogFile> known = change.definition().supports("rowTracking") ? null : files;
        if (known != null) {
            change.added().forEach(file -> known.put(file.path(), file));
            change.removed().forEach(file -> known.remove(file.path(), file));
        }
        files = known;
        return true;
    }

    public long commitsSinceCheckpoint() {
        return version()
                - requireNonNull(snapshot)
                        .getLogSegment()
                        .getCheckpointVersionOpt()
                        .orElse(0L);
    }

    public void checkpoint() {
        checkpoint(definition().orElseThrow().fileRetention());
    }

    /** Deletes the log before the newest version, with a checkpoint there that tells of no removed file. */
    public void beginAtNewest() {
        storage.delete(folder().checkpointOf(version()));
        checkpoint(Duration.ZERO);
        folder().deleteBefore(version());
        storage.delete(new Path(table, LogFolder.NAME + "/_sidecars"));
    }

    /** Deletes the log before a version. */
    public void beginAt(long version) {
        if (version <= oldestVersion()) {
            return;
        }
        folder().writeCheckpoint(at(version), definition().orElseThrow().fileRetention());
        checkpoint();
        folder().deleteBefore(version);
    }

    private void checkpoint(Duration retention) {
        SnapshotImpl current = requireNonNull(snapshot);
        Path file = folder().checkpointOf(version());
        folder().writeCheckpoint(current, retention);
        List<FileStatus> needed = List.of(
                KernelStorage.status(storage, file).orElseThrow(),
                current.getLogSegment().getDeltaFileAtEndVersion());
        snapshot = (SnapshotImpl) TableManager.loadSnapshot(table.toString())
                .atVersion(version())
                .withProtocolAndMetadata(current.getProtocol(), current.getMetadata())
                .build(KernelStorage.engineSeeing(storage, needed));
    }

    /** Lakeward's files that versions within the table's retention have removed, each with the last time of that, in epoch milliseconds. */
    public Map<Path, Long> recentlyRemoved() {
        SnapshotImpl current = requireNonNull(snapshot);
        Map<Path, Long> times = new HashMap<>();
        CheckpointRows rows = new CheckpointRows(
                engine(),
                current,
                definitionOf(current).fileRetention(),
                (removal, time) ->
                        LogFile.of(removal).ownFiles(table).forEach(file -> times.merge(file, time, Math::max)));
        try (CloseableIterator<FilteredColumnarBatch> batches = rows.batches()) {
            IteratorUtils.size(batches);
        } catch (IOException e) {
            throw Failure.outage("cannot read the log of " + table, e);
        }
        return times;
    }

    /** Deletes some of the commits and checkpoints before this version that have expired. Returns whether it may have left others. */
    public boolean clean(long keptFrom) {
        return folder().clean(keptFrom, definition().orElseThrow().logRetention());
    }

    /** Kernel's builders take a new column only in a table with column mapping, and would commit a stale writer's rows at their next attempt. */
    private TransactionImpl transactionOf(Change change, String engineInfo) {
        Optional<Definition> before = definition();
        Optional<Definition> changed =
                Optional.of(change.definition()).filter(next -> !before.equals(Optional.of(next)));
        return new TransactionImpl(
                /* isCreateOrReplace= */ snapshot == null,
                new io.delta.kernel.internal.fs.Path(table.toString()),
                Optional.ofNullable(snapshot),
                engineInfo,
                change.transaction() == null ? Operation.MANUAL_UPDATE : Operation.STREAMING_UPDATE,
                changed.map(Definition::protocol)
                        .filter(protocol -> !before.map(Definition::protocol).equals(Optional.of(protocol))),
                changed.map(Definition::metadata),
                DefaultFileSystemManagedTableOnlyCommitter.INSTANCE,
                Optional.ofNullable(change.transaction())
                        .map(number ->
                                new SetTransaction(APPLICATION, number, Optional.of(System.currentTimeMillis()))),
                /* newClusteringColumnsOpt= */ Optional.empty(),
                /* maxRetriesOpt= */ Optional.of(0),
                /* logCompactionInterval= */ 0,
                System::currentTimeMillis);
    }

    /** A folder that was restored from a backup may have another commit under the same number. */
    private boolean isStillThere(SnapshotImpl known) {
        FileStatus commit = known.getLogSegment().getDeltaFileAtEndVersion();
        return KernelStorage.status(storage, pathOf(known.getVersion()))
                .filter(found -> found.getSize() == commit.getSize()
                        && found.getModificationTime() == commit.getModificationTime())
                .isPresent();
    }

    private Map<String, LogFile> filesOf(SnapshotImpl version) {
        return scan(version, Integer.MAX_VALUE).stream()
                .map(file ->
                        file.rows().isPresent() ? file : file.withRows(ParquetFile.countRows(storage, file.in(table))))
                .sorted(Comparator.comparingLong(LogFile::modificationTime))
                .collect(toMap(LogFile::path, file -> file, this::refuseTwice, LinkedHashMap::new));
    }

    private LogFile refuseTwice(LogFile one, LogFile other) {
        throw Failure.fault(
                "the log of " + table + " has the file " + one.path()
                        + " twice, so readers get its rows twice; RESTORE the table to a version before another engine did that");
    }

    /** Reads the log until it has found so many live files, or more. */
    private List<LogFile> scan(SnapshotImpl version, int enough) {
        List<LogFile> found = new ArrayList<>();
        try (CloseableIterator<FilteredColumnarBatch> batches =
                ((ScanImpl) version.getScanBuilder().build()).getScanFiles(engine(), /* includeStats= */ true)) {
            while (found.size() < enough && batches.hasNext()) {
                batches.next()
                        .getRows()
                        .forEachRemaining(
                                row -> found.add(LogFile.of(row.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL))));
            }
        } catch (IOException e) {
            throw Failure.outage("cannot read the log of " + table, e);
        }
        return found;
    }

    private SnapshotImpl at(long version) {
        return version == version()
                ? requireNonNull(snapshot)
                : load(TableManager.loadSnapshot(table.toString()).atVersion(version));
    }

    private SnapshotImpl load(SnapshotBuilder version) {
        return (SnapshotImpl) version.build(engine());
    }

    private Engine engine() {
        return KernelStorage.engine(storage);
    }

    private Path pathOf(long version) {
        return folder().commitOf(version);
    }

    private LogFolder folder() {
        return new LogFolder(storage, table);
    }

    private static Definition definitionOf(SnapshotImpl version) {
        return new Definition(version.getMetadata(), version.getProtocol());
    }
}
