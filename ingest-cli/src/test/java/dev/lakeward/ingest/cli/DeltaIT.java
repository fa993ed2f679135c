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
import java.util.Collection;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** The Delta tables that Lakeward creates, as delta-spark reads them. */
class DeltaIT {
    private final Lake lake = new Lake().common("ingest.format=delta");

    @Test
    void aTableHasTheLowestProtocolThatServesAndSparkFindsItByName() {
        lake.table("events")
                .table("keyed", "ingest.key=id")
                .events("events", 0, 4)
                .events("keyed", 0, 4);
        lake.run().succeeds();
        lake.events("keyed", 1, 2).run().succeeds();

        Events.assertRows(sql("SELECT " + Events.COLUMNS + " FROM " + lake.name("events")), 0, 4);
        Events.assertRows(sql("SELECT " + Events.COLUMNS + " FROM " + lake.name("keyed")), 0, 4);
        assertThat(DeltaTables.actions(lake, "events", "protocol").toString())
                .isEqualTo("[{\"minReaderVersion\":1,\"minWriterVersion\":2}]");
        assertThat(DeltaTables.actions(lake, "keyed", "protocol")
                        .get(0)
                        .get("readerFeatures")
                        .toString())
                .isEqualTo("[\"deletionVectors\"]");
        assertThat(DeltaTables.actions(lake, "keyed", "add"))
                .anyMatch(file -> file.at("/deletionVector/cardinality").asInt() == 1);
    }

    @Test
    void aNameThatHoldsAnotherFormatIsRefusedEitherWay() {
        lake.table("delta")
                .table("parquet", "ingest.format=parquet")
                .events("delta", 0, 1)
                .events("parquet", 0, 1);
        lake.run().succeeds();

        lake.table("delta", "ingest.format=parquet").table("parquet");
        lake.run().fails("a table of the format delta", "a table of the format hive");
        lake.common("ingest.sync=false").run().fails("holds a Delta Lake table", "set ingest.format=parquet");
    }

    @Test
    void partitionValuesOfEveryTypeAreReadBackAlsoAfterAMerge() {
        String text = "a/b =%20ü:*?#..";
        lake.table(
                        "t",
                        "ingest.source=json",
                        "ingest.error.policy=NOOP",
                        "ingest.columns.type=at:timestamp, local:timestamp_ntz, price:decimal(9,2)",
                        "ingest.partition.by=text, at, local, price, day:date(at)")
                .sendText("t", "{'id':0,'text':''}");
        for (int id = 1; id <= 2; id++) {
            lake.sendText(
                    "t",
                    "{'id':" + id + ",'text':'" + text
                            + "','at':'2024-02-29T23:59:59.123456Z','local':'1500-01-01T01:02:03','price':1.50}",
                    "{'id':" + -id + "}");
            lake.run().succeeds();
        }
        assertThat(lake.run("compact").succeeds().out()).contains("merged 4 files into 2");

        String values = "|" + text + "|2024-02-29 23:59:59.123456|1500-01-01 01:02:03|1.50|2024-02-29";
        assertThat(lake.read("t", "id, text, at, local, price, day"))
                .containsExactlyInAnyOrder(
                        "1" + values, "2" + values, "-1|null|null|null|null|null", "-2|null|null|null|null|null");
        assertThat(lake.letters("t", "\"offset\"")).containsExactly("0");
        lake.run("audit").succeeds();
    }

    @Test
    void statisticsSkipNoFileThatHasARow() {
        String longText = "x".repeat(64) + "😀z";
        lake.table("t", "ingest.source=json", "ingest.columns.type=at:timestamp, price:decimal(38,10), ratio:double");
        lake.sendText(
                        "t",
                        "{'id':9007199254740993,'text':'" + longText
                                + "','at':'2024-01-01T00:00:00.000999Z','ratio':'NaN',"
                                + "'price':'1234567890123456789012345678.0000000001','in':{'n':7}}",
                        "{'id':-1,'text':'a','ratio':1.5}")
                .run()
                .succeeds();

        assertThat(sql("SELECT id FROM <t> WHERE text = '" + longText
                        + "' AND at > '2024-01-01 00:00:00.000500' AND ratio > 2"
                        + " AND price > 1234567890123456789012345678BD AND `in`.n = 7"))
                .containsExactly("9007199254740993");
        assertThat(sql("SELECT min(id), max(id), count(*) FROM <t>")).containsExactly("-1|9007199254740993|2");
        assertThat(DeltaTables.actions(lake, "t", "add").get(0).get("stats").asText())
                .contains("\"at\":\"2024-01-01T00:00:00.001Z\"", "\"in\":{\"n\":7}");
    }

    @Test
    void aWiderKeyAndANewTypeKeepEachRowOnce() {
        lake.table("t", "ingest.key=id");
        Schema narrow = Records.schema("id int", "v int");
        lake.send("t", narrow, 1, 10).send("t", narrow, 2, 20).run().succeeds();
        lake.send("t", narrow, 2, 21).run().succeeds();
        lake.send("t", Records.schema("id long", "v long"), 1L, 1L << 40).run().succeeds();

        assertThat(lake.read("t", "typeof(id), id, v"))
                .containsExactlyInAnyOrder("bigint|1|" + (1L << 40), "bigint|2|21");
    }

