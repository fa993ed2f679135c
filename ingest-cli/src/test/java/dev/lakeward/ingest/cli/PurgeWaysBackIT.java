package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.DuckDb;
import dev.lakeward.testkit.Records;
import dev.lakeward.testkit.Unchecked;
import java.nio.file.Files;
import org.apache.avro.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A purged row comes back by none of the less usual ways, and no other row goes with it. */
@Tag("slow")
class PurgeWaysBackIT {
    /** It sorts first, so that it is the lower bound in the statistics of each file that has it. */
    private static final String OLD = "1 Old Lane";

    private static final String IS_OLD = "v = '" + OLD + "'";
    private static final Schema ROW = Records.schema("id int", "v string");

    private final Lake lake = new Lake().common("ingest.format=iceberg");

    @AfterEach
    void mendStorage() {
        FaultyFileSystem.mend();
    }

    @Test
    void aRecordThatACheckpointHasSkippedIsNotReloaded() {
        lake.table("t", "ingest.key=id").send("t", ROW, 1, "first").run().succeeds();
        lake.send("t", ROW, 1, OLD).send("t", ROW, 2, "stays");
        lake.run("--checkpoint", lake.topic("t") + ",0:2").succeeds();

        lake.run("purge", "--where", "id = 1").succeeds();
        lake.run("reload").succeeds();

        assertThat(lake.read("t", "id, v")).containsExactly("2|stays");
    }

