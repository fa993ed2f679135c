package dev.lakeward.examples.bench;

import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;

/** The history that a user would write: Spark's Kafka source, and in foreachBatch one MERGE INTO that ends versions and adds the next. */
public final class HandWrittenHistory {
    private static final String CREATE = """
            CREATE TABLE IF NOT EXISTS %s (%s, _valid_from timestamp, _valid_to timestamp) USING iceberg
            TBLPROPERTIES ('write.merge.mode'='merge-on-read', 'write.parquet.compression-codec'='snappy')
            """;

    /** A key's first change comes twice: once with its key, to end the current version, and once without, to be inserted. */
    private static final String MERGE = """
            MERGE INTO %s t
            USING (WITH versions AS (
                     SELECT after.*, op, timestamp_millis(source.ts_ms) AS _valid_from,
                            timestamp_millis(lead(source.ts_ms) OVER log) AS _valid_to, row_number() OVER log AS n
                     FROM changes WINDOW log AS (PARTITION BY after.id ORDER BY source.pos))
                   SELECT id AS ends, * FROM versions WHERE n = 1 AND op != 'c'
                   UNION ALL SELECT NULL, * FROM versions) s
            ON t.id = s.ends AND t._valid_to IS NULL
            WHEN MATCHED THEN UPDATE SET _valid_to = s._valid_from
            WHEN NOT MATCHED AND s.ends IS NULL THEN INSERT *
            """;

    private HandWrittenHistory() {}

    /** Takes the brokers, the topic and the folder. */
    public static void main(String[] args) throws TimeoutException, StreamingQueryException {
        SparkSession spark = HandWrittenMerge.session(args[2]);
        String table = "lake.bench." + args[1];
        Dataset<Row> changes = HandWritten.records(spark, args[0], args[1])
                .select(HandWritten.decoded(Shape.CDC).as("r"))
                .select("r.*");
        spark.sql(CREATE.formatted(table, changes.select("after.*").schema().toDDL()));
        HandWrittenMerge.run(changes, MERGE.formatted(table), args[2]);
    }
}
