package dev.lakeward.ingest.route;

import dev.lakeward.ingest.position.OffsetRange;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a task has found in its range of offsets.
 *
 * @param values the records of each {@link RouteRule#namePart}. Those with no value are under the empty text.
 * @param hasMoreValues whether there were too many values to list
 * @param keyChanges how many records may delete a row of any table
 * @param problems how many records are bad in every table
 * @param latest the latest time of the records, in epoch microseconds
 */
record Contents(
        Map<String, Sighting> values,
        boolean hasMoreValues,
        long keyChanges,
        long problems,
        long bytes,
        @Nullable Long latest,
        RoutePlanner.Needs needs) {
    /** The first value that gave a name, with its record's time, and the offsets of the first and the last record. */
    record Sighting(String value, long timestamp, long first, long last, long records) {
        boolean overlaps(OffsetRange range) {
            return first < range.until() && last >= range.from();
        }
    }
}
