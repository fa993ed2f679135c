package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table that asks too much of Spark or the metastore is refused before anything is committed. */
class LimitsIT {
    private final Lake lake = new Lake();

    @AfterEach
    void mend() {
        FaultyFileSystem.mend();
    }

    @Test
    void partitioningByAnIdIsRefusedBeforeItsFilesAreWritten() {
        AtomicInteger files = new AtomicInteger();
        FaultyFileSystem.hook = (change, path) -> {
            if (change.equals("create") && path.toString().contains("/staging/")) {
                files.incrementAndGet();
            }
            return true;
        };
        lake.common("fs.afs.impl=" + FaultyFileSystem.class.getName())
                .table("t", "ingest.path=afs://" + lake.path("t"), "ingest.partition.by=id", "ingest.sync=false")
                .events("t", 0, 60_000)
                .run()
                .fails("the batch would create at least", "by the column id");
        assertThat(files.get()).isBetween(1, 64);
    }

    @Test
    void anIcebergTableRefusesThatTooAndKeepsNoFile() {
        lake.partitions("t", 4)
                .table("t", "ingest.format=iceberg", "ingest.partition.by=day, id")
                .events("t", 0, 60_000)
                .run()
                .fails("the batch would create at least", "by the column id");
        assertThat(FileUtils.listFiles(lake.folder.toFile(), new String[] {"parquet"}, true))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "ingest.transformer.sql=SELECT * FROM <SRC>",
                "ingest.format=iceberg",
                "ingest.format=iceberg\ningest.key=id"
            })
    void manyPartitionsAreWrittenIfFewOfThemAreNew(String settings) {
        lake.table("t", "ingest.partition.by=day", "ingest.partition.max.new=2", settings)
                .events("t", 0, 2)
                .run()
                .succeeds();
        lake.events("t", 2, 20).run().succeeds();
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 20);
    }

    @Test
    @Tag("slow")
    void aColumnThatTheMetastoreCannotHoldIsRefusedBeforeTheCommit() {
        String name = "c".repeat(1000);
        lake.table("t").send("t", Records.schema("id int"), 1).run().succeeds();
        lake.send("t", Records.schema("id int", name + " int?"), 2, 2)
                .run()
                .fails("Nothing is committed", "ingest.columns.drop");
        assertThat(lake.duck("t", "id")).containsExactly("1");
        lake.table("t", "ingest.columns.drop=" + name).run().succeeds();
        assertThat(lake.select("t", "*")).containsExactlyInAnyOrder("1", "2");
    }
}
