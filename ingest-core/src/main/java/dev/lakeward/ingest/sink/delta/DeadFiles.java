package dev.lakeward.ingest.sink.delta;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.delta.files.DeltaOutput;
import dev.lakeward.ingest.sink.delta.log.DeltaLog;
import dev.lakeward.ingest.sink.delta.log.LogFile;
import dev.lakeward.ingest.sink.stored.StoredJson;
import dev.lakeward.ingest.sink.table.WorkFolder;
import dev.lakeward.ingest.storage.ParallelCalls;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.collections4.SetUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Deletes the data files and deletion vectors that Lakeward wrote and that no version needs any more. Only a purge touches any other file. */
record DeadFiles(Storage storage, DeltaLog log) {
    private static final int VERSION = 1;
    private static final int MOST_IN_A_STEP = 1000;

    /** Version 1. The files that the commits before {@code next} removed have been deleted. */
    private record Cursor(int version, long next) {}

    /** Deletes some of the files that were removed longer ago than the table keeps them. */
    Vacuumed vacuum(Duration retention) {
        Instant due = Instant.now().minus(retention);
        long first = Math.max(readCursor(), log.oldestVersion());
        long next = first;
        Map<Path, Long> dead = new HashMap<>();
        while (next - first < MOST_IN_A_STEP
                && dead.size() < MOST_IN_A_STEP
                && log.timeOf(next).filter(due::isAfter).isPresent()) {
            log.entry(next++)
                    .ifPresent(entry -> SetUtils.difference(ownFiles(entry.removed()), ownFiles(entry.added()))
                            .forEach(file -> dead.put(
                                    file, entry.info().path("timestamp").asLong())));
        }
        boolean hasMore = next - first >= MOST_IN_A_STEP || dead.size() >= MOST_IN_A_STEP;
        if (!dead.isEmpty()) {
            // A RESTORE may have brought a file back. If it was removed again, that commit's turn will come.
            dead.keySet().removeAll(ownFiles(log.files()));
            Map<Path, Long> recent = log.recentlyRemoved();
            dead.entrySet().removeIf(file -> recent.getOrDefault(file.getKey(), 0L) > file.getValue());
            dead.keySet().forEach(storage::delete);
        }
        if (next > first) {
            storage.replace(cursorFile(), Json.write(new Cursor(VERSION, next)));
        }
        return new Vacuumed(next, hasMore);
    }

    /** @param next the first version whose removed files are still there */
    record Vacuumed(long next, boolean hasMore) {}

    /** A write may have died after its commit, so a file of it goes only if no version has it. */
    void removeThoseOf(List<String> deadWrites) {
        List<String> marks = deadWrites.stream().map(DeltaOutput::markOf).toList();
        Map<String, Path> found = new HashMap<>();
        forEachFile(log.table(), file -> {
            if (marks.stream().anyMatch(file.getName()::contains)) {
                found.put(file.getName(), file);
            }
        });
        if (found.isEmpty()) {
            return;
        }
        SetUtils.union(ownFiles(log.files()), log.recentlyRemoved().keySet())
                .forEach(file -> found.remove(file.getName()));
        found.values().forEach(storage::delete);
    }

    /** For a purge. It deletes at once all files of Lakeward's ended writes, and these others, that the newest version lacks. */
    void removeAll(Position position, Collection<Path> others) {
        Set<Path> dead = new HashSet<>(others);
        forEachFile(log.table(), file -> {
            if (WorkFolder.isOfEndedWrite(file.getName(), position)) {
                dead.add(file);
            }
        });
        log.files().forEach(live -> dead.remove(live.in(log.table())));
        ParallelCalls.forEach(dead, storage::delete);
    }

    private void forEachFile(Path folder, Consumer<Path> action) {
        for (FileStatus file : storage.list(folder)) {
            if (file.isFile()) {
                action.accept(file.getPath());
            } else if (!Set.of("_delta_log", "_ingest").contains(file.getPath().getName())) {
                forEachFile(file.getPath(), action);
            }
        }
    }

    /** A table that was restored from a backup, or made again, may have a cursor beyond its log. */
    private long readCursor() {
        return storage.readReplaced(cursorFile())
                .map(json -> StoredJson.read(
                        json,
                        VERSION,
                        cursorFile(),
                        version -> Json.read(json, Cursor.class).next()))
                .filter(next -> next <= log.version() + 1)
                .orElse(0L);
    }

    private Path cursorFile() {
        return new Path(log.table(), "_ingest/vacuum.json");
    }

    private Set<Path> ownFiles(List<LogFile> files) {
        return files.stream().flatMap(file -> file.ownFiles(log.table())).collect(toSet());
    }
}
