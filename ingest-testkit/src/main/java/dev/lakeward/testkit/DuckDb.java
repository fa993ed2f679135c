package dev.lakeward.testkit;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A reader of Parquet that shares no code with Lakeward or Spark. */
public final class DuckDb {
    private DuckDb() {}

    /** The committed data files under a folder, as readers see them. */
    public static List<Path> files(Path table) {
        File[] children = table.toFile().listFiles();
        return Stream.ofNullable(children)
                .flatMap(Arrays::stream)
                .filter(child -> !child.getName().matches("[._](?!_HIVE).*"))
                .flatMap(child -> child.isDirectory() ? files(child.toPath()).stream() : Stream.of(child.toPath()))
                .sorted()
                .toList();
    }

    /** Runs a query in which {@code t} is the table, and gives each row as its cells joined by |. A table with no files has no rows. */
    public static List<String> query(Path table, String sql) {
        return query(files(table), sql);
    }

    /** All rows of one file, wherever it lies. */
    public static List<String> rowsOf(Path file) {
        return query(List.of(file), "FROM t");
    }

    private static List<String> query(List<Path> files, String sql) {
        return files.isEmpty()
                ? List.of()
                : Unchecked.get(() -> {
                    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                            Statement statement = connection.createStatement()) {
                        statement.execute(
                                "SET autoinstall_known_extensions=false; SET TimeZone='UTC'; CREATE VIEW t AS FROM read_parquet(["
                                        + files.stream()
                                                .map(file ->
                                                        "'" + file.toString().replace("'", "''") + "'")
                                                .collect(joining(","))
                                        + "], union_by_name=true, hive_partitioning=true)");
                        List<String> rows = new ArrayList<>();
                        try (ResultSet result =
                                statement.executeQuery("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (" + sql + ")")) {
                            while (result.next()) {
                                rows.add(IntStream.rangeClosed(
                                                1, result.getMetaData().getColumnCount())
                                        .mapToObj(i -> Unchecked.get(() -> String.valueOf(result.getString(i))))
                                        .collect(joining("|")));
                            }
                        }
                        return rows;
                    }
                });
    }
}
