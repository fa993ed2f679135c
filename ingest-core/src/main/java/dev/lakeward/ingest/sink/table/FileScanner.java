package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.compat.SparkCores;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles.FileRef;
import dev.lakeward.ingest.sink.table.task.Tasks;
import java.io.Serializable;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.iterators.LazyIteratorChain;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Reads some columns of a table's rows in Spark's tasks. Each row is valid until the next is read. */
record FileScanner(SparkSession spark, FileTable table, StructType columns) {
    private static final long FEWEST_ROWS_FOR_A_TASK = 200_000;
    /** Opening a file costs about as much as reading this many keys. */
    private static final long ROWS_FOR_OPENING = 10_000;

    @FunctionalInterface
    interface RowTest extends Predicate<InternalRow>, Serializable {}

    /** Tells what becomes of each of a file's rows, given with its position. */
    @FunctionalInterface
    interface RowMapper extends Serializable {
        BiFunction<InternalRow, Long, InternalRow> open(FileRef file, long liveRows);
    }

    JavaRDD<InternalRow> rowsAt(Collection<FoundRows> found) {
        return read(shares(spark, found, FoundRows::file), /* areFoundOnes= */ true, null);
    }

    JavaRDD<InternalRow> liveRows(Collection<FileRef> files) {
        return liveRowsBeside(sharesOfWhole(files));
    }

    JavaRDD<InternalRow> mapLiveRows(Collection<FileRef> files, RowMapper mapper) {
        return read(sharesOfWhole(files), /* areFoundOnes= */ false, mapper);
    }

    /** The other live rows of the files, in one task for each share. */
    JavaRDD<InternalRow> liveRowsBeside(List<List<FoundRows>> shares) {
        return read(shares, /* areFoundOnes= */ false, null);
    }

    /** Where the live rows are that pass the test. */
    List<FoundRows> find(List<FileRef> files, RowTest test) {
        FileTable shared = table;
        StructType tested = columns;
        List<FoundRows> all = Tasks.map(spark, shares(spark, files, file -> file), file -> {
            Roaring64NavigableMap deleted = shared.deleted(file);
            Roaring64NavigableMap positions = new Roaring64NavigableMap();
            long position = 0;
            try (Stream<InternalRow> open = shared.read(file, tested)) {
                for (Iterator<InternalRow> rows = open.iterator(); rows.hasNext(); position++) {
                    InternalRow row = rows.next();
                    if (!deleted.contains(position) && test.test(row)) {
                        positions.addLong(position);
                    }
                }
            }
            return new FoundRows(file, positions, position - deleted.getLongCardinality());
        });
        return all.stream().filter(found -> !found.positions().isEmpty()).toList();
    }

    /** A few tasks for each core. In a search for keys, more would each digest the wanted keys again. */
    static <T> List<List<T>> shares(SparkSession spark, Collection<T> items, Function<T, FileRef> fileOf) {
        ToLongFunction<T> weight = item -> fileOf.apply(item).rows() + ROWS_FOR_OPENING;
        long even = items.stream().mapToLong(weight).sum() / (2L * SparkCores.of(spark));
        return Tasks.shares(items, weight, Math.max(FEWEST_ROWS_FOR_A_TASK, even));
    }

    private List<List<FoundRows>> sharesOfWhole(Collection<FileRef> files) {
        return shares(spark, files.stream().map(FoundRows::noneOf).toList(), FoundRows::file);
    }

    private JavaRDD<InternalRow> read(List<List<FoundRows>> shares, boolean areFoundOnes, @Nullable RowMapper mapper) {
        FileTable shared = table;
        StructType wanted = columns;
        return Tasks.over(spark, shares, share -> new Share(shared, wanted, share, areFoundOnes, mapper));
    }

    /** Reads a task's files one after another. */
    private static final class Share extends LazyIteratorChain<InternalRow> {
        private final FileTable table;
        private final StructType columns;
        private final List<FoundRows> files;
        private final boolean areFoundOnes;
        private final @Nullable RowMapper mapper;
        private Stream<InternalRow> open = Stream.empty();
        private long position;

        Share(
                FileTable table,
                StructType columns,
                List<FoundRows> files,
                boolean areFoundOnes,
                @Nullable RowMapper mapper) {
            this.table = table;
            this.columns = columns;
            this.files = files;
            this.areFoundOnes = areFoundOnes;
            this.mapper = mapper;
            TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> open.close());
        }

        /** The count begins at 1. */
        @Override
        protected @Nullable Iterator<InternalRow> nextIterator(int count) {
            open.close();
            if (count > files.size()) {
                return null;
            }
            FoundRows found = files.get(count - 1);
            Roaring64NavigableMap marked = areFoundOnes ? new Roaring64NavigableMap() : table.deleted(found.file());
            marked.or(found.positions());
            open = table.read(found.file(), columns);
            position = 0;
            Iterator<InternalRow> rows =
                    IteratorUtils.filteredIterator(open.iterator(), row -> marked.contains(position++) == areFoundOnes);
            if (mapper == null) {
                return rows;
            }
            BiFunction<InternalRow, Long, InternalRow> map =
                    mapper.open(found.file(), found.file().rows() - marked.getLongCardinality());
            return IteratorUtils.transformedIterator(rows, row -> map.apply(row, position - 1));
        }
    }
}
