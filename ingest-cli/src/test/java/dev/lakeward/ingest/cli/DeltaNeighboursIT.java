package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Delta tables that delta-spark has made, or changes beside Lakeward. */
@Tag("slow")
class DeltaNeighboursIT {
    private final Lake lake = new Lake().common("ingest.format=delta", "ingest.sync=false");

    @Test
    void thePositionOutlivesOptimizeDeleteVacuumAndACheckpoint() {
        lake.table("t", "ingest.key=id").events("t", 0, 4).run().succeeds();
        lake.events("t", 3, 6).run().succeeds();
        sql("OPTIMIZE <t>");
        sql("DELETE FROM <t> WHERE id = 0");
        sql("VACUUM <t> RETAIN 0 HOURS");
        DeltaTables.checkpoint(lake, "t");

        lake.events("t", 5, 8).run().succeeds();
        Events.assertRows(lake.read("t", Events.COLUMNS), 1, 8);
    }

    @Test
    void aRestoreIsFollowedAndOneThatNamesNoPositionStopsTheTable() {
        lake.table("t").events("t", 0, 2).run().succeeds();
        lake.events("t", 2, 4);
        try (Running job = lake.start("--continuous")) {
            job.awaitLog("committed");
            sql("RESTORE TABLE <t> TO VERSION AS OF 0");
            job.awaitThat(() -> job.log().matches("(?s).*went back from.*committed.*"));
            job.stop().succeeds();
        }
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 4);

        String firstTime = sql("DESCRIBE HISTORY <t>").get(3).split("\\|")[1];
        Stack.inUtc(() -> sql("RESTORE TABLE <t> TO TIMESTAMP AS OF '" + firstTime + "'"));
        lake.run().fails("has lost its position");
        assertThat(lake.run().log()).contains("VERSION AS OF");

