package dev.lakeward.ingest.load;

import static java.util.stream.Collectors.joining;

import dev.lakeward.ingest.compat.Jdbc;
import dev.lakeward.ingest.config.LifeConfig;
import dev.lakeward.ingest.error.Failure;
import java.sql.SQLSyntaxErrorException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.jdbc.JdbcDialect;
import org.apache.spark.sql.jdbc.JdbcDialects;

/** The database of a first load by JDBC: how to connect to it, and what to ask it without Spark. */
record Database(LifeConfig.Initial initial) {
    enum Vendor {
        POSTGRESQL,
        MYSQL,
        OTHER
    }

    /** Without these, the driver would make a boolean of a TINYINT(1) and a date of a YEAR, keep 6 digits of a FLOAT, and ignore the fetch size. */
    private static final Map<String, String> MYSQL_DEFAULTS = Map.of(
            "tinyInt1isBit", "false",
            "yearIsDateType", "false",
            "useCursorFetch", "true",
            "sessionInitStatement", "SET time_zone = '+00:00'");

    private static final Pattern SETS_UTC = Pattern.compile("(?i)time_zone\\s*=\\s*'(\\+0?0:00|UTC)'");

    /** By the vendor's name in a URL, a query that gives a row on a replica. */
    private static final Map<String, String> FINDS_REPLICA = Map.of(
            "postgresql", "SELECT 1 WHERE pg_is_in_recovery() OR EXISTS (SELECT 1 FROM pg_subscription_rel)",
            "mysql", "SELECT 1 FROM DUAL WHERE @@read_only OR @@innodb_read_only",
            "mariadb", "SELECT 1 FROM DUAL WHERE @@read_only OR @@innodb_read_only",
            "sqlserver", "SELECT 1 WHERE DATABASEPROPERTYEX(DB_NAME(), 'Updateability') = 'READ_ONLY'",
            "oracle", "SELECT 1 FROM DUAL WHERE SYS_CONTEXT('USERENV', 'DATABASE_ROLE') <> 'PRIMARY'");

    /** The names in a URL of the databases that have no replica to read from. */
    private static final Set<String> EMBEDDED = Set.of("derby", "duckdb", "h2", "hsqldb", "sqlite");

    Vendor vendor() {
        String url = given().getOrDefault("url", "");
        if (url.startsWith("jdbc:postgresql:")) {
            return Vendor.POSTGRESQL;
        }
        return StringUtils.startsWithAny(url, "jdbc:mysql:", "jdbc:mariadb:") ? Vendor.MYSQL : Vendor.OTHER;
    }

    /** Whether two rows agree in these columns. One statement sees one state of a table that changes, and may need only an index. */
    boolean repeats(List<String> columns) {
        Map<String, String> options = options();
        JdbcDialect dialect = JdbcDialects.get(options.get("url"));
        return finds(options.getOrDefault("prepareQuery", "") + " SELECT 1 FROM " + options.get("dbtable")
                + " GROUP BY " + columns.stream().map(dialect::quoteIdentifier).collect(joining(", "))
                + " HAVING COUNT(*) > 1");
    }

    List<Jdbc.Column> columns() {
        return Jdbc.columnsOf(options());
    }

    /** Whether the database may follow another, and so lack changes which Kafka has. A server that cannot be asked counts as a replica. */
    boolean mayBeReplica() {
        String kind = Objects.toString(StringUtils.substringBetween(given().getOrDefault("url", ""), "jdbc:", ":"));
        String sql = FINDS_REPLICA.get(kind);
        if (sql == null) {
            return !EMBEDDED.contains(kind);
        }
        return finds(sql) || (vendor() == Vendor.MYSQL && mayHaveReplicationSource());
    }

    /** A MySQL replica takes writes by default. Only a user with the right REPLICATION CLIENT can tell it from a primary. */
    private boolean mayHaveReplicationSource() {
        try {
            return finds("SHOW REPLICA STATUS");
        } catch (Failure e) {
            if (ExceptionUtils.indexOfType(e, SQLSyntaxErrorException.class) < 0) {
                throw e;
            }
            // The driver reports a missing right, like a statement that an old server lacks, as a syntax error.
            return true;
        }
    }

    /** Whether it is certain that no connector streams the database's changes. Only PostgreSQL tells that to any user. */
    boolean hasNoConnector() {
        return vendor() == Vendor.POSTGRESQL
                && !finds(
                        "SELECT 1 FROM pg_replication_slots WHERE slot_type = 'logical' AND database = current_database()")
                && !mayBeReplica();
    }

    /** The user's options, and Lakeward's defaults for the others. */
    Map<String, String> options() {
        Map<String, String> options = given();
        // Some drivers would hold a whole result in memory, and Spark would read a wall clock in the zone of its JVM.
        options.putIfAbsent("fetchsize", "10000");
        options.putIfAbsent("preferTimestampNTZ", "true");
        if (vendor() == Vendor.POSTGRESQL) {
            // Java's DriverManager does not see a driver that came by --jars.
            options.putIfAbsent("driver", "org.postgresql.Driver");
        }
        if (vendor() == Vendor.MYSQL) {
            MYSQL_DEFAULTS.forEach(options::putIfAbsent);
            if (!SETS_UTC.matcher(options.getOrDefault("sessionInitStatement", ""))
                    .find()) {
                throw Failure.fault(
                        "ingest.initial.option.sessionInitStatement must also set time_zone = '+00:00', since MySQL's TIMESTAMP values would otherwise be read in another zone");
            }
        }
        // Spark cuts only a table into parts.
        if (options.containsKey("query") && !options.containsKey("dbtable")) {
            options.put("dbtable", "(" + options.remove("query") + ") lakeward_rows");
        }
        return options;
    }

    private Map<String, String> given() {
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        options.putAll(initial.options());
        return options;
    }

    private boolean finds(String sql) {
        try {
            return Jdbc.finds(options(), sql);
        } catch (Exception e) {
            throw Failure.inUsersCode("reading ingest.initial.format=" + initial.format(), e);
        }
    }
}
