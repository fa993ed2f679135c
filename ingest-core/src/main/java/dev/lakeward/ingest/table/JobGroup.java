package dev.lakeward.ingest.table;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.spark.SparkHost;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;

/** Runs the Spark jobs of a commit that has no streaming query in the table's pool, and so that {@link #cancel} can end them. */
final class JobGroup {
    private final String table;
    private final SparkHost spark;
    private final String id = UUID.randomUUID().toString();
    private volatile @Nullable SparkContext running;

    JobGroup(TableName table, SparkHost spark) {
        this.table = table.toString();
        this.spark = spark;
    }

    <T> T run(Supplier<T> jobs) {
        SparkContext context = spark.get().spark().sparkContext();
        context.setLocalProperty("spark.scheduler.pool", table);
        context.setJobGroup(id, table, true);
        running = context;
        try {
            return jobs.get();
        } finally {
            running = null;
            context.clearJobGroup();
        }
    }

    void cancel() {
        Optional.ofNullable(running).ifPresent(context -> context.cancelJobGroup(id));
    }
}
