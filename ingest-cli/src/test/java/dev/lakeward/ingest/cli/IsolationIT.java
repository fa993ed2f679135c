package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.compat.LocalSlots;
import dev.lakeward.ingest.util.Threads;
import dev.lakeward.testkit.DuckDb;
import dev.lakeward.testkit.Unchecked;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.FileUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A table that hangs, or that was edited wrongly, neither holds up the others nor ends the job. */
class IsolationIT {
    private static final String GATE = "ingest.transformer.class=" + Gate.class.getName();

    private final Lake lake = new Lake().common("ingest.reload.interval=200ms");

    @AfterEach
    void mendStorage() {
        FaultyFileSystem.mend();
    }

    @Test
    void aFrozenDiskHoldsUpOnlyItsOwnTableAndTheStallIsTold() {
        lake.common("ingest.max.writers=2")
                .partitions("frozen", 2)
                .table(
                        "frozen",
                        "ingest.path=afs://" + lake.folder.resolve("frozen"),
                        "ingest.stall.timeout=20s",
                        "ingest.min.partitions=2")
                .table("other")
                .events("frozen", 0, 2)
                .id("other", Events.SCHEMA);
        lake.run().succeeds();
        lake.events("frozen", 2, 4);
        Semaphore thawed = new Semaphore(0);
        FaultyFileSystem.hook = (change, path) -> {
            if (TaskContext.get() != null) {
                thawed.acquireUninterruptibly();
            }
            return true;
        };
        try (Running job = lake.start("--continuous")) {
            job.awaitThat(
                    () -> thawed.getQueueLength() == Stack.SPARK.sparkContext().defaultParallelism());
            lake.events("other", 0, 1);
            job.awaitLog(lake.name("other") + ": committed");
            job.awaitLog(lake.name("frozen") + ": has made no progress");
            job.awaitThat(() ->
                    lake.run("status", "--strict").out().matches("(?s).*frozen +stalled.*has made no progress.*"));
            FaultyFileSystem.mend();
            thawed.release(100);
            job.awaitLog("up to " + lake.topic("frozen") + ",0:2,1:2");
        } finally {
            thawed.release(100);
        }
        assertThat(DuckDb.query(lake.folder.resolve("frozen"), "SELECT id FROM t"))
                .containsExactlyInAnyOrder("0", "1", "2", "3");
    }

    @Test
    void taskSlotsAreLentAndTakenBackWhileTasksEnd() {
        LocalSlots slots = LocalSlots.of(Stack.SPARK.sparkContext()).orElseThrow();
        int usual = Stack.SPARK.sparkContext().defaultParallelism();
        CompletableFuture<Long> tasks = CompletableFuture.supplyAsync(
                () -> JavaSparkContext.fromSparkContext(Stack.SPARK.sparkContext())
                        .parallelize(List.of(1), 100)
                        .count(),
                Threads.background("test"));
        int lent = 0;
        while (!tasks.isDone() || lent > 0) {
            int change = lent == 0 ? 1 : -1;
            lent += slots.tryAdd(change) ? change : 0;
        }

        assertThat(tasks).isCompletedWithValue(1L);
        Unchecked.until("all slots are free", () -> slots.free() == usual);
    }

    @Test
    void aMetastoreThatHangsHoldsUpOnlyItsOwnTables() {
        lake.common("ingest.max.writers=1", "ingest.stall.timeout=10s", "ingest.error.retries=100")
                .table("synced")
                .events("synced", 0, 1)
                .table("unsynced", "ingest.sync=false")
                .id("unsynced", Events.SCHEMA);
        Stack.METASTORE.freeze();
        try (Running job = lake.start("--continuous")) {
            try {
                job.awaitLog("and waits for the metastore");
                lake.events("unsynced", 0, 1);
                job.awaitLog(lake.name("unsynced") + ": committed");
            } finally {
                Stack.METASTORE.thaw();
            }
            job.awaitLog(lake.name("synced") + ": committed");
        }
        assertThat(lake.select("synced", "id")).containsExactly("0");
    }

    @Test
    void aBatchThatHangsIsAbandonedAndAnEditStillReachesItsTable() {
        lake.common("ingest.error.retries=100")
                .table("t", GATE, "ingest.stall.timeout=2s")
                .events("t", 0, 2);
        try (Gate.Closed gate = Gate.close();
                Running job = lake.start("--continuous")) {
            job.awaitThat(gate::isReached);
            job.awaitLog("its batch was abandoned; nothing is lost (retry 1");
            lake.table("t", "ingest.stall.timeout=1m").table("added").events("added", 0, 1);
            job.awaitLog(lake.name("added") + ": committed");
            job.awaitLog(lake.name("t") + ": committed");
        }
        assertThat(lake.duck("t", "id")).containsExactlyInAnyOrder("0", "1");
    }

    @Test
    void aTypoInTheListOfTablesAndAWrongSqlFileAreMendedWithoutARestart() {
        Path sql = lake.write("q.sql", "SELECT absent FROM <SRC>");
        lake.table("good")
                .events("good", 0, 1)
                .table("t", "ingest.transformer.sql.file=" + sql)
                .events("t", 0, 1);
        try (Running job = lake.start("--continuous")) {
            job.awaitLog("ERROR " + lake.name("t"));
            lake.common("ingest.tables=" + lake.name("typo") + "," + lake.name("t"));
            job.awaitLog(lake.name("good") + ": is no longer configured");
            lake.write("q.sql", "SELECT id FROM <SRC>");
            job.awaitLog(lake.name("t") + ": committed");

            lake.write("q.sql", "SELECT id, sha22(note) AS note FROM <SRC>");
            job.awaitLog("sha22");
        }
    }

    @Test
    void sparksScratchFoldersAreMadeAgain() throws IOException {
        lake.table("t", "ingest.transformer.sql=SELECT DISTINCT id FROM <SRC>").events("t", 0, 2);
        try (Running job = lake.start("--continuous")) {
            job.awaitLog("committed 2 rows");
            for (File folder : Stack.SPARK
                    .sparkContext()
                    .env()
                    .blockManager()
                    .diskBlockManager()
                    .localDirs()) {
                // The job makes the folder again at any moment, so it goes in one step.
                File gone = new File(folder + "-gone");
                FileUtils.moveDirectory(folder, gone);
                FileUtils.deleteQuietly(gone);
            }
            lake.events("t", 2, 5);
            job.awaitLog("its scratch folder was removed");
            job.awaitLog("up to " + lake.topic("t") + ",0:5");
        }
        assertThat(lake.duck("t", "id")).containsExactlyInAnyOrder("0", "1", "2", "3", "4");
    }
}
