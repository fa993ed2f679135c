package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Unchecked;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** The database behind a topic of changes, in this process. Like a real one, it has each change before Kafka does. */
final class ChaosSource {
    /** No event tells of this row. */
    private static final int UNTOLD = 999;

    private final Lake lake;
    private final String table;
    private final String url;

    ChaosSource(Lake lake, String table) {
        this.lake = lake;
        this.table = table;
        this.url = "jdbc:derby:memory:" + lake.db + table + ";create=true";
        execute("CREATE TABLE t (id int PRIMARY KEY, part varchar(8), f0 varchar(20))");
        put(UNTOLD, "p0", "untold");
    }

    void put(int id, String part, String value) {
        execute("DELETE FROM t WHERE id = " + id, "INSERT INTO t VALUES (%d, '%s', '%s')".formatted(id, part, value));
    }

    void delete(int id) {
        execute("DELETE FROM t WHERE id = " + id);
    }

    /** While both change, the audit must name the row that no event tells of, and no other. */
    void assertAuditFindsOnlyTheUntoldRow() {
        List<String> words = new ArrayList<>(List.of("audit", "--source", "--tables", lake.name(table)));
        for (String setting : List.of("format=jdbc", "option.url=" + url, "option.dbtable=t")) {
            words.addAll(List.of("--hoodie-conf", "ingest.initial." + setting));
        }
        String report = lake.run(words.toArray(String[]::new)).fails().out();

        assertThat(report.lines().filter(line -> line.matches(".*: (missing|extra|changed)\\b.*")))
                .as(report)
                .containsExactly(
                        lake.name(table) + ": missing: id=" + UNTOLD + " is in the source and not in the table");
    }

    /** The statements are one transaction. */
    private void execute(String... statements) {
        Unchecked.run(() -> {
            try (Connection connection = DriverManager.getConnection(url);
                    Statement statement = connection.createStatement()) {
                connection.setAutoCommit(false);
                for (String sql : statements) {
                    statement.execute(sql);
                }
                connection.commit();
            }
        });
    }
}
