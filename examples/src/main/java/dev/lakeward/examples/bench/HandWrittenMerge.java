package dev.lakeward.examples.bench;

import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** The upsert that a user would write: Spark's Kafka source, and in foreachBatch a MERGE INTO a merge-on-read Iceberg table. */
public final class HandWrittenMerge {
    private static final String CREATE = """
            CREATE TABLE IF NOT EXISTS %s (%s) USING iceberg PARTITIONED BY (day)
            TBLPROPERTIES ('write.merge.mode'='merge-on-read', 'write.parquet.compression-codec'='snappy')
            """;

    /** MERGE refuses two changes of one row, so the last of each key is chosen first. */
    static final String MERGE = """
            MERGE INTO %s t
            USING (SELECT r.* FROM (
                     SELECT r, row_number() OVER (PARTITION BY r.id ORDER BY offset DESC) AS n FROM changes)
                   WHERE n = 1) s
            ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET *
            WHEN NOT MATCHED THEN INSERT *
            """;

    private HandWrittenMerge() {}

    /** Takes the brokers, the topic and the folder. */
    public static void main(String[] args) throws TimeoutException, StreamingQueryException {
        SparkSession spark = session(args[2]);
        String table = "lake.bench." + args[1];
        Dataset<Row> changes = HandWritten.records(spark, args[0], args[1])
                .select(HandWritten.decoded(Shape.AVRO).as("r"), functions.col("offset"));
        spark.sql(CREATE.formatted(table, changes.select("r.*").schema().toDDL()));
        run(changes, MERGE.formatted(table), args[2]);
    }

    static SparkSession session(String folder) {
        return SparkSession.builder()

                // A stream has no adaptive execution, which would merge the default 200 partitions.
                .config("spark.sql.shuffle.partitions", 2)
                .config("spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
                .config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
                .config("spark.sql.catalog.lake.type", "hadoop")
                .config("spark.sql.catalog.lake.warehouse", folder + "/lake")
                .getOrCreate();
    }

    /** Runs the statement on each batch, which it knows as {@code changes}, until the topic is read. */
    static void run(Dataset<Row> changes, String statement, String folder)
            throws TimeoutException, StreamingQueryException {
        run(changes, (batch, number) -> apply(statement, batch), folder);
    }

    static void apply(String statement, Dataset<Row> batch) {
        batch.createOrReplaceTempView("changes");
        batch.sparkSession().sql(statement);
    }

    static void run(Dataset<Row> changes, VoidFunction2<Dataset<Row>, Long> merge, String folder)
            throws TimeoutException, StreamingQueryException {
        changes.writeStream()
                .foreachBatch(merge)
                .option("checkpointLocation", folder + "/checkpoint")
                .trigger(Trigger.AvailableNow())
                .start()
                .awaitTermination();
        changes.sparkSession().stop();
    }
}
