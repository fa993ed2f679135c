package dev.lakeward.ingest.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.DeltaSpark;
import dev.lakeward.testkit.ReaderSpark;
import dev.lakeward.testkit.Unchecked;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;

/** Reaches a test's Delta tables as another engine would: through delta-spark. */
final class DeltaTables {
    private static final SparkSession SPARK = DeltaSpark.beside(Stack.SPARK);

    private DeltaTables() {}

    /** A table that is only a folder. */
    static FormatFixture fixture(String... more) {
        return new FormatFixture(
                Stream.concat(Stream.of("ingest.format=delta", "ingest.sync=false"), Arrays.stream(more))
                        .toList(),
                DeltaTables::rows);
    }

    static List<String> rows(Lake lake, String table, String columns) {
        return sql(lake, "SELECT " + columns + " FROM <" + table + ">");
    }

    /** Runs SQL in which {@code <t>} is the folder of the table t. */
    static List<String> sql(Lake lake, String statement) {
        String text = Pattern.compile("<(\\w+)>(?= |$|\\))")
                .matcher(statement)
                .replaceAll(table -> "delta.`" + lake.path(table.group(1)) + "`");
        // A test may have put another table in the folder.
        DeltaLog.clearCache();
        SparkSession session = session();
        return session.withActive(() -> {
            Dataset<Row> result = session.sql(text);
            return result.columns().length == 0 ? List.of() : ReaderSpark.rows(result);
        });
    }

    static void checkpoint(Lake lake, String table) {
        DeltaLog.clearCache();
        SparkSession session = session();
        session.withActive(() -> {
            DeltaLog.forTable(session, lake.path(table).toString()).checkpoint();
            return null;
        });
    }

    static SparkSession session() {
        return SPARK.newSession();
    }

    /** The actions of one kind in all commits that the log has, oldest first. */
    static List<JsonNode> actions(Lake lake, String table, String kind) {
        return logFiles(lake, table).stream()
                .filter(file -> file.getFileName().toString().matches("\\d+\\.json"))
                .flatMap(file -> Unchecked.get(() -> Files.readAllLines(file)).stream())
                .map(line -> Json.read(line, JsonNode.class).get(kind))
                .filter(Objects::nonNull)
                .toList();
    }

    static List<Path> logFiles(Lake lake, String table) {
        return FileUtils.listFiles(lake.path(table).resolve("_delta_log").toFile(), null, false).stream()
                .map(File::toPath)
                .sorted()
                .toList();
    }
}
