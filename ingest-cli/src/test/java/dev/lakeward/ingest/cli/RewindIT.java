package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.Records;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a rewind removes, and what it refuses. The contract suites kill it. */
class RewindIT {
    private static final String OFFSET_COLUMNS = "ingest.kafka.columns=partition,offset";

    private final Lake lake = new Lake();

    /** Partition 0 has the even ids. Its offset 3 is in the middle of the second batch. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "orc ingest.partition.by=day",
                "iceberg",
                "iceberg " + OFFSET_COLUMNS,
                "hudi",
                "delta",
                "delta " + OFFSET_COLUMNS
            })
    void anAppendTableLosesTheRowsFromThereOnAndOtherPartitionsStay(String settings) {
        lake.partitions("t", 2).table("t", ("ingest.op=INSERT ingest.format=" + settings).split(" "));
        lake.events("t", 0, 4).run().succeeds();
        lake.events("t", 4, 14).run().succeeds();
        lake.run("compact").succeeds();

        assertThat(rewind("0:3", "--dry-run").succeeds().out()).contains("would go back");
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 14);
        rewind("0:3").succeeds();

        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("0", "2", "4", "1", "3", "5", "7", "9", "11", "13");
        assertThat(rowsInHistory()).isEqualTo(10);
        assertThat(lake.run("audit").succeeds().out()).containsPattern(" ok +10 +10 +10 ");
        rewind("0:1,1:1").succeeds();
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 2);
        assertThat(lake.run().succeeds().log()).doesNotContain("went back");
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 14);
        assertThat(rowsInHistory()).isEqualTo(14);
    }

    @Test
    void aRunningJobGoesBackToATimeAndReadsWithItsNewSettings() {
        lake.table("t");
        int schema = lake.id("t", Events.SCHEMA);
        Stack.BROKER.send(IntStream.range(0, 4)
                .mapToObj(n -> new ProducerRecord<>(
                        lake.topic("t"),
                        0,
                        4_000_000_000_000L + n * 1000L,
                        null,
                        Records.framed(schema, Events.record(n)))));
        try (Running job = lake.start("--continuous")) {
            job.awaitLog("committed 4 rows");
            job.awaitThat(() -> lake.run("status").out().contains("A job is running"));
            lake.table("t", "ingest.columns.set=day:upper(day)");

            Outcome rewound = lake.run(
                            "rewind",
                            "--to",
                            Instant.ofEpochMilli(4_000_000_001_500L).toString())
                    .succeeds();

            assertThat(rewound.log()).contains("waits for the running job");
            assertThat(rewound.out()).contains("removed 2 rows");
            job.awaitLog("committed 2 rows");
        }
        assertThat(lake.duck("t", "id, day")).containsExactlyInAnyOrder("0|d0", "1|d1", "2|D2", "3|D0");
        assertThat(lake.files("t")).containsExactlyInAnyOrder(fileName("0_0_1"), fileName("0_2_3"));
    }

    @Test
    void aStartFinishesARewindThatDiedAfterItsCommit() {
        lake.common("ingest.base.path.prefix=afs://" + lake.folder.resolve("lake"))
                .table("t", "ingest.error.policy=NOOP");
        lake.sendText("t", "stays")
                .events("t", 0, 3)
                .sendText("t", "goes")
                .run()
                .succeeds();
        FaultyFileSystem.dieAt((change, path) -> path.toString().contains("_dead_letters"));
        try {
            rewind("0:2").fails("the storage is gone");
        } finally {
            FaultyFileSystem.mend();
        }

        assertThat(lake.run().succeeds().log()).contains("committed 2 rows");

        Events.assertRows(lake.duck("t", Events.COLUMNS), 0, 3);
        assertThat(lake.letters("t", "decode(value)")).containsExactlyInAnyOrder("stays", "goes");
    }

    @Test
    @EnabledIfSystemProperty(named = "swaps", matches = "all", disabledReason = "bin/trial swaps runs it")
    void hudiPicksRowsByTheirOffsetsUnlessTheyShareAKey() {
        lake.table("t", "ingest.table.type=MERGE_ON_READ", "ingest.op=INSERT", "ingest.key=id", OFFSET_COLUMNS);
        lake.events("t", 0, 1).events("t", 0, 4).run().succeeds();

        rewind("0:1").fails("several rows have the key");
        assertThat(rewind("0:3").succeeds().out()).contains("removed 2 rows").doesNotContain("read again");

        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("0", "0", "1");
        lake.run().succeeds();
        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("0", "0", "1", "2", "3");
    }

    @Test
    void recordsThatLogCompactionMayHaveTakenAreCounted() throws Exception {
        Stack.BROKER
                .admin()
                .createTopics(List.of(
                        new NewTopic(lake.topic("t"), 1, (short) 1).configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();
        int schema = lake.id("t", Events.SCHEMA);
        Stack.BROKER.send(IntStream.range(0, 2)
                .mapToObj(n -> new ProducerRecord<>(
                        lake.topic("t"), new byte[] {(byte) n}, Records.framed(schema, Events.record(n)))));
        lake.existingTopic("t").table("t").run().succeeds();
        rewind("0:1").succeeds();

        // A transformer that doubles rows leaves the table with more than Kafka has, as the cleaner would.
        lake.table("t", "ingest.transformer.sql=SELECT * FROM <SRC> UNION ALL SELECT * FROM <SRC>")
                .run()
                .succeeds();

        rewind("0:1").fails("has 2 rows", "log compaction");
    }

    @Test
    void aPartitionThatLosesRowsIsNotDoneUntilItHasThemAgain() {
        Schema event = Records.schema("id int", "day string");
        lake.table("t", "ingest.partition.by=day", "ingest.partition.done.time=to_timestamp(day)");
        lake.send("t", event, 0, "2024-01-01")
                .send("t", event, 1, "2024-01-02")
                .send("t", event, 2, "2024-01-02")
                .send("t", event, 3, "2024-01-03")
                .run()
                .succeeds();
        Path marker = lake.path("t").resolve("day=2024-01-02/_SUCCESS");
        assertThat(marker).exists();

        rewind("0:2").succeeds();

        assertThat(marker).doesNotExist();
        assertThat(lake.path("t").resolve("day=2024-01-01/_SUCCESS")).exists();
        lake.run().succeeds();
        assertThat(marker).exists();
    }

    @Test
    void aRewindThatCouldLoseOrRepeatARowIsRefused() throws Exception {
        lake.table("t", "ingest.partition.by=day").events("t", 0, 9);
        rewind("0:0").fails("no position");
        lake.run().succeeds();

        lake.run("rewind").exits(2, "needs --to");
        lake.run("rewind", "--to", "yesterday").exits(2, "2025-03-01T08:00:00Z");
        lake.run("rewind", "--to", "other,0:1").fails("--to names other");
        rewind("1:0").fails("no partition 1");
        rewind("0:10").fails("skips no record");
        Path stranger = Files.copy(
                lake.path("t").resolve("day=d0/" + fileName("0_0_6")),
                lake.path("t").resolve("day=d0/part-0.parquet"));
        Path away = Files.move(lake.path("t").resolve("day=d0/" + fileName("0_0_6")), lake.folder.resolve("away"));
        rewind("0:5").fails("cannot be traced", "part-0.parquet");
        Files.delete(stranger);
        Files.move(away, lake.path("t").resolve("day=d0/" + fileName("0_0_6")));
        Stack.BROKER
                .admin()
                .deleteRecords(Map.of(new TopicPartition(lake.topic("t"), 0), RecordsToDelete.beforeOffset(4)))
                .all()
                .get();
        rewind("0:3").fails("Kafka no longer has", "offsets 3-3");
        rewind("0:5").fails("can be told apart only at");
        lake.run("rewind", "--to", "2020-01-01").fails("give --to " + lake.topic("t") + ",0:4");

        lake.run().succeeds();
        Events.assertRows(lake.select("t", Events.COLUMNS), 0, 9);
    }

    @Test
    void rowsThatATransformerHasMixedGoAllOrNone() {
        lake.partitions("t", 2)
                .table("t", "ingest.transformer.sql=SELECT DISTINCT * FROM <SRC>")
                .events("t", 0, 6)
                .run()
                .succeeds();

        rewind("0:0").fails("cannot be traced", "transformer");
        rewind("0:0,1:0").succeeds();

        assertThat(lake.files("t")).isEmpty();
        lake.run().succeeds();
        Events.assertRows(lake.select("t", Events.COLUMNS), 0, 6);
    }

    @Test
    void aMirrorThatReadsATruncateAgainEndsAsItsSource() {
        lake.table("t", "ingest.format=iceberg", "ingest.source=debezium");
        new Changes(lake, "t", "id int", "v string")
                .create(1, "a")
                .create(2, "a")
                .truncate()
                .create(2, "b")
                .create(3, "b")
                .delete(3, "b")
                .load();

        rewind("0:1").succeeds();
        assertThat(lake.run("audit").succeeds().out()).contains("has yet to read again");
        lake.run("--source-limit", "2").succeeds();

        assertThat(lake.read("t", "id, v")).containsExactly("2|b");
        assertThat(lake.run("audit").succeeds().out()).containsPattern(" ok +\\d+ +1 +1 ");
    }

    private Outcome rewind(String offsets, String... more) {
        return lake.run(ArrayUtils.addAll(new String[] {"rewind", "--to", lake.topic("t") + "," + offsets}, more));
    }

    private String fileName(String offsets) {
        return "ingest_" + lake.topic("t") + "_" + offsets + ".parquet";
    }

    private long rowsInHistory() {
        return Json.read(lake.run("history", "--json").succeeds().out(), JsonNode.class).findValues("rows").stream()
                .mapToLong(JsonNode::asLong)
                .sum();
    }
}
