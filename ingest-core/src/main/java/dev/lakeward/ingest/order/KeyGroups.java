package dev.lakeward.ingest.order;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaConverter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.iterators.PeekingIterator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Sorts rows so that those of each key come together: stored rows first, and then by Kafka partition and offset.
 *
 * @param key the columns, or the fields inside them, that identify a row
 * @param extras further cells that the fold wants after each row's trailing cells
 * @param memory null if nothing is recalled or remembered
 */
public record KeyGroups(
        List<String> key,
        List<Column> extras,
        int tasks,
        @Nullable BatchMemory memory) {
    private static final String KEY = "_lakeward_key";
    private static final String HIGH = "_lakeward_high";
    private static final String LOW = "_lakeward_low";

    /** So few tasks may each read all of the memory. */
    private static final int MOST_TASKS_WITHOUT_SLICES = 2;

    /** Each task gets about 64 slices, so that their shares are even. */
    private static final int BITS_OF_SLICES_FOR_A_TASK = 6;

    /** Turns the rows of one key into others. One per task. */
    @FunctionalInterface
    public interface Fold {
        /** It must read all the rows. */
        List<Object[]> apply(Iterator<Object[]> rows, Recollection memory);
    }

    @FunctionalInterface
    public interface FoldFactory extends Serializable {
        /** The schema has the rows' columns, their trailing cells and the extras. */
        Fold create(StructType schema);
    }

    /** The rows have the schema of {@link RowLayout#schemaOf}, and so do the results. */
    public JavaRDD<InternalRow> fold(Dataset<Row> rows, FoldFactory factory) {
        int width = rows.schema().size();
        Dataset<Row> sorted = sorted(rows);
        StructType schema = sorted.schema();
        BatchMemory shared = memory;
        JavaRDD<InternalRow> grouped = Datasets.rows(sorted);
        int count = grouped.getNumPartitions();
        return Rdds.mapTasks(
                grouped,
                (task, some) -> new Folding(
                        IteratorUtils.transformedIterator(some, SchemaConverter.copier(schema)::apply),
                        factory.create(schema),
                        shared == null ? null : shared.open(task, count),
                        width));
    }

    /** A struct of these columns, or of the fields inside them. */
    public static Column struct(StructType columns, List<String> paths) {
        Column[] parts = parts(columns, paths);
        return functions.struct(IntStream.range(0, parts.length)
                .mapToObj(i -> parts[i].as("part" + i))
                .toArray(Column[]::new));
    }

    /** Spark sorts much faster by these than by their struct. */
    public static Column[] parts(StructType columns, List<String> paths) {
        return paths.stream()
                .map(path -> Names.indexOf(columns, path) >= 0 && !path.contains(".")
                        ? Datasets.column(path)
                        : functions.col(path))
                .toArray(Column[]::new);
    }

    /** The hashes under which the memory knows these keys. The rows have a key's columns and no others. */
    static Set<KeyHash> hashesOf(Dataset<Row> keys) {
        Dataset<Row> keyed =
                keys.select(struct(keys.schema(), List.of(keys.columns())).as(KEY));
        StructType types = (StructType) keyed.schema().apply(KEY).dataType();
        return keyed
                .select(hash(functions.col(KEY), types, 1), hash(functions.col(KEY), types, 2))
                .collectAsList()
                .stream()
                .map(row -> new KeyHash(row.getLong(0), row.getLong(1)))
                .collect(toSet());
    }

    private Dataset<Row> sorted(Dataset<Row> rows) {
        Column parts = struct(rows.schema(), key);
        Dataset<Row> together = tasks == 1 ? rows.coalesce(1) : rows.repartition(tasks, sharedBy(rows, parts));
        List<Column> cells = new ArrayList<>(List.of(functions.col("*")));
        cells.addAll(extras);
        cells.add(parts.as(KEY));
        Dataset<Row> keyed = together.select(cells.toArray(Column[]::new));
        StructType types = (StructType) keyed.schema().apply(KEY).dataType();
        Column offset = functions.col(RowLayout.OFFSET);
        return keyed.select(
                        functions.col("*"),
                        hash(functions.col(KEY), types, 1).as(HIGH),
                        hash(functions.col(KEY), types, 2).as(LOW))
                .sortWithinPartitions(
                        functions.col(HIGH),
                        functions.col(LOW),
                        functions.col(KEY),
                        offset.geq(0),
                        functions.col(RowLayout.PARTITION),
                        offset);
    }

    /** What decides a row's task. A task that has whole slices of the hashes reads only their blocks of the memory. */
    private Column sharedBy(Dataset<Row> rows, Column parts) {
        if (memory == null || tasks <= MOST_TASKS_WITHOUT_SLICES) {
            return parts;
        }
        StructType types = (StructType) rows.select(parts).schema().fields()[0].dataType();
        int bits = Integer.SIZE - Integer.numberOfLeadingZeros(tasks) + BITS_OF_SLICES_FOR_A_TASK;
        return functions.shiftright(hash(parts, types, 1), Long.SIZE - bits);
    }

    /** A number is hashed as its text, so that a key keeps its hash when its column widens. Spark's hash passes over a NULL. */
    private static Column hash(Column key, StructType parts, int seed) {
        List<Column> inputs = new ArrayList<>(List.of(functions.lit(seed)));
        for (StructField part : parts.fields()) {
            Column value = key.getField(part.name());
            inputs.add(value.isNull());
            inputs.add(part.dataType() instanceof NumericType ? value.cast(DataTypes.StringType) : value);
        }
        return functions.xxhash64(inputs.toArray(Column[]::new));
    }

    /** Each row ends with its key and the two halves of its hash. */
    private static final class Folding implements Iterator<InternalRow> {
        private final PeekingIterator<Object[]> rows;
        private final Fold fold;
        private final int width;
        private BatchMemory.@Nullable InTask memory;
        private Iterator<Object[]> ready = Collections.emptyIterator();

        Folding(Iterator<Object[]> rows, Fold fold, BatchMemory.@Nullable InTask memory, int width) {
            this.rows = new PeekingIterator<>(rows);
            this.fold = fold;
            this.memory = memory;
            this.width = width;
        }

        @Override
        public boolean hasNext() {
            while (!ready.hasNext() && rows.hasNext()) {
                Object[] first = rows.peek();
                KeyHash hash = new KeyHash((Long) first[first.length - 2], (Long) first[first.length - 1]);
                ready = fold.apply(ofKey(first[first.length - 3]), memory == null ? Recollection.NONE : memory.of(hash))
                        .iterator();
            }
            if (!ready.hasNext() && memory != null) {
                memory.finish();
                memory = null;
            }
            return ready.hasNext();
        }

        @Override
        public InternalRow next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            return new GenericInternalRow(Arrays.copyOf(ready.next(), width));
        }

        private Iterator<Object[]> ofKey(Object key) {
            return new Iterator<>() {
                @Override
                public boolean hasNext() {
                    return rows.hasNext() && key.equals(rows.peek()[rows.peek().length - 3]);
                }

                @Override
                public Object[] next() {
                    return rows.next();
                }
            };
        }
    }
}
