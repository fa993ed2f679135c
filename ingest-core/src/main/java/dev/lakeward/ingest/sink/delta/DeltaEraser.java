package dev.lakeward.ingest.sink.delta;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Eraser;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.delta.files.DeltaFiles;
import dev.lakeward.ingest.sink.delta.log.DeltaLog;
import dev.lakeward.ingest.sink.delta.log.LogEntry;
import dev.lakeward.ingest.sink.delta.log.LogFile;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.collections4.MapUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.StructType;

/**
 * Erases rows from a Delta Lake table, and from its log, whose statistics hold values.
 *
 * @param searched the version in which the rows are looked for
 */
record DeltaEraser(DeltaTable table, Blueprint blueprint, long searched, Supplier<DeltaWrite> writes)
        implements Eraser {
    /**
     * A file that the log tells of.
     *
     * @param lastVersion the last that adds or removes it
     * @param isReadable whether it was in the table when that was last written again with other columns or partitions
     */
    private record Mentioned(LogFile file, long lastVersion, boolean isReadable) {}

    @Override
    public DeltaFiles files() {
        return blueprint.filesOf(
                table.definition().orElseThrow(), () -> table.log().filesAt(searched));
    }

    @Override
    public Write begin(List<FoundRows> rows) {
        return rows.isEmpty() ? writes.get() : writes.get().removing(rewriter -> rewriter.erase(rows), searched);
    }

    @Override
    public Past past(StructType columns) {
        DeltaLog log = table.log();
        Map<Path, Mentioned> earlier = earlierFiles();
        List<Mentioned> mentioned = List.copyOf(earlier.values());
        earlier.keySet().retainAll(table.storage().existing(earlier.keySet()));
        // The commit that removed a file tells its partition, and is the first that forgetUnreadableVersions keeps.
        Set<Map<String, String>> searchable = partitionsOf(
                Stream.concat(log.files().stream(), earlier.values().stream().map(Mentioned::file)));
        boolean tellsOfGonePartitions =
                !searchable.containsAll(partitionsOf(mentioned.stream().map(Mentioned::file)));
        long oldest = log.oldestVersion();
        boolean hasOthersFiles = Stream.concat(
                        earlier.keySet().stream(), log.files().stream().map(file -> file.in(log.table())))
                .anyMatch(file -> !isInTable(file));
        return new Past(
                "versions " + oldest + " to " + searched
                        + log.timeOf(oldest)
                                .map(time -> ", back to " + time.truncatedTo(ChronoUnit.SECONDS))
                                .orElse(""),
                files().describe(earlier.values().stream()
                        .filter(Mentioned::isReadable)
                        .map(found -> found.file().asPast())
                        .toList()),
                earlier.entrySet().stream()
                        .filter(found -> !found.getValue().isReadable())
                        .map(found -> found.getKey().toString())
                        .collect(toSet()),
                tellsOfGonePartitions,
                Map.of(),
                hasOthersFiles
                        ? List.of("the files outside the table's folder that its log names, as a clone's does")
                        : List.of());
    }

    /** The files go first, since only the log tells of those that other engines wrote. */
    @Override
    public void forgetPast(Instant began) {
        DeltaLog log = table.log();
        Position position = requireNonNull(table.position());
        new DeadFiles(table.storage(), log)
                .removeAll(
                        position,
                        earlierFiles().keySet().stream().filter(this::isInTable).toList());
        table.storage().delete(new Path(log.table(), "_change_data"));
        log.beginAtNewest();
        table.folder().removeEndedWrites(position);
        table.folder().removeEmptyPartitions(log.table().toString());
    }

    /** The commits since Lakeward's last one stay, since a RESTORE may be among them. */
    @Override
    public void forgetUnreadableVersions() {
        Map<Path, Mentioned> gone = earlierFiles();
        gone.keySet().removeAll(table.storage().existing(gone.keySet()));
        long lastOwn = table.last().map(commit -> commit.follows() + 1).orElse(0L);
        gone.values().stream()
                .map(Mentioned::lastVersion)
                .max(Comparator.naturalOrder())
                .ifPresent(version -> table.log().beginAt(Math.min(version, lastOwn)));
    }

    /** The files that the log tells of, and that the newest version lacks. */
    private Map<Path, Mentioned> earlierFiles() {
        DeltaLog log = table.log();
        Map<Path, Mentioned> files = new HashMap<>();
        boolean isReadable = true;
        for (long version = log.version(); version >= 0; version--) {
            LogEntry entry = log.entry(version).orElse(null);
            if (entry == null) {
                break;
            }
            isReadable &= !entry.changesDefinition() || entry.removed().isEmpty();
            for (LogFile file : entry.removed()) {
                files.putIfAbsent(
                        file.in(log.table()),
                        new Mentioned(file, version, isReadable && file.partitionValues() != null));
            }
        }
        log.files().forEach(live -> files.remove(live.in(log.table())));
        return files;
    }

    private static Set<Map<String, String>> partitionsOf(Stream<LogFile> files) {
        return files.map(LogFile::partitionValues).filter(MapUtils::isNotEmpty).collect(toSet());
    }

    private boolean isInTable(Path file) {
        return file.toString().startsWith(table.log().table() + "/");
    }
}
