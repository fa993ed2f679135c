package dev.lakeward.ingest.compat;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.Dependency;
import org.apache.spark.HashPartitioner;
import org.apache.spark.Partition;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext$;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import scala.Product2;
import scala.Tuple2;
import scala.collection.JavaConverters;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/**
 * Chunks of bytes that tasks have put into numbered buckets, in Spark's shuffle files. Later jobs read one bucket of one task without
 * touching the others, which no cached RDD allows. If an executor is lost, Spark runs its tasks again.
 */
public final class Shuffle implements AutoCloseable {
    /** Spark takes a chunk for a row, whose length must be a multiple of this. */
    public static final int ALIGNMENT = 8;

    @SuppressWarnings("ArrayRecordComponent") // Handed on to Spark, not shared.
    public record Chunk(int bucket, byte[] bytes) {}

    /** What a reading task can open. */
    @FunctionalInterface
    public interface Buckets {
        /** The chunks in the order in which they were written. Each is valid until the next is asked for, and may have other bytes after its end. */
        Iterator<byte[]> open(int shuffle, int writingTask, int bucket);
    }

    @FunctionalInterface
    public interface Reader<T> extends Serializable {
        Iterator<T> read(int task, Buckets buckets);
    }

    private record Task(int index) implements Partition {}

    private static final class Reading<T> extends RDD<T> {
        private final ShuffleHandle[] handles;
        private final int tasks;
        private final Reader<T> reader;

        Reading(SparkContext context, List<Shuffle> shuffles, int tasks, Reader<T> reader) {
            super(
                    context,
                    JavaConverters.asScalaBuffer(shuffles.stream()
                                    .<Dependency<?>>map(shuffle -> shuffle.dependency)
                                    .toList())
                            .toList(),
                    JavaSparkContext$.MODULE$.fakeClassTag());
            this.handles = shuffles.stream()
                    .map(shuffle -> shuffle.dependency.shuffleHandle())
                    .toArray(ShuffleHandle[]::new);
            this.tasks = tasks;
            this.reader = reader;
        }

        @Override
        public Partition[] getPartitions() {
            return IntStream.range(0, tasks).mapToObj(Task::new).toArray(Partition[]::new);
        }

        @Override
        public scala.collection.Iterator<T> compute(Partition task, TaskContext context) {
            return JavaConverters.asScalaIterator(reader.read(task.index(), (shuffle, writer, bucket) -> {
                scala.collection.Iterator<Product2<Integer, UnsafeRow>> rows = SparkEnv.get()
                        .shuffleManager()
                        .<Integer, UnsafeRow>getReader(
                                handles[shuffle],
                                writer,
                                writer + 1,
                                bucket,
                                bucket + 1,
                                context,
                                context.taskMetrics().createTempShuffleReadMetrics())
                        .read();
                return IteratorUtils.transformedIterator(JavaConverters.asJavaIterator(rows), row ->
                        (byte[]) row._2().getBaseObject());
            }));
        }
    }

    private final SparkContext context;
    private final ShuffleDependency<?, ?, ?> dependency;

    /** Nothing is written until a job reads a bucket. */
    public Shuffle(JavaRDD<Chunk> chunks, int buckets) {
        JavaRDD<Product2<Integer, UnsafeRow>> rows =
                Rdds.map(chunks, some -> IteratorUtils.transformedIterator(some, Shuffle::asRow));
        ClassTag<UnsafeRow> row = ClassTag$.MODULE$.apply(UnsafeRow.class);
        RDD<?> shuffled = new ShuffledRDD<>(
                        rows.rdd(),
                        new HashPartitioner(buckets),
                        ClassTag$.MODULE$.<Integer>apply(Integer.class),
                        row,
                        row)
                .setSerializer(new UnsafeRowSerializer(0, null));
        this.context = chunks.context();
        this.dependency = (ShuffleDependency<?, ?, ?>) shuffled.dependencies().head();
    }

    /** An RDD of so many tasks, which know the shuffles by their places in the list. */
    public static <T> JavaRDD<T> read(SparkContext context, List<Shuffle> shuffles, int tasks, Reader<T> reader) {
        return new Reading<>(context, shuffles, tasks, reader).toJavaRDD();
    }

    /** Deletes the files. */
    @Override
    public void close() {
        if (!context.isStopped() && context.cleaner().isDefined()) {
            context.cleaner().get().doCleanupShuffle(dependency.shuffleId(), false);
        }
    }

    private static Product2<Integer, UnsafeRow> asRow(Chunk chunk) {
        UnsafeRow row = new UnsafeRow(0);
        row.pointTo(chunk.bytes(), chunk.bytes().length);
        return new Tuple2<>(chunk.bucket(), row);
    }
}
