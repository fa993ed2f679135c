package dev.lakeward.testkit;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Spark as a user's queries would run on it: with Hudi's reader, and Hive's client for a metastore. */
public final class ReaderSpark {
    private ReaderSpark() {}

    /** Without a metastore's URI, it has no Hive support. */
    public static SparkSession start(Path folder, String metastore, Map<String, String> more) {
        SparkSession.Builder builder = SparkSession.builder()
                .master("local[2]")
                .config("spark.ui.enabled", "false")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.scheduler.mode", "FAIR")
                .config("spark.sql.shuffle.partitions", "2")
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .config("spark.kryo.registrator", "org.apache.spark.HoodieSparkKryoRegistrar")
                .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString());
        more.forEach(builder::config);
        return (metastore.isEmpty()
                        ? builder
                        : builder.config("spark.hadoop.hive.metastore.uris", metastore)
                                .enableHiveSupport())
                .getOrCreate();
    }

    /** Each row as its cells, cast to text and joined by |. */
    public static List<String> rows(Dataset<Row> result) {
        Dataset<Row> numbered = result.toDF(IntStream.range(0, result.columns().length)
                .mapToObj(i -> "c" + i)
                .toArray(String[]::new));
        return numbered
                .select(Arrays.stream(numbered.columns())
                        .map(name -> functions.col(name).cast("string"))
                        .toArray(Column[]::new))
                .collectAsList()
                .stream()
                .map(row -> row.mkString("|"))
                .toList();
    }
}
