package dev.lakeward.ingest.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.spark.SharedSpark;
import dev.lakeward.ingest.storage.SharedStorage;
import dev.lakeward.ingest.storage.Storage;
import java.io.File;
import java.util.List;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyGroupsIT {
    private static final int KEYS = 500_000;

    private final SparkSession spark = SharedSpark.get();
    private final Storage storage = new Storage(new Configuration());

    @TempDir
    File folder;

    @Test
    void manyTasksRecallEveryKeyWithoutEachReadingTheWholeMemory() {
        KeyMemory memory = new KeyMemory(storage, new Path(folder.toURI()));
        assertThat(countRecalled(memory, 0, 1)).isZero();
        long stored = FileUtils.sizeOfDirectory(new File(folder, "_ingest/keys"));
        long readBefore = bytesRead();

        assertThat(countRecalled(memory, 1, 7)).isEqualTo(KEYS);

        assertThat(bytesRead() - readBefore).isBetween(stored / 2, 4 * stored);
    }

    /** Folds a batch of all keys in so many tasks, and remembers them. */
    private long countRecalled(KeyMemory memory, long commits, int tasks) {
        Dataset<Row> rows =
                spark.range(KEYS).selectExpr("id", "0 AS " + RowLayout.PARTITION, "id AS " + RowLayout.OFFSET);
        BatchMemory batch = memory.forBatch(
                commits, 0, new Path(new File(folder, "staging").toURI()), SharedStorage.of(spark, storage), spark);
        KeyGroups.FoldFactory keepsRecalled = schema -> (ofKey, recollection) -> {
            List<Object[]> all = IteratorUtils.toList(ofKey);
            boolean isKnown = recollection.recall() != null;
            recollection.remember(new byte[] {1}, 0);
            return isKnown ? all : List.of();
        };
        long recalled = new KeyGroups(List.of("id"), List.of(), tasks, batch)
                .fold(rows, keepsRecalled)
                .count();
        memory.keep(batch);
        return recalled;
    }

    private static long bytesRead() {
        return FileSystem.getGlobalStorageStatistics().get("file").getLong("bytesRead");
    }
}
