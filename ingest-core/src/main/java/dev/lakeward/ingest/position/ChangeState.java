package dev.lakeward.ingest.position;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a table must remember about its source database from one batch to the next.
 *
 * @param truncations the last TRUNCATE and the last end of a snapshot of each source table, oldest first
 * @param sources the first source tables that were seen. Two are enough to tell that the topic carries several.
 * @param missingColumns the columns whose stored values are void if the source adds them again
 * @param awaitedTombstones for each Kafka partition, the offset at which the tombstone of an applied delete is due
 * @param marks how far the events of tables with no key have come, in a log of changes
 */
public record ChangeState(
        List<Truncation> truncations,
        List<String> sources,
        List<MissingColumn> missingColumns,
        Map<Integer, Long> awaitedTombstones,
        List<LogMark> marks)
        implements Serializable {
    public static final ChangeState NONE = new ChangeState(List.of(), List.of(), List.of(), Map.of(), List.of());

    /** A truncation is kept only for the changes that it overtook, so the oldest can be forgotten. */
    private static final int TRUNCATIONS_KEPT = 1000;

    /** Without its mark, a replay only repeats events. */
    private static final int MARKS_KEPT = 1000;

    public ChangeState {
        truncations = List.copyOf(
                truncations.subList(Math.max(0, truncations.size() - TRUNCATIONS_KEPT), truncations.size()));
        sources = sources.stream().distinct().limit(2).toList();
        missingColumns = List.copyOf(missingColumns);
        awaitedTombstones = Map.copyOf(awaitedTombstones);
        marks = List.copyOf(marks.subList(Math.max(0, marks.size() - MARKS_KEPT), marks.size()));
    }

    /** The state of a table that remembers only this TRUNCATE. */
    public static ChangeState of(Truncation truncation) {
        return new ChangeState(List.of(truncation), List.of(), List.of(), Map.of(), List.of());
    }

    /** What a table that begins here must know, for the changes that a TRUNCATE has overtaken. */
    public ChangeState onlyTruncations() {
        return new ChangeState(truncations, List.of(), List.of(), Map.of(), List.of());
    }

    public boolean hasSeveralSources() {
        return sources.size() > 1;
    }

    /** The state once Kafka has lost the end of a partition. New records take those offsets, so a truncate must not cover them. */
    ChangeState cutBack(OffsetRange gone) {
        List<Truncation> kept = truncations.stream()
                .map(truncation -> truncation.partition() == gone.partition() && truncation.offset() > gone.from()
                        ? new Truncation(
                                truncation.source(),
                                gone.partition(),
                                gone.from(),
                                truncation.log(),
                                truncation.snapshot(),
                                truncation.kafkaTime())
                        : truncation)
                .toList();
        List<LogMark> valid = marks.stream()
                .filter(mark -> mark.partition() != gone.partition())
                .toList();
        return new ChangeState(kept, sources, missingColumns, Map.of(), valid);
    }

    ChangeState awaitingOnlyNextRecordsOf(Position position) {
        Map<Integer, Long> awaited = new HashMap<>(awaitedTombstones);
        awaited.entrySet().removeIf(due -> due.getValue() != position.next(due.getKey()));
        return new ChangeState(truncations, sources, missingColumns, awaited, marks);
    }

    /** The state at an earlier position. Truncations stay, so that the changes before them do not bring rows back. */
    ChangeState rewound(Position earlier) {
        Map<Integer, Long> awaited = new HashMap<>(awaitedTombstones);
        awaited.entrySet().removeIf(due -> due.getValue() > earlier.next(due.getKey()));
        List<LogMark> valid = marks.stream()
                .filter(mark -> mark.offset() < earlier.next(mark.partition()))
                .toList();
        return new ChangeState(truncations, sources, missingColumns, awaited, valid);
    }

    /** The state once the offsets of the topic at this place have started again. */
    ChangeState withoutOffsetsOf(int place) {
        List<Truncation> kept = truncations.stream()
                .filter(truncation -> Topics.placeOf(truncation.partition()) != place)
                .toList();
        Map<Integer, Long> awaited = new HashMap<>(awaitedTombstones);
        awaited.keySet().removeIf(number -> Topics.placeOf(number) == place);
        List<LogMark> valid = marks.stream()
                .filter(mark -> Topics.placeOf(mark.partition()) != place)
                .toList();
        return new ChangeState(kept, sources, missingColumns, awaited, valid);
    }

    public ChangeState withMarks(List<LogMark> others) {
        return new ChangeState(truncations, sources, missingColumns, awaitedTombstones, others);
    }
}
