package dev.lakeward.ingest.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.sink.table.OffsetColumns;
import dev.lakeward.ingest.storage.Storage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** The dead letters that a commit removes, because their records are read again or are purged. */
public final class LetterCut {
    private final DeadLetters letters;
    private final Path table;
    private final Storage storage;
    private final Supplier<SparkSession> spark;
    private final Column isRemoved;
    private final List<Path> files = new ArrayList<>();
    private long count;

    /** Finds the letters of these ranges. It changes nothing. */
    static LetterCut ofRanges(
            TableConfig config, String workFolder, SinkContext context, Position position, List<OffsetRange> ranges) {
        return new LetterCut(
                config,
                workFolder,
                context,
                file -> DeadLetters.isOfSameTopic(file, position),
                functions.coalesce(
                        new OffsetColumns("partition", "offset", true).areIn(ranges, position.topics()),
                        functions.lit(false)));
    }

    /** Finds the letters that are named by their file and their offset, as in {@code name:17}. It changes nothing. */
    static LetterCut of(TableConfig config, String workFolder, SinkContext context, Set<String> names) {
        return new LetterCut(
                config,
                workFolder,
                context,
                file -> !names.isEmpty(),
                functions.expr("concat(file, ':', offset)").isInCollection(names));
    }

    private LetterCut(
            TableConfig config, String workFolder, SinkContext context, Predicate<Path> mayHaveSome, Column isRemoved) {
        this.letters = DeadLetters.of(config, workFolder);
        this.table = context.storage().qualify(workFolder);
        this.storage = context.storage();
        this.spark = context.session();
        this.isRemoved = isRemoved;
        Map<String, Path> byName =
                letters.files(storage).stream().filter(mayHaveSome).collect(toMap(Path::getName, file -> file));
        if (byName.isEmpty()) {
            return;
        }
        for (Row file : read(List.copyOf(byName.values()))
                .where(isRemoved)
                .groupBy("file")
                .count()
                .collectAsList()) {
            files.add(requireNonNull(byName.get(file.getString(0))));
            count += file.getLong(1);
        }
    }

    public long count() {
        return count;
    }

    /** Stages the letters that share a file with a removed one and stay. */
    PendingLetters stage(Path staging) {
        List<FileMove> moves = new ArrayList<>();
        for (Path file : files) {
            Iterator<Row> kept = read(List.of(file))
                    .where(functions.not(isRemoved))
                    .drop("file")
                    .toLocalIterator();
            if (kept.hasNext()) {
                moves.add(letters.move(storage, table, new Path(staging, write(kept, file, staging))));
            }
        }
        return new PendingLetters(
                moves,
                files.stream().map(file -> FileMove.relative(table, file)).toList());
    }

    private String write(Iterator<Row> kept, Path file, Path staging) {
        Row first = kept.next();
        DeadLetters.Writer writer = DeadLetters.writerInPlaceOf(file, first.getAs(Topics.COLUMN), storage, staging);
        try {
            writer.write(DeadLetters.recordOf(first, 0), first.getAs("error"));
            kept.forEachRemaining(letter -> writer.write(DeadLetters.recordOf(letter, 0), letter.getAs("error")));
            return writer.finish();
        } catch (Exception e) {
            writer.abandon();
            throw e;
        }
    }

    private Dataset<Row> read(List<Path> some) {
        return DeadLetters.readAsRecords(spark.get(), some).withColumnRenamed("topic", Topics.COLUMN);
    }
}
