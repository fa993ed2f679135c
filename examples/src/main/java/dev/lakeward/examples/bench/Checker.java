package dev.lakeward.examples.bench;

import static java.util.stream.Collectors.toMap;

import dev.lakeward.testkit.DeltaSpark;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongToIntFunction;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.functions;

/** Proves that tables have every record once, at its version, with every cell right. */
final class Checker {
    private final SparkSession reader;

    /** Several runs are checked against one load, and its checksum takes seconds. */
    private final Map<Load, String> unchanged = new HashMap<>();

    Checker(SparkSession reader) {
        this.reader = reader;
    }

    void check(Path folder, Load load, String format) {
        require(folder, load, format, unchanged.computeIfAbsent(load, unused -> expected(load, id -> 0)));
    }

    void check(Path folder, Load load, String format, LongToIntFunction version) {
        require(folder, load, format, expected(load, version));
    }

    /** Checks the rows of a load's one table, wherever they were read. */
    void check(Dataset<Row> rows, Load load) {
        check(rows, load, id -> 0);
    }

    void check(Dataset<Row> rows, Load load, LongToIntFunction version) {
        require(rows.withColumn("topic", functions.lit(load.topic())), load, expected(load, version));
    }

    /** Checks a history in which each row has had one version or two. */
    void checkHistory(Dataset<Row> rows, Load load, LongToIntFunction version) {
        check(rows.where("_valid_to IS NULL"), load, version);
        check(rows.where("ts < " + Shape.SECOND_VERSIONS_MILLIS), load);
        long ended = rows.where("_valid_to IS NOT NULL").count();
        long updated =
                LongStream.range(0, load.records()).map(version::applyAsInt).sum();
        if (ended != updated) {
            throw new IllegalStateException(ended + " versions have ended, and " + updated + " rows were updated");
        }
    }

    private void require(Path folder, Load load, String format, String expected) {
        if (format.equals("delta")) {
            requireInDelta(folder, load, expected);
            return;
        }
        boolean isPlainFiles = format.equals("parquet") || format.equals("orc");
        require(isPlainFiles ? files(folder, load, format) : tables(reader, folder, load, format), load, expected);
    }

    private void requireInDelta(Path folder, Load load, String expected) {
        // A run may have put another table in the folder.
        DeltaLog.clearCache();
        SparkSession delta = DeltaSpark.beside(reader);
        delta.withActive(() -> {
            require(tables(delta, folder, load, "delta"), load, expected);
            return null;
        });
    }

    private static void require(Dataset<Row> rows, Load load, String expected) {
        Map<String, String> found = rows
                .selectExpr("topic", load.shape().checksumInSql() + " AS checksum")
                .groupBy("topic")
                .agg(functions.expr("concat(count(*), '|', sum(checksum))"))
                .collectAsList()
                .stream()
                .collect(toMap(row -> row.getString(0), row -> row.getString(1)));
        for (String topic : load.topics()) {
            if (!expected.equals(found.get(topic))) {
                throw new IllegalStateException("the table " + topic + " has the count and checksum "
                        + found.getOrDefault(topic, "0|0") + ", and its topic " + expected);
            }
        }
    }

    /** One scan of all tables is much quicker than a scan of each. */
    private Dataset<Row> files(Path folder, Load load, String format) {
        return reader.read()
                .format(format)
                .option("recursiveFileLookup", true)
                .load(load.topics().stream()
                        .map(topic -> Rig.table(folder, topic).toString())
                        .toArray(String[]::new))
                .withColumn(
                        "topic", functions.expr("substring_index(substring_index(input_file_name(), '/', -3), '/', 1)"))
                .withColumn(
                        "day",
                        functions.expr("substring_index(substring_index(input_file_name(), '/day=', -1), '/', 1)"));
    }

    private static Dataset<Row> tables(SparkSession reader, Path folder, Load load, String format) {
        return load.topics().stream()
                .map(topic -> reader.read()
                        .format(format)
                        .load(Rig.table(folder, topic).toString())
                        .withColumn("topic", functions.lit(topic)))
                .reduce(Dataset::unionByName)
                .orElseThrow();
    }

    private static String expected(Load load, LongToIntFunction version) {
        return load.records() + "|"
                + LongStream.range(0, load.records())
                        .parallel()
                        .map(id -> load.shape().checksum(id, version.applyAsInt(id)))
                        .sum();
    }
}
