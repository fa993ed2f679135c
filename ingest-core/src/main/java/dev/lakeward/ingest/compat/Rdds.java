package dev.lakeward.ingest.compat;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext$;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.PartitionPruningRDD;
import scala.collection.JavaConverters;
import scala.collection.immutable.Range$;
import scala.reflect.ClassTag$;
import scala.runtime.AbstractFunction1;
import scala.runtime.AbstractFunction2;

/**
 * Maps and collects RDDs without Spark's closure cleaner. For each lambda that it is given, the cleaner reads and parses the class file
 * that holds it, which is a large part of a small batch's time. It leaves objects of named classes alone.
 */
public final class Rdds {
    /** Turns the elements of one task, given with the task's number, into others. */
    @FunctionalInterface
    public interface Step<T, U> extends Serializable {
        Iterator<U> apply(int task, Iterator<T> elements) throws Exception;
    }

    private static final class Mapper<T, U>
            extends AbstractFunction2<Object, scala.collection.Iterator<T>, scala.collection.Iterator<U>>
            implements Serializable {
        private final Step<T, U> step;

        Mapper(Step<T, U> step) {
            this.step = step;
        }

        @Override
        public scala.collection.Iterator<U> apply(Object task, scala.collection.Iterator<T> elements) {
            try {
                return JavaConverters.asScalaIterator(
                        step.apply((Integer) task, JavaConverters.asJavaIterator(elements)));
            } catch (Exception e) {
                return ExceptionUtils.rethrow(e);
            }
        }
    }

    private static final class Collector<T>
            extends AbstractFunction2<TaskContext, scala.collection.Iterator<T>, Object[]> implements Serializable {
        @Override
        public Object[] apply(TaskContext task, scala.collection.Iterator<T> elements) {
            return IteratorUtils.toArray(JavaConverters.asJavaIterator(elements));
        }
    }

    private static final class IsBetween extends AbstractFunction1<Object, Object> implements Serializable {
        private final int from;
        private final int until;

        IsBetween(int from, int until) {
            this.from = from;
            this.until = until;
        }

        @Override
        public Object apply(Object task) {
            return (Integer) task >= from && (Integer) task < until;
        }
    }

    private Rdds() {}

    public static <T, U> JavaRDD<U> mapTasks(JavaRDD<T> rdd, Step<T, U> step) {
        return rdd.rdd()
                .mapPartitionsWithIndex(new Mapper<>(step), false, JavaSparkContext$.MODULE$.<U>fakeClassTag())
                .toJavaRDD();
    }

    public static <T, U> JavaRDD<U> map(JavaRDD<T> rdd, FlatMapFunction<Iterator<T>, U> step) {
        return mapTasks(rdd, (task, elements) -> step.call(elements));
    }

    /** Only the tasks with these numbers, which are then numbered from 0. */
    public static <T> JavaRDD<T> someTasks(JavaRDD<T> rdd, int from, int until) {
        return PartitionPruningRDD.create(rdd.rdd(), new IsBetween(from, until)).toJavaRDD();
    }

    public static <T> List<T> collect(JavaRDD<T> rdd) {
        return collect(rdd, 0, rdd.getNumPartitions());
    }

    /** The elements of the tasks with these numbers. */
    @SuppressWarnings("unchecked") // The arrays hold the RDD's elements.
    public static <T> List<T> collect(JavaRDD<T> rdd, int from, int until) {
        Object[][] results = (Object[][]) rdd.context()
                .runJob(
                        rdd.rdd(),
                        new Collector<T>(),
                        Range$.MODULE$.apply(from, until),
                        ClassTag$.MODULE$.<Object[]>apply(Object[].class));
        return (List<T>) Arrays.stream(results).flatMap(Arrays::stream).toList();
    }
}
