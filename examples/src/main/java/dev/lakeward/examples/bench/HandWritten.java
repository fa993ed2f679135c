package dev.lakeward.examples.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.avro.SchemaConverters;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** The job that a user would write: Spark's Kafka source, from_avro or from_json, partitionBy and Spark's file sink or Delta's. */
public final class HandWritten {
    private HandWritten() {}

    /** Takes the brokers, the topics, their shape, the format and the folder. */
    public static void main(String[] args) throws TimeoutException, StreamingQueryException {
        SparkSession spark = args[3].equals("delta")
                ? HandWrittenDeltaMerge.session()
                : SparkSession.builder().getOrCreate();

        List<StreamingQuery> queries = new ArrayList<>();
        for (String topic : args[1].split(",", -1)) {

            queries.add(rows(records(spark, args[0], topic), Shape.valueOf(args[2]))
                    .writeStream()
                    .format(args[3])
                    .partitionBy("day")
                    .option("checkpointLocation", args[4] + "/checkpoints/" + topic)
                    .trigger(Trigger.AvailableNow())
                    .start(args[4] + "/lake/bench/" + topic));
        }
        for (StreamingQuery query : queries) {
            query.awaitTermination();
        }
        spark.stop();
    }

    static Dataset<Row> records(SparkSession spark, String brokers, String topic) {
        return spark.readStream()
                .format("kafka")
                .option("kafka.bootstrap.servers", brokers)
                .option("subscribe", topic)
                .option("startingOffsets", "earliest")
                .load();
    }

    static Column decoded(Shape shape) {
        return shape == Shape.JSON
                ? functions.from_json(
                        functions.col("value").cast("string"),
                        SchemaConverters.toSqlType(shape.schema()).dataType())
                : org.apache.spark.sql.avro.functions.from_avro(
                        functions.expr("substring(value, 6)"), shape.schema().toString());
    }

    private static Dataset<Row> rows(Dataset<Row> records, Shape shape) {
        Dataset<Row> rows = records.select(decoded(shape).as("r"));
        return shape == Shape.DEBEZIUM
                ? rows.selectExpr(
                        "r.op",
                        "r.ts_ms",
                        "r.source.name",
                        "r.source.ts_ms AS made_at",
                        "r.source.file",
                        "r.source.pos",
                        "r.source.row",
                        "r.after.*")
                : rows.select("r.*");
    }
}
