package dev.lakeward.ingest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Unchecked;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.avro.generic.GenericRecord;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Hudi table's position survives what other writers, table services and full disks do to its timeline. */
class HudiPositionIT {
    private final Lake lake = new Lake().common("ingest.format=hudi", "ingest.key=id");

    @AfterEach
    void mendStorage() {
        FaultyFileSystem.mend();
    }

    @ParameterizedTest
    @ValueSource(strings = {"6", "9"})
    void itIsFoundInTheArchive(String version) {
        lake.table("t", "ingest.op=INSERT", "hoodie.write.table.version=" + version)
                .events("t", 0, 3)
                .run()
                .succeeds();
        for (int id = 3; id < 7; id++) {
            writeAsAnotherTool(
                    id,
                    Map.of(
                            "hoodie.datasource.write.operation",
                            "insert",
                            "hoodie.write.table.version",
                            version,
                            "hoodie.clean.commits.retained",
                            "1",
                            "hoodie.keep.min.commits",
                            "2",
                            "hoodie.keep.max.commits",
                            "3",
                            "hoodie.commits.archival.batch",
                            "1"));
        }
        assertThat(FileUtils.listFiles(lake.path("t").resolve(".hoodie").toFile(), new String[] {"commit"}, true))
                .hasSizeLessThan(5);
        lake.events("t", 7, 9)
                .run("--hoodie-conf", "auto.offset.reset=earliest")
                .succeeds();
        Events.assertRows(lake.hudi("t", Events.COLUMNS), 0, 9);
    }

    @Test
    void aFirstLoadIsNotTakenForACompaction() {
        lake.table("t", "ingest.table.type=MERGE_ON_READ", "auto.offset.reset=earliest")
                .events("t", 0, 3)
                .run()
                .succeeds();
        writeAsAnotherTool(2, Map.of("hoodie.datasource.write.operation", "delete"));
        lake.run().succeeds();
        Events.assertRows(lake.hudi("t", Events.COLUMNS), 0, 2);
    }

    /** The first writer is held just before it begins its Hudi commit. Removing its lease stands for the lease's expiry. */
    @ParameterizedTest
    @ValueSource(strings = {"INSERT", "BULK_INSERT"})
    void aPausedWriterThatLostItsLeaseCommitsNothing(String operation) {
        lake.common("ingest.base.path.prefix=afs://" + lake.folder.resolve("lake"))
                .table("t", "ingest.op=" + operation)
                .events("t", 0, 3)
                .run()
                .succeeds();
        CountDownLatch paused = new CountDownLatch(1);
        CountDownLatch woken = new CountDownLatch(1);
        FaultyFileSystem.hook = (change, path) -> {
            if (path.toString().contains("commit.requested") && paused.getCount() > 0) {
                paused.countDown();
                Unchecked.run(woken::await);
            }
            return true;
        };
        try (Running first = lake.events("t", 3, 6).start()) {
            first.awaitThat(() -> paused.getCount() == 0);
            try {
                lake.write("lake/" + lake.db + "/t/_ingest/lease/1000.json", "{\"version\":1,\"holder\":null}");
                lake.run().succeeds();
            } finally {
                woken.countDown();
            }
            first.finish().fails("another writer");
        }
        Events.assertRows(lake.hudi("t", Events.COLUMNS), 0, 6);
    }

    /** The writer is held as it publishes its dead letter. Meanwhile another takes the lease, and stages a letter of its own. */
    @Test
    @Tag("slow")
    void aWriterThatLostItsLeaseAfterItsCommitLeavesAnothersStagedLetters() {
        lake.common("ingest.base.path.prefix=afs://" + lake.folder.resolve("lake"), "ingest.error.policy=NOOP")
                .table("t")
                .events("t", 0, 3)
                .sendText("t", "bad");
        String own = "lake/" + lake.db + "/t/_ingest/";
        FaultyFileSystem.hook = (change, path) -> {
            if (change.equals("rename") && path.toString().contains("_dead_letters")) {
                lake.write(own + "lease/1000.json", "{\"version\":1,\"holder\":null}");
                Unchecked.run(() -> FileUtils.touch(lake.folder
                        .resolve(own + "staging/another/letters.parquet")
                        .toFile()));
            }
            return true;
        };

        lake.run().succeeds();

        assertThat(lake.folder.resolve(own + "staging/another/letters.parquet")).exists();
    }

    @Test
    void propertiesThatAFullDiskCutShortAreWrittenAgain() throws IOException {
        lake.table("empty").events("empty", 0, 3).table("half").events("half", 0, 3);
        FileUtils.touch(lake.path("empty").resolve(".hoodie/hoodie.properties").toFile());
        FileUtils.write(lake.path("half").resolve(".hoodie/hoodie.properties").toFile(), "hoodie.table.ty", UTF_8);
        lake.run().succeeds();
        Events.assertRows(lake.hudi("empty", Events.COLUMNS), 0, 3);
        Events.assertRows(lake.hudi("half", Events.COLUMNS), 0, 3);
    }

    @Test
    void aUtcTimelineIsRefusedBesideALocalOne() {
        lake.table("local").events("local", 0, 1).run().succeeds();
        lake.table("utc", "hoodie.table.timeline.timezone=UTC")
                .events("utc", 0, 1)
                .run()
                .fails("timezone is UTC", "separate jobs");
        assertThat(lake.path("utc")).doesNotExist();
    }

    private void writeAsAnotherTool(int id, Map<String, String> options) {
        GenericRecord event = Events.record(id);
        Stack.SPARK
                .createDataFrame(
                        List.of(RowFactory.create(event.get(0), event.get(1), event.get(2))),
                        StructType.fromDDL("id bigint, day string, note string"))
                .write()
                .format("hudi")
                .mode("append")
                .options(Map.of(
                        "hoodie.embed.timeline.server",
                        "false",
                        "hoodie.metadata.enable",
                        "false",
                        "hoodie.write.auto.upgrade",
                        "false"))
                .options(options)
                .save(lake.path("t").toString());
    }
}
