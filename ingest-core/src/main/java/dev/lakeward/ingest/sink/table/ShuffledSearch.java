package dev.lakeward.ingest.sink.table;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles.FileRef;
import dev.lakeward.ingest.sink.table.task.Tasks;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Finds rows by a join of their keys with the wanted ones, for a batch that is a large share of its table. It reads the table's keys
 * once, where a {@link KeyIndex} reads them once for each million wanted keys.
 */
record ShuffledSearch(SparkSession spark, FileTable table, StructType key) {
    private static final String KEY = "key";
    private static final String HASH = "hash";
    private static final StructType WANTED = new StructType().add(KEY, DataTypes.BinaryType, false);
    private static final StructType STORED = WANTED.add("file", DataTypes.IntegerType, false)
            .add("position", DataTypes.LongType, false)
            .add("liveRows", DataTypes.LongType, false);

    /** The rows that one task has found in the file of this number. */
    private record Hits(int file, long liveRows, Roaring64NavigableMap positions) implements Serializable {}

    /** Where the live rows of these files are whose keys the given rows have, at these places. */
    Collection<FoundRows> find(Collection<FileRef> files, JavaRDD<InternalRow> rows, int[] places) {
        List<FileRef> candidates = files.isEmpty() ? List.of() : withinRange(files, rows, places[0]);
        if (candidates.isEmpty()) {
            return List.of();
        }
        JavaRDD<InternalRow> wanted = Rdds.map(
                KeyIndex.packed(rows, key, places),
                some -> IteratorUtils.transformedIterator(some, bytes -> new GenericInternalRow(new Object[] {bytes})));
        long storedRows = candidates.stream().mapToLong(FileRef::rows).sum();
        int tasks = Math.max(Datasets.tasksFor(spark, storedRows), rows.getNumPartitions());
        Dataset<Row> matches = byKey(storedKeys(candidates), STORED, tasks)
                .join(byKey(wanted, WANTED, tasks), new String[] {HASH, KEY}, "left_semi")
                .drop(HASH, KEY);

        Map<Integer, FoundRows> found = new TreeMap<>();
        for (Hits hits : Tasks.collect(Rdds.map(Datasets.rows(matches), ShuffledSearch::byFile))) {
            found.computeIfAbsent(
                            hits.file(),
                            file -> new FoundRows(candidates.get(file), new Roaring64NavigableMap(), hits.liveRows()))
                    .positions()
                    .or(hits.positions());
        }
        return found.values();
    }

    /** A database is read in ranges of a key that begins with a whole number, and then no earlier file can hold a batch's keys. */
    private List<FileRef> withinRange(Collection<FileRef> files, JavaRDD<InternalRow> rows, int place) {
        StructField first = key.fields()[0];
        if (!(first.dataType() instanceof IntegralType type)) {
            return List.copyOf(files);
        }
        JavaRDD<InternalRow> values = Rdds.map(
                rows,
                some -> IteratorUtils.transformedIterator(
                        some,
                        row -> new GenericInternalRow(
                                new Object[] {row.isNullAt(place) ? null : ((Number) row.get(place, type)).longValue()
                                })));
        Row range = Datasets.of(spark, values, new StructType().add(KEY, DataTypes.LongType))
                .selectExpr("min(key)", "max(key)", "count_if(key IS NULL)")
                .first();
        // Bounds say nothing of NULL.
        if (range.isNullAt(0) || range.getLong(2) > 0) {
            return List.copyOf(files);
        }
        return files.stream()
                .filter(file -> table.bounds(file, first.name())
                        .map(bounds -> ((Number) bounds.lower()).longValue() <= range.getLong(1)
                                && ((Number) bounds.upper()).longValue() >= range.getLong(0))
                        .orElse(true))
                .toList();
    }

    /** Spark sorts by a key's first bytes, which are the same in all packed keys, so a hash goes first. */
    private Dataset<Row> byKey(JavaRDD<InternalRow> rows, StructType schema, int tasks) {
        Column packed = functions.col(KEY);
        return Datasets.of(spark, rows, schema)
                .withColumn(HASH, functions.xxhash64(packed))
                .repartition(tasks, functions.col(HASH), packed);
    }

    private JavaRDD<InternalRow> storedKeys(List<FileRef> files) {
        StructType columns = key;
        Map<String, Integer> numbers = new HashMap<>();
        IntStream.range(0, files.size()).forEach(i -> numbers.put(files.get(i).location(), i));
        return new FileScanner(spark, table, columns).mapLiveRows(files, (file, liveRows) -> {
            Function<InternalRow, byte[]> pack = KeySearch.packer(columns);
            Integer number = requireNonNull(numbers.get(file.location()));
            return (row, position) ->
                    new GenericInternalRow(new Object[] {pack.apply(row), number, position, liveRows});
        });
    }

    private static Iterator<Hits> byFile(Iterator<InternalRow> matches) {
        Map<Integer, Hits> hits = new HashMap<>();
        matches.forEachRemaining(match -> hits.computeIfAbsent(
                        match.getInt(0), file -> new Hits(file, match.getLong(2), new Roaring64NavigableMap()))
                .positions()
                .addLong(match.getLong(1)));
        return hits.values().iterator();
    }
}
