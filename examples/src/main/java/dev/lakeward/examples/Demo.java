package dev.lakeward.examples;

import dev.lakeward.testkit.Capture;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.DeltaSpark;
import dev.lakeward.testkit.DuckDb;
import dev.lakeward.testkit.ReaderSpark;
import dev.lakeward.testkit.ThriftMetastore;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs five of the examples through the real bin/ingest, and shows what readers then see. */
public final class Demo {
    private final Path folder;
    private final Path lake;
    private final Map<String, String> environment;

    private Demo(Shop shop) {
        folder = shop.stage().folder();
        lake = folder.resolve("lake");
        environment = shop.environment(lake);
    }

    public static void main(String[] args) {
        heading("Starting Kafka, a schema registry and a Hive metastore on loopback");
        Stage.exitAfter(stage -> {
            try (ThriftMetastore metastore = new ThriftMetastore(stage.folder().resolve("metastore"))) {
                Shop shop = new Shop(stage);
                shop.fill();
                Demo demo = new Demo(shop);
                demo.environment.put("METASTORE", metastore.uri());
                if (List.of(args).contains("--page")) {
                    demo.page();
                    return;
                }
                SparkSession reader = ReaderSpark.start(
                        stage.folder(),
                        metastore.uri(),
                        Map.of(
                                "spark.sql.catalog.iceberg",
                                "org.apache.iceberg.spark.SparkCatalog",
                                "spark.sql.catalog.iceberg.type",
                                "hive"));
                demo.database(reader);
                demo.delta(DeltaSpark.beside(reader));
                demo.clickstream(reader);
                demo.events(reader);
                demo.changes(reader);
                reader.stop();
                heading("To see the status page of a running job, run bin/demo --page");
            }
        });
    }

    /** The job runs until it is stopped. */
    private void page() {
        try (Child job = start("database-to-iceberg", "--continuous", "--hoodie-conf", "ingest.http.port=0")) {
            job.awaitThat("it commits", () -> job.err().contains(": committed "));
            heading("Open " + StringUtils.substringBetween(job.err(), "shows its status at ", "\n")
                    + " in a browser. Ctrl-C ends the demo.");
            job.handle().onExit().join();
        }
    }

    private void events(SparkSession reader) {
        print(start("events-to-hive").succeed());
        heading("The files");
        DuckDb.files(lake.resolve("web")).forEach(file -> System.out.println(lake.relativize(file)));
        for (String sql : List.of(
                "SHOW PARTITIONS web.clicks",
                "SHOW PARTITIONS web.payments",
                "SELECT * FROM web.clicks WHERE id BETWEEN 1498 AND 1501 ORDER BY id",
                "SELECT country, count(*) AS payments, sum(amount) AS total FROM web.payments GROUP BY 1 ORDER BY 1")) {
            heading("Spark SQL, through the metastore: " + sql);
            reader.sql(sql).show(false);
        }
        print(start("events-to-hive", "status").succeed());
    }

    private void clickstream(SparkSession reader) {
        print(start("clickstream").succeed());
        for (String sql : List.of(
                "SHOW TABLES IN iceberg.site",
                "SELECT * FROM iceberg.site.events_purchase ORDER BY id LIMIT 3",
                "SELECT count(*) AS views, count(DISTINCT id) AS ids FROM iceberg.site.events_page_view",
                "SHOW TBLPROPERTIES iceberg.site.events_search ('lakeward.complete-through')")) {
            heading("Spark SQL, through Iceberg's Hive catalog: " + sql);
            reader.sql(sql).show(false);
        }
    }

    private void changes(SparkSession reader) {
        try (Child job = start("mysql-cdc-to-hudi")) {
            job.awaitThat("it commits", () -> job.err().contains(": committed "));
            job.terminate();
            print(job.succeed());
        }
        Dataset<Row> orders = reader.read()
                .format("hudi")
                .load(lake.resolve("inventory/orders").toString());
        heading("Hudi's reader: inventory.orders");
        orders.select("order_number", "order_date", "purchaser", "quantity", "product_id")
                .orderBy("order_number")
                .show(5, false);
        requireEqual(Shop.MYSQL.tables().get(0), orders);
    }

    private void database(SparkSession reader) {
        // The other examples' lake gets a Hudi table of one of these names.
        environment.put("LAKE", folder.resolve("iceberg").toString());
        print(start("database-to-iceberg").succeed());
        environment.put("LAKE", lake.toString());
        for (String sql : List.of(
                "SHOW TABLES IN iceberg.inventory",
                "SELECT order_number, order_date, quantity, _cdc_op FROM iceberg.inventory.orders ORDER BY 1 LIMIT 5")) {
            heading("Spark SQL, through Iceberg's Hive catalog: " + sql);
            reader.sql(sql).show(false);
        }
        Shop.MYSQL.tables().forEach(table -> requireEqual(table, reader.table("iceberg.inventory." + table.table())));
    }

    private void delta(SparkSession reader) {
        print(start("database-to-delta").succeed());
        String sql = "SELECT order_number, order_date, quantity, _cdc_op FROM osci.orders ORDER BY 1 LIMIT 5";
        heading("Spark SQL, with delta-spark: " + sql);
        reader.withActive(() -> {
            reader.sql(sql).show(false);
            requireEqual(Shop.MYSQL.tables().get(0), reader.table("osci.orders"));
            return null;
        });
    }

    private static void requireEqual(Capture.Table source, Dataset<Row> rows) {
        List<String> differences = Shop.MYSQL.differences(source, rows);
        if (!differences.isEmpty()) {
            throw new IllegalStateException(source.table() + " differs from the database: " + differences);
        }
        System.out.println("The " + rows.count() + " rows of " + source.table()
                + " equal those of the MySQL table, cell for cell.");
    }

    private Child start(String example, String... arguments) {
        heading("examples/" + example + "/run " + String.join(" ", arguments));
        return Child.start(
                folder,
                environment,
                Stream.concat(
                                Stream.of(Child.home()
                                        .resolve("examples/" + example + "/run")
                                        .toString()),
                                Arrays.stream(arguments))
                        .toList());
    }

    private static void print(Child job) {
        System.out.print(job.err() + "\n" + job.out());
    }

    private static void heading(String text) {
        System.out.println("\n== " + text);
    }
}
