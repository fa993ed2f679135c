package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.DuckDb;
import org.junit.jupiter.api.Test;

class ThresholdsIT {
    private final Lake lake = new Lake();

    @Test
    void countAndSizeCapFiles() {
        lake.table("counted", "ingest.flush.count=40").events("counted", 0, 100);
        lake.table("sized", "ingest.flush.size=20KB")
                .events("sized", 0, 20_000)
                .run()
                .succeeds();
        assertThat(lake.files("counted"))
                .map(name -> name.replaceAll(".*counted_", ""))
                .containsExactly("0_0_39.parquet", "0_40_79.parquet", "0_80_99.parquet");
        assertThat(DuckDb.files(lake.path("sized")))
                .hasSizeBetween(5, 20)
                .allMatch(file -> file.toFile().length() < 24_000);
        Events.assertRows(lake.duck("sized", Events.COLUMNS), 0, 20_000);
    }

    @Test
    void eachThresholdAloneStartsABatch() {
        lake.table("count", "ingest.flush.interval=1h", "ingest.flush.count=10").events("count", 0, 9);
        lake.table("size", "ingest.flush.interval=1h", "ingest.flush.size=5KB").events("size", 0, 9);
        lake.table("interval", "ingest.flush.interval=3s").events("interval", 0, 9);
        try (Running job = lake.start("--continuous")) {
            job.awaitLog("interval: committed 9 rows");
            assertThat(lake.files("count")).isEmpty();
            assertThat(lake.files("size")).isEmpty();
            lake.events("count", 9, 10).events("size", 9, 1000);
            job.awaitLog("count: committed 10 rows");
            job.awaitLog("size: committed");
            job.stop().succeeds();
        }
        lake.events("count", 10, 11).run().succeeds();
        Events.assertRows(lake.duck("count", Events.COLUMNS), 0, 11);
    }

    @Test
    void minPartitionsSplitsOneKafkaPartition() {
        lake.table("t", "minPartitions=4").events("t", 0, 100).run().succeeds();
        assertThat(lake.files("t")).hasSize(4);
        Events.assertRows(lake.duck("t", Events.COLUMNS), 0, 100);
    }
}
