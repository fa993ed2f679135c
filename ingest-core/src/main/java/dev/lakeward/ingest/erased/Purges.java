package dev.lakeward.ingest.erased;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RecordMark;
import dev.lakeward.ingest.schema.ColumnPaths;
import java.io.Serializable;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.collections4.SetUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.jspecify.annotations.Nullable;

/**
 * All that a table's purges have erased.
 *
 * @param salt that of all the table's digests
 * @param records the records whose rows or dead letters were erased
 * @param rows the digests of erased rows, by which a first load leaves them out
 * @param floor null unless a purge could not tell which records its rows came from
 */
public record Purges(
        String salt,
        Set<Place> records,
        List<Digests> rows,
        @Nullable Floor floor) {
    /**
     * One record. Its timestamp tells it from that of a re-created topic, and is the same in a mirror of its topic.
     *
     * @param partition by the numbers of the table's topics
     */
    public record Place(int partition, long offset, long timestamp) implements Serializable {
        public static Place of(KafkaRecord record) {
            return new Place(record.partition(), record.offset(), Math.max(-1, record.timestamp()));
        }

        private long fingerprint() {
            return XXH64.hashLong(timestamp, XXH64.hashLong(offset, partition));
        }
    }

    /**
     * The digests of these columns: the key, or in a table with none, those that the condition read.
     *
     * @param rules a digest of the rules that computed those columns; empty if none did
     */
    public record Digests(List<String> columns, String rules, Set<String> digests) implements Serializable {}

    /** Any record below these offsets of these topics may be that of an erased row. */
    public record Floor(Topics topics, SortedMap<Integer, Long> offsets) {}

    /** Those of a table that has had no purge. */
    public static Purges none() {
        return new Purges(UUID.randomUUID().toString(), Set.of(), List.of(), null);
    }

    /** Marks the purged ones among the records of these ranges, and takes their content out. */
    public JavaRDD<InternalRow> blank(JavaRDD<InternalRow> all, List<OffsetRange> ranges) {
        Map<Integer, Long> from = ranges.stream().collect(toMap(OffsetRange::partition, OffsetRange::from, Math::min));
        long[] fingerprints = records.stream()
                .filter(place -> place.offset() >= from.getOrDefault(place.partition(), Long.MAX_VALUE))
                .mapToLong(Place::fingerprint)
                .sorted()
                .toArray();
        if (fingerprints.length == 0) {
            return all;
        }
        return Rdds.map(
                all,
                some -> IteratorUtils.transformedIterator(some, row -> {
                    KafkaRecord record = KafkaRecord.fromRow(row);
                    boolean isPurged =
                            Arrays.binarySearch(fingerprints, Place.of(record).fingerprint()) >= 0;
                    return isPurged
                            ? record.withoutContent()
                                    .with(new RecordMark.Purged())
                                    .toRow()
                            : row;
                }));
    }

    /** Refuses to read these ranges of these topics if that could bring erased rows back. */
    public void requireTraced(List<OffsetRange> ranges, Topics topics) {
        if (floor != null && mayHaveUntraced(ranges, topics)) {
            throw Failure.fault("a purge erased rows whose records it could not tell, so reading below "
                    + Position.of(floor.topics(), floor.offsets())
                    + " could bring them back. Nothing was changed; go back no further than that");
        }
    }

    public boolean mayHaveUntraced(List<OffsetRange> ranges, Topics topics) {
        return floor != null
                && ranges.stream()
                        .anyMatch(range -> range.from() < floor.offsets().getOrDefault(range.partition(), 0L)
                                && floor.topics().isSameAt(Topics.placeOf(range.partition()), topics));
    }

    /** These purges and one more, less the records below these offsets, which Kafka no longer has. */
    public Purges plus(
            Set<Place> moreRecords, Digests moreRows, @Nullable Floor newFloor, Map<Integer, Long> earliest) {
        Set<Place> kept = SetUtils.union(records, moreRecords).stream()
                .filter(place -> place.offset() >= earliest.getOrDefault(place.partition(), 0L))
                .collect(toSet());
        Map<List<Object>, Digests> byColumns = new LinkedHashMap<>();
        for (Digests some : ListUtils.union(rows, moreRows.digests().isEmpty() ? List.of() : List.of(moreRows))) {
            byColumns.merge(
                    List.of(some.columns(), some.rules()),
                    some,
                    (one, other) -> new Digests(
                            one.columns(),
                            one.rules(),
                            SetUtils.union(one.digests(), other.digests()).toSet()));
        }
        return new Purges(salt, kept, List.copyOf(byColumns.values()), newFloor != null ? newFloor : floor);
    }

    /** These purges and some more records, less those below these offsets. */
    public Purges plus(Set<Place> moreRecords, Map<Integer, Long> earliest) {
        return plus(moreRecords, new Digests(List.of(), "", Set.of()), null, earliest);
    }

    /** What {@link Digests#rules} is for these columns under today's settings. */
    public String rulesOf(List<String> columns, TableConfig config) {
        Map<String, String> sql =
                new TreeMap<>(config.decode().rules().columns().set());
        sql.keySet().removeIf(column -> !ColumnPaths.covers(columns, column));
        return sql.isEmpty() ? "" : DigestUtils.sha256Hex(salt + StringUtils.deleteWhitespace(sql.toString()));
    }

    /** These purges, less the digests of rows that the source has made anew. */
    public Purges without(Set<String> digests) {
        return new Purges(
                salt,
                records,
                rows.stream()
                        .map(some -> new Digests(
                                some.columns(),
                                some.rules(),
                                SetUtils.difference(some.digests(), digests).toSet()))
                        .toList(),
                floor);
    }
}
