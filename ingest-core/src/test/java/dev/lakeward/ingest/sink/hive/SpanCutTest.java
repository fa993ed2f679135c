package dev.lakeward.ingest.sink.hive;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

class SpanCutTest {
    /** Rows land in three folders, some come late as replayed letters do, and each folder's files are merged. */
    @Test
    void filesKeepExactlyTheRowsBelowTheCut() {
        int exact = 0;
        for (int seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed);
            Map<Integer, List<List<Long>>> folders = new TreeMap<>();
            int spread = 1 + random.nextInt(3);
            for (long start = 0; start < 24; start += 4) {
                LongStream.range(start, start + 4)
                        .boxed()
                        .collect(Collectors.groupingBy(offset -> random.nextInt(spread)))
                        .forEach((folder, file) -> {
                            List<List<Long>> files = folders.computeIfAbsent(folder, unused -> new ArrayList<>());
                            files.add(random.nextInt(8) == 0 ? 0 : files.size(), file);
                        });
            }
            long target = random.nextInt(24);

            SpanCut cut = new SpanCut(target, 0)
                    .loweredFor(
                            folders.values().stream().map(SpanCutTest::spans).toList());

            assertThat(cut.offset()).isBetween(0L, target);
            exact += cut.offset() == target ? 1 : 0;
            for (List<List<Long>> merged : folders.values()) {
                List<Long> rows = merged.stream().flatMap(List::stream).toList();
                long kept =
                        cut.kept(spans(merged)).stream().mapToLong(Span::rows).sum();
                assertThat(rows.subList(0, (int) kept))
                        .isEqualTo(rows.stream()
                                .filter(offset -> offset < cut.offset())
                                .toList());
            }
        }
        assertThat(exact).isGreaterThan(500);
    }

    @Test
    void aMergedFileIsCutAtItsBatchAndTransformedRowsAreNotCounted() {
        List<List<Span>> file = List.of(List.of(new Span(0, 9, 5), new Span(10, 19, 10)));

        assertThat(new SpanCut(15, 0).loweredFor(file).offset()).isEqualTo(15);
        assertThat(new SpanCut(15, 20).loweredFor(file).offset()).isEqualTo(10);
    }

    @Test
    void aNoteStaysSmallAndNeverCallsJumbledRowsOrdered() {
        List<Span> spans = LongStream.range(0, 2000)
                .mapToObj(n -> new Span(n ^ 1, n ^ 1, 1))
                .toList();

        assertThat(Span.read(Span.note(spans), "the file")).hasSize(1000).noneMatch(Span::isFull);
        assertThat(Span.read("{\"version\":1,\"spans\":[[3,5,3,1]]}", "the file"))
                .containsExactly(new Span(3, 5, 3));
    }

    private static List<Span> spans(List<List<Long>> files) {
        return files.stream()
                .map(rows -> new Span(rows.get(0), rows.get(rows.size() - 1), rows.size()))
                .toList();
    }

    @Test
    void aSpanThatHasLostRowsIsNeverCutInside() {
        List<Span> left = Span.without(
                List.of(new Span(0, 1, 2), new Span(2, 5, 4), new Span(6, 6, 1)), Roaring64NavigableMap.bitmapOf(3, 6));
        assertThat(left).containsExactly(new Span(0, 1, 2), new Span(2, 5, 3));
        assertThat(new SpanCut(4, 0).loweredFor(List.of(left)).offset()).isEqualTo(2);
    }
}
