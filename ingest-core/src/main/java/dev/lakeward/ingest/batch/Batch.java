package dev.lakeward.ingest.batch;

import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.KafkaRecord;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Records to write.
 *
 * @param records rows of {@link KafkaRecord#SCHEMA}
 * @param tasks the offsets that each of its tasks covers
 * @param after the table's position once the records are written
 * @param behind the Kafka partitions that then have more to read
 * @param replayed the files of dead letters that these records replace; empty unless this is a replay
 * @param loading null unless the records stand for rows of a first load
 */
public record Batch(
        JavaRDD<InternalRow> records,
        List<OffsetRange> tasks,
        Position after,
        Set<Integer> behind,
        List<Path> replayed,
        @Nullable Loading loading) {
    /** What a batch of a first load has beside its records. */
    public interface Loading {
        /** The plan by which the rows that were purged are left out. */
        BatchPlan withoutPurged(BatchPlan plan);

        /** Whether it is certain that no two rows of the whole load have one key. */
        boolean hasUniqueKeys();

        /** How many times as large as the load's first batch this one is, rounded up. */
        int growth();

        /** How far the load has come, once all the batch's records have been read. */
        Life.Load progress();
    }

    public Batch(
            JavaRDD<InternalRow> records,
            List<OffsetRange> tasks,
            Position after,
            Set<Integer> behind,
            List<Path> replayed) {
        this(records, tasks, after, behind, replayed, null);
    }

    boolean isReplay() {
        return !replayed.isEmpty();
    }

    /** Whether it is certain that each row has a key of its own, which no stored row has. */
    boolean hasOnlyNewKeys() {
        return loading != null && loading.hasUniqueKeys();
    }
}
