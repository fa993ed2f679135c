package dev.lakeward.ingest.position;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The topics that feed one table, and one numbering of all their partitions.
 *
 * <p>A topic keeps its place in this list for the table's life. Partition 3 of the topic at place 2 has the number
 * 200003, so the numbers of a table with one topic are Kafka's own. Positions, offset ranges and rows carry these
 * numbers, and only what talks to Kafka or to the user turns them back.
 */
public record Topics(List<Topic> all) implements Serializable {
    /** The most topics that one table may read. */
    public static final int MOST = 1000;

    /** The column that names each row's topic, in a table that several topics feed. */
    public static final String COLUMN = "_source_topic";

    private static final int NUMBERS_PER_TOPIC = 100_000;

    /** The partition that the rows of a first load come by. No topic has so many. */
    public static final int LOADED = NUMBERS_PER_TOPIC - 1;

    /** The id is null if it is not known: the position came from another tool, or the broker has no topic ids. */
    public record Topic(String name, @Nullable String id) implements Serializable {}

    public Topics {
        all = List.copyOf(all);
    }

    public static Topics of(String name, @Nullable String id) {
        return new Topics(List.of(new Topic(name, id)));
    }

    public static Topics named(List<String> names) {
        return new Topics(List.of()).plus(names);
    }

    public static int number(int place, int partition) {
        return Math.addExact(Math.multiplyExact(place, NUMBERS_PER_TOPIC), partition);
    }

    public static int placeOf(int number) {
        return number / NUMBERS_PER_TOPIC;
    }

    /** Kafka's own number of the partition. */
    public static int partitionOf(int number) {
        return number % NUMBERS_PER_TOPIC;
    }

    /** Names a partition in a message of code that does not know the topics' names. */
    public static String describe(int number) {
        if (number == LOADED) {
            return "the first load,";
        }
        String partition = "partition " + partitionOf(number);
        return placeOf(number) == 0
                ? partition
                : partition + " (of the position's topic no. " + (placeOf(number) + 1) + ")";
    }

    /** The part of a map that belongs to the partitions of one topic. */
    public static <V> SortedMap<Integer, V> ofPlace(SortedMap<Integer, V> byNumber, int place) {
        return byNumber.subMap(number(place, 0), number(place + 1, 0));
    }

    public Topic at(int place) {
        return all.get(place);
    }

    /** Whether the other list has the same topic at this place, as far as their ids are known. */
    public boolean isSameAt(int place, Topics other) {
        if (place >= other.size() || !at(place).name().equals(other.at(place).name())) {
            return false;
        }
        String id = at(place).id();
        return id == null
                || other.at(place).id() == null
                || id.equals(other.at(place).id());
    }

    public String nameOf(int number) {
        return at(placeOf(number)).name();
    }

    /** The topic's place, or -1. */
    public int placeOf(String name) {
        return names().indexOf(name);
    }

    public List<String> names() {
        return all.stream().map(Topic::name).toList();
    }

    public int size() {
        return all.size();
    }

    /** These topics, and after them those of the names that are new. */
    public Topics plus(List<String> names) {
        Set<String> known = new HashSet<>(names());
        return new Topics(Stream.concat(
                        all.stream(), names.stream().filter(known::add).map(name -> new Topic(name, null)))
                .toList());
    }

    public Topics with(int place, Topic topic) {
        List<Topic> changed = new ArrayList<>(all);
        changed.set(place, topic);
        return new Topics(changed);
    }

    /** These topics, with the ids that a look at Kafka has found for them. That look has the same places. */
    public Topics withIdsOf(Topics now) {
        return new Topics(IntStream.range(0, size())
                .mapToObj(place -> now.at(place).id() == null ? at(place) : now.at(place))
                .toList());
    }

    @Override
    public String toString() {
        return String.join(",", names());
    }
}
