package dev.lakeward.ingest.purge;

import dev.lakeward.ingest.erased.Purges;
import java.io.Serializable;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A row in one of the table's files.
 *
 * @param isLive whether readers see it now
 * @param identity the digest of its {@link Subject}
 * @param span null unless the table is a history
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are told apart by their file and position.
record StoredRow(
        String file,
        long position,
        boolean isLive,
        boolean matches,
        String identity,
        byte[] key,
        @Nullable Span span) implements Serializable {
    /**
     * When a version held.
     *
     * @param until the greatest long while it still does
     * @param madeBy the record that began it
     */
    record Span(long from, long until, Purges.Place madeBy) implements Serializable {
        static final Comparator<Span> ORDER =
                Comparator.comparingLong(Span::from).thenComparingLong(Span::until);
    }

    boolean isCurrent() {
        return isLive && (span == null || span.until() == Long.MAX_VALUE);
    }
}
