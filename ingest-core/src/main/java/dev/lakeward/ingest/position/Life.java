package dev.lakeward.ingest.position;

import java.io.Serializable;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What has been done to a table beside reading its topic.
 *
 * @param load null unless the table began with a first load
 * @param purge null unless rows were ever purged
 * @param expiry null unless retention has removed rows
 * @param rebuiltAt the last commit by which a reload or an alter replaced all files, or 0. No earlier commit's files are of use to a rewind.
 */
public record Life(
        @Nullable Load load,
        @Nullable Purge purge,
        @Nullable Expiry expiry,
        long rebuiltAt) implements Serializable {
    public static final Life NONE = new Life(null, null, null, 0);

    /**
     * How far the first load has come. Its source is cut into parts, which are loaded in their order.
     *
     * @param takeover the offsets from which the topic follows the load
     * @param split the options by which Lakeward has cut a database's table into parts; empty once the load has ended
     * @param rows how many rows the loaded parts had
     * @param checksum the sum of the hashes of those rows, which tells whether the source has changed since
     */
    public record Load(
            SortedMap<Integer, Long> takeover,
            Map<String, String> split,
            int parts,
            int loadedParts,
            long rows,
            long checksum)
            implements Serializable {
        /** The number of parts until the source has been looked at. */
        public static final int UNKNOWN = -1;

        public static Load before(SortedMap<Integer, Long> takeover) {
            return new Load(takeover, Map.of(), UNKNOWN, 0, 0, 0);
        }

        public boolean isFinished() {
            return loadedParts == parts;
        }
    }

    /**
     * The last purge.
     *
     * @param file the name of the file that tells what all purges have erased
     * @param began epoch milliseconds
     * @param isFinished false while earlier versions of the table may still hold the rows
     */
    public record Purge(String file, long began, boolean isFinished) implements Serializable {}

    /** Rows whose time in this column is before this one, in epoch microseconds, may be gone. */
    public record Expiry(String column, long before) implements Serializable {}

    public boolean isLoading() {
        return load != null && !load.isFinished();
    }

    public Life with(Load next) {
        return new Life(next, purge, expiry, rebuiltAt);
    }

    public Life with(Purge last) {
        return new Life(load, last, expiry, rebuiltAt);
    }

    public Life with(Expiry last) {
        return new Life(load, purge, last, rebuiltAt);
    }

    public Life rebuiltBy(long commit) {
        return new Life(load, purge, expiry, commit);
    }
}
