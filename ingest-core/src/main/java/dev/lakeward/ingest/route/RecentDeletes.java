package dev.lakeward.ingest.route;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.kafka.RangeReader;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.collections4.map.LRUMap;

/** Tells a tombstone that only repeats Debezium's delete from one that stands alone, wherever the task's records begin. One per task. */
final class RecentDeletes {
    /** Only other producers' records and the markers of transactions stand between a delete and its tombstone. */
    private static final int FURTHEST = 100;

    private record Delete(long offset, Destination destination) {}

    private final KafkaConfig kafka;
    private final Topics topics;
    private final Map<List<Object>, Delete> deletes = new LRUMap<>(2 * FURTHEST);

    /** In each Kafka partition, the offset from which all deletes have been noted. */
    private final Map<Integer, Long> seenFrom = new HashMap<>();

    RecentDeletes(KafkaConfig kafka, Topics topics) {
        this.kafka = kafka;
        this.topics = topics;
    }

    void note(KafkaRecord record, boolean isDelete, Destination destination) {
        seenFrom.putIfAbsent(record.partition(), record.offset());
        if (isDelete && record.key() != null) {
            deletes.put(keyOf(record), new Delete(record.offset(), destination));
        }
    }

    /**
     * Where the tombstone's delete went; empty if it follows none.
     *
     * @param readEarlier is given the records just before the task's first, and must {@link #note} them
     */
    Optional<Destination> of(KafkaRecord tombstone, Consumer<KafkaRecord> readEarlier) {
        if (tombstone.key() == null) {
            return Optional.empty();
        }
        long from = Math.max(0, tombstone.offset() - FURTHEST);
        long until = seenFrom.getOrDefault(tombstone.partition(), tombstone.offset());
        if (from < until && !deletes.containsKey(keyOf(tombstone))) {
            long kept = Math.min(until, Math.max(from, RangeReader.logStart(kafka, topics, tombstone.partition())));
            try (RangeReader earlier =
                    new RangeReader(kafka, topics, new OffsetRange(tombstone.partition(), kept, until))) {
                earlier.forEachRemaining(readEarlier);
            }
            seenFrom.put(tombstone.partition(), from);
        }
        return Optional.ofNullable(deletes.get(keyOf(tombstone)))
                .filter(delete -> delete.offset() >= from && delete.offset() < tombstone.offset())
                .map(Delete::destination);
    }

    private static List<Object> keyOf(KafkaRecord record) {
        return List.of(record.partition(), ByteBuffer.wrap(requireNonNull(record.key())));
    }
}
