package dev.lakeward.ingest.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.ConnectWorker;
import dev.lakeward.testkit.MySqlServer;
import dev.lakeward.testkit.PostgresServer;
import dev.lakeward.testkit.SourceDatabase;
import dev.lakeward.testkit.Unchecked;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Lake tables follow a real database through a real Debezium, while the tables change and both the connector and the job are killed. */
class LiveTrial {
    /** The values of the property {@code live.format}. */
    private static final Map<String, FormatFixture> FORMATS = Map.of(
            "hudi",
            new FormatFixture(List.of("ingest.format=hudi"), Lake::hudi),
            "hudi-merge-on-read",
            new FormatFixture(List.of("ingest.table.type=MERGE_ON_READ"), Lake::hudi),
            "delta",
            DeltaTables.fixture(),
            "iceberg",
            IcebergTables.HIVE.fixture(),
            "iceberg-v3",
            IcebergTables.HIVE.fixture("iceberg.table.format-version=3"));

    private static final Map<String, Function<Path, SourceDatabase>> DATABASES =
            Map.of("postgres", PostgresServer::new, "mysql", MySqlServer::new);
    /** The tables that also have a history, and a copy with soft deletes. */
    private static final List<LiveShop.Mirror> WITH_VERSIONS = LiveShop.mirrors().stream()
            .filter(mirror -> List.of("accounts", "articles", "items", "orders").contains(mirror.table()))
            .toList();

    private static final String CONNECTOR = "shop";

    private final FormatFixture format = requireNonNull(
            FORMATS.get(System.getProperty("live.format", "hudi")), "live.format is one of " + FORMATS.keySet());
    private final long seed = Long.getLong("live.seed", 1);
    private final StringBuilder killedJobsLog = new StringBuilder();

    static Stream<String> databases() {
        return Arrays.stream(
                System.getProperty("live.databases", "postgres,mysql").split(","));
    }

    @ParameterizedTest
    @MethodSource("databases")
    void eachTableEqualsTheDatabaseOrSaysWhyItStopped(String kind) {
        Lake lake = lake(kind);
        try (SourceDatabase database = requireNonNull(DATABASES.get(kind), "live.databases has " + DATABASES.keySet())
                        .apply(lake.folder.resolve("database"));
                ConnectWorker worker =
                        new ConnectWorker(lake.folder.resolve("connect"), Stack.BROKER, kind + "-connect");
                LiveShop shop = new LiveShop(database)) {
            shop.startWriters(seed);
            shop.awaitTransactions(200);
            worker.add(CONNECTOR, connectorSettings(database, lake));
            worker.awaitStreaming(CONNECTOR);
            List<Runnable> alterations = shop.alterations();
            for (int round = 0; round < alterations.size(); round++) {
                runAndKillJob(
                        lake,
                        shop,
                        round % 2 == 0
                                ? alterations.get(round)
                                : aroundKill(alterations.get(round), worker, shop, lake));
            }
            int transactions = shop.finish();
            worker.awaitThat("the last row is in Kafka", () -> records(lake, LiveShop.END) > 0);
            worker.stop();
            Outcome last = lake.run();
            System.out.println(kind + ", seed " + seed + ": " + transactions + " transactions");
            assertAll(LiveShop.mirrors().stream().map(mirror -> () -> verify(lake, mirror, shop.rows(mirror), last)));
            assertAll(WITH_VERSIONS.stream().map(mirror -> () -> verifyVersions(lake, mirror, shop.rows(mirror))));
            assertThat(killedJobsLog.toString().lines().filter(line -> line.contains(" ERROR ")))
                    .allMatch(line -> line.contains(lake.name(LiveShop.REKEYED)));
        }
    }

    private Lake lake(String kind) {
        Lake lake = new Lake(kind, Stack.ROOT)
                .common(format.settings().toArray(String[]::new))
                .common(
                        "ingest.source=debezium",
                        "ingest.topic.pattern=(?<db>" + kind + ")\\.shop\\.(?<table>\\w+)",
                        "ingest.error.retries=20",
                        "ingest.error.retry.interval=5s");

        String formatOfVersions =
                format.settings().contains("ingest.format=delta") ? "ingest.format=delta" : "ingest.format=iceberg";
        for (LiveShop.Mirror mirror : WITH_VERSIONS) {
            String table = mirror.table();
            String topic = "ingest.topic=" + kind + "." + SourceDatabase.SCHEMA + "." + table;
            // The pattern makes no table of a topic that a listed one reads, so the mirror is listed too.
            lake.existingTopic(table).table(table, topic, table.equals("accounts") ? "ingest.partition.by=region" : "");
            lake.existingTopic(table + "_history")
                    .table(table + "_history", topic, formatOfVersions, "ingest.table.type=", "ingest.op=history");
            lake.existingTopic(table + "_soft")
                    .table(table + "_soft", topic, formatOfVersions, "ingest.table.type=", "ingest.deletes=soft");
        }
        return lake;
    }

    /** The settings that the manual asks for. */
    private static Map<String, String> connectorSettings(SourceDatabase database, Lake lake) {
        Map<String, String> settings = new HashMap<>(database.connectorSettings(lake.db, Stack.BROKER));
        settings.putAll(LiveShop.routing());
        settings.put("skipped.operations", "none");
        return settings;
    }

