package dev.lakeward.testkit;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;

/** A real database server on loopback, whose tables are in the schema {@value #SCHEMA}, and which Debezium can follow. */
public abstract class SourceDatabase implements AutoCloseable {
    public static final String SCHEMA = "shop";

    private final Driver driver;
    private final String url;

    /** The JDBC driver is the one that comes with Debezium's connector. */
    SourceDatabase(String driverClass, String url) {
        URL[] jars = Arrays.stream(ConnectWorker.classPath().split(File.pathSeparator))
                .map(jar -> Unchecked.get(() -> Path.of(jar).toUri().toURL()))
                .toArray(URL[]::new);
        ClassLoader loader = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader());
        this.driver = Unchecked.get(() -> loader.loadClass(driverClass)
                .asSubclass(Driver.class)
                .getConstructor()
                .newInstance());
        this.url = url;
    }

    /** What Debezium's connector needs to follow the schema, and to name its topics {@code <topicPrefix>.shop.<table>}. */
    public abstract Map<String, String> connectorSettings(String topicPrefix, Broker broker);

    /** The type of a date and time that has no zone. */
    public abstract String dateTimeType();

    /** The clause of {@code ALTER TABLE} that gives a column another type. */
    public abstract String changeType(String column, String type);

    /** The clause of {@code ALTER TABLE} that drops the table's primary key. */
    public abstract String dropPrimaryKey(String table);

    @Override
    public abstract void close();

    public String jdbcUrl() {
        return url;
    }

    public Connection connect() throws SQLException {
        return driver.connect(url, new Properties());
    }

    /** Runs each statement in a transaction of its own. */
    public void execute(String... statements) {
        Unchecked.run(() -> {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement()) {
                for (String sql : statements) {
                    statement.execute(sql);
                }
            }
        });
    }

    /** Each row as its cells, joined by |. */
    public List<String> rows(String query) {
        return Unchecked.get(() -> {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement();
                    ResultSet result = statement.executeQuery(query)) {
                List<String> rows = new ArrayList<>();
                while (result.next()) {
                    StringJoiner row = new StringJoiner("|");
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        row.add(result.getString(column));
                    }
                    rows.add(row.toString());
                }
                return rows;
            }
        });
    }

    final void awaitStart(Child server) {
        server.awaitThat("the database takes connections", () -> {
            try (Connection connection = connect()) {
                return connection.isValid(5);
            } catch (SQLException starting) {
                return false;
            }
        });
    }
}
