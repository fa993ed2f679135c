package dev.lakeward.ingest.sink.table.task;

import static java.util.stream.Collectors.toCollection;

import dev.lakeward.ingest.compat.Rdds;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.SparkSession;

/**
 * Runs work in Spark's tasks. Its objects travel in Java's own serialization, because the job's Kryo, if it has one,
 * cannot carry records or immutable collections.
 */
public final class Tasks {
    private Tasks() {}

    /** One task for each share. */
    public static <I, O> JavaRDD<O> over(SparkSession spark, List<List<I>> shares, FlatMapFunction<List<I>, O> work) {
        List<byte[]> packed = shares.stream().map(Tasks::pack).collect(toCollection(ArrayList::new));
        JavaRDD<byte[]> tasks =
                JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(packed, Math.max(1, packed.size()));
        return Rdds.map(
                tasks, share -> share.hasNext() ? work.call(unpack(share.next())) : Collections.emptyIterator());
    }

    /** Runs one task for each share now, and returns the result for each item, in their order. */
    public static <I, O> List<O> map(SparkSession spark, List<List<I>> shares, Function<I, O> work) {
        if (shares.isEmpty()) {
            return List.of();
        }
        return collect(over(spark, shares, share -> {
            List<O> results = new ArrayList<>();
            for (I item : share) {
                results.add(work.call(item));
            }
            return results.iterator();
        }));
    }

    public static <T> List<T> collect(JavaRDD<T> results) {
        return collect(results, 0, results.getNumPartitions());
    }

    /** The results of the tasks with these numbers. */
    public static <T> List<T> collect(JavaRDD<T> results, int from, int until) {
        return Rdds.collect(
                        Rdds.map(
                                results,
                                some -> List.of(pack(IteratorUtils.toList(some)))
                                        .iterator()),
                        from,
                        until)
                .stream()
                .flatMap(bytes -> Tasks.<T>unpack(bytes).stream())
                .toList();
    }

    /** Cuts the items, in their order, into shares of about this weight. */
    public static <T> List<List<T>> shares(Collection<T> items, ToLongFunction<T> weight, long perShare) {
        List<List<T>> shares = new ArrayList<>();
        long filled = perShare;
        for (T item : items) {
            if (filled >= perShare) {
                shares.add(new ArrayList<>());
                filled = 0;
            }
            shares.get(shares.size() - 1).add(item);
            filled += weight.applyAsLong(item);
        }
        return shares;
    }

    static byte[] pack(List<?> items) {
        return SerializationUtils.serialize(new ArrayList<>(items));
    }

    /** A library's own method would not find Lakeward's classes where that library is among Spark's jars. */
    @SuppressWarnings("unchecked")
    static <T> List<T> unpack(byte[] bytes) {
        try (ObjectInputStream in =
                new ClassLoaderObjectInputStream(Tasks.class.getClassLoader(), new ByteArrayInputStream(bytes))) {
            return (List<T>) in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException("cannot read what passed between the driver and a task", e);
        }
    }
}