        // That version was itself a restore.
        sql("RESTORE TABLE <t> TO VERSION AS OF 2");
        lake.run().succeeds();
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 4);

        sql("INSERT OVERWRITE <t> SELECT * FROM <t> WHERE id = 1");
        lake.run().fails("has lost its position");
    }

    @Test
    void aCheckpointKeepsRestoredFilesAndRecentRemovals() throws IOException {
        lake.table("t", "delta.table.delta.checkpointInterval=3")
                .events("t", 0, 2)
                .run()
                .succeeds();
        File first = lake.path("t").toFile().listFiles((folder, name) -> name.endsWith(".parquet"))[0];
        sql("DELETE FROM <t>");
        sql("RESTORE TABLE <t> TO VERSION AS OF 0");
        // delta-rs, unlike Spark, writes no checkpoint after a restore.
        Files.delete(lake.path("t").resolve("_delta_log/_last_checkpoint"));
        Files.delete(lake.path("t").resolve("_delta_log/00000000000000000002.checkpoint.parquet"));
        lake.events("t", 2, 3).run().succeeds();
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 3);

        assertThat(Stack.sql("SELECT count(add), count(remove) FROM parquet.`" + lake.path("t")
                        + "/_delta_log/*.checkpoint.parquet`"))
                .containsExactly("2|0");

        // The file is removed again, long after its first removal.
        FileTime longAgo = FileTime.from(Instant.now().minus(Duration.ofDays(8)));
        lake.run("compact").succeeds();
        for (Path old : List.of(
                first.toPath(),
                DeltaTables.logFiles(lake, "t").get(0),
                DeltaTables.logFiles(lake, "t").get(1))) {
            Files.setLastModifiedTime(old, longAgo);
        }
        lake.events("t", 3, 9).run("--source-limit", "1").succeeds();
        assertThat(first).exists();
        sql("VACUUM <t>");
        assertThat(first).exists();
    }

    @Test
    void aBatchIsCommittedAfterAnotherEnginesOnlyIfItStaysRight() {
        String gate = "ingest.transformer.class=" + Gate.class.getName();
        lake.table("t", "ingest.key=id", gate).events("t", 0, 2).run().succeeds();
        lake.events("t", 1, 3);
        Running job;
        try (Gate.Closed closed = Gate.close()) {
            job = lake.start();
            job.awaitThat(closed::isReached);
            sql("INSERT INTO <t> VALUES (2, 'other', 'other')");
        }
        job.finish().succeeds();

        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 3);
    }

    @Test
    void mappedNamesRowIdsAndConstraintsAreHonoured() {
        sql(
                "CREATE TABLE <t> (id INT NOT NULL, `full name` VARCHAR(3), part STRING) USING delta PARTITIONED BY (part) TBLPROPERTIES ("
                        + "'delta.columnMapping.mode'='id', 'delta.enableRowTracking'='true', 'delta.enableDeletionVectors'='true',"
                        + " 'delta.enableInCommitTimestamps'='true', 'delta.checkpointPolicy'='v2', 'delta.checkpointInterval'='2')");
        Schema row = Records.schema("id int?", "full_name string", "part string");
        lake.table("t", "ingest.key=id", "ingest.error.policy=NOOP");
        lake.send("t", row, 1, "ann", "p")
                .send("t", row, 2, "bob", "p")
                .send("t", row, 3, "carl", "p")
                .run()
                .succeeds();
        Schema wider = Records.schema("id int?", "full_name string", "part string", "age int?");
        lake.send("t", wider, 1, "amy", "q", 30).run().succeeds();
        lake.table("t", "ingest.key=id", "ingest.columns.rename=age:years")
                .send("t", wider, 4, "dan", "q", 40)
                .run()
                .succeeds();

        assertThat(sql("SELECT id, `full name`, part, years, _metadata.row_id FROM <t> WHERE id < 9"))
                .containsExactlyInAnyOrder("1|amy|q|30|2", "2|bob|p|null|1", "4|dan|q|40|3");
        assertThat(lake.letters("t", "\"offset\"")).containsExactly("2");
        assertThat(DeltaTables.actions(lake, "t", "commitInfo")).allMatch(info -> info.has("inCommitTimestamp"));
        assertThat(lake.run("compact").succeeds().out()).contains("row tracking");
    }

    @Test
    void aColumnKeepsANameThatAFieldCouldNotHave() {
        sql("CREATE TABLE <t> (id LONG, `unit-price` LONG, code VARCHAR(3)) USING delta");
        lake.table("t", "ingest.source=json", "ingest.key=id");
        lake.sendText("t", "{'id':1,'unit-price':5,'code':'7'}", "{'id':2,'unit-price':6}")
                .run()
                .succeeds();
        lake.table("t", "ingest.source=json", "ingest.key=id", "ingest.columns.type=code:bigint");
        lake.sendText("t", "{'id':2,'unit-price':8,'code':12345}").run().succeeds();

        assertThat(lake.read("t", "id, `unit-price`, code")).containsExactlyInAnyOrder("1|5|7", "2|8|12345");
    }

    @Test
    void aRenameStopsTheTableUntilItIsToldOfIt() {
        lake.table("t", "ingest.key=id", "ingest.partition.by=day", "delta.table.delta.columnMapping.mode=name");
        lake.events("t", 0, 2).run().succeeds();
        lake.events("t", 1, 3);
        lake.run("--hoodie-conf", "ingest.columns.rename=day:date").fails("partitioned by the column day");

        sql("ALTER TABLE <t> RENAME COLUMN note TO remark");
        lake.run().fails("ingest.columns.rename=note:remark");
        sql("ALTER TABLE <t> RENAME COLUMN id TO number");
        lake.run().fails("lakeward.key");

        sql("ALTER TABLE <t> SET TBLPROPERTIES ('lakeward.key'='number')");
        lake.table("t", "ingest.key=number", "ingest.columns.rename=note:remark, id:number")
                .run()
                .succeeds();
        Events.assertRows(lake.read("t", "number, day, remark"), 0, 3);
    }

    @Test
    void checkRefusesEachOtherFeatureByName() {
        Map<String, String> definitions = Map.of(
                "checkConstraints", "(id LONG) USING delta TBLPROPERTIES ('delta.constraints.positive'='id > 0')",
                "allowColumnDefaults",
                        "(id LONG DEFAULT 1) USING delta TBLPROPERTIES ('delta.feature.allowColumnDefaults'='supported')",
                "appendOnly", "(id LONG) USING delta TBLPROPERTIES ('delta.appendOnly'='true')",
                "enableChangeDataFeed", "(id LONG) USING delta TBLPROPERTIES ('delta.enableChangeDataFeed'='true')");
        List<String> features = List.copyOf(definitions.keySet());
        for (int i = 0; i < features.size(); i++) {
            sql("CREATE TABLE <t" + i + "> " + definitions.get(features.get(i)));
            lake.table("t" + i, "ingest.key=id").events("t" + i, 0, 1);
        }

        Outcome check = lake.run("check");
        assertThat(check.code()).isNotZero();
        assertThat(check.out()).contains(features);
        lake.run().fails();
        assertThat(DeltaTables.actions(lake, "t0", "commitInfo")).hasSize(1);
    }

    private List<String> sql(String statement) {
        return DeltaTables.sql(lake, statement);
    }
}
