package dev.lakeward.ingest.load;

import dev.lakeward.ingest.compat.Jdbc;
import dev.lakeward.ingest.config.LifeConfig;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/** The database of a first load by JDBC: how to connect to it, and what to ask it without Spark. */
record Database(LifeConfig.Initial initial) {
    enum Vendor {
        POSTGRESQL,
        MYSQL,
        OTHER
    }

    Vendor vendor() {
        String url = given().getOrDefault("url", "");
        if (url.startsWith("jdbc:postgresql:")) {
            return Vendor.POSTGRESQL;
        }
        return StringUtils.startsWithAny(url, "jdbc:mysql:", "jdbc:mariadb:") ? Vendor.MYSQL : Vendor.OTHER;
    }

    List<Jdbc.Column> columns() {
        return Jdbc.of(options());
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
            options.putIfAbsent("sessionInitStatement", "SET time_zone = '+00:00'");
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
}
