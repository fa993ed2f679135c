package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.sink.RowFiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Tells from a data file's bounds whether it can hold one of some keys. The formats' own filters give up on long lists of values. */
final class KeyBounds {
    /** The keys' values in one column, sorted. */
    private record Values(String column, Comparator<Object> order, List<Object> sorted) {
        boolean mayBeWithin(RowFiles.Bounds bounds) {
            int found = Collections.binarySearch(sorted, bounds.lower(), order);
            int firstFromLower = found >= 0 ? found : -found - 1;
            return firstFromLower < sorted.size() && order.compare(sorted.get(firstFromLower), bounds.upper()) <= 0;
        }
    }

    private final FileTable table;
    private final List<Values> columns = new ArrayList<>();

    KeyBounds(FileTable table, StructType key, Collection<? extends InternalRow> keys) {
        this.table = table;
        for (int i = 0; i < key.size(); i++) {
            int place = i;
            DataType type = key.fields()[place].dataType();
            // Bounds say nothing of NULL.
            if (keys.stream().noneMatch(row -> row.isNullAt(place))) {
                Comparator<Object> order = TypeUtils.getInterpretedOrdering(type);
                columns.add(new Values(
                        key.fields()[place].name(),
                        order,
                        keys.stream()
                                .map(row -> asBounded(row.get(place, type)))
                                .sorted(order)
                                .toList()));
            }
        }
    }

    boolean mayBeIn(RowFiles.FileRef file) {
        return columns.stream()
                .allMatch(values -> table.bounds(file, values.column())
                        .map(values::mayBeWithin)
                        .orElse(true));
    }

    /** Bounds are text, so they have a replacement for each byte that is not UTF-8. */
    private static Object asBounded(Object value) {
        return value instanceof UTF8String text ? UTF8String.fromString(text.toString()) : value;
    }
}
