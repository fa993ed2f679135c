package dev.lakeward.ingest.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.compat.Shuffle;
import dev.lakeward.ingest.config.RouteRule;
import dev.lakeward.ingest.plan.SchemaLookup;
import dev.lakeward.ingest.position.Progress;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.util.Json;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;

/** One task's pass over its records: each goes into the bucket of its value, and the {@link Contents} go into a bucket of their own. */
final class SplitTask implements Iterator<Shuffle.Chunk> {
    /** Up to 200 buckets, Spark writes each straight to a file, and sorts nothing. */
    static final int BUCKETS = 200;

    static final int CONTENTS = 0;
    static final int FOR_ALL = 1;
    static final int NO_VALUE = 2;

    private static final int CHUNK_BYTES = 32 * 1024;

    /** Beyond the limit of tables, so many values are listed. Some of the first may be unfit for a name. */
    private static final int SPARE_VALUES = 1000;

    private static final class Count {
        private final String value;
        private final KafkaRecord first;
        private final int bucket;
        private long last;
        private long records;

        Count(String value, KafkaRecord first, int bucket) {
            this.value = value;
            this.first = first.withoutContent();
            this.bucket = bucket;
        }
    }

    private final RouteReader reader;
    private final int mostValues;
    private final Iterator<InternalRow> input;
    private final Chunks[] buckets = new Chunks[BUCKETS];
    private final Deque<Shuffle.Chunk> ready = new ArrayDeque<>();
    private final Map<String, Count> byName = new HashMap<>();
    private final Map<String, Count> byValue = new HashMap<>();
    private final RoutePlanner.Needs needs = RoutePlanner.Needs.none();
    private final long startMillis = System.currentTimeMillis();
    private boolean hasMoreValues;
    private long keyChanges;
    private long problems;
    private long bytes;
    private long latest = Long.MIN_VALUE;
    private boolean isDone;

    SplitTask(RouteSpec spec, Iterator<InternalRow> input) {
        this.reader = new RouteReader(spec);
        this.mostValues = spec.rule().mostTables() + SPARE_VALUES;
        this.input = input;
    }

    static int bucketOf(String namePart) {
        return namePart.isEmpty()
                ? NO_VALUE
                : NO_VALUE + 1 + Math.floorMod(namePart.hashCode(), BUCKETS - NO_VALUE - 1);
    }

    /** Reads what {@link #finish} has written. */
    static String contentsIn(byte[] chunk) {
        return new String(chunk, Integer.BYTES, ByteBuffer.wrap(chunk).getInt(), UTF_8);
    }

    @Override
    public boolean hasNext() {
        while (ready.isEmpty() && !isDone) {
            if (needs.count() <= SchemaLookup.MOST_LOOK_UPS && input.hasNext()) {
                read(KafkaRecord.fromRow(input.next()));
            } else {
                finish();
            }
        }
        return !ready.isEmpty();
    }

    @Override
    public Shuffle.Chunk next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return ready.remove();
    }

    private void read(KafkaRecord record) {
        Destination destination = needs.read(reader, record);
        if (destination == null) {
            return;
        }
        noteTime(record);
        if (needs.count() > 0) {
            // The driver will drop this pass. The task reads on only to find all that it lacks.
            return;
        }
        keyChanges += destination.changesAnyKey() ? 1 : 0;
        problems += destination.problem() == null ? 0 : 1;
        int ofValue = count(requireNonNullElse(destination.value(), ""), record);
        int bucket = destination.isForAll() ? FOR_ALL : ofValue;
        if (buckets[bucket] == null) {
            buckets[bucket] = new Chunks();
        }
        buckets[bucket].add(record, destination);
        if (buckets[bucket].size() >= CHUNK_BYTES) {
            flush(bucket);
        }
    }

    private void noteTime(KafkaRecord record) {
        Long time = needs.attempt(() -> reader.timeOf(record));
        if (time != null && time > latest && !Progress.isFarAhead(time, startMillis)) {
            latest = time;
        }
    }

    /** Returns the value's bucket. */
    private int count(String value, KafkaRecord record) {
        Count count = byValue.get(value);
        if (count == null) {
            String name = RouteRule.namePart(value);
            if (byName.size() >= mostValues && !byName.containsKey(name)) {
                hasMoreValues = true;
                return bucketOf(name);
            }
            count = byName.computeIfAbsent(name, unused -> new Count(value, record, bucketOf(name)));
            byValue.put(count.value, count);
        }
        count.last = record.offset();
        count.records++;
        return count.bucket;
    }

    private void flush(int bucket) {
        bytes += buckets[bucket].size();
        // A buffer that one large record has grown is not kept.
        boolean hasGrown = buckets[bucket].size() > 2 * CHUNK_BYTES;
        ready.add(new Shuffle.Chunk(bucket, buckets[bucket].take()));
        if (hasGrown) {
            buckets[bucket] = new Chunks();
        }
    }

    private void finish() {
        isDone = true;
        IntStream.range(0, BUCKETS)
                .filter(bucket -> buckets[bucket] != null && buckets[bucket].size() > 0)
                .forEach(this::flush);
        Map<String, Contents.Sighting> values = new HashMap<>();
        byName.forEach((name, count) -> values.put(
                name,
                new Contents.Sighting(
                        count.value, count.first.timestamp(), count.first.offset(), count.last, count.records)));
        byte[] json = Json.write(new Contents(
                        values,
                        hasMoreValues,
                        keyChanges,
                        problems,
                        bytes,
                        latest == Long.MIN_VALUE ? null : latest,
                        needs))
                .getBytes(UTF_8);
        ByteBuffer chunk = ByteBuffer.allocate((json.length / Shuffle.ALIGNMENT + 2) * Shuffle.ALIGNMENT);
        ready.add(
                new Shuffle.Chunk(CONTENTS, chunk.putInt(json.length).put(json).array()));
    }
}
