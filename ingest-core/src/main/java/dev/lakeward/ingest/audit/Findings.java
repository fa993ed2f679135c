package dev.lakeward.ingest.audit;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What became of the digests of one task, or of all. It travels as JSON, which no serializer of Spark's can refuse. */
record Findings(Map<Outcome, Long> counts, Map<Outcome, List<Case>> first) {
    /** How many cases of each outcome are named. */
    static final int MOST_NAMED = 10;

    private static final Comparator<Case> IN_KAFKAS_ORDER = Comparator.comparingInt(Case::partition)
            .thenComparingLong(Case::offset)
            .thenComparingLong(Case::group);

    enum Outcome {
        PROVED,
        /** The row agrees with its record, but for a difference that a right table may have. */
        ALIKE,
        /** A record lacks its row. This is the only outcome that stands for no row of the table. */
        MISSING,
        CHANGED,
        /** The row's key was deleted, or has another row. */
        EXTRA,
        /** The table has the row more often than Kafka does. A record that Kafka has dropped may explain that. */
        REPEATED,
        /** No record in Kafka calls for the row. */
        UNEXPLAINED
    }

    /**
     * Some equal rows that differ from what is due.
     *
     * @param partition with the offset, the record that is concerned; {@link RowDigest#NO_PARTITION} if none is
     * @param due the exact hash of the row that the record calls for
     * @param stored the exact hash of the table's row
     */
    record Case(
            long group,
            int partition,
            long offset,
            @Nullable Long due,
            @Nullable Long stored,
            long rows) {}

    static Findings empty() {
        return new Findings(new EnumMap<>(Outcome.class), new EnumMap<>(Outcome.class));
    }

    long count(Outcome outcome) {
        return counts.getOrDefault(outcome, 0L);
    }

    List<Case> cases(Outcome outcome) {
        return first.getOrDefault(outcome, List.of());
    }

    long tableRows() {
        return counts.values().stream().mapToLong(Long::longValue).sum() - count(Outcome.MISSING);
    }

    void add(Outcome outcome, long rows) {
        counts.merge(outcome, rows, Long::sum);
    }

    /** Counts rows of which either side may be absent. A row that retention may have removed is not missed. */
    void add(Outcome outcome, long rows, @Nullable RowDigest due, @Nullable RowDigest stored) {
        if (outcome == Outcome.MISSING && requireNonNull(due).mayBeGone()) {
            return;
        }
        add(outcome, rows);
        RowDigest named = due != null ? due : requireNonNull(stored);
        keep(
                outcome,
                new Case(
                        named.group(),
                        named.partition(),
                        named.offset(),
                        due == null ? null : due.exact(),
                        stored == null ? null : stored.exact(),
                        rows));
    }

    void addAll(Findings other) {
        other.counts.forEach(this::add);
        other.first.forEach((outcome, cases) -> cases.forEach(one -> keep(outcome, one)));
    }

    private void keep(Outcome outcome, Case one) {
        List<Case> kept = first.computeIfAbsent(outcome, unused -> new ArrayList<>());
        if (kept.size() < MOST_NAMED || IN_KAFKAS_ORDER.compare(one, kept.get(MOST_NAMED - 1)) < 0) {
            kept.add(one);
            kept.sort(IN_KAFKAS_ORDER);
            kept.subList(Math.min(MOST_NAMED, kept.size()), kept.size()).clear();
        }
    }
}
