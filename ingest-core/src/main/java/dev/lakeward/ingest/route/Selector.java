package dev.lakeward.ingest.route;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.RouteRule;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RecordMark;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;

/**
 * Says which records are one table's. Each record is exactly one table's own, whenever that is asked.
 *
 * @param name the {@link RouteRule#namePart} of a routed table; null for the home table
 * @param onlyValue the one value that the table takes, since its keys would meet those of another; null if it takes all of its name
 * @param tooLate the names whose records the home table cannot take, because their later versions go to another table
 * @param starts the offset in each partition from which a routed table has its records, by its name
 */
record Selector(
        @Nullable String name,
        @Nullable String onlyValue,
        boolean followsKeys,
        boolean hasChanges,
        Set<String> tooLate,
        Map<String, Map<Integer, Long>> starts)
        implements Serializable {
    static Selector of(
            TableConfig table, List<Route> routes, Topics topics, Set<Integer> partitions, Set<String> tooLate) {
        Optional<Route> own = table.route();
        Map<String, Map<Integer, Long>> starts = new HashMap<>();
        for (Route route : own.map(List::of).orElse(routes)) {
            starts.put(
                    RouteRule.namePart(route.value()),
                    partitions.stream()
                            .collect(toMap(partition -> partition, partition -> route.startIn(topics, partition))));
        }
        WriteConfig mode = table.target().write();
        return new Selector(
                own.map(route -> RouteRule.namePart(route.value())).orElse(null),
                own.filter(route -> mode.looksUpKeys()).map(Route::value).orElse(null),
                mode.replacesRows(),
                table.hasChangeColumns(),
                tooLate,
                starts);
    }

    /** Gives the record as the table must have it, or null if it is none of its business. One per task. */
    BiFunction<KafkaRecord, Destination, @Nullable KafkaRecord> open() {
        Map<String, String> names = new LRUMap<>(10_000, 16);
        return (record, destination) -> select(
                record,
                destination,
                names.computeIfAbsent(requireNonNullElse(destination.value(), ""), RouteRule::namePart));
    }

    /** The buckets of a piece that may have something for the table in the range. */
    NavigableSet<Integer> buckets(Contents contents, OffsetRange range) {
        NavigableSet<Integer> buckets = new TreeSet<>();
        ownSightings(contents, range).forEach(found -> buckets.add(SplitTask.bucketOf(found.getKey())));
        if (contents.hasMoreValues() && name != null) {
            buckets.add(SplitTask.bucketOf(name));
        } else if (contents.hasMoreValues()) {
            IntStream.range(SplitTask.NO_VALUE, SplitTask.BUCKETS).forEach(buckets::add);
        }
        if (contents.problems() > 0 || (contents.keyChanges() > 0 && (followsKeys || !buckets.isEmpty()))) {
            buckets.add(SplitTask.FOR_ALL);
        }
        return buckets;
    }

    /** About how many records of a piece the table gets. */
    long records(Contents contents, OffsetRange range) {
        return ownSightings(contents, range)
                        .mapToLong(found -> found.getValue().records())
                        .sum()
                + (followsKeys ? contents.keyChanges() : 0);
    }

    private Stream<Map.Entry<String, Contents.Sighting>> ownSightings(Contents contents, OffsetRange range) {
        return contents.values().entrySet().stream()
                .filter(found -> found.getValue().overlaps(range))
                .filter(found -> isOwn(
                                found.getKey(),
                                range.partition(),
                                found.getValue().first())
                        || isOwn(
                                found.getKey(),
                                range.partition(),
                                found.getValue().last()));
    }

    private @Nullable KafkaRecord select(KafkaRecord record, Destination destination, String nameOfValue) {
        boolean hasBegun = name == null || isRouted(name, record.partition(), record.offset());
        if (destination.problem() != null) {
            String why = "nothing tells which table it is for: " + destination.problem();
            return hasBegun ? record.with(new RecordMark.Refused(why)) : null;
        }
        if (hasChanges
                && followsKeys
                && destination.changesAnyKey()
                && record.value() == null
                && nameOfValue.isEmpty()) {
            return record.with(new RecordMark.Elsewhere());
        }
        if (!isOwn(nameOfValue, record.partition(), record.offset())) {
            if (!followsKeys || !destination.changesAnyKey()) {
                return null;
            }
            return hasChanges ? record.with(new RecordMark.Elsewhere()) : record;
        }
        if (tooLate.contains(nameOfValue)) {
            return record.with(
                    new RecordMark.Refused(
                            "its value could not be read in time to give it a table, and later records of its key go to that table (have the producer send it again)"));
        }
        if (onlyValue != null && !onlyValue.equals(destination.value())) {
            return record.with(new RecordMark.Refused("its value " + BadValue.quote(String.valueOf(destination.value()))
                    + " names the same table as " + BadValue.quote(onlyValue)
                    + ", and their keys could meet (have the producer send one of them)"));
        }
        return record;
    }

    private boolean isOwn(String nameOfValue, int partition, long offset) {
        boolean isRouted = isRouted(nameOfValue, partition, offset);
        return name == null ? !isRouted : isRouted;
    }

    private boolean isRouted(String nameOfValue, int partition, long offset) {
        Map<Integer, Long> start = starts.get(nameOfValue);
        return start != null && offset >= start.getOrDefault(partition, 0L);
    }
}
