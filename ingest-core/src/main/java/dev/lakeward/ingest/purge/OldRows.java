package dev.lakeward.ingest.purge;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.schema.RowTime;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.table.task.Tasks;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Finds the rows of a table that are older than a time. It reads only the files whose bounds cannot tell, and remembers what those had. */
public final class OldRows {
    private static final long BYTES_FOR_A_TASK = 128L << 20;

    /** The times of a file's rows. A row with no time counts as the greatest. */
    private record Times(long earliest, long latest) implements Serializable {}

    private record Searched(FoundRows rows, Times times) implements Serializable {}

    private final Map<String, Times> read = new HashMap<>();

    /**
     * Gives each file that has a row from before {@code due}, with its rows from before {@code before}. A file whose rows are all from
     * before that is given too.
     */
    public List<FoundRows> find(
            SparkSession spark, RowFiles table, List<RowFiles.FileRef> files, RowTime time, long due, long before) {
        read.keySet().retainAll(files.stream().map(RowFiles.FileRef::location).collect(toSet()));
        List<RowFiles.FileRef> whole = new ArrayList<>();
        List<RowFiles.FileRef> unknown = new ArrayList<>();
        for (RowFiles.FileRef file : files) {
            Times times = boundsOf(table, file, time).orElse(read.get(file.location()));
            if (times != null && times.latest() < before) {
                whole.add(file);
            } else if (times == null || times.earliest() < due) {
                unknown.add(file);
            }
        }
        List<FoundRows> found = new ArrayList<>(Tasks.map(
                spark,
                ListUtils.partition(whole, 100),
                file -> FoundRows.allOf(file, file.rows() - table.deleted(file).getLongCardinality())));
        for (Searched searched : Tasks.map(
                spark,
                Tasks.shares(unknown, RowFiles.FileRef::bytes, BYTES_FOR_A_TASK),
                file -> search(table, file, time, before))) {
            read.put(searched.rows().file().location(), searched.times());
            if (searched.times().earliest() < due || searched.times().latest() < before) {
                found.add(searched.rows());
            }
        }
        return found;
    }

    /** The order of texts is not that of their times, so their bounds tell something only if they are equal. */
    private static Optional<Times> boundsOf(RowFiles table, RowFiles.FileRef file, RowTime time) {
        return table.bounds(file, time.column().name())
                .filter(bounds -> !Primitives.isText(time.column().dataType())
                        || bounds.lower().equals(bounds.upper()))
                .map(bounds -> new Times(
                        time.of(bounds.lower()), bounds.mayHaveNulls() ? Long.MAX_VALUE : time.of(bounds.upper())));
    }

    private static Searched search(RowFiles table, RowFiles.FileRef file, RowTime time, long before) {
        Roaring64NavigableMap deleted = table.deleted(file);
        Roaring64NavigableMap old = new Roaring64NavigableMap();
        LongSummaryStatistics times = new LongSummaryStatistics();
        table.forEachRow(file, new StructType().add(time.column()), row -> {
            long micros = time.of(row, 0);
            if (micros < before && !deleted.contains(times.getCount())) {
                old.addLong(times.getCount());
            }
            times.accept(micros);
        });
        return new Searched(
                new FoundRows(file, old, times.getCount() - deleted.getLongCardinality()),
                new Times(times.getMin(), times.getMax()));
    }
}
