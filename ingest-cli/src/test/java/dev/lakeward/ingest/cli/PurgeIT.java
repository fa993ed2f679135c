package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.DuckDb;
import dev.lakeward.testkit.Records;
import dev.lakeward.testkit.Unchecked;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After a purge no file holds the rows, and nothing brings them back. */
class PurgeIT {
    /** It sorts first, so that it is the lower bound in the statistics of each file that has it. */
    private static final String OLD = "1 Old Lane";

    private static final String NEW = "2 New Road";
    private static final Schema VISIT = Records.schema("id int", "city string?", "address string?");

    private final Lake lake = new Lake().common("ingest.sync=false");

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "delta"})
    void aKeyLeavesAMirrorAndItsHistoryAndNoRewindBringsItBack(String format) {
        KeyedTopic topic = new KeyedTopic(lake, "people", 1);
        lake.common("ingest.format=" + format, "ingest.source=debezium", "ingest.sync=" + format.equals("iceberg"))
                .table("people")
                .table("history", topic.setting(), "ingest.op=history");
        topic.change('c', 1, OLD, 1)
                .change('c', 2, "Bo", 2)
                .change('c', 3, "Cy", 3)
                .load();
        topic.change('u', 1, NEW, 4).change('u', 2, "Bob", 5).load();
        topic.change('u', 1, NEW, 6).change('c', 4, "Di", 7).send();
        assertThat(Bytes.holders(lake, OLD)).isNotEmpty();

        lake.run("purge", "--where", "v = '" + NEW + "'", "--dry-run").exits(0, "would erase", "back to");
        assertThat(lake.read("people", "id")).hasSize(3);
        Outcome purged =
                lake.run("purge", "--where", "v = '" + NEW + "'", "--json").exits(0, "must expire its history");

        assertThat(Json.read(purged.out(), JsonNode.class).findValuesAsText("rows"))
                .containsExactly("1", "2");
        assertThat(purged.out() + purged.log()).doesNotContain(NEW);
        assertGone(OLD, NEW);
        lake.run("rewind", "--to", lake.topic("people") + ",0:0").succeeds();
        lake.run().succeeds();
        assertGone(OLD, NEW);
        assertThat(lake.run("preview").succeeds().out()).contains("Bob").doesNotContain(OLD);
        assertThat(lake.read("history", "id, v")).containsExactlyInAnyOrder("2|Bo", "2|Bob", "3|Cy", "4|Di");

        topic.change('c', 1, "returns", 8).load();
        assertThat(lake.read("people", "id, v")).containsExactlyInAnyOrder("1|returns", "2|Bob", "3|Cy", "4|Di");
        assertAuditIsOk();
    }

    @Test
    void appendTablesOfEachFormatLoseRowsPartitionsAndDeadLetters() {
        List<String> formats = List.of("parquet", "orc", "iceberg", "delta");
        lake.common("ingest.error.policy=NOOP", "ingest.partition.by=city", "ingest.sync=true")
                .partitions("visits", 1);
        formats.forEach(
                format -> lake.table(format, "ingest.format=" + format, "ingest.topic=" + lake.topic("visits")));
        lake.send("visits", VISIT, 1, "Smallville", OLD)
                .send("visits", VISIT, 2, "Rome", "Via Uno")
                .send("visits", VISIT, 1, "Rome", NEW);
        lake.sendText(
                "visits",
                "{'id': 1, 'address': '" + OLD + "', 'cit",
                "{'id': 11, 'product': {'id': 1}, 'address': 'stays'");
        lake.run().succeeds();

        lake.run("purge", "--where", "id = 1").exits(0, "erased", "Out of Lakeward's reach: Kafka");

        assertGone(OLD, NEW, "Smallville");
        assertThat(Stack.sql("SHOW PARTITIONS " + lake.name("orc"))).containsExactly("city=Rome");
        assertAuditIsOk();
        lake.run("replay").succeeds();
        lake.run("rewind", "--to", lake.topic("visits") + ",0:0").succeeds();
        lake.run().succeeds();
        assertGone(OLD, NEW, "Smallville");
        for (String format : formats) {
            assertThat(lake.read(format, "id, address")).as(format).containsExactly("2|Via Uno");
            assertThat(lake.letters(format, "\"offset\"")).as(format).containsExactly("4");
        }
        assertAuditIsOk();
    }

    @Test
    void aWrongConditionOrATagThatHoldsTheRowsChangesNoTable() {
        lake.common("ingest.format=iceberg", "ingest.sync=true").table("a").table("b");
        lake.send("a", VISIT, 2, "Rome", "Via Uno").events("b", 0, 1).run().succeeds();
        Table table = IcebergTables.HIVE.table(lake, "a");
        table.manageSnapshots()
                .createTag("clean", table.currentSnapshot().snapshotId())
                .commit();
        lake.send("a", VISIT, 1, "Rome", OLD).run().succeeds();
        table.refresh();
        table.manageSnapshots()
                .createTag("audit", table.currentSnapshot().snapshotId())
                .commit();

        lake.run("purge", "--where", "address = '" + OLD + "'").fails(lake.name("b"), "address");
        lake.run("purge", "--tables", lake.name("a"), "--where", "int(address) = 1")
                .fails("correct the condition");
        lake.run("purge", "--tables", lake.name("a"), "--where", "1 = 1").fails("no condition on the table's columns");
        lake.run("purge", "--where", "id = 1) OR (true").exits(2, "needs one --where");
        lake.run("purge", "--tables", lake.name("a"), "--where", "id = 1").fails("the tag audit keeps");
        assertThat(lake.read("a", "id")).hasSize(2);

        table.manageSnapshots().removeTag("audit").commit();
        lake.run("purge", "--tables", lake.name("a"), "--where", "id = 1").succeeds();
        assertGone(OLD);
        assertThat(IcebergTables.HIVE.sql(lake, "SELECT id FROM <db>.a VERSION AS OF 'clean'"))
                .containsExactly("2");
    }

    @Test
    void routedTablesArePurgedBesideARunningJob() {
        lake.table(
                "events",
                "ingest.format=delta",
                "ingest.source=json",
                "ingest.route.by=type",
                "ingest.error.policy=NOOP");
        lake.sendText(
                "events",
                "{'type':'visit','who':'ann@example.com','at':'" + OLD + "'}",
                "{'type':'visit','who':'bo@example.com'}",
                "{'type':'ping','n':1}",
                "not JSON, from joann@example.com",
                "not JSON, from ann@example.com at " + NEW);
        try (Running job = lake.start("--continuous")) {
            job.awaitLog(lake.name("events_visit") + ": committed 2 rows");
            job.awaitLog(lake.name("events_ping") + ": committed 1 rows");
            job.awaitLog("set 2 bad records aside");

            lake.run("purge", "--tables", lake.name("events"), "--where", "whom = 'ann@example.com'")
                    .fails("no column whom");
            lake.run("purge", "--tables", lake.name("events"), "--where", "who = 'ann@example.com' OR n = 2")
                    .exits(0, "it has no column n");

            lake.sendText("events", "{'type':'visit','who':'cy@example.com'}");
            job.awaitLog(lake.name("events_visit") + ": committed 1 rows");
            job.stop().succeeds();
        }
        assertGone(OLD, NEW);
        assertThat(lake.letters("events", "decode(value)")).containsExactly("not JSON, from joann@example.com");
        assertThat(lake.read("events_visit", "who")).containsExactlyInAnyOrder("bo@example.com", "cy@example.com");
    }

    @Test
    void rowsFromBeforeAMaskForbidTheRewindThatWouldBringThemBack() {
        lake.table("t", "ingest.format=delta")
                .send("t", VISIT, 1, "Rome", OLD)
                .send("t", VISIT, 2, "Rome", "Via Uno")
                .run()
                .succeeds();
        lake.table("t", "ingest.format=delta", "ingest.columns.mask=address:sha2(address, 256)");

        lake.run("purge", "--where", "address = '" + OLD + "'").exits(0, "is masked", "could not be traced");

        lake.run("rewind", "--to", lake.topic("t") + ",0:0").fails("could bring them back");
        assertThat(lake.read("t", "id")).containsExactly("2");
    }

    @Test
    void aDeltaLogLosesTheStatisticsOfFilesThatAreGoneAndKeepsItsOtherVersions() {
        KeyedTopic topic = new KeyedTopic(lake, "t", 1);
        lake.table("t", "ingest.format=delta", "ingest.key=id");
        topic.row(1, OLD)
                .load()
                .row(2, "Bo")
                .load()
                .tombstone(1)
                .load()
                .row(3, "Cy")
                .load();
        DuckDb.files(lake.path("t")).stream()
                .filter(file -> DuckDb.rowsOf(file).toString().contains(OLD))
                .forEach(file -> Unchecked.run(() -> Files.delete(file)));
        Stack.BROKER.expire(lake.topic("t"), 0, 3);
        assertThat(Bytes.holders(lake, OLD)).isNotEmpty();

        lake.run("purge", "--where", "id = 1").succeeds();

        assertGone(OLD);
        assertThat(DeltaTables.sql(lake, "SELECT v FROM <t> VERSION AS OF 2")).containsExactly("Bo");
    }

    @Test
    @Tag("slow")
    void aRecordThatAlsoGivesOtherRowsIsNotPassedOver() {
        lake.table(
                        "t",
                        "ingest.format=delta",
                        "ingest.transformer.sql=SELECT id, explode(array(address, city)) AS place FROM <SRC>")
                .send("t", VISIT, 1, "Rome", OLD)
                .run()
                .succeeds();
        lake.send("t", VISIT, 2, "Pisa", OLD)
                .run("purge", "--where", "place = '" + OLD + "'")
                .fails("purge once it has caught up");
        lake.run().succeeds();

        lake.run("purge", "--where", "place = '" + OLD + "'").succeeds();

        lake.run("rewind", "--to", lake.topic("t") + ",0:0").fails("could bring them back");
        assertThat(lake.read("t", "place")).containsExactlyInAnyOrder("Rome", "Pisa");
    }

    @Test
    @Tag("slow")
    void recordsFromBeforeATablesStartAndPartitionsOfDeleteFilesAreReachedToo() {
        lake.table("t", "ingest.format=iceberg", "ingest.sync=true", "ingest.key=id", "ingest.partition.by=city")
                .send("t", VISIT, 9, "Smallville", OLD);
        lake.send("t", VISIT, 1, "Smallville", "a")
                .send("t", VISIT, 2, "Smallville", "b")
                .send("t", VISIT, 3, "Rome", "c")
                .send("t", VISIT, 4, "Rome", "d");
        lake.run("--checkpoint", lake.topic("t") + ",0:1").succeeds();
        lake.send("t", VISIT, 1, "Smallville", "e")
                .send("t", VISIT, 3, "Rome", "f")
                .run()
                .succeeds();

        lake.run("purge", "--where", "city = 'Smallville'").succeeds();

        assertGone("Smallville");
        assertThat(lake.read("t", "id, address")).containsExactlyInAnyOrder("3|f", "4|d");
        lake.run("--checkpoint", lake.topic("t") + ",0:0").succeeds();
        assertGone(OLD, "Smallville");
    }

    @Test
    @Tag("slow")
    void aJobThatHasTheEmbeddedMetastoreCarriesThePurgeOut() {
        lake.common("hive.metastore.uris=", "ingest.sync=true")
                .table("t", "ingest.format=iceberg")
                .send("t", VISIT, 1, "Rome", OLD)
                .send("t", VISIT, 2, "Rome", "stays");
        try (Child job = lake.launch("--continuous")) {
            job.awaitThat("it commits", () -> job.err().contains(": committed 2 rows"));

            assertThat(lake.launch("purge", "--where", "address = '" + OLD + "'")
                            .succeed()
                            .out())
                    .contains("erased");
        }
        assertGone(OLD);
        assertThat(Bytes.holders(lake, "stays")).isNotEmpty();
    }

    /** Each purge is of another row, and its storage fails for good at another step. */
    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "delta", "parquet"})
    void aPurgeThatDiesHasDoneNothingOrIsFinishedByTheNextRun(String format) {
        lake.common("ingest.base.path.prefix=afs://" + lake.folder.resolve("lake"), "ingest.single.writer=true")
                .table("t", "ingest.format=" + format);
        Set<String> steps = new LinkedHashSet<>();
        lake.send("t", VISIT, 0, "Rome", "stays")
                .send("t", VISIT, 1, "Rome", OLD)
                .run()
                .succeeds();
        FaultyFileSystem.hook = (change, path) -> steps.add(kindOf(change, path)) || true;
        lake.run("purge", "--where", "id = 1").succeeds();
        FaultyFileSystem.mend();
        int finished = 0;
        for (String step : steps) {
            lake.send("t", VISIT, 1, "Rome", OLD).run().succeeds();
            FaultyFileSystem.dieAt((change, path) -> kindOf(change, path).equals(step));
            lake.run("purge", "--where", "id = 1");
            FaultyFileSystem.mend();
            if (format.equals("iceberg")) {
                lake.run("purge", "--where", "id = 1", "--dry-run").succeeds();
            }
            finished += lake.run().succeeds().log().contains("finishes a purge") ? 1 : 0;
            if (Json.read(lake.run("audit", "--json").succeeds().out(), JsonNode.class)
                            .at("/0/rows")
                            .asInt()
                    == 2) {
                lake.run("purge", "--where", "id = 1").succeeds();
            }
            assertThat(Bytes.holders(lake, OLD)).as(step).isEmpty();
            assertAuditIsOk();
        }
        assertThat(finished).as("purges that a run finished, of %s", steps).isPositive();
    }

    @AfterEach
    void mendStorage() {
        FaultyFileSystem.mend();
    }

    private static String kindOf(String change, org.apache.hadoop.fs.Path path) {
        return change + " " + path.toUri().getPath().replaceAll("[-0-9a-f]{8,}|\\d+", "");
    }

    private void assertGone(String... values) {
        Arrays.stream(values)
                .forEach(value ->
                        assertThat(Bytes.holders(lake, value)).as(value).isEmpty());
    }

    private void assertAuditIsOk() {
        Outcome audit = lake.run("audit", "--json").succeeds();
        assertThat(Json.read(audit.out(), JsonNode.class).findValuesAsText("result"))
                .as(audit.out())
                .containsOnly("ok");
    }
}
