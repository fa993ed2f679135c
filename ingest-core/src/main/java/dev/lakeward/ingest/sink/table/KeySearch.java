package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.RowFiles.FileRef;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.roaringbitmap.longlong.Roaring64NavigableMap;
import scala.collection.JavaConverters;

/**
 * A task's search for keys in data files.
 *
 * @param columns those that it reads: the key's, and then the one with a row's Kafka partition, if the table has that
 */
record KeySearch(FileTable table, StructType key, StructType columns) implements Serializable {
    private static final int ROWS_OF_A_SLICE = 1 << 15;
    static final int NUMBERS_OF_A_HIT = 3;

    /**
     * The live rows with wanted keys in one file. They travel as numbers, since there may be a million.
     *
     * @param numbers for each row, its key's number among those wanted, its position and its Kafka partition
     * @param liveRows how many live rows the file has in all
     */
    @SuppressWarnings("ArrayRecordComponent") // It only travels from a task to the driver.
    record Hits(String location, long[] numbers, long liveRows) implements Serializable {}

    static KeySearch of(FileTable table, StructType key) {
        StructField partition = Names.field(ChangeColumns.KAFKA_PARTITION, DataTypes.IntegerType);
        boolean hasPartitions =
                List.of(table.columns().fields()).contains(partition) && Names.indexOf(key, partition.name()) < 0;
        return new KeySearch(table, key, hasPartitions ? key.add(partition) : key);
    }

    /** Packs the cells of these columns, which a row has at these places, so that equal cells have equal bytes. */
    static Function<InternalRow, byte[]> packer(StructType columns, int[] places) {
        List<Expression> cells = IntStream.range(0, places.length)
                .<Expression>mapToObj(i -> new BoundReference(places[i], columns.fields()[i].dataType(), true))
                .toList();
        UnsafeProjection projection =
                UnsafeProjection.create(JavaConverters.asScalaBuffer(cells).toList());
        return row -> {
            UnsafeRow packed = projection.apply(row);
            byte[] bytes = new byte[packed.getSizeInBytes()];
            packed.writeToMemory(bytes, Platform.BYTE_ARRAY_OFFSET);
            return bytes;
        };
    }

    /** The packer for rows that begin with these columns. */
    static Function<InternalRow, byte[]> packer(StructType columns) {
        return packer(columns, IntStream.range(0, columns.size()).toArray());
    }

    static UnsafeRow unpack(StructType columns, byte[] bytes) {
        UnsafeRow row = new UnsafeRow(columns.size());
        row.pointTo(bytes, bytes.length);
        return row;
    }

    /** The hits of those files that have any. */
    List<Hits> in(List<FileRef> files, byte[][] keys) {
        KeyDigests wanted = KeyDigests.wanted(keys);
        List<Hits> found = new ArrayList<>();
        for (FileRef file : files) {
            List<long[]> hits = new ArrayList<>();
            forEachSlice(
                    file,
                    (slice, first) -> slice.find(
                            wanted,
                            (number, row) -> hits.add(new long[] {number, first + row, slice.kafkaPartition(row)})));
            if (!hits.isEmpty()) {
                Roaring64NavigableMap deleted = table.deleted(file);
                long[] live = hits.stream()
                        .filter(hit -> !deleted.contains(hit[1]))
                        .flatMapToLong(LongStream::of)
                        .toArray();
                found.add(new Hits(file.location(), live, file.rows() - deleted.getLongCardinality()));
            }
        }
        return found;
    }

    /** Gives the digests of all of a file's rows, deleted or not, each slice with the position of its first row. */
    private void forEachSlice(FileRef file, ObjLongConsumer<KeyDigests> action) {
        String name = file.location() + " " + file.bytes() + " " + key.size() + " " + table.identify(columns);
        Optional<List<KeyDigests>> cached = DigestCache.OF_THIS_JVM.get(name);
        if (cached.isPresent()) {
            for (int i = 0; i < cached.get().size(); i++) {
                action.accept(cached.get().get(i), (long) i * ROWS_OF_A_SLICE);
            }
            return;
        }

        boolean keeps = DigestCache.OF_THIS_JVM.hasRoomFor(file.rows());
        List<KeyDigests> slices = new ArrayList<>();
        try (Stream<InternalRow> open = table.read(file, columns)) {
            Iterator<InternalRow> rows = open.iterator();
            for (long first = 0; first < file.rows(); first += ROWS_OF_A_SLICE) {
                KeyDigests slice = digest(rows, (int) Math.min(ROWS_OF_A_SLICE, file.rows() - first));
                action.accept(slice, first);
                if (keeps) {
                    slices.add(slice);
                }
            }
            if (rows.hasNext()) {
                throw Failure.fault(file.location()
                        + " has more rows than the table's metadata says; rewrite the file with another engine");
            }
        }
        if (keeps) {
            DigestCache.OF_THIS_JVM.offer(name, slices);
        }
    }

    private KeyDigests digest(Iterator<InternalRow> rows, int count) {
        Function<InternalRow, byte[]> pack = packer(key);
        KeyDigests.Digester digester = new KeyDigests.Digester();
        KeyDigests slice = new KeyDigests(count);
        int place = key.size();
        boolean hasPartitions = columns.size() > place;
        for (int i = 0; i < count; i++) {
            InternalRow row = rows.next();
            digester.add(
                    slice,
                    pack.apply(row),
                    hasPartitions && !row.isNullAt(place) ? row.getInt(place) : KeyDigests.NO_PARTITION);
        }
        return slice;
    }
}
