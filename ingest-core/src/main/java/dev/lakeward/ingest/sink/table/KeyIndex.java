package dev.lakeward.ingest.sink.table;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.compat.SparkCores;
import dev.lakeward.ingest.memory.MemoryBudget;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles.FileRef;
import dev.lakeward.ingest.sink.table.task.Tasks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Finds rows by their keys in one version of a table. It stores nothing, so other engines may rewrite the table freely.
 * Instead its tasks search the files whose bounds can hold one of the keys.
 *
 * <p>It remembers its answers, as far as they fit, so the keys of the rows that a batch has read are not searched again
 * when those rows are removed.
 */
final class KeyIndex {
    /** More keys than this are looked for in turns, which bounds the memory of the driver and of each task. */
    private static final int MOST_KEYS_AT_ONCE = 1_000_000;
    /** What the objects of one answer take, beside the key's own bytes. */
    private static final int BYTES_OF_AN_ANSWER = 160;

    /**
     * A live row with a wanted key.
     *
     * @param liveRows how many live rows its file has in all
     */
    record Hit(FileRef file, long liveRows, long position, int kafkaPartition) {
        void addTo(Map<String, FoundRows> byLocation) {
            byLocation
                    .computeIfAbsent(
                            file.location(), unused -> new FoundRows(file, new Roaring64NavigableMap(), liveRows))
                    .positions()
                    .addLong(position);
        }
    }

    private final SparkSession spark;
    private final Map<String, FileRef> files = new LinkedHashMap<>();
    /** By the names and types of the key's columns, since one batch may ask for several. */
    private final Map<String, Map<UnsafeRow, List<Hit>>> answers = new HashMap<>();
    /** Several tables are written at once. */
    private long bytesLeft = MemoryBudget.here().forKeys() / 4;

    KeyIndex(SparkSession spark, List<FileRef> searched) {
        this.spark = spark;
        searched.forEach(file -> files.put(file.location(), file));
    }

    Collection<FileRef> files() {
        return files.values();
    }

    /** Where the live rows are whose keys these rows have, at these places. The search's table may have gained columns or wider types. */
    Collection<FoundRows> find(KeySearch search, JavaRDD<InternalRow> rows, int[] places) {
        StructType key = search.key();
        JavaRDD<byte[]> packed = packed(rows, key, places);
        Map<String, FoundRows> found = new LinkedHashMap<>();
        Set<UnsafeRow> turn = new LinkedHashSet<>();
        int tasksAtOnce = Math.min(4, SparkCores.of(spark));
        for (int task = 0; task < packed.getNumPartitions() && !files.isEmpty(); task += tasksAtOnce) {
            int until = Math.min(task + tasksAtOnce, packed.getNumPartitions());
            Rdds.collect(packed, task, until).forEach(bytes -> turn.add(KeySearch.unpack(key, bytes)));
            if (turn.size() >= MOST_KEYS_AT_ONCE || until == packed.getNumPartitions()) {
                find(search, turn, (unused, hit) -> hit.addTo(found));
                turn.clear();
            }
        }
        return found.values();
    }

    /** Tells of each live row that has one of these packed keys. */
    void find(KeySearch search, Set<UnsafeRow> keys, BiConsumer<UnsafeRow, Hit> action) {
        Map<UnsafeRow, List<Hit>> known =
                answers.computeIfAbsent(search.key().catalogString(), unused -> new HashMap<>());
        List<UnsafeRow> unknown = new ArrayList<>();
        for (UnsafeRow key : keys) {
            List<Hit> hits = known.get(key);
            if (hits == null) {
                unknown.add(key);
            } else {
                hits.forEach(hit -> action.accept(key, hit));
            }
        }

        for (List<UnsafeRow> some : ListUtils.partition(unknown, MOST_KEYS_AT_ONCE)) {
            List<List<Hit>> hits = search(search, some);
            for (int i = 0; i < some.size(); i++) {
                UnsafeRow key = some.get(i);
                hits.get(i).forEach(hit -> action.accept(key, hit));
                bytesLeft -= BYTES_OF_AN_ANSWER + key.getSizeInBytes();
                if (bytesLeft >= 0) {
                    known.put(key, hits.get(i));
                }
            }
        }
    }

    static JavaRDD<byte[]> packed(JavaRDD<InternalRow> rows, StructType columns, int[] places) {
        return Rdds.map(
                rows, some -> IteratorUtils.transformedIterator(some, KeySearch.packer(columns, places)::apply));
    }

    /** The hits of each key. */
    private List<List<Hit>> search(KeySearch search, List<UnsafeRow> keys) {
        List<List<Hit>> hits = new ArrayList<>(Collections.nCopies(keys.size(), List.of()));
        List<FileRef> candidates = files.values().stream()
                .filter(new KeyBounds(search.table(), search.key(), keys)::mayBeIn)
                .toList();
        if (candidates.isEmpty()) {
            return hits;
        }

        Broadcast<byte[][]> wanted = JavaSparkContext.fromSparkContext(spark.sparkContext())
                .broadcast(keys.stream().map(UnsafeRow::getBytes).toArray(byte[][]::new));
        try {
            List<List<FileRef>> shares = FileScanner.shares(spark, candidates, file -> file);
            for (KeySearch.Hits found : Tasks.collect(Tasks.over(
                    spark, shares, share -> search.in(share, wanted.value()).iterator()))) {
                FileRef file = requireNonNull(files.get(found.location()));
                long[] numbers = found.numbers();
                for (int at = 0; at < numbers.length; at += KeySearch.NUMBERS_OF_A_HIT) {
                    int key = (int) numbers[at];
                    // Only another engine's inserts give a key several rows.
                    if (hits.get(key).isEmpty()) {
                        hits.set(key, new ArrayList<>(1));
                    }
                    hits.get(key).add(new Hit(file, found.liveRows(), numbers[at + 1], (int) numbers[at + 2]));
                }
            }
            return hits;
        } finally {
            wanted.destroy();
        }
    }
}
