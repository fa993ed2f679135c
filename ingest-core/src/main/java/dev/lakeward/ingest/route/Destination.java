package dev.lakeward.ingest.route;

import org.jspecify.annotations.Nullable;

/**
 * Where a record goes.
 *
 * @param value null if the record has none, so that it stays in the home table
 * @param changesAnyKey whether every table that follows keys needs the record, since it may delete a row of any of them
 * @param problem why nothing can tell its value now, though that may be mended. It is then a bad record in every table.
 */
record Destination(
        @Nullable String value,
        boolean changesAnyKey,
        @Nullable String problem) {
    static final Destination HOME = new Destination(null, false, null);

    static Destination unknown(String problem) {
        return new Destination(null, false, problem);
    }

    /** Whether tables other than that of its value must look at the record. */
    boolean isForAll() {
        return changesAnyKey || problem != null;
    }
}
