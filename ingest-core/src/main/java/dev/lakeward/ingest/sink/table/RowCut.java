package dev.lakeward.ingest.sink.table;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.position.Coverage;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.Removal;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.RowFiles.FileRef;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * How an append table loses its rows from some offsets on. Rows that have their own offsets are picked by those. Otherwise
 * the table gets the rows of an earlier version. Either way it is a new version, so the rewind has an account of its own.
 *
 * @param removed the files that go
 * @param kept the files whose rows are written again, except for the found ones
 */
public record RowCut(SortedMap<Integer, Long> offsets, long rows, List<FoundRows> removed, List<FoundRows> kept) {
    /**
     * Works out the cut, and writes nothing.
     *
     * @param history the commits since another engine last changed rows, oldest first. Each can list the files that it left.
     */
    public static RowCut plan(
            SparkSession spark,
            FileTable table,
            Position now,
            Position target,
            Supplier<List<PastCommit<Supplier<List<FileRef>>>>> history) {
        Optional<RowCut> byOffsets =
                OffsetColumns.in(table.columns()).flatMap(columns -> byOffsets(spark, table, columns, now, target));
        if (byOffsets.isPresent()) {
            return byOffsets.get();
        }
        PastCommit<Supplier<List<FileRef>>> commit = PastCommit.latestBefore(target, history.get())
                .or(() -> emptyStart(table, now, target))
                .orElseThrow(() -> Removal.untraceable(
                        "its rows do not all have _kafka_partition and _kafka_offset, and it has no snapshot from before "
                                + target + " that only Lakeward's own batches have followed"));
        List<FileRef> then = commit.id().get();
        List<FileRef> present = table.files(List.of());
        return new RowCut(
                commit.offsetsOfAll(target), commit.rowsUpTo(now), without(present, then), without(then, present));
    }

    /** Copies take the place of files that an earlier version had, since a file that was once removed may be deleted at any time. */
    public FileChanges write(FileRewriter rewriter) {
        return FileChanges.removing(removed).plus(rewriter.copy(rewriter.shares(kept)));
    }

    /** A purge or a reload leaves a table no earlier version. If all its rows are from its topic, it can still go back to having none. */
    private static Optional<PastCommit<Supplier<List<FileRef>>>> emptyStart(
            FileTable table, Position now, Position target) {
        Life life = now.life();
        Coverage coverage = now.accounts().coverage();
        boolean hasOnlyOwnRows = coverage.origin() == Coverage.Origin.NOTHING
                && !coverage.changedTopics()
                && life.load() == null
                && now.lost().isEmpty()
                && coverage.unread().stream().allMatch(range -> range.from() == 0);
        if (!hasOnlyOwnRows || (life.purge() == null && life.rebuiltAt() == 0)) {
            return Optional.empty();
        }
        long rows = table.files(List.of()).stream()
                .mapToLong(file -> file.rows() - file.deletedRows())
                .sum();
        Position start = Position.of(now.topics(), Map.of()).after(coverage.unread());
        return rows == now.accounts().total().rows() && !start.isAheadAnywhereOf(target)
                ? Optional.of(new PastCommit<>(List::of, start, PendingLetters.NONE))
                : Optional.empty();
    }

    /** Empty if some row does not tell its offset. */
    private static Optional<RowCut> byOffsets(
            SparkSession spark, FileTable table, OffsetColumns columns, Position now, Position target) {
        Map<Integer, Long> starts =
                target.rangesUpTo(now).stream().collect(toMap(OffsetRange::partition, OffsetRange::from));
        long lowest = Collections.min(starts.values());
        // A file that was written before the table had these columns has no bounds for them.
        List<FileRef> reached = table.files(columns.names()).stream()
                .filter(file -> table.bounds(file, columns.offset())
                        .map(bounds -> bounds.mayHaveNulls() || (Long) bounds.upper() >= lowest)
                        .orElse(true))
                .toList();
        List<FileRef> doubtful = reached.stream()
                .filter(file -> Stream.of(columns.partition(), columns.offset())
                        .anyMatch(column -> table.bounds(file, column)
                                .map(RowFiles.Bounds::mayHaveNulls)
                                .orElse(true)))
                .toList();

        FileScanner reader = new FileScanner(
                spark, table, new TableLayout(table.columns(), List.of(), List.of()).select(columns.names()));
        if (!reader.find(doubtful, row -> row.isNullAt(0) || row.isNullAt(1)).isEmpty()) {
            return Optional.empty();
        }
        Topics topics = target.topics();
        List<FoundRows> found = reader.find(reached, row -> {
            // A row with no topic is from before the table had a second one.
            boolean namesTopic = columns.hasTopic() && topics.size() > 1 && !row.isNullAt(2);
            int partition = Topics.number(
                    namesTopic ? topics.placeOf(row.getUTF8String(2).toString()) : 0, row.getInt(0));
            return row.getLong(1) >= starts.getOrDefault(partition, Long.MAX_VALUE);
        });
        return Optional.of(new RowCut(
                target.offsets(),
                found.stream()
                        .mapToLong(some -> some.positions().getLongCardinality())
                        .sum(),
                found,
                found.stream().filter(some -> !some.isWholeFile()).toList()));
    }

    private static List<FoundRows> without(List<FileRef> files, List<FileRef> others) {
        Set<String> locations = others.stream().map(FileRef::location).collect(toSet());
        return files.stream()
                .filter(file -> !locations.contains(file.location()))
                .map(FoundRows::noneOf)
                .toList();
    }
}