    /** The kill comes at a random moment after the job has committed both before and after the disturbance. */
    private void runAndKillJob(Lake lake, LiveShop shop, Runnable disturbance) {
        try (Child job = lake.launch("--continuous")) {
            awaitCommits(job, 2);
            disturbance.run();
            shop.awaitTransactions(30);
            awaitCommits(job, 4);
            // A table that the process died in four times with no commit between would first wait.
            for (LiveShop.Mirror mirror : WITH_VERSIONS) {
                for (String kind : List.of("", "_history", "_soft")) {
                    String commit = lake.name(mirror.table() + kind) + ": committed ";
                    job.awaitThat(commit, () -> job.err().contains(commit));
                }
            }
            shop.awaitTransactions(new Random(seed + killedJobsLog.length()).nextInt(30));
            killedJobsLog.append(job.err());
        }
    }

    /** The connector is killed just after the alteration, so it sends events of the old columns again after those of the new. */
    private static Runnable aroundKill(Runnable alteration, ConnectWorker worker, LiveShop shop, Lake lake) {
        return () -> {
            alteration.run();
            shop.awaitTransactions(30);
            worker.kill();
            shop.awaitTransactions(30);
            long before = Unchecked.get(() -> records(lake, "accounts"));
            worker.start();
            worker.awaitThat("the connector sends again", () -> records(lake, "accounts") > before);
        };
    }

    private void verify(Lake lake, LiveShop.Mirror mirror, List<String> expected, Outcome last) {
        String name = lake.name(mirror.table());
        Optional<String> stop = last.log()
                .lines()
                .filter(line -> line.startsWith("ERROR " + name + ":"))
                .findFirst();
        if (stop.isPresent()) {
            System.out.println(stop.get());
            assertThat(mirror.table()).as(stop.get()).isEqualTo(LiveShop.REKEYED);
            last.fails();
            assertThat(stop.get()).contains("key", "tenant");
        } else {
            assertThat(expected).as(name).isNotEmpty();
            List<String> actual = format.reader().rows(lake, mirror.table(), mirror.columns());
            assertThat(ListUtils.subtract(expected, actual))
                    .as("rows that %s lacks; it has too many of %s", name, ListUtils.subtract(actual, expected))
                    .isEmpty();
            assertThat(ListUtils.subtract(actual, expected))
                    .as("rows that only %s has", name)
                    .isEmpty();
            System.out.println(name + " equals the database: " + expected.size() + " rows");
        }
    }

    /** The current rows must equal the database's. A history's versions may not overlap, and soft deletes keep one of them for each key. */
    private static void verifyVersions(Lake lake, LiveShop.Mirror mirror, List<String> expected) {
        String history = mirror.table() + "_history";
        String soft = mirror.table() + "_soft";
        String key = "PARTITION BY " + mirror.key();
        assertThat(lake.read(history, mirror.columns())).as(history).hasSizeGreaterThan(expected.size());
        assertThat(currentRows(lake, history, "_valid_to", mirror))
                .as(history)
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(currentRows(lake, soft, "_deleted_at", mirror))
                .as(soft)
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(lake.read(
                        history,
                        "_valid_from < lag(coalesce(_valid_to, TIMESTAMP '9999')) OVER (" + key
                                + " ORDER BY _valid_from, _valid_to NULLS LAST)"))
                .as(history)
                .doesNotContain("true");
        assertThat(lake.read(soft, mirror.key()))
                .as(soft)
                .containsExactlyInAnyOrderElementsOf(lake.read(history, "DISTINCT " + mirror.key()));
        assertThat(lake.read(soft, mirror.columns())).as(soft).isSubsetOf(lake.read(history, mirror.columns()));
        System.out.println(lake.name(history) + " and " + lake.name(soft) + " follow the database");
    }

    private static List<String> currentRows(Lake lake, String table, String endColumn, LiveShop.Mirror mirror) {
        return lake.read(table, endColumn + " IS NULL, " + mirror.columns()).stream()
                .filter(row -> row.startsWith("true|"))
                .map(row -> StringUtils.substringAfter(row, "|"))
                .toList();
    }

    private static void awaitCommits(Child job, int more) {
        int wanted = StringUtils.countMatches(job.err(), ": committed ") + more;
        job.awaitThat("it commits", () -> StringUtils.countMatches(job.err(), ": committed ") >= wanted);
    }

    /** How many records the table's topic has had. */
    private static long records(Lake lake, String table) throws Exception {
        String topic = lake.db + "." + SourceDatabase.SCHEMA + "." + table;
        Admin admin = Stack.BROKER.admin();
        if (!admin.listTopics().names().get().contains(topic)) {
            return 0;
        }
        Map<TopicPartition, OffsetSpec> ends =
                admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions().stream()
                        .collect(toMap(
                                partition -> new TopicPartition(topic, partition.partition()),
                                unused -> OffsetSpec.latest()));
        return admin.listOffsets(ends).all().get().values().stream()
                .mapToLong(end -> end.offset())
                .sum();
    }
}
