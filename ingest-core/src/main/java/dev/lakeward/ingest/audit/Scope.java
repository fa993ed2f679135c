package dev.lakeward.ingest.audit;

import dev.lakeward.ingest.config.SourceConfig;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Coverage;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records that a table has read and that Kafka still has.
 *
 * @param gap why the table may have rows that these records do not explain; null if it may not
 * @param passedOver the ranges that the table has skipped since its start
 */
public record Scope(List<OffsetRange> ranges, @Nullable String gap, List<OffsetRange> passedOver) {
    public static Scope of(Position position, TopicState topic, SourceConfig.@Nullable OffsetReset reset) {
        Coverage coverage = position.accounts().coverage();
        Map<Integer, Long> certainFrom = certainFrom(position, reset);
        List<OffsetRange> ranges = new ArrayList<>();
        List<String> gaps = new ArrayList<>();
        if (coverage.origin() == Coverage.Origin.ROWS) {
            gaps.add("the table had rows before it first read the topic");
        }
        if (position.life().load() != null) {
            gaps.add("the table began with a first load");
        }
        if (coverage.changedTopics() || !position.lost().isEmpty()) {
            gaps.add("Kafka has lost records, or the table was moved from another topic");
        }
        position.offsets().forEach((partition, end) -> {
            boolean isThere =
                    topic.covers(partition) && position.topics().isSameAt(Topics.placeOf(partition), topic.topics());
            long first = topic.earliest().getOrDefault(partition, 0L);
            long last = isThere ? topic.latest().getOrDefault(partition, 0L) : 0;
            long certain = certainFrom.getOrDefault(partition, 0L);
            for (OffsetRange read : without(new OffsetRange(partition, 0, end), coverage.unread())) {
                long from = Math.max(read.from(), Math.max(first, certain));
                OffsetRange kept = new OffsetRange(partition, from, Math.min(read.until(), last));
                if (kept.size() > 0) {
                    ranges.add(kept);
                }
                if (read.from() < first || read.until() > last) {
                    gaps.add("Kafka no longer has all that the table read of topic "
                            + position.topics().nameOf(partition));
                } else if (read.from() < certain) {
                    gaps.add("the table's first commits kept no accounts, so nothing tells at which offsets it began");
                }
            }
        });
        List<OffsetRange> passedOver = Stream.concat(
                        position.lost().stream(), coverage.unread().stream().filter(range -> range.from() > 0))
                .distinct()
                .toList();
        return new Scope(ranges, gaps.isEmpty() ? null : gaps.get(0), passedOver);
    }

    /** A table from before the accounts may have begun late, if its settings or its checkpoint say so. */
    private static Map<Integer, Long> certainFrom(Position position, SourceConfig.@Nullable OffsetReset reset) {
        Accounts accounts = position.accounts();
        Map<Integer, Long> inherited = new HashMap<>(
                accounts.commits() == 0
                        ? position.offsets()
                        : accounts.coverage().inherited());
        String checkpoint = position.checkpoints().last();
        if (checkpoint == null) {
            return reset == null || reset == SourceConfig.OffsetReset.EARLIEST ? Map.of() : inherited;
        }
        Position.parse(checkpoint)
                .filter(given -> position.checkpoints().earlier().isEmpty()
                        && given.topics().names().equals(position.topics().names()))
                .ifPresent(
                        given -> inherited.replaceAll((partition, offset) -> Math.min(offset, given.next(partition))));
        return inherited;
    }

    private static List<OffsetRange> without(OffsetRange whole, List<OffsetRange> holes) {
        List<OffsetRange> parts = new ArrayList<>();
        long from = whole.from();
        for (OffsetRange hole : holes.stream()
                .filter(range -> range.partition() == whole.partition())
                .sorted(Comparator.comparingLong(OffsetRange::from))
                .toList()) {
            parts.add(new OffsetRange(whole.partition(), from, Math.min(hole.from(), whole.until())));
            from = Math.max(from, hole.until());
        }
        parts.add(new OffsetRange(whole.partition(), from, whole.until()));
        parts.removeIf(part -> part.size() <= 0);
        return parts;
    }
}
