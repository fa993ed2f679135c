package dev.lakeward.ingest.sink.delta.log;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.storage.Storage;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.checkpoints.CheckpointMetaData;
import io.delta.kernel.internal.checkpoints.Checkpointer;
import io.delta.kernel.internal.snapshot.MetadataCleanup;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;

/** The files of a table's log: it writes checkpoints among them, and deletes the old ones. */
record LogFolder(Storage storage, Path table) {
    static final String NAME = "_delta_log";
    private static final Pattern VERSIONED = Pattern.compile("(\\d{20})\\..*");
    private static final int MOST_DELETED_IN_A_STEP = 2000;

    Path commitOf(long version) {
        return new Path(table, String.format(Locale.ROOT, "%s/%020d.json", NAME, version));
    }

    Path checkpointOf(long version) {
        return new Path(table, String.format(Locale.ROOT, "%s/%020d.checkpoint.parquet", NAME, version));
    }

    long oldestVersion() {
        return oldestAmong(list());
    }

    /** Writes a checkpoint that has the removals within the retention, and names it to readers as the newest. */
    void writeCheckpoint(SnapshotImpl version, Duration retention) {
        Path file = checkpointOf(version.getVersion());
        Engine engine = KernelStorage.engine(storage);
        CheckpointRows rows = new CheckpointRows(engine, version, retention, (removal, time) -> {});
        try {
            engine.getParquetHandler().writeParquetFileAtomically(file.toString(), rows.batches());
            new Checkpointer(version.getLogPath())
                    .writeLastCheckpointFile(
                            engine, new CheckpointMetaData(version.getVersion(), rows.count(), Optional.empty()));
        } catch (IOException e) {
            throw Failure.outage("cannot write " + file, e);
        }
    }

    /** The oldest go first, so that the log never has a gap. The version must have a checkpoint. */
    void deleteBefore(long version) {
        list().stream()
                .filter(file -> versionOf(file) < version)
                .forEach(file -> storage.delete(new Path(file.getPath())));
    }

    /** See {@link DeltaLog#clean}. */
    boolean clean(long keptFrom, Duration retention) {
        List<FileStatus> all = list();
        long first = oldestAmong(all);
        // Kernel deletes only commits and checkpoints, and other engines leave checksums and compacted commits too.
        List<FileStatus> leftOver = all.stream()
                .filter(file -> versionOf(file) < first && !file.getPath().contains(".checkpoint."))
                .limit(MOST_DELETED_IN_A_STEP)
                .toList();
        leftOver.forEach(file -> storage.delete(new Path(file.getPath())));
        List<FileStatus> oldest = all.stream()
                .filter(file -> versionOf(file) <= keptFrom && !file.getPath().endsWith(".crc"))
                .limit(MOST_DELETED_IN_A_STEP)
                .toList();
        try {
            long deleted = MetadataCleanup.cleanupExpiredLogs(
                    KernelStorage.engineSeeing(storage, oldest),
                    System::currentTimeMillis,
                    new io.delta.kernel.internal.fs.Path(table.toString()),
                    retention.toMillis());
            return deleted > 0 || leftOver.size() == MOST_DELETED_IN_A_STEP;
        } catch (IOException e) {
            throw Failure.outage("cannot clean the log of " + table, e);
        }
    }

    private long oldestAmong(List<FileStatus> log) {
        return log.stream()
                .filter(file ->
                        file.getPath().endsWith(commitOf(versionOf(file)).getName()))
                .mapToLong(LogFolder::versionOf)
                .findFirst()
                .orElse(DeltaLog.NO_VERSION);
    }

    private List<FileStatus> list() {
        return KernelStorage.list(storage, new Path(table, NAME)).stream()
                .filter(file -> versionOf(file) != DeltaLog.NO_VERSION)
                .toList();
    }

    private static long versionOf(FileStatus file) {
        Matcher name = VERSIONED.matcher(StringUtils.substringAfterLast(file.getPath(), "/"));
        return name.matches() ? Long.parseLong(name.group(1)) : DeltaLog.NO_VERSION;
    }
}
