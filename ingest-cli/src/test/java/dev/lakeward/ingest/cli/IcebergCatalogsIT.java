package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg's catalogs: REST, JDBC, Hadoop, and what is particular to a Hive metastore. */
class IcebergCatalogsIT {
    private final Lake lake = new Lake().common("ingest.format=iceberg");
    private final RestCatalogServer server =
            new RestCatalogServer(lake.folder.resolve("warehouse"), VendedFileIo.VENDED);

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void tasksWriteDataAndDeletesWithWhatARestCatalogVends() {
        CatalogTables rest = CatalogTables.in(lake, server.properties());
        lake.table("t", "ingest.key=id").events("t", 0, 10);
        assertThat(lake.run("check").succeeds().out())
                .contains("that its catalog chooses")
                .doesNotContain(lake.path("t").toString());
        VendedFileIo.OPEN_IN_TASKS.clear();
        lake.run().succeeds();
        lake.events("t", 9, 12).run("--source-limit", "2").succeeds();

        assertThat(VendedFileIo.OPEN_IN_TASKS).hasSize(1);
        Events.assertRows(rest.rows("t", Events.COLUMNS), 0, 12);
        assertThat(rest.rows("t.files", "DISTINCT content")).containsExactlyInAnyOrder("0", "1");
        assertThat(rest.rows("t.files", "file_path"))
                .isSubsetOf(VendedFileIo.WRITTEN_BY_TASKS)
                .allMatch(file -> file.contains("/warehouse/"));
    }

