package dev.lakeward.ingest.route;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The pieces of a topic that were fetched for one table, and that others have yet to read. A piece goes once every table of the group
 * has passed it. A table that is closed has left the group, and one that falls too far behind fetches its records again.
 */
final class KeptPieces {
    /** The bytes of the records that are kept, before Spark compresses them. */
    static final long MOST_BYTES = 8L << 30;

    private static final int MOST_SPLITS = 1000;

    /** How long pieces are kept for a table that has yet to open. */
    private static final Duration TO_JOIN = Duration.ofMinutes(5);

    /** Where a table is, and the offsets that it is reading now. */
    private record Reader(Position position, List<OffsetRange> reading) {}

    private final Consumer<Split> discard;

    /** The split that was used last comes last. */
    private final List<Split> splits = new ArrayList<>();

    private final Map<Object, Reader> readers = new HashMap<>();
    private final Map<TableName, Instant> awaited = new HashMap<>();

    /** In each partition, the highest offset that any table has fetched or reached. */
    private final Map<Integer, Long> head = new HashMap<>();

    KeptPieces(Consumer<Split> discard) {
        this.discard = discard;
    }

    synchronized void await(TableName table, Instant now) {
        awaited.putIfAbsent(table.folded(), now.plus(TO_JOIN));
    }

    /** Notes that a reader of the table is at this position, and is done with its last batch. */
    synchronized void move(Object reader, TableName table, Position position, Instant now) {
        awaited.put(table.folded(), Instant.MIN);
        readers.put(reader, new Reader(position, List.of()));
        position.offsets().forEach((partition, offset) -> head.merge(partition, offset, Math::max));
        discardUnneeded(now);
    }

    /** Returns whether any reader is left. */
    synchronized boolean leave(Object reader, Instant now) {
        readers.remove(reader);
        discardUnneeded(now);
        return !readers.isEmpty();
    }

    /** Cuts a batch at the head, if it begins behind it. Otherwise each table would fetch the few records that came since the last one looked. */
    synchronized List<OffsetRange> upToHead(List<OffsetRange> ranges) {
        List<OffsetRange> behind = ranges.stream()
                .map(range -> new OffsetRange(
                        range.partition(),
                        range.from(),
                        Math.min(range.until(), head.getOrDefault(range.partition(), 0L))))
                .filter(range -> range.size() > 0)
                .toList();
        return behind.isEmpty() ? ranges : behind;
    }

    /** Keeps all pieces of the ranges until the reader moves, and returns the parts of them that no piece has. */
    synchronized List<OffsetRange> reserve(Object reader, List<OffsetRange> ranges) {
        readers.computeIfPresent(reader, (unused, known) -> new Reader(known.position(), ranges));
        List<Split.Piece> pieces = piecesOf(ranges);
        List<OffsetRange> gaps = new ArrayList<>();
        for (OffsetRange range : ranges) {
            long from = range.from();
            for (Split.Piece piece : pieces) {
                if (piece.partOf(range).size() > 0) {
                    gaps.add(new OffsetRange(
                            range.partition(), from, piece.range().from()));
                    from = piece.range().until();
                }
            }
            gaps.add(new OffsetRange(range.partition(), from, range.until()));
        }
        gaps.removeIf(gap -> gap.size() <= 0);
        return gaps;
    }

    synchronized void add(Split split) {
        splits.add(split);
        split.pieces()
                .forEach(piece ->
                        head.merge(piece.range().partition(), piece.range().until(), Math::max));
    }

    /** The pieces that have some of the ranges, in the order of their offsets. */
    synchronized List<Split.Piece> piecesOf(List<OffsetRange> ranges) {
        List<Split> used =
                splits.stream().filter(split -> overlaps(split, ranges)).toList();
        splits.removeIf(split -> overlaps(split, ranges));
        splits.addAll(used);
        return used.stream()
                .flatMap(split -> split.pieces().stream())
                .filter(piece -> overlaps(piece, ranges))
                .sorted(Comparator.comparingLong(piece -> piece.range().from()))
                .toList();
    }

    synchronized void discardAll() {
        splits.forEach(discard);
        splits.clear();
    }

    private void discardUnneeded(Instant now) {
        boolean awaitsTable = awaited.values().stream().anyMatch(now::isBefore);
        long bytes = splits.stream().mapToLong(Split::bytes).sum();
        for (Iterator<Split> all = splits.iterator(); all.hasNext(); ) {
            Split split = all.next();
            boolean isTooMuch = bytes > MOST_BYTES || splits.size() > MOST_SPLITS;
            boolean isWanted = !isTooMuch
                    && (awaitsTable || readers.values().stream().anyMatch(reader -> isAhead(split, reader.position())));
            if (!isWanted && readers.values().stream().noneMatch(reader -> overlaps(split, reader.reading()))) {
                all.remove();
                bytes -= split.bytes();
                discard.accept(split);
            }
        }
    }

    private static boolean isAhead(Split split, Position position) {
        return split.pieces().stream()
                .anyMatch(piece ->
                        piece.range().until() > position.next(piece.range().partition()));
    }

    private static boolean overlaps(Split split, List<OffsetRange> ranges) {
        return split.pieces().stream().anyMatch(piece -> overlaps(piece, ranges));
    }

    private static boolean overlaps(Split.Piece piece, List<OffsetRange> ranges) {
        return ranges.stream().anyMatch(range -> piece.partOf(range).size() > 0);
    }
}
