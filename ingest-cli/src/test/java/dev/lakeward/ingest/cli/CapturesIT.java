package dev.lakeward.ingest.cli;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Capture;
import dev.lakeward.testkit.SchemaRegistry;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A CDC table equals its source database. */
class CapturesIT {
    private final Lake lake = new Lake();

    @ParameterizedTest
    @CsvSource({"mysql,    COPY_ON_WRITE, false, 1, 100000", "postgres, MERGE_ON_READ, true,  1, 100000"})
    void tablesEqualTheDatabase(String database, String type, boolean json, int partitions, String limit) {
        Capture capture = new Capture(database);
        try (SchemaRegistry registry = new SchemaRegistry()) {
            produce(capture, registry, json, partitions);
            lake.run("--table-type", type, "--source-limit", limit).succeeds();
        }
        capture.tables()
                .forEach(table -> assertThat(capture.differences(table, lake.hudi(table.table())))
                        .as(table.table())
                        .isEmpty());
    }

    @ParameterizedTest
    @CsvSource({"mysql, 3, false, 1, 100000", "postgres, 2, false, 3, 90"})
    void icebergTablesEqualTheDatabase(String database, int version, boolean json, int partitions, String limit) {
        Capture capture = new Capture(database);
        try (SchemaRegistry registry = new SchemaRegistry()) {
            produce(capture, registry, json, partitions);
            lake.common("ingest.format=iceberg", "iceberg.table.format-version=" + version)
                    .run("--source-limit", limit)
                    .succeeds();
        }
        capture.tables()
                .forEach(table -> assertThat(capture.differences(
                                table, IcebergTables.HIVE.session(lake).table(lake.name(table.table()))))
                        .as(table.table())
                        .isEmpty());
    }

    void deltaTablesEqualTheDatabase(String database, boolean hasVectors, boolean json, int partitions, String limit) {
        Capture capture = new Capture(database);
        try (SchemaRegistry registry = new SchemaRegistry()) {
            produce(capture, registry, json, partitions);
            lake.common("ingest.format=delta", "delta.table.delta.enableDeletionVectors=" + hasVectors)
                    .run("--source-limit", limit)
                    .succeeds();
        }
        SparkSession delta = DeltaTables.session();
        for (Capture.Table table : capture.tables()) {
            assertThat(delta.<List<String>>withActive(
                            () -> capture.differences(table, delta.table(lake.name(table.table())))))
                    .as(table.table())
                    .isEmpty();
        }
    }

    @Test
    void intoOrcATopicIsAChangeLog() {
        Capture capture = new Capture("mysql");
        try (SchemaRegistry registry = new SchemaRegistry()) {
            produce(capture, registry, false, 1);
            lake.run(
                            "--hoodie-conf",
                            "ingest.format=orc",
                            "--op",
                            "insert",
                            "--hoodie-conf",
                            "ingest.kafka.columns=offset")
                    .succeeds();
        }
        assertThat(capture.tables().stream()
                        .flatMap(table -> lake.select(table.table(), "_change_operation_type").stream())
                        .collect(groupingBy(letter -> letter, counting())))
                .isEqualTo(Map.of("r", 134L, "c", 332L, "u", 370L, "d", 167L, "t", 1L));
        // The last event of each key that was not deleted is the database's row.
        Capture.Table products = capture.tables().stream()
                .filter(table -> table.table().equals("products"))
                .findFirst()
                .orElseThrow();
        Dataset<Row> latest = Stack.SPARK
                .newSession()
                .sql("SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY " + String.join(",", products.key())
                        + " ORDER BY _kafka_offset DESC) AS age FROM " + lake.name("products")
                        + ") WHERE age = 1 AND _change_operation_type <> 'd'");
        assertThat(Stack.inUtc(() -> capture.differences(products, latest))).isEmpty();
    }

    private void produce(Capture capture, SchemaRegistry registry, boolean json, int partitions) {
        if (!json) {
            capture.register(registry, lake.db);
        }
        lake.common("schema.registry.url=" + registry.url(), "ingest.source=debezium");
        for (Capture.Table table : capture.tables()) {
            Stack.BROKER.create(lake.db + table.topic(), partitions);
            lake.table(
                    table.table(),
                    "ingest.topic=" + lake.db + table.topic(),
                    "ingest.partition.by=" + table.partition());
        }
        Stack.BROKER.send(capture.records(lake.db, json).stream());
    }
}
