package dev.lakeward.ingest.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.ConnectWorker;
import dev.lakeward.testkit.PostgresServer;
import dev.lakeward.testkit.SourceDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.collections4.CollectionUtils;
import org.junit.jupiter.api.Test;

/** Tables are first loaded from a real PostgreSQL while its writers and Debezium run, and are then compared with it. */
class LiveLoadTrial {
    private static final String CREATE = """
            CREATE TABLE shop.kinds (id bigint PRIMARY KEY, small smallint, price numeric(10,2), flag boolean, day date,
            clock time, seen timestamp, at timestamptz, token uuid, doc jsonb, tags text[], photo bytea, ratio real, code char(4), exact numeric, until timestamp)""";

    private static final String FILL = """
            INSERT INTO shop.kinds SELECT n, n % 100, n / 8.0, n % 2 = 0, date '2025-03-01' + n % 400, time '10:00:01.5',
            timestamp '2025-03-01 10:00:00.123456', timestamptz '2025-03-01 10:00:00.123456+02', md5(n::text)::uuid,
            jsonb_build_object('n', n), ARRAY['a', n::text], '\\x00ff', n / 4.0, 'ab', 1.50, 'infinity' FROM generate_series(FIRST, LAST) n""";

    private static final String KINDS =
            "small, price, flag, day, clock, seen, at, token, doc, tags, hex(photo), ratio, code, exact";
    private static final int LOADED = 100_000;

    private final Lake lake = new Lake("loaded", Stack.ROOT);

    @Test
    void mirrorsEqualTheDatabaseAndAuditFindsWhatNoEventTells() {
        try (SourceDatabase database = new PostgresServer(lake.folder.resolve("database"));
                ConnectWorker worker = new ConnectWorker(lake.folder.resolve("connect"), Stack.BROKER, "load-connect");
                LiveShop shop = new LiveShop(database)) {
            createTables(database);
            shop.startWriters(1);
            shop.awaitTransactions(200);
            Map<String, String> settings = new HashMap<>(database.connectorSettings(lake.db, Stack.BROKER));
            settings.put("snapshot.mode", "no_data");
            worker.add("shop", settings);
            worker.awaitStreaming("shop");
            // An update that changes nothing must give the very cells that the load has.
            database.execute(
                    "UPDATE shop.kinds SET small = small WHERE id = 1",
                    "UPDATE shop.swapped SET v = v",
                    "UPDATE shop.stamped SET v = v WHERE id = 1");
            worker.awaitThat(
                    "the topics are there",
                    () -> Stack.BROKER.admin().listTopics().names().get().contains("loaded.shop.stamped"));
            configure(database);
            try (Running job = lake.start("--continuous")) {
                mirrors().forEach(table -> job.awaitLog(lake.name(table) + ": committed "));
                job.awaitLog("with " + LOADED + " rows");
                database.execute("UPDATE shop.kinds SET small = small WHERE id <= 100");
                shop.awaitTransactions(100);
                System.out.println(lake.run("audit", "--source").succeeds().out());
                lake.run("reload", "--tables", lake.name("accounts")).succeeds();
                shop.awaitTransactions(100);
                shop.finish();
                for (LiveShop.Mirror mirror : LiveShop.mirrors().subList(0, 2)) {
                    job.awaitThat(() -> CollectionUtils.isEqualCollection(
                            lake.read(mirror.table(), mirror.columns()), shop.rows(mirror)));
                }
                assertThat(lake.read("kinds", "count(*), count(DISTINCT id)")).containsExactly(LOADED + "|" + LOADED);
                assertThat(lake.read("kinds", "id, " + KINDS))
                        .contains(
                                "101|1|12.63|false|2025-06-10|10:00:01.500000|2025-03-01 10:00:00.123456|2025-03-01 08:00:00.123456|38b3eff8-baf5-6627-478e-c76a704e9b52|{\"n\": 101}|[a, 101]|00FF|25.25|ab  |1.5");
                assertThat(Json.read(
                                        lake.run("audit", "--source", "--json")
                                                .succeeds()
                                                .out(),
                                        JsonNode.class)
                                .findValuesAsText("result"))
                        .containsOnly("ok");
                findAndMendSilentChanges(database);
                job.stop().succeeds();
            }
        }
    }

    private static void createTables(SourceDatabase database) {
        database.execute(
                CREATE,
                FILL.replace("FIRST", "1").replace("LAST", Integer.toString(LOADED)),
                "CREATE TABLE shop.parted (id int PRIMARY KEY, v text) PARTITION BY RANGE (id)",
                "CREATE TABLE shop.parted_low PARTITION OF shop.parted FOR VALUES FROM (0) TO (100)",
                "INSERT INTO shop.parted VALUES (1, 'a')",
                "CREATE TABLE shop.swapped (id text PRIMARY KEY, v text)",
                "INSERT INTO shop.swapped VALUES (1, 'a'), (2, 'b')",
                "CREATE TABLE shop.stamped (id int PRIMARY KEY, v text)",
                "INSERT INTO shop.stamped VALUES (1, 'a'), (2, 'b')");
    }

    private static List<String> mirrors() {
        return List.of("accounts", "articles", "kinds", "parted", "swapped", "stamped");
    }

    /** The changes of a partitioned table go to its partitions' topics, so its own stays empty. */
    private void configure(SourceDatabase database) {
        lake.partitions("shop.parted", 1)
                .common(
                        "ingest.source=debezium",
                        "ingest.initial.format=jdbc",
                        "ingest.initial.option.url=" + database.jdbcUrl());
        for (String table : mirrors()) {
            lake.existingTopic(table)
                    .table(
                            table,
                            "ingest.topic=loaded.shop." + table,
                            "ingest.initial.option.dbtable=shop." + table,
                            table.equals("parted") ? "ingest.key=id" : "",
                            table.equals("articles")
                                    ? "ingest.format=delta\ningest.sync=false"
                                    : "ingest.format=iceberg");
        }
    }

    private void findAndMendSilentChanges(SourceDatabase database) {
        database.execute(
                "UPDATE shop.parted SET v = 'b'",
                "CREATE TABLE public.next AS SELECT * FROM shop.swapped WHERE id = '1'",
                "DROP TABLE shop.swapped",
                "ALTER TABLE public.next ADD PRIMARY KEY (id)",
                "ALTER TABLE public.next RENAME TO swapped",
                "ALTER TABLE public.swapped SET SCHEMA shop",
                "ALTER TABLE shop.stamped ADD COLUMN made timestamp DEFAULT now()");
        String silent =
                Stream.of("parted", "swapped", "stamped").map(lake::name).collect(joining(","));

        lake.run("audit", "--source", "--tables", silent)
                .fails(
                        "parted: changed: id=1 differs from the source in v",
                        "swapped: extra: id=2 is in the table and not in the source",
                        "stamped: changed: id=2 differs from the source in made");
        lake.run("reload", "--tables", silent).succeeds();

        lake.run("audit", "--source", "--tables", silent).succeeds();
        assertThat(lake.read("parted", "id, v")).containsExactly("1|b");
        assertThat(lake.read("swapped", "id, v")).containsExactly("1|a");
        assertThat(lake.read("stamped", "count(made)")).containsExactly("2");
    }
}
