package dev.lakeward.ingest.position;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has read, and what it must remember of the way there. Every commit stores it.
 * @param offsets the next offset to read in each partition, by the numbers of {@link Topics}
 * @param epochs the leader epoch under which each partition was known to reach its offset. By it a broker can tell
 *     whether the partition has been cut back since, even if it has grown again.
 * @param lost the latest ranges that were skipped because Kafka no longer had them
 */
public record Position(
        Topics topics,
        SortedMap<Integer, Long> offsets,
        SortedMap<Integer, Integer> epochs,
        Checkpoints checkpoints,
        ChangeState changes,
        List<OffsetRange> lost,
        Accounts accounts,
        Facts facts,
        Progress progress)
        implements Serializable {
    private static final int LOST_RANGES_KEPT = 100;

    public Position {
        offsets = Collections.unmodifiableSortedMap(new TreeMap<>(offsets));
        epochs = Collections.unmodifiableSortedMap(new TreeMap<>(epochs));
        lost = List.copyOf(lost);
    }

    public static Position of(String topic, @Nullable String topicId, Map<Integer, Long> offsets) {
        return of(Topics.of(topic, topicId), offsets);
    }

    public static Position of(Topics topics, Map<Integer, Long> offsets) {
        return new Position(
                topics,
                new TreeMap<>(offsets),
                new TreeMap<>(),
                Checkpoints.NONE,
                ChangeState.NONE,
                List.of(),
                Accounts.NONE,
                Facts.NONE,
                Progress.NONE);
    }

    /** Reads Hudi's form, {@code topic,0:120,1:98}. A semicolon stands between the parts of several topics. */
    public static Optional<Position> parse(String checkpoint) {
        List<String> names = new ArrayList<>();
        Map<Integer, Long> offsets = new TreeMap<>();
        for (String ofTopic : checkpoint.split(";", -1)) {
            List<String> parts =
                    Arrays.stream(ofTopic.split(",", -1)).map(String::strip).toList();
            if (parts.size() == 1 || names.contains(parts.get(0))) {
                return Optional.empty();
            }
            for (String part : parts.subList(1, parts.size())) {
                if (!part.matches("\\d{1,5} *: *\\d{1,18}")) {
                    return Optional.empty();
                }
                String[] pair = part.split(" *: *", 2);
                offsets.put(Topics.number(names.size(), Integer.parseInt(pair[0])), Long.valueOf(pair[1]));
            }
            names.add(parts.get(0));
        }
        return Optional.of(of(Topics.named(names), offsets));
    }

    /** A partition that the position lacks was added later, and is read from its start. */
    public long next(int partition) {
        return offsets.getOrDefault(partition, 0L);
    }

    public boolean isAheadAnywhereOf(Position other) {
        return offsets.keySet().stream().anyMatch(partition -> next(partition) > other.next(partition));
    }

    public Position after(List<OffsetRange> ranges) {
        SortedMap<Integer, Long> moved = new TreeMap<>(offsets);
        ranges.forEach(range -> moved.put(range.partition(), range.until()));
        return new Position(topics, moved, epochs, checkpoints, changes, lost, accounts, facts, progress);
    }

    /** Goes back to where Kafka cut a partition. */
    public Position cutBack(OffsetRange gone) {
        return after(List.of(new OffsetRange(gone.partition(), 0, gone.from())))
                .withLost(List.of(gone))
                .withChanges(changes.cutBack(gone));
    }

    /** A fresh position that keeps what belongs to the table and not to the topic: checkpoints, lost ranges, accounts and facts. */
    public Position restartAt(Position start) {
        return new Position(
                start.topics,
                start.offsets,
                start.epochs,
                checkpoints,
                start.changes,
                lost,
                accounts,
                facts,
                Progress.NONE);
    }

    /** The position once one topic is read from these offsets on. The other topics stay where they are. */
    public Position restartTopic(int place, Topics.Topic topic, Map<Integer, Long> start) {
        SortedMap<Integer, Long> moved = new TreeMap<>(offsets);
        Topics.ofPlace(moved, place).clear();
        moved.putAll(Topics.ofPlace(new TreeMap<>(start), place));
        SortedMap<Integer, Integer> otherEpochs = new TreeMap<>(epochs);
        Topics.ofPlace(otherEpochs, place).clear();
        ChangeState kept = topics.size() == 1 ? ChangeState.NONE : changes.withoutOffsetsOf(place);
        return new Position(
                topics.with(place, topic), moved, otherEpochs, checkpoints, kept, lost, accounts, facts, progress);
    }

    /** What lies between this position and a later one. */
    public List<OffsetRange> rangesUpTo(Position later) {
        return later.offsets.entrySet().stream()
                .map(end -> new OffsetRange(end.getKey(), next(end.getKey()), end.getValue()))
                .filter(range -> range.size() > 0)
                .toList();
    }

    /** Goes back to these offsets, to read the same records again. */
    public Position rewoundTo(Map<Integer, Long> earlier) {
        Position moved = withOffsets(earlier);
        return moved.withChanges(changes.rewound(moved));
    }

    /** The position with this state of the source, less the tombstones that it has passed. */
    public Position afterChanges(ChangeState state) {
        return withChanges(state.awaitingOnlyNextRecordsOf(this));
    }

    public Position withOffsets(Map<Integer, Long> others) {
        return new Position(
                topics, new TreeMap<>(others), epochs, checkpoints, changes, lost, accounts, facts, progress);
    }

    public Position withTopics(Topics others) {
        return new Position(others, offsets, epochs, checkpoints, changes, lost, accounts, facts, progress);
    }

    public Position withEpochs(SortedMap<Integer, Integer> latest) {
        return new Position(topics, offsets, latest, checkpoints, changes, lost, accounts, facts, progress);
    }

    public Position withCheckpoints(Checkpoints obeyed) {
        return new Position(topics, offsets, epochs, obeyed, changes, lost, accounts, facts, progress);
    }

    public Position withChanges(ChangeState state) {
        return new Position(topics, offsets, epochs, checkpoints, state, lost, accounts, facts, progress);
    }

    public Position withAccounts(Accounts next) {
        return new Position(topics, offsets, epochs, checkpoints, changes, lost, next, facts, progress);
    }

    public Position withFacts(Facts found) {
        return new Position(topics, offsets, epochs, checkpoints, changes, lost, accounts, found, progress);
    }

    public Life life() {
        return facts.life();
    }

    public Position withLife(Life latest) {
        return withFacts(facts.withLife(latest));
    }

    public Position withProgress(Progress made) {
        return new Position(topics, offsets, epochs, checkpoints, changes, lost, accounts, facts, made);
    }

    public Position withLost(List<OffsetRange> ranges) {
        List<OffsetRange> all = Stream.concat(lost.stream(), ranges.stream()).toList();
        return new Position(
                topics,
                offsets,
                epochs,
                checkpoints,
                changes,
                all.subList(Math.max(0, all.size() - LOST_RANGES_KEPT), all.size()),
                accounts,
                facts,
                progress);
    }

    /** The form of Hudi's checkpoints and of {@code --checkpoint}. */
    @Override
    public String toString() {
        return IntStream.range(0, topics.size())
                .filter(place ->
                        topics.size() == 1 || !Topics.ofPlace(offsets, place).isEmpty())
                .mapToObj(this::textOf)
                .collect(joining(";"));
    }

    private String textOf(int place) {
        return topics.at(place).name()
                + Topics.ofPlace(offsets, place).entrySet().stream()
                        .map(entry -> "," + Topics.partitionOf(entry.getKey()) + ":" + entry.getValue())
                        .collect(joining());
    }
}
