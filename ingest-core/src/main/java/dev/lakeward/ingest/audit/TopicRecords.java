package dev.lakeward.ingest.audit;

import static java.util.stream.Collectors.toCollection;

import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.kafka.BatchCutter;
import dev.lakeward.ingest.kafka.RangeReader;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.route.Share;
import dev.lakeward.ingest.row.KafkaRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.TaskCompletionListener;

/**
 * A table's own records in some ranges of its topic, read outside any query. Those that were purged are marked so.
 *
 * @param tasks the offsets that each task covers
 */
public record TopicRecords(JavaRDD<InternalRow> records, List<OffsetRange> tasks) {
    private static final long RECORDS_FOR_A_TASK = 2_000_000;

    public static TopicRecords of(AuditedTable table, SparkSession spark, List<OffsetRange> ranges) {
        Optional<Share> share = table.share().apply(ranges);
        List<OffsetRange> tasks = share.map(Share::tasks)
                .orElseGet(() -> BatchCutter.split(
                        ranges,
                        table.config().source().minPartitions(),
                        spark.sparkContext().defaultParallelism(),
                        RECORDS_FOR_A_TASK));
        return new TopicRecords(
                table.purges().blank(share.map(Share::records).orElseGet(() -> fetch(table, spark, tasks)), ranges),
                tasks);
    }

    private static JavaRDD<InternalRow> fetch(AuditedTable table, SparkSession spark, List<OffsetRange> tasks) {
        KafkaConfig kafka = table.config().source().kafka();
        Topics topics = table.topic().topics();
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        JavaRDD<Integer> numbers = tasks.isEmpty()
                ? context.emptyRDD()
                : context.parallelize(
                        IntStream.range(0, tasks.size()).boxed().collect(toCollection(ArrayList::new)), tasks.size());
        return numbers.flatMap(number -> {
            RangeReader reader = new RangeReader(kafka, topics, tasks.get(number));
            TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> reader.close());
            return IteratorUtils.transformedIterator(reader, KafkaRecord::toRow);
        });
    }
}
