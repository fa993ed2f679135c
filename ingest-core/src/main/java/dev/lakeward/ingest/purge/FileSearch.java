package dev.lakeward.ingest.purge;

import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.order.Stamp;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.table.task.Tasks;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.mutable.MutableLong;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Finds rows in a table's files, also those that are marked as deleted. Tasks get a copy.
 *
 * @param keys the digests of the keys whose rows are wanted even if they do not match
 */
record FileSearch(RowFiles table, RowCondition condition, Subject subject, boolean isHistory, Set<String> keys)
        implements Serializable {
    private static final long BYTES_FOR_A_TASK = 64L << 20;
    private static final List<String> OF_SPANS =
            List.of(VersionColumns.VALID_FROM, VersionColumns.VALID_TO, VersionColumns.VERSION);

    /** What one file has. */
    record Found(RowFiles.FileRef file, List<StoredRow> rows, long liveRows) implements Serializable {}

    /** The table's columns that it reads. */
    StructType columns() {
        List<String> wanted = Stream.of(
                        condition.columns(), subject.identity().columns(), isHistory ? OF_SPANS : List.<String>of())
                .flatMap(List::stream)
                .toList();
        return Names.without(
                table.columns(), List.of(Names.without(table.columns(), wanted).fieldNames()));
    }

    /** The files that have such rows. With {@code arePresent} false they are of earlier versions, so none of their rows is live. */
    List<Found> in(SparkSession spark, List<RowFiles.FileRef> files, boolean arePresent) {
        if (files.isEmpty() || columns().isEmpty()) {
            return List.of();
        }
        JavaRDD<Found> found =
                Tasks.over(spark, Tasks.shares(files, RowFiles.FileRef::bytes, BYTES_FOR_A_TASK), share -> {
                    List<Found> ofTask = new ArrayList<>();
                    long rows = 0;
                    for (RowFiles.FileRef file : share) {
                        Found ofFile = search(file, arePresent);
                        rows += ofFile.rows().size();
                        Subject.requireFew(rows);
                        if (!ofFile.rows().isEmpty()) {
                            ofTask.add(ofFile);
                        }
                    }
                    return ofTask.iterator();
                });
        return Findings.collect(found, ofFile -> ofFile.rows().size());
    }

    private Found search(RowFiles.FileRef file, boolean isPresent) {
        StructType columns = columns();
        Predicate<InternalRow> test = condition.in(columns);
        Function<InternalRow, String> identityOf = subject.identity().in(columns);
        Function<InternalRow, byte[]> keyOf = subject.keysIn(columns);
        Roaring64NavigableMap deleted = table.deleted(file);
        List<StoredRow> rows = new ArrayList<>();
        MutableLong count = new MutableLong();
        table.forEachRow(file, columns, row -> {
            long position = count.getAndIncrement();
            boolean isLive = isPresent && !deleted.contains(position);
            boolean matches = matches(test, row, isLive);
            if (matches || (!keys.isEmpty() && keys.contains(identityOf.apply(row)))) {
                rows.add(new StoredRow(
                        file.location(),
                        position,
                        isLive,
                        matches,
                        identityOf.apply(row),
                        keyOf.apply(row),
                        isHistory ? spanOf(row, columns) : null));
                Subject.requireFew(rows.size());
            }
        });
        return new Found(file, rows, count.longValue() - deleted.getLongCardinality());
    }

    /** A row that nobody sees cannot be mended, and its loss costs nothing. */
    private static boolean matches(Predicate<InternalRow> test, InternalRow row, boolean isLive) {
        try {
            return test.test(row);
        } catch (BadValue e) {
            if (isLive) {
                throw Failure.fault(e.getMessage() + ". Nothing was changed; correct the condition");
            }
            return true;
        }
    }

    private static StoredRow.@Nullable Span spanOf(InternalRow row, StructType columns) {
        int[] places = Names.places(columns, OF_SPANS);
        if (places[2] < 0 || row.isNullAt(places[2])) {
            return null;
        }
        Stamp stamp = Stamp.of(row.getBinary(places[2]));
        return new StoredRow.Span(
                row.getLong(places[0]),
                row.isNullAt(places[1]) ? Long.MAX_VALUE : row.getLong(places[1]),
                new Purges.Place(stamp.partition(), stamp.offset(), stamp.kafkaTime()));
    }
}
