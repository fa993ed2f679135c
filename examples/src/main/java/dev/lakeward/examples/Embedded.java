package dev.lakeward.examples;

import dev.lakeward.ingest.Lakeward;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Runs Lakeward inside a Spark application of one's own. It takes the common properties file and the lake's path. */
public final class Embedded {
    private Embedded() {}

    public static void main(String[] args) {
        SparkSession spark = SparkSession.builder().appName("mine").getOrCreate();
        List<Lakeward.Result> results;
        try (Lakeward job = Lakeward.create(spark, args[0], Map.of("ingest.base.path.prefix", args[1]))) {
            results = job.run();
        }
        results.forEach(table ->
                System.out.println(table.table() + ": " + table.problem().orElse(table.rows() + " rows")));
        spark.stop();
    }
}
