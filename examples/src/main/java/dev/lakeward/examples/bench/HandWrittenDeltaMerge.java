package dev.lakeward.examples.bench;

import dev.lakeward.testkit.DeltaSpark;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQueryException;

/** The upsert of {@link HandWrittenMerge}, into a Delta table with deletion vectors. */
public final class HandWrittenDeltaMerge {
    private static final String CREATE = """
            CREATE TABLE IF NOT EXISTS %s (%s) USING delta PARTITIONED BY (day)
            TBLPROPERTIES ('delta.enableDeletionVectors'='true')
            """;

    private HandWrittenDeltaMerge() {}

    /** Takes the brokers, the topic and the folder. */
    public static void main(String[] args) throws TimeoutException, StreamingQueryException {
        SparkSession spark = session();
        String table = "delta.`" + args[2] + "/lake/bench/" + args[1] + "`";
        Dataset<Row> changes = HandWritten.records(spark, args[0], args[1])
                .select(HandWritten.decoded(Shape.AVRO).as("r"), functions.col("offset"));
        spark.sql(CREATE.formatted(table, changes.select("r.*").schema().toDDL()));
        HandWrittenMerge.run(
                changes,
                (batch, number) -> {
                    // With these, a batch that is repeated after a crash changes nothing.
                    batch.sparkSession().conf().set("spark.databricks.delta.write.txnAppId", "merge");
                    batch.sparkSession().conf().set("spark.databricks.delta.write.txnVersion", number.longValue());
                    HandWrittenMerge.apply(HandWrittenMerge.MERGE.formatted(table), batch);
                },
                args[2]);
    }

    static SparkSession session() {
        SparkSession.Builder builder = SparkSession.builder()
                .config("spark.sql.shuffle.partitions", 2)
                .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension");
        DeltaSpark.SETTINGS.forEach(builder::config);
        return builder.getOrCreate();
    }
}
