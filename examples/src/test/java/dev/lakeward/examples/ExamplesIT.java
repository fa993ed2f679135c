package dev.lakeward.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.DuckDb;
import dev.lakeward.testkit.ReaderSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each example runs as it stands. The demo covers five of them. */
class ExamplesIT {
    private static final Stage STAGE = Stage.start();
    private static final Shop SHOP = new Shop(STAGE);

    /** One click is garbage, and the streamer's job has a flag and keys that do nothing there either. */
    private static final String[] TRUE_WARNINGS = {
        "set 1 bad records aside", "--target-table: has no effect", "sync is off"
    };

    @TempDir
    Path folder;

    @BeforeAll
    static void fill() {
        SHOP.fill();
    }

    @AfterAll
    static void stop() {
        STAGE.close();
    }

    @Test
    void theDemoShowsRowsFilesAndPartitions() {
        assertThat(run(Map.of(), Child.home().resolve("bin/demo").toString()).out())
                .contains(
                        "web/clicks/day=2024-03-01/ingest_clicks_0_0_499.parquet",
                        "|day=2024-03-03|",
                        "|country=JP|",
                        "|1500|2024-03-02 12:00:00",
                        "sync is off",
                        "|events_search ",
                        "|280  |280|",
                        "|2024-03-01T03:14:30Z|",
                        "through Iceberg's Hive catalog",
                        "with delta-spark",
                        "rows of stock_levels equal those of the MySQL table, cell for cell");
    }

    @Test
    @Tag("slow")
    void sixLinesLoadAWholeDatabase() throws IOException {
        run(
                SHOP.environment(folder),
                Child.home().resolve("examples/whole-database/run").toString());
        try (SparkSession reader = ReaderSpark.start(folder, "", Map.of())) {
            Shop.MYSQL
                    .tables()
                    .forEach(table -> assertThat(Shop.MYSQL.differences(
                                    table,
                                    reader.read()
                                            .format("hudi")
                                            .load(folder.resolve("inventory/" + table.table())
                                                    .toString())))
                            .isEmpty());
        }
    }

    @Test
    @Tag("slow")
    void eventsWithNoSchemaGetColumns() {
        run(
                SHOP.environment(folder),
                Child.home().resolve("examples/schemaless-events/run").toString());
        Path table = folder.resolve("app/events");
        assertThat(DuckDb.query(table, "SELECT count(*), count(t.user.plan), sum(cardinality(cart)), max(qty) FROM t"))
                .containsExactly(Shop.EVENTS + "|" + Shop.EVENTS / 2 + "|" + Shop.EVENTS + "|many");
        assertThat(table.resolve("day=2024-03-02")).isDirectory();
    }

    @Test
    @Tag("slow")
    void shardsFeedOneTable() throws IOException {
        List<String> shards = List.of("east", "west");
        SHOP.fillShards(shards);
        run(
                SHOP.environment(folder),
                Child.home().resolve("examples/sharded-database/run").toString());
        try (SparkSession reader = ReaderSpark.start(folder, "", Map.of())) {
            Dataset<Row> orders = reader.read()
                    .format("iceberg")
                    .load(folder.resolve("inventory/orders").toString());
            for (String shard : shards) {
                assertThat(Shop.MYSQL.differences(
                                Shop.MYSQL.tables().get(0),
                                orders.where(orders.col("_source_topic").startsWith(shard))))
                        .isEmpty();
            }
        }
    }

    @Test
    void theReleaseRunsACatchUpFromAPathWithSpaces() throws IOException {
        Path target = Release.unpack(folder);
        Path lake = folder.resolve("my lake");
        String example = target.resolve("examples/scheduled-catch-up/run").toString();
        run(SHOP.environment(lake), example);
        assertThat(DuckDb.query(lake.resolve("nightly/clicks"), "SELECT count(DISTINCT id), count(*) FROM t"))
                .containsExactly(Shop.CLICKS + "|" + Shop.CLICKS);
        assertThat(lake.resolve("nightly/clicks/day=2024-03-02/_SUCCESS")).exists();
        assertThat(folder.resolve("metastore_db")).isDirectory();
        assertThat(run(SHOP.environment(lake), example, "status", "--json").out())
                .startsWith("[")
                .contains("\"lag\" : 0", "\"deadLetters\" : 1");
        assertThat(run(Map.of(), target.resolve("bin/ingest").toString(), "--version")
                        .out())
                .matches("lakeward \\d+\\.\\d+\\.\\d+\n");
    }

    @Test
    void anApplicationEmbedsTheJob() {
        Child application = run(
                SHOP.environment(folder),
                Child.java(
                                "-Dspark.master=local[2]",
                                "-Dspark.ui.enabled=false",
                                Embedded.class.getName(),
                                Child.home()
                                        .resolve("examples/scheduled-catch-up/common.properties")
                                        .toString(),
                                folder.resolve("lake").toString())
                        .toArray(String[]::new));
        assertThat(application.out()).contains("nightly.clicks: " + Shop.CLICKS + " rows");
    }

    private Child run(Map<String, String> environment, String... command) {
        Child child = Child.start(folder, environment, List.of(command)).succeed();
        assertThat((child.out() + child.err()).lines().filter(line -> line.contains("Z WARN ")))
                .allSatisfy(warning -> assertThat(warning).containsAnyOf(TRUE_WARNINGS));
        return child;
    }
}
