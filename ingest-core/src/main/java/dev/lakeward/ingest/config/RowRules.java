package dev.lakeward.ingest.config;

import static java.util.stream.Collectors.joining;

import dev.lakeward.ingest.schema.ColumnPaths;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Which records and columns a table keeps. Unlike a transformer, these rules apply to one record at a time, so each row
 * keeps its offset and can become a dead letter.
 *
 * @param eventTypes the types of record that count; empty for all
 * @param filters SQL conditions, all of which must hold
 * @param types the type of each column that the user has chosen one for, by its path
 *  */
public record RowRules(
        List<String> eventTypes,
        List<String> filters,
        Map<String, DataType> types,
        ColumnRules columns,
        Tombstones tombstones,
        Conflicts conflicts)
        implements Serializable {
    public static final RowRules NONE =
            new RowRules(List.of(), List.of(), Map.of(), ColumnRules.NONE, Tombstones.SKIP, Conflicts.WIDEN);

    /** What becomes of a value in JSON with no schema whose column has another type. */
    public enum Conflicts {
        WIDEN,
        RESCUE,
        /** A new table widens. One that an earlier release began goes on rescuing, and notes a doubt. */
        BY_TABLE
    }

    /** What a record with no value does in an upsert table of plain rows. */
    public enum Tombstones {
        SKIP,
        /** A new table deletes. One that an earlier release or another tool began goes on skipping them, and notes a doubt. */
        BY_TABLE,
        DELETE
    }

    /** A type counts if its whole name is listed, or the last part of it. */
    public boolean keepsType(String fullName) {
        String lastPart = fullName.substring(fullName.lastIndexOf('.') + 1);
        return eventTypes.isEmpty()
                || eventTypes.stream()
                        .anyMatch(name -> name.equalsIgnoreCase(fullName) || name.equalsIgnoreCase(lastPart));
    }

    /** The one condition that a row must meet; null if there is none. */
    public @Nullable String filter() {
        if (filters.size() <= 1) {
            return filters.isEmpty() ? null : filters.get(0);
        }
        return filters.stream().map(condition -> "(" + condition + "\n)").collect(joining(" AND "));
    }

    public RowRules with(Tombstones others) {
        return new RowRules(eventTypes, filters, types, columns, others, conflicts);
    }

    /** These rules for a record that has only the columns that are parsed as JSON. */
    public RowRules withinJson() {
        Map<String, DataType> within = new LinkedHashMap<>(types);
        within.keySet().removeIf(path -> !ColumnPaths.covers(columns.json(), path));
        return new RowRules(eventTypes, filters, within, columns.withinJson(), tombstones, conflicts);
    }

    public RowRules with(Conflicts others) {
        return new RowRules(eventTypes, filters, types, columns, tombstones, others);
    }
}
