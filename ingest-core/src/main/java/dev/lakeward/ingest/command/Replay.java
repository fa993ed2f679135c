package dev.lakeward.ingest.command;

import dev.lakeward.ingest.batch.CommitResult;
import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.RangeReader;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.monitor.TableStats;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.table.TableWriter;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.util.List;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Feeds a table's dead letters through again, in one commit. Those that are still bad stay dead letters. */
final class Replay {
    private final TableOpener tables;
    private final Storage storage;

    Replay(TableOpener tables, Storage storage) {
        this.tables = tables;
        this.storage = storage;
    }

    Reply run(TableConfig config, Runnable beforeCommit) {
        TableStats stats = new TableStats(config.name(), () -> {});
        long start = System.nanoTime();
        try (TableWriter writer = tables.write(config, beforeCommit)) {
            List<Path> files =
                    DeadLetters.of(config, writer.table().sink().workFolder()).files(storage);
            if (!files.isEmpty()) {
                if (WriteModes.of(config).needsOneBatch()) {
                    throw Failure.fault("with --op " + config.target().write().operation()
                            + " the dead letters alone would replace the table's rows; replay with --op INSERT");
                }
                CommitResult batch = replay(config, writer, files);
                stats.recordCommit(batch, batch.decoded().records(), Duration.ofNanos(System.nanoTime() - start));
            }
        }
        return Reply.done("ok", stats.report().totals().counts());
    }

    private static CommitResult replay(TableConfig config, TableWriter writer, List<Path> files) {
        Dataset<Row> letters = DeadLetters.read(writer.table().session(), files)
                .withColumn(
                        "partition",
                        DeadLetters.partitionNumber(writer.position().topics()));
        List<OffsetRange> spans =
                letters
                        .groupBy("partition")
                        .agg(functions.min("offset"), functions.max("offset"))
                        .collectAsList()
                        .stream()
                        .map(row -> new OffsetRange(row.getInt(0), row.getLong(1), row.getLong(2) + 1))
                        .toList();
        if (WriteModes.of(config).followsKeys()) {
            return rereadSince(spans, writer, files);
        }
        // A checkpoint may have set a record aside twice, as it repeated the rows; each letter is one row.
        Dataset<Row> records = letters.withColumn("timestamp", functions.expr("coalesce(unix_millis(timestamp), -1L)"))
                .select(Datasets.columns(List.of(KafkaRecord.SCHEMA.fieldNames())))
                .repartition(functions.col("partition"))
                .sortWithinPartitions("partition", "offset");
        Log.info(config.name(), "replays the dead letters of " + StringUtils.join(spans, ", "));
        requireSameTopic(letters, writer, files);
        KafkaConfig kafka = config.source().kafka();
        Topics topics = writer.table().topic().topics();
        return writer.commitLetters(
                Rdds.map(
                        Datasets.rows(records),
                        some -> IteratorUtils.transformedIterator(
                                some,
                                letter -> withContent(KafkaRecord.fromRow(letter), kafka, topics)
                                        .toRow())),
                spans,
                files);
    }

    /** In a table with private columns, a letter only tells where its record is. */
    private static KafkaRecord withContent(KafkaRecord letter, KafkaConfig kafka, Topics topics) {
        if (letter.key() != null || letter.value() != null) {
            return letter;
        }
        OffsetRange place = new OffsetRange(letter.partition(), letter.offset(), letter.offset() + 1);
        try (RangeReader reader = new RangeReader(kafka, topics, place)) {
            if (!reader.hasNext()) {
                throw gone(place);
            }
            return reader.next();
        }
    }

    private static void requireSameTopic(Dataset<Row> letters, TableWriter writer, List<Path> files) {
        TopicState topic = writer.table().topic();
        boolean isSame = !topic.replaced(writer.position())
                && files.stream().allMatch(file -> DeadLetters.isOfSameTopic(file, writer.position()));
        for (Row first : letters.where("key IS NULL AND value IS NULL")
                .groupBy("partition")
                .agg(functions.min("offset"))
                .collectAsList()) {
            if (!isSame || first.getLong(1) < topic.earliest().getOrDefault(first.getInt(0), Long.MAX_VALUE)) {
                throw gone(new OffsetRange(first.getInt(0), first.getLong(1), first.getLong(1) + 1));
            }
        }
    }

    private static Failure gone(OffsetRange place) {
        return Failure.fault(
                "Kafka no longer has the record at " + place
                        + ", and its dead letter does not hold it, because the table has private columns. Nothing was changed; remove that letter's file, and replay the others");
    }

    /** Only the topic tells whether a later event replaced or deleted a letter's row, so all that followed is applied again after it. */
    private static CommitResult rereadSince(List<OffsetRange> spans, TableWriter writer, List<Path> files) {
        Position position = writer.position();
        TopicState topic = writer.table().topic();
        boolean sameTopic =
                !topic.replaced(position) && files.stream().allMatch(file -> DeadLetters.isOfSameTopic(file, position));
        for (OffsetRange span : spans) {
            if (!sameTopic
                    || span.from() < topic.earliest().getOrDefault(span.partition(), Long.MAX_VALUE)
                    || span.until() > position.next(span.partition())) {
                throw Failure.fault(
                        "Kafka no longer has, or the table has yet to read, the events that followed the dead letters at "
                                + span
                                + ", so a replay could overwrite newer rows; send or snapshot those rows again, and remove the letters from "
                                + files.get(0).getParent());
            }
        }
        return writer.readAgain(
                spans.stream()
                        .map(span -> new OffsetRange(span.partition(), span.from(), position.next(span.partition())))
                        .toList(),
                files);
    }
}
