package dev.lakeward.testkit;

import io.delta.sql.DeltaSparkSessionExtension;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** delta-spark, as another engine that reads and changes Delta tables. */
public final class DeltaSpark {
    /** Delta's SQL and catalog, with one partition for a table's list of files in place of 50. */
    public static final Map<String, String> SETTINGS = Map.of(
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.databricks.delta.snapshotPartitions", "1");

    private DeltaSpark() {}

    /** A session on the same Spark. Extensions belong to a session from its start, and the given one stays the default without Delta's. */
    public static SparkSession beside(SparkSession shared) {
        SparkSession.clearActiveSession();
        SparkSession.clearDefaultSession();
        try {
            SparkSession.Builder builder = SparkSession.builder()
                    .withExtensions(new DeltaSparkSessionExtension())
                    .config("spark.databricks.delta.retentionDurationCheck.enabled", "false")
                    .config("spark.sql.sources.parallelPartitionDiscovery.parallelism", "1")
                    .config("spark.sql.codegen.wholeStage", "false")
                    .config("spark.sql.adaptive.enabled", "false");
            SETTINGS.forEach(builder::config);
            return builder.getOrCreate();
        } finally {
            SparkSession.setDefaultSession(shared);
            SparkSession.setActiveSession(shared);
        }
    }
}
