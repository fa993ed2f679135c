package dev.lakeward.ingest.cli;

import dev.lakeward.testkit.ConnectWorker;
import dev.lakeward.testkit.MySqlServer;
import dev.lakeward.testkit.PostgresServer;
import dev.lakeward.testkit.SourceDatabase;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** A value that is loaded from a real database is the very one that Debezium sends for it. */
class LoadedValuesTrial {
    /** Each is a type, and a value of it. A table with more than one bit in a column must be refused. */
    private static final String OF_MYSQL = """
            tinyint(1): 2
            tinyint(1): -1
            boolean: true
            tinyint unsigned: 255
            smallint unsigned: 65535
            mediumint: -5
            int unsigned: 4294967295
            bigint unsigned: 9007199254740993
            float: 1234567
            double: 0.1e0 + 0.2e0
            decimal(12,4): 1.5
            year: 2025
            bit(1): 1
            bit(12): 261
            date: '1000-01-01'
            date: '0000-00-00'
            date: '2025-00-00'
            date NOT NULL: '0000-00-00'
            timestamp NULL: '0000-00-00 00:00:00'
            datetime: '0000-00-00 00:00:00'
            datetime NOT NULL: '0000-00-00 00:00:00'
            datetime(6): '2025-03-30 02:30:00.123456'
            timestamp(3) NULL: '2025-03-01 10:00:00.123'
            time: '10:00:01'
            time(6): '100:00:00.5'
            time: '-01:30:00'
            time(2): '-00:00:01.25'
            json: '{"b": [1, 2.5, "x y"], "a": {"c": "é\\\\n"}}'
            enum('a','long'): 'a'
            set('a','b'): 'a'
            char(4): 'ab'
            text: 'é'
            binary(4): x'01'
            blob: x'00ff'
            """;

    private static final String OF_POSTGRESQL = """
            bit(1): B'1'
            bit(12): B'000100000101'
            varbit: B'101'
            real: 1234567
            float8: 'NaN'
            date: '1000-01-01'
            timestamp: '2025-03-30 02:30:00.123456'
            time: '24:00:00'
            json: '{"b":  1}'
            inet: '10.0.0.1/8'
            int4range: '[1,5)'
            xml: '<a/>'
            int[]: '{1,NULL}'
            uuid[]: '{38b3eff8-baf5-6627-478e-c76a704e9b52}'
            """;

    @Test
    void fromMySql() {
        Lake lake = new Lake("mysql_values", Stack.ROOT);
        try (SourceDatabase database = new MySqlServer(lake.folder.resolve("database"))) {
            database.execute("SET GLOBAL sql_mode = ''", "SET GLOBAL time_zone = '+02:00'");
            assertLoadedLikeChanges(lake, database, OF_MYSQL);

            lake.common("ingest.initial.option.sessionInitStatement=SET wait_timeout = 60")
                    .run("reload", "--tables", lake.name("t0"))
                    .fails("must also set time_zone");
        }
    }

    @Test
    void fromPostgreSql() {
        Lake lake = new Lake("postgres_values", Stack.ROOT);
        try (SourceDatabase database = new PostgresServer(lake.folder.resolve("database"))) {
            assertLoadedLikeChanges(lake, database, OF_POSTGRESQL);
        }
    }

    /** Each value has a table, whose row 1 is loaded, and whose row 2 comes as a change. */
    private static void assertLoadedLikeChanges(Lake lake, SourceDatabase database, String values) {
        Map<String, String> tables = new LinkedHashMap<>();
        values.lines().forEach(line -> tables.put("t" + tables.size(), line));
        tables.forEach((table, line) -> database.execute(
                "CREATE TABLE shop." + table + " (id int PRIMARY KEY, v " + StringUtils.substringBefore(line, ": ")
                        + ")",
                insert(table, 1, line)));
        database.execute("CREATE TABLE shop.pulse (n int)");
        lake.common(
                "ingest.format=iceberg",
                "ingest.source=debezium",
                "ingest.initial.format=jdbc",
                "ingest.initial.option.url=" + database.jdbcUrl());
        try (ConnectWorker worker =
                new ConnectWorker(lake.folder.resolve("connect"), Stack.BROKER, lake.db + "-connect")) {
            Map<String, String> settings = new HashMap<>(database.connectorSettings(lake.db, Stack.BROKER));
            settings.put("snapshot.mode", "no_data");
            settings.put("topic.creation.default.partitions", "1");
            worker.add("shop", settings);
            worker.awaitStreaming("shop", () -> database.execute("INSERT INTO shop.pulse VALUES (1)"));
            tables.forEach((table, line) -> database.execute(insert(table, 2, line)));
            for (String table : tables.keySet()) {
                String topic = lake.db + ".shop." + table;
                worker.awaitThat(topic + " has its record", () -> hasRecord(topic));
                lake.existingTopic(table)
                        .table(
                                table,
                                "ingest.topic=" + topic,
                                "ingest.initial.option.dbtable=shop." + table,
                                "auto.offset.reset=earliest");
            }
        }

        Outcome run = lake.run();

        SoftAssertions.assertSoftly(softly -> tables.forEach((table, line) -> {
            List<String> problems = run.out()
                    .lines()
                    .filter(row -> row.startsWith(lake.name(table) + " ") && row.contains("FAILED"))
                    .toList();
            if (StringUtils.startsWithAny(line, "bit(12)", "varbit")) {
                softly.assertThat(problems.toString()).as(line).contains("convert it in ingest.initial.option.query");
            } else if (!problems.isEmpty()) {
                softly.fail(line + ": " + problems);
            } else {
                List<String> cells =
                        lake.read(table, "to_json(struct(v), map('timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS'))");
                softly.assertThat(cells).as(line).containsExactly(cells.get(0), cells.get(0));
            }
        }));
    }

    private static String insert(String table, int id, String line) {
        return "INSERT INTO shop." + table + " VALUES (" + id + ", " + StringUtils.substringAfter(line, ": ") + ")";
    }

    private static boolean hasRecord(String topic) throws Exception {
        TopicPartition partition = new TopicPartition(topic, 0);
        return Stack.BROKER.admin().listTopics().names().get().contains(topic)
                && Stack.BROKER
                                .admin()
                                .listOffsets(Map.of(partition, OffsetSpec.latest()))
                                .partitionResult(partition)
                                .get()
                                .offset()
                        > 0;
    }
}
