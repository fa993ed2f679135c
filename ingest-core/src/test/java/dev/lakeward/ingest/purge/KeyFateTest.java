package dev.lakeward.ingest.purge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.erased.Purges;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A version goes if it meets the condition, or comes before one that does. */
class KeyFateTest {
    private static final long NOW = Long.MAX_VALUE;

    @Test
    void aRowThatOnlyOnceMetTheConditionStays() {
        StoredRow replaced = row(false, true, null);
        KeyFate fate =
                KeyFate.ofVersions(List.of(replaced, row(true, false, null)), records(true, false), place -> true);
        assertThat(fate).isEqualTo(new KeyFate(List.of(replaced), List.of(place(0)), false));
    }

    @Test
    void aHistoryKeepsTheVersionsAfterTheLastThatMeetsTheCondition() {
        List<StoredRow> versions = List.of(version(0, 1, false), version(1, 2, true), version(2, NOW, false));
        KeyFate fate = KeyFate.ofVersions(versions, records(false, true, false, false), place -> true);
        assertThat(fate).isEqualTo(new KeyFate(versions.subList(0, 2), List.of(place(0), place(1)), false));
    }

    @Test
    void anUnreadChangeThatMeetsTheConditionTakesTheEarlierVersionsAndNoLaterOne() {
        List<StoredRow> stored = List.of(row(true, false, null));
        KeyFate fate = KeyFate.ofVersions(stored, records(false, false, true, false), place -> place.offset() < 1);
        assertThat(fate).isEqualTo(new KeyFate(stored, List.of(place(0), place(1), place(2)), true));
    }

    @Test
    void theCopiesOfAnErasedRowGoAndThoseOfAnotherDoNotTakeItAway() {
        assertThat(KeyFate.ofCopies(List.of(row(true, true, null)), records(true, false))
                        .records())
                .containsExactly(place(0), place(1));
        assertThat(KeyFate.ofCopies(List.of(row(true, false, null)), records(false, true)))
                .isEqualTo(new KeyFate(List.of(), List.of(place(1)), false));
    }

    private static StoredRow version(long from, long until, boolean matches) {
        return row(true, matches, new StoredRow.Span(from, until, place(from)));
    }

    private static StoredRow row(boolean isLive, boolean matches, StoredRow.Span span) {
        return new StoredRow("file", 0, isLive, matches, "key", new byte[0], span);
    }

    private static List<RecordSearch.Hit> records(boolean... matches) {
        return IntStream.range(0, matches.length)
                .mapToObj(offset -> new RecordSearch.Hit(place(offset), matches[offset], "key", new byte[0], false))
                .toList();
    }

    private static Purges.Place place(long offset) {
        return new Purges.Place(0, offset, 1000);
    }
}