    /** delta-spark 3.3 refuses such a table, so bin/trial delta reads one. */
    @Test
    void aTableThatAsksForItWidensInPlace() {
        lake.table("t", "ingest.key=id", "delta.table.delta.enableTypeWidening=true");
        Schema narrow = Records.schema("id int", "v int");
        lake.send("t", narrow, 1, 10).send("t", narrow, 2, 20).run().succeeds();
        lake.send("t", Records.schema("id long", "v long"), 1L, 1L << 40).run().succeeds();

        assertThat(DeltaTables.actions(lake, "t", "metaData")
                        .get(1)
                        .get("schemaString")
                        .asText())
                .contains("\"delta.typeChanges\":[{", "\"fromType\":\"integer\"", "\"toType\":\"long\"");
        assertThat(DeltaTables.actions(lake, "t", "commitInfo")).hasSize(2);
        assertThat(lake.run("audit").succeeds().out()).containsPattern(" ok +3 +2 +2 ");
    }

    @Test
    void aRunningJobWritesCheckpointsAndMergesFiles() {
        lake.table("t", "ingest.min.sync.interval.seconds=0");
        try (Running job = lake.start("--continuous")) {
            for (int id = 0; id < 12; id++) {
                lake.events("t", id, id + 1);
                job.awaitLog(lake.topic("t") + ",0:" + (id + 1));
            }
            job.awaitLog("merged 10 files into 1");
            assertThat(job.stop().succeeds().log()).doesNotContain("WARN");
        }

        assertThat(DeltaTables.logFiles(lake, "t"))
                .filteredOn(file -> file.toString().endsWith(".checkpoint.parquet"))
                .hasSize(1);
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 12);
    }

    @Test
    void expiredFilesAndCommitsGoAndThePositionStays() throws IOException {
        lake.table("t", "ingest.key=id", "delta.table.delta.checkpointInterval=2")
                .events("t", 0, 4)
                .run()
                .succeeds();
        lake.events("t", 0, 1).run().succeeds();
        lake.events("t", 1, 2).run().succeeds();
        lake.events("t", 0, 4).run().succeeds();
        Path stranger = Files.createFile(lake.path("t").resolve("part-0.parquet"));
        Collection<File> before = filesOf("t", "parquet", "bin");
        lake.events("t", 4, 5).run().succeeds();
        assertThat(before).allMatch(File::exists);

        Path checksum = Files.writeString(lake.path("t").resolve("_delta_log/00000000000000000000.crc"), "{}");
        FileTime longAgo = FileTime.from(Instant.now().minus(Duration.ofDays(15)));
        for (Path file : DeltaTables.logFiles(lake, "t")) {
            Files.setLastModifiedTime(file, longAgo);
        }
        lake.events("t", 5, 6).run().succeeds();

        assertThat(filesOf("t", "bin")).isEmpty();
        assertThat(lake.path("t")
                        .toFile()
                        .list((folder, name) -> name.startsWith("lakeward-") && name.endsWith(".parquet")))
                .hasSize(3);
        assertThat(stranger).exists();
        assertThat(checksum).doesNotExist();
        assertThat(lake.path("t").resolve("_delta_log/00000000000000000001.json"))
                .doesNotExist();
        assertThat(lake.path("t").resolve("_ingest/position/1.json")).doesNotExist();
        lake.events("t", 6, 7).run().succeeds();
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 7);
    }

    @Test
    void theFilesOfADeadWriteAreRemoved() {
        lake.common("ingest.base.path.prefix=afs://" + lake.folder.resolve("lake"), "ingest.sync=false");
        lake.table("t", "ingest.key=id").events("t", 0, 4).run().succeeds();
        lake.events("t", 0, 1);
        try {
            FaultyFileSystem.dieAt((change, path) -> path.toString().contains("_delta_log"));
            lake.run().fails();
        } finally {
            FaultyFileSystem.mend();
        }
        assertThat(filesOf("t", "parquet", "bin")).hasSize(3);

        lake.run().succeeds();
        assertThat(filesOf("t", "parquet", "bin")).hasSize(3);
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 4);
    }

    @Test
    void eachModeWorksAlsoInRoutedTables() {
        KeyedTopic topic = new KeyedTopic(lake, "all", 1);
        lake.common("ingest.source=debezium")
                .table("h", topic.setting(), "ingest.op=history")
                .table("s", topic.setting(), "ingest.deletes=soft")
                .table("r", topic.setting(), "ingest.route.by=v")
                .table("d", "ingest.source=avro", "ingest.op=dedup", "ingest.key=id", "ingest.dedup.window=1d");
        lake.events("d", 0, 3);
        topic.change('c', 1, "a", 1).change('c', 2, "a", 2).load();
        lake.events("d", 2, 4);
        topic.change('u', 1, "b", 3).change('d', 2, null, 4).load();

        assertThat(lake.read("h", "id, v, _valid_to IS NULL"))
                .containsExactlyInAnyOrder("1|a|false", "1|b|true", "2|a|false");
        assertThat(lake.read("s", "id, v, _deleted_at IS NULL")).containsExactlyInAnyOrder("1|b|true", "2|a|false");
        assertThat(lake.read("r_a", "id")).isEmpty();
        assertThat(lake.read("r_b", "id, _cdc_op")).containsExactly("1|u");
        Events.assertRows(lake.read("d", Events.COLUMNS), 0, 4);
        assertThat(lake.run("audit").succeeds().out()).doesNotContain("partial");
        lake.run("wait", "--tables", lake.name("d"), "--until", "2020-01-01T00:00:00Z", "--timeout", "5s")
                .succeeds();
    }

    private Collection<File> filesOf(String table, String... extensions) {
        return FileUtils.listFiles(lake.path(table).toFile(), extensions, true);
    }

    private List<String> sql(String statement) {
        return DeltaTables.sql(lake, statement);
    }
}
