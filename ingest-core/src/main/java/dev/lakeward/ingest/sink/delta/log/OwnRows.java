package dev.lakeward.ingest.sink.delta.log;

import java.util.function.Predicate;

/**
 * Tells whether all of a table's rows are Lakeward's. Each of its commits passes that knowledge on, so it outlasts the cleaning of the
 * log. It stands in the commit's {@code engineInfo}, since Kernel lets a writer set nothing else there.
 */
public final class OwnRows {
    private static final String ENGINE = "Lakeward";
    private static final String SOLE_WRITER = ENGINE + " (sole writer)";

    private OwnRows() {}

    /** False also if the log has been cleaned past the commits that could tell. It may read the whole log. */
    public static boolean areAllIn(DeltaLog log) {
        return lookBack(log, entry -> false);
    }

    /** Like {@link #areAllIn}, but it takes the word of Lakeward's last commit, so that it reads little. */
    static boolean areKnownIn(DeltaLog log) {
        return lookBack(log, entry -> entry.transaction() != null);
    }

    static String engineInfo(boolean areAllOwn) {
        return areAllOwn ? SOLE_WRITER : ENGINE;
    }

    private static boolean lookBack(DeltaLog log, Predicate<LogEntry> endsSearch) {
        for (long version = log.version(); version >= 0; version--) {
            LogEntry entry = log.entry(version).orElse(null);
            if (entry == null) {
                return false;
            }
            if (entry.info().path("engineInfo").asText().endsWith(SOLE_WRITER)) {
                return true;
            }
            boolean addsRows = entry.changesRows() && !entry.added().isEmpty();
            if (endsSearch.test(entry) || (addsRows && entry.transaction() == null)) {
                return false;
            }
        }
        return true;
    }
}
