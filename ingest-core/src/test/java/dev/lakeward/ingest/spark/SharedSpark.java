package dev.lakeward.ingest.spark;

import org.apache.spark.sql.SparkSession;

/** The one session of this module's tests. */
public final class SharedSpark {
    private static SparkSession spark;

    private SharedSpark() {}

    public static SparkSession get() {
        if (spark == null) {
            spark = SparkSession.builder()
                    .master("local[2,2]")
                    .config("spark.ui.enabled", "false")
                    .config("spark.driver.host", "127.0.0.1")
                    .config("spark.driver.bindAddress", "127.0.0.1")
                    .config("spark.sql.shuffle.partitions", "2")
                    .config("spark.sql.session.timeZone", "UTC")
                    .getOrCreate();
        }
        return spark;
    }
}
