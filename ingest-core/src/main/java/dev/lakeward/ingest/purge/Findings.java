package dev.lakeward.ingest.purge;

import dev.lakeward.ingest.sink.table.task.Tasks;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.api.java.JavaRDD;

/** Brings what tasks have found to the driver, and stops as soon as that is too much. */
final class Findings {
    private Findings() {}

    static <T> List<T> collect(JavaRDD<T> found, ToLongFunction<T> size) {
        List<T> all = new ArrayList<>();
        long total = 0;
        int tasksAtOnce = 4 * found.context().defaultParallelism();
        for (int task = 0; task < found.getNumPartitions(); task += tasksAtOnce) {
            List<T> some = Tasks.collect(found, task, Math.min(task + tasksAtOnce, found.getNumPartitions()));
            total += some.stream().mapToLong(size).sum();
            Subject.requireFew(total);
            all.addAll(some);
        }
        return all;
    }
}
