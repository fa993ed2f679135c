package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.sink.stored.StoredJson;
import dev.lakeward.ingest.util.Json;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Some neighbouring rows of a file, whose offsets lie from {@code first} to {@code last}. A file is one span unless it was merged. */
record Span(long first, long last, long rows, boolean isInOrder) {
    private static final int VERSION = 1;

    /** Every reader loads a file's footer, so that must stay small. */
    private static final int MOST_NOTED = 1000;

    /** Version 1 of the note in a merged file's footer. Each span is its first offset, its last, its rows, and 1 if they are in order. */
    private record Note(int version, List<List<Long>> spans) {}

    Span(long first, long last, long rows) {
        this(first, last, rows, true);
    }

    static List<Span> read(String note, Object file) {
        return StoredJson.read(
                note,
                VERSION,
                "the footer of " + file,
                version -> Json.read(note, Note.class).spans().stream()
                        .map(span -> new Span(span.get(0), span.get(1), span.get(2), span.get(3) == 1))
                        .toList());
    }

    /** If there are too many spans, neighbours are joined. A rewind may then have to read more again. */
    static String note(List<Span> spans) {
        List<List<Long>> noted = ListUtils.partition(spans, (spans.size() - 1) / MOST_NOTED + 1).stream()
                .map(Span::covering)
                .map(span -> List.of(span.first, span.last, span.rows, span.isInOrder ? 1L : 0L))
                .toList();
        return Json.write(new Note(VERSION, noted));
    }

    /** The spans of a file that has lost the rows at these positions. Their offsets stay, so a rewind never cuts inside such a span. */
    static List<Span> without(List<Span> spans, Roaring64NavigableMap positions) {
        List<Span> kept = new ArrayList<>();
        long start = 0;
        for (Span span : spans) {
            long end = start + span.rows;
            long lost = positions.rankLong(end - 1) - (start == 0 ? 0 : positions.rankLong(start - 1));
            if (lost < span.rows) {
                kept.add(new Span(span.first, span.last, span.rows - lost, span.isInOrder));
            }
            start = end;
        }
        return kept;
    }

    static Span covering(List<Span> spans) {
        return spans.stream()
                .reduce((one, other) -> new Span(
                        Math.min(one.first, other.first),
                        Math.max(one.last, other.last),
                        one.rows + other.rows,
                        one.isInOrder && other.isInOrder && one.last < other.first))
                .orElseThrow();
    }

    /** Whether it has a row for each of its offsets, in their order. */
    boolean isFull() {
        return isInOrder && last - first == rows - 1;
    }
}