    @ParameterizedTest
    @EnumSource(RestCatalogServer.Mishap.class)
    void aCommitThatLandedUnconfirmedIsNeitherDeletedNorRepeated(RestCatalogServer.Mishap mishap) {
        CatalogTables rest = CatalogTables.in(lake, server.properties());
        // The first commit creates the table, and the second changes it.
        server.mishaps.addAll(List.of(mishap, mishap));
        lake.table("t", "ingest.error.retries=3")
                .events("t", 0, 6)
                .run("--source-limit", "2")
                .succeeds();
        assertThat(server.mishaps).isEmpty();
        Events.assertRows(rest.rows("t", Events.COLUMNS), 0, 6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rest", "jdbc", "hadoop"})
    void aSecondWriterIsRefused(String type) {
        String warehouse = lake.folder.resolve("warehouse").toString();
        CatalogTables tables = CatalogTables.in(
                lake,
                switch (type) {
                    case "rest" -> server.properties();
                    case "jdbc" ->
                        Map.of(
                                "type",
                                type,
                                "warehouse",
                                warehouse,
                                "uri",
                                "jdbc:duckdb:" + lake.folder.resolve("catalog.db"));
                    default -> Map.of("type", type, "warehouse", warehouse);
                });
        lake.table("t").events("t", 0, 2).run().succeeds();
        lake.events("t", 2, 4);
        try (Gate.Closed gate = Gate.close();
                Running slow = lake.start("--hoodie-conf", "ingest.transformer.class=" + Gate.class.getName())) {
            slow.awaitThat(gate::isReached);
            lake.run().succeeds();
            gate.close();
            slow.finish().fails("another writer");
        }
        Events.assertRows(tables.rows("t", Events.COLUMNS), 0, 4);
    }

    @Test
    void aJobOutlastsItsTokensAndVendedKeysWithNoFailure() {
        CatalogTables rest = CatalogTables.in(lake, server.properties());
        server.tokenSeconds = 2;

        server.vended = () -> {
            Map<String, String> settings = new HashMap<>(VendedFileIo.VENDED);
            settings.put(VendedFileIo.EXPIRY, Long.toString(System.currentTimeMillis() + 8000));
            return settings;
        };
        lake.table("t", "ingest.error.policy=THROW").events("t", 0, 1);

        try (Running job = lake.start("--continuous")) {
            job.awaitLog(",0:1");
            long expired = System.currentTimeMillis() + 8000;
            job.awaitThat(() -> System.currentTimeMillis() > expired);
            VendedFileIo.clock = System.currentTimeMillis();
            lake.events("t", 1, 2);
            job.awaitLog(",0:2");
            server.tokenNumber.incrementAndGet();
            lake.events("t", 2, 3);
            job.awaitLog(",0:3");
            job.stop().succeeds();
        }

        assertThat(server.grants).hasSizeGreaterThan(2).containsOnly("grant_type=client_credentials");
        Events.assertRows(rest.rows("t", Events.COLUMNS), 0, 3);
    }

    @Test
    void aCatalogThatRefusesStagingAndIdentifierFieldsStillGetsItsTables() {
        CatalogTables rest = CatalogTables.in(lake, server.properties());
        server.refusals.addAll(List.of(RestCatalogServer.Refusal.STAGING, RestCatalogServer.Refusal.IDENTIFIER_FIELDS));
        lake.table("t", "ingest.key=id")
                .events("t", 0, 3)
                .events("t", 1, 4)
                .run("--source-limit", "3")
                .succeeds();
        Events.assertRows(rest.rows("t", Events.COLUMNS), 0, 4);

        server.refusals.add(RestCatalogServer.Refusal.NO_LOCATION);
        lake.table("placed").events("placed", 0, 2).run().fails("refuses to create", "ingest.path");
        lake.table("placed", "ingest.path=" + lake.path("placed")).run().succeeds();
        Events.assertRows(rest.rows("placed", Events.COLUMNS), 0, 2);
    }

    @Test
    void noPropertyInTheMetastoreIsLongerThanAnOldOneStores() {
        Schema wide = Records.schema(
                IntStream.range(0, 100).mapToObj(i -> "column" + i + " int?").toArray(String[]::new));
        lake.table("t").send("t", wide, new Object[100]).run().succeeds();

        assertThat(new HiveReader(Stack.METASTORE.uri(), new Configuration())
                        .<Map<String, String>>call(
                                client -> client.get_table(lake.db, "t").getParameters())
                        .values())
                .allMatch(value -> value.length() <= 4000);
    }

    @Test
    @Tag("slow")
    void underTheMetastoresLocksNoCommitOfAnotherEngineIsUndone() {
        lake.table("t").events("t", 0, 1).run().succeeds();
        lake.events("t", 1, 4);
        Table table = IcebergTables.HIVE.table(lake, "t");
        table.updateProperties().set("commit.retry.num-retries", "50").commit();
        List<String> committed = new ArrayList<>();

        try (Running job = lake.start("--source-limit", "1")) {
            job.awaitThat(() -> {
                committed.add("other." + committed.size());
                table.updateProperties()
                        .set(committed.get(committed.size() - 1), "x")
                        .commit();
                return job.log().contains(",0:4");
            });
            job.finish().succeeds();
        }

        assertThat(IcebergTables.HIVE.table(lake, "t").properties().keySet()).containsAll(committed);
        Events.assertRows(IcebergTables.HIVE.rows(lake, "t", Events.COLUMNS), 0, 4);
    }

    @Test
    void aRefusedCredentialIsNamedAndNotShown() {
        CatalogTables.in(lake, server.properties());
        lake.table("t", "iceberg.catalog.credential=lakeward:mistyped-secret").events("t", 0, 1);

        for (Outcome outcome : List.of(lake.run(), lake.run("check"))) {
            outcome.fails("invalid_client", "iceberg.catalog.");
            assertThat(outcome.out() + outcome.log()).doesNotContain("mistyped-secret", "client-secret-1");
        }
    }

    @Test
    void aStrictMetastoreTakesANewFieldInAStructAndShowsIt() throws Exception {
        Schema first = Records.schema("s {'type':'record','name':'S','fields':[{'name':'a','type':'int'}]}", "id int");
        Schema second = Records.schema(
                "s {'type':'record','name':'S','fields':[{'name':'a','type':'int'},{'name':'b','type':'int'}]}",
                "id int");
        lake.table("t")
                .send("t", first, Records.record(first.getField("s").schema(), 1), 1)
                .run()
                .succeeds();
        lake.send("t", second, Records.record(second.getField("s").schema(), 2, 3), 2)
                .run()
                .succeeds();
        assertThat(IcebergTables.HIVE.rows(lake, "t", "id, s")).containsExactlyInAnyOrder("1|{1, null}", "2|{2, 3}");
        assertThat(Stack.SPARK
                        .sharedState()
                        .externalCatalog()
                        .getTable(lake.db, "t")
                        .schema()
                        .catalogString())
                .isEqualTo("struct<s:struct<a:int,b:int>,id:int>");

        OpenSink.retype(lake, "t", Map.of("s.a", "string", "id", "double"));
        assertThat(IcebergTables.HIVE.rows(lake, "t", "id, s, typeof(s.a)"))
                .containsExactlyInAnyOrder("1.0|{1, null}|string", "2.0|{2, 3}|string");
    }

    @Test
    void aTableOfACatalogIsNotWrittenPastIt() {
        lake.table("t").events("t", 0, 2).run().succeeds();
        lake.table("t", "ingest.sync=false").events("t", 2, 4).run().fails("belongs to a catalog", "ingest.sync");
        Events.assertRows(IcebergTables.HIVE.rows(lake, "t", Events.COLUMNS), 0, 2);
    }

    @Test
    void theFormatAloneUsesTheEmbeddedMetastoreWhichCheckAndStatusLeaveAlone() throws IOException {
        lake.table("t").events("t", 0, 3);
        lake.write(
                "common.properties",
                Files.readString(lake.folder.resolve("common.properties")).replaceAll("hive.metastore.uris=.*\n", ""));
        assertThat(process("check").succeed().out()).contains("would be a new ICEBERG table");
        assertThat(lake.folder.resolve("metastore_db")).doesNotExist();
        try (Child job = process("--continuous")) {
            job.awaitThat("the rows are committed", () -> job.err().contains("3 rows"));
            assertThat(lake.folder.resolve("metastore_db")).isDirectory();
            // The job does not know this table, so only the metastore could tell that it is new.
            lake.partitions("next", 1)
                    .events("next", 0, 1)
                    .write(lake.db + "_next_config.properties", "ingest.topic=" + lake.topic("next"));
            Child check =
                    process("check", "--hoodie-conf", "ingest.tables=" + lake.name("t") + "," + lake.name("next"));
            assertThat(process("status").succeed().out()).contains(lake.name("t"));
            assertThat(check.exit()).isEqualTo(1);
            assertThat(check.out())
                    .contains(
                            "would resume at " + lake.topic("t") + ",0:3",
                            "another process has the embedded metastore");
            assertThat(job.terminate()).isZero();
        }
    }

    /** The embedded metastore belongs to a process and its working folder. */
    private Child process(String command, String... more) {
        List<String> line = new ArrayList<>(Child.java(
                "-XX:TieredStopAtLevel=1",
                "-Dspark.ui.enabled=false",
                "-Dspark.master=local[2]",
                Main.class.getName(),
                command));
        line.addAll(lake.arguments(more));
        return Child.start(lake.folder, Map.of(), line);
    }
}
