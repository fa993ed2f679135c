package dev.lakeward.ingest.state;

import dev.lakeward.ingest.config.TableName;
import java.util.Map;

/**
 * What a command asks of one table. This is version 1 of a stored format, so its names never change.
 *
 * @param options the command's own flags, by their names
 */
public record Request(int version, Kind kind, String table, Map<String, String> options) {
    /** The option that has the condition of a purge. */
    public static final String WHERE = "where";

    /** The option that says where a rewind goes. */
    public static final String TO = "to";

    /** The option that makes a rewind or an alter only say what it would do. */
    public static final String DRY_RUN = "dry-run";

    /** The option that lists the only doubts to be cleared, one on a line. */
    public static final String DOUBTS = "doubts";

    /** The option that lets a reload drop what other programs have written. */
    public static final String DROP_FOREIGN_ROWS = "drop-foreign-rows";

    static final int VERSION = 1;

    public enum Kind {
        PAUSE,
        RESUME,
        REPLAY,
        REWIND,
        COMPACT,
        PURGE,
        ALTER,
        RELOAD,
        /** Clears the table's doubts. */
        TRUST,
        /** The job ends its step and closes the table, for a command that holds the claim and works in its own process. */
        YIELD
    }

    public static Request of(Kind kind, TableName table, Map<String, String> options) {
        return new Request(VERSION, kind, table.toString(), options);
    }

    public boolean isDryRun() {
        return options.containsKey(DRY_RUN);
    }
}
