package dev.lakeward.ingest.sink;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.memory.MemoryBudget;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.row.RowLayout;
import java.util.List;
import java.util.Set;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.collection.JavaConverters;

/**
 * A batch on its way to a sink. After the layout's columns, each row has the cells of {@link RowLayout}.
 *
 * @param taskRanges empty where rows have their own offsets; after a transformer, the ranges that the batch was read in
 * @param count about how many rows there are
 * @param deletes how many of them remove their key
 * @param size what the rows take in memory
 */
public record Rows(
        SparkSession spark,
        JavaRDD<InternalRow> rdd,
        TableLayout layout,
        List<OffsetRange> taskRanges,
        long count,
        long deletes,
        Size size) {
    private static final long FEWEST_ROWS_FOR_A_TASK = 10_000;
    private static final long MOST_BYTES_GATHERED = 16L << 20;

    /** One task waits for each Kafka partition in turn. */
    private static final int MOST_TASKS_GATHERED = 16;

    /** The bytes of all rows, and of the largest. */
    public record Size(long bytes, long largestRow) {
        static final Size UNKNOWN = new Size(0, 0);
    }

    public Rows(
            SparkSession spark,
            JavaRDD<InternalRow> rdd,
            TableLayout layout,
            List<OffsetRange> taskRanges,
            long count) {
        this(spark, rdd, layout, taskRanges, count, 0, Size.UNKNOWN);
    }

    public static Rows none(SparkSession spark, TableLayout layout) {
        return new Rows(
                spark, JavaSparkContext.fromSparkContext(spark.sparkContext()).emptyRDD(), layout, List.of(), 0);
    }

    /** How many tasks should share the rows after a shuffle. Spark may bring a task's whole share into memory at once. */
    public int tasks() {
        long forBytes = size.bytes() / MemoryBudget.ofExecutors(spark).forFiles() + 1;
        return Math.max(Datasets.tasksFor(spark, count), Math.toIntExact(forBytes));
    }

    /** The rows in no more tasks than are worth it, since each task writes files of its own. They keep their order. */
    public JavaRDD<InternalRow> inFewTasks() {
        long worthIt = Math.max(count / FEWEST_ROWS_FOR_A_TASK, size.bytes() / MOST_BYTES_GATHERED) + 1;
        long tasks = Math.max(worthIt, rdd.getNumPartitions() / MOST_TASKS_GATHERED);
        return tasks < rdd.getNumPartitions() ? rdd.coalesce((int) tasks) : rdd;
    }

    public Dataset<Row> dataset() {
        return Datasets.of(spark, rdd, RowLayout.schemaOf(layout.columns()));
    }

    /** The batch's Kafka partitions if a transformer has moved rows between their tasks, and otherwise none. */
    public Set<Integer> mixedPartitions() {
        Set<Integer> partitions =
                taskRanges.stream().map(OffsetRange::partition).collect(toSet());
        boolean isMixed = partitions.size() > 1 && wereMovedBetweenTasks();
        return isMixed ? partitions : Set.of();
    }

    /** Whether a transformer may have given a task rows of another task's range. */
    public boolean wereMovedBetweenTasks() {
        return taskRanges.size() > 1 && movesRows(rdd, taskRanges.size());
    }

    /** Whether the rows may have left the task, of so many, that read them, or their place in it. */
    public static boolean movesRows(JavaRDD<?> rows, int tasks) {
        return rows.getNumPartitions() % Math.max(1, tasks) != 0 || isShuffled(rows.rdd());
    }

    private static boolean isShuffled(RDD<?> rows) {
        return JavaConverters.asJavaCollection(rows.dependencies()).stream()
                .anyMatch(parent -> parent instanceof ShuffleDependency || isShuffled(parent.rdd()));
    }

    /** As many rows, of the same layout and size. */
    public Rows with(JavaRDD<InternalRow> others) {
        return new Rows(spark, others, layout, taskRanges, count, deletes, size);
    }

    /** Rows that are read from a table, and so have only their columns. */
    public static Rows ofTable(Dataset<Row> rows, TableLayout layout) {
        Dataset<Row> ordered =
                rows.select(Datasets.columns(List.of(layout.columns().fieldNames())));
        return new Rows(rows.sparkSession(), Datasets.rows(ordered), layout, List.of(), 0);
    }
}
