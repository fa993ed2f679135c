package dev.lakeward.ingest.purge;

import dev.lakeward.ingest.erased.Purges;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a purge erases of one key: each version that meets the condition, and all before it. A later version that does not meet it stays.
 *
 * @param rows the rows to erase, live or not
 * @param records the records that must never be read again
 * @param isWhole whether no row of the key stays
 */
record KeyFate(List<StoredRow> rows, List<Purges.Place> records, boolean isWhole) {
    /** Records are in the order of their offsets within a partition, and of their times between two. */
    static boolean isBefore(Purges.Place one, Purges.Place other) {
        return one.partition() == other.partition()
                ? one.offset() < other.offset()
                : one.timestamp() < other.timestamp();
    }

    /**
     * For a table that follows its keys through their changes.
     *
     * @param hits all records of the key, each with its place
     * @param isRead whether the table has had a record. The purge acts as if it had had them all.
     */
    static KeyFate ofVersions(List<StoredRow> stored, List<RecordSearch.Hit> hits, Predicate<Purges.Place> isRead) {
        List<Purges.Place> all = placesOf(hits.stream());
        List<Purges.Place> matching = placesOf(hits.stream().filter(RecordSearch.Hit::matches));
        List<Purges.Place> coming = matching.stream().filter(isRead.negate()).toList();
        List<StoredRow> live = stored.stream().filter(StoredRow::isLive).toList();
        Optional<StoredRow.Span> lastMatch = live.stream()
                .filter(StoredRow::matches)
                .map(StoredRow::span)
                .filter(Objects::nonNull)
                .max(StoredRow.Span.ORDER);
        Predicate<StoredRow> goes = row -> row.matches()
                || !coming.isEmpty()
                || lastMatch
                        .filter(last -> row.span() != null && StoredRow.Span.ORDER.compare(row.span(), last) <= 0)
                        .isPresent();
        List<StoredRow> kept = live.stream().filter(goes.negate()).toList();
        if (kept.isEmpty()) {
            return new KeyFate(
                    stored,
                    all.stream()
                            .filter(place -> isRead.test(place) || isUpToAny(place, coming))
                            .toList(),
                    true);
        }
        List<StoredRow> erased = stored.stream().filter(goes).toList();
        Optional<Purges.Place> firstKept = kept.stream()
                .map(StoredRow::span)
                .filter(Objects::nonNull)
                .min(StoredRow.Span.ORDER)
                .map(StoredRow.Span::madeBy);
        if (firstKept.isEmpty()) {
            return new KeyFate(erased, matching, false);
        }
        // Retention may have removed the version that matches.
        boolean hasEarlierMatch =
                lastMatch.isPresent() || matching.stream().anyMatch(place -> isBefore(place, firstKept.get()));
        // A record that matches and made no such version changed only ignored columns, and the history needs it.
        return new KeyFate(
                erased,
                all.stream()
                        .filter(place -> hasEarlierMatch && isBefore(place, firstKept.get()))
                        .toList(),
                false);
    }

    /** For a table that keeps the first record of each key, in which a copy would take the place of an erased row. */
    static KeyFate ofCopies(List<StoredRow> stored, List<RecordSearch.Hit> hits) {
        List<StoredRow> live = stored.stream().filter(StoredRow::isLive).toList();
        if (!live.isEmpty() && live.stream().allMatch(StoredRow::matches)) {
            return new KeyFate(stored, placesOf(hits.stream()), true);
        }
        return ofSingleRows(stored, hits);
    }

    /** For a table in which each record is a row that stands alone. */
    static KeyFate ofSingleRows(List<StoredRow> stored, List<RecordSearch.Hit> hits) {
        return new KeyFate(
                stored.stream().filter(StoredRow::matches).toList(),
                placesOf(hits.stream().filter(RecordSearch.Hit::matches)),
                stored.stream().allMatch(row -> row.matches() || !row.isLive()));
    }

    /** Whether a first load must leave the key's row out. It is the oldest version, so it goes with any other. */
    boolean reachesFirstLoad() {
        return isWhole || rows.stream().anyMatch(StoredRow::isLive);
    }

    private static boolean isUpToAny(Purges.Place place, List<Purges.Place> others) {
        return others.stream().anyMatch(other -> other.equals(place) || isBefore(place, other));
    }

    private static List<Purges.Place> placesOf(Stream<RecordSearch.Hit> hits) {
        return hits.map(RecordSearch.Hit::place)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }
}