    @Test
    void aTableThatIsRoutedWhileThePurgeLooksIsPurgedToo() {
        lake.common("ingest.base.path.prefix=afs://" + lake.folder.resolve("lake"), "ingest.single.writer=true")
                .table("events", "ingest.source=json", "ingest.route.by=type")
                .sendText("events", "{'v':'at home'}")
                .run()
                .succeeds();
        lake.sendText("events", "{'type':'visit','v':'" + OLD + "'}", "{'type':'visit','v':'stays'}");
        FaultyFileSystem.hook = (change, path) -> {
            FaultyFileSystem.mend();
            lake.run().succeeds();
            return true;
        };

        lake.run("purge", "--where", IS_OLD).succeeds();

        assertThat(lake.read("events_visit", "v")).containsExactly("stays");
        assertThat(Bytes.holders(lake, OLD)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theKeysOfAValueThatHasNoTableYetWaitForIt(boolean homeHasKey) {
        lake.write(lake.db + "_events_visit_config.properties", "ingest.key=id");
        lake.table("events", "ingest.source=json", "ingest.route.by=type", homeHasKey ? "ingest.key=id" : "")
                .sendText("events", "{'id':1,'v':'at home'}")
                .run()
                .succeeds();
        lake.sendText(
                "events",
                "{'type':'visit','id':7,'v':'earlier version'}",
                "{'type':'visit','id':7,'v':'" + OLD + "'}",
                "{'type':'order','id':7,'v':'stays'}");

        lake.run("purge", "--where", IS_OLD).fails("Nothing was changed; run the job");
        lake.run().succeeds();
        lake.run("purge", "--where", IS_OLD).succeeds();

        assertThat(lake.read("events_visit", "v")).isEmpty();
        assertThat(lake.read("events_order", "v")).containsExactly("stays");
    }

    @Test
    void aRoutedTableThatIsMadeLaterPassesOverThePurgedRecordsOfItsValue() {
        lake.table("events", "ingest.source=json", "ingest.route.by=type")
                .sendText("events", "{'v':'at home'}")
                .run()
                .succeeds();
        lake.sendText("events", "{'type':'visit','v':'" + OLD + "'}", "{'type':'visit','v':'stays'}");

        lake.run("purge", "--where", IS_OLD).exits(0, "in the names of routed tables");
        lake.run().succeeds();
        lake.run("reload", "--tables", lake.name("events_visit")).succeeds();

        assertThat(lake.read("events_visit", "v")).containsExactly("stays");
        assertThat(Bytes.holders(lake, OLD)).isEmpty();
        lake.run("audit").succeeds();
    }

    @Test
    void aDeletedKeyLosesItsEarlierDeadLettersAndKeepsThoseOfItsNextRow() {
        lake.table("t", "ingest.key=id", "ingest.error.policy=NOOP", "ingest.columns.set=n:int(left(v, 1))");
        new KeyedTopic(lake, "t", 1)
                .row(1, OLD)
                .load()
                .row(1, "bad before")
                .tombstone(1)
                .row(1, "bad after")
                .load();
        assertThat(lake.letters("t", "\"offset\"")).containsExactlyInAnyOrder("1", "3");

        lake.run("purge", "--where", IS_OLD).succeeds();

        assertThat(lake.letters("t", "\"offset\"")).containsExactly("3");
    }

    @Test
    void aLateRecordThatWaitsDoesNotTakeTheRowThatOutranksIt() {
        lake.table("t", "ingest.key=id", "ingest.source.ordering.field=v")
                .send("t", ROW, 1, "2 New Road")
                .run()
                .succeeds();
        lake.send("t", ROW, 1, OLD);

        lake.run("purge", "--where", IS_OLD).fails("purge once the table has caught up");
        lake.run().succeeds();
        lake.run("purge", "--where", IS_OLD).succeeds();

        assertThat(lake.read("t", "id, v")).containsExactly("1|2 New Road");
    }

    @Test
    void aVersionThatHasLeftItsHistoryIsNotReloaded() {
        lake.table("t", "ingest.key=id", "ingest.op=history");
        new KeyedTopic(lake, "t", 1).row(1, OLD).load().row(1, "stays").load();
        IcebergTables.HIVE.sql(lake, "DELETE FROM <db>.t WHERE " + IS_OLD);

        lake.run("purge", "--where", IS_OLD).succeeds();
        lake.run("reload").succeeds();

        assertThat(lake.read("t", "v")).containsExactly("stays");
    }

    @Test
    void aFilterThatHidesTheRecordForbidsTheRewindThatWouldBringItBack() {
        lake.table("t", "ingest.kafka.columns=partition,offset")
                .send("t", ROW, 1, "a")
                .send("t", ROW, 2, "b")
                .send("t", ROW, 3, OLD)
                .run()
                .succeeds();
        Stack.BROKER.expire(lake.topic("t"), 0, 1);
        lake.table("t", "ingest.kafka.columns=partition,offset", "ingest.filter=id <> 3");

        lake.run("purge", "--where", IS_OLD).succeeds();

        lake.run("rewind", "--to", lake.topic("t") + ",0:1").fails("could bring them back");
    }

    @Test
    void anIcebergManifestLosesTheBoundsOfAFileThatIsGone() {
        lake.table("t").send("t", ROW, 1, OLD).run().succeeds();
        lake.send("t", ROW, 2, "stays").run().succeeds();
        lake.run("purge", "--where", "id = 3").exits(0, "none");
        IcebergTables.HIVE.sql(lake, "DELETE FROM <db>.t WHERE id = 1");
        IcebergTables.HIVE
                .table(lake, "t")
                .expireSnapshots()
                .expireOlderThan(Long.MAX_VALUE)
                .commit();
        Stack.BROKER.expire(lake.topic("t"), 0, 1);
        assertThat(Bytes.holders(lake, OLD)).isNotEmpty();

        lake.run("purge", "--where", "id = 1").succeeds();

        assertThat(Bytes.holders(lake, OLD)).isEmpty();
        assertThat(lake.run("purge", "--where", "id = 1").succeeds().log()).doesNotContain("must expire");
    }

    @Test
    void aDeltaLogLosesThePartitionOfAFileThatIsGone() {
        lake.table("t", "ingest.format=delta", "ingest.sync=false", "ingest.key=id", "ingest.partition.by=v");
        new KeyedTopic(lake, "t", 1)
                .row(1, "Smallville")
                .row(2, "Rome")
                .load()
                .tombstone(1)
                .load();
        DuckDb.files(lake.path("t")).stream()
                .filter(file -> file.toString().contains("Smallville"))
                .forEach(file -> Unchecked.run(() -> Files.delete(file)));
        Stack.BROKER.expire(lake.topic("t"), 0, 3);

        lake.run("purge", "--where", "id = 1").succeeds();

        assertThat(Bytes.holders(lake, "Smallville")).isEmpty();
    }
}
