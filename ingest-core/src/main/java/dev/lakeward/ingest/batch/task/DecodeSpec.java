package dev.lakeward.ingest.batch.task;

import dev.lakeward.ingest.decode.KnownSchemas;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.plan.TableSchemas;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import dev.lakeward.ingest.source.RecordReader;
import dev.lakeward.ingest.source.SourceBatch;
import dev.lakeward.ingest.storage.SharedStorage;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;

/**
 * All that a task needs to decode its records.
 *
 * @param hasEventTimes whether a record's time is that of its row, and not Kafka's
 * @param allowances the bytes that each task may read; empty if there is no limit
 * @param reports collects each task's {@link TaskReport}
 */
public record DecodeSpec(
        KnownSchemas known,
        StructType columns,
        boolean hasEventTimes,
        RecordReader.Factory readers,
        BadRecords badRecords,
        List<Long> allowances,
        CollectionAccumulator<String> reports)
        implements Serializable {
    /** What a task does with a record that cannot be read or stored. */
    public sealed interface BadRecords extends Serializable {}

    /** The record stops the table. */
    public record Stop() implements BadRecords {}

    /** The record is left out. Only a preview does this, since it may write nothing. */
    public record Skip() implements BadRecords {}

    /** The record is left out, and shown to an onlooker of its task. It stops nothing, even where the table is to blame. */
    public record Show(Onlookers onlookers) implements BadRecords {}

    @FunctionalInterface
    public interface Onlookers extends Serializable {
        Consumer<KafkaRecord> open(KnownSchemas known);
    }

    /** The record becomes a dead letter, in a file in the staging folder. The file is named for its topic's id.
     *
     * @param keepsRecords whether a letter holds its record, or only tells where that is in Kafka
     */
    public record SetAside(Topics topics, SharedStorage storage, String staging, boolean keepsRecords)
            implements BadRecords {
        DeadLetters.Writer open(int partition) {
            return DeadLetters.writer(storage.open(), new Path(staging), topics, partition);
        }
    }

    /** A pass over a batch by this plan, with the schemas that are known by now. */
    public static DecodeSpec of(
            TableSchemas schemas,
            BatchPlan plan,
            SourceBatch source,
            BadRecords badRecords,
            List<Long> allowances,
            SparkSession spark) {
        return new DecodeSpec(
                schemas.known(),
                plan.decoded().layout().columns(),
                plan.table() != null && Names.indexOf(plan.table().computed().results(), RowLayout.EVENT_TIME) >= 0,
                source.readers(plan),
                badRecords,
                allowances,
                spark.sparkContext().collectionAccumulator());
    }

    long allowance(int task) {
        return allowances.isEmpty() ? Long.MAX_VALUE : allowances.get(task);
    }

    public Iterator<InternalRow> decode(int task, Iterator<InternalRow> records) {
        return new DecodeTask(this, task, records);
    }
}
