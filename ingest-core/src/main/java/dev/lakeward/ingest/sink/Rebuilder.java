package dev.lakeward.ingest.sink;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import java.util.List;
import java.util.Optional;

/** Gives an existing table what today's settings say of a new one. The sink is closed after the commit of any of these writes. */
public interface Rebuilder {
    /**
     * How the table's partitions, order and properties differ from its settings.
     *
     * @param changes each in a few words; empty if nothing differs
     * @param movesRows whether all rows must be written again for them
     */
    record Alteration(List<String> changes, boolean movesRows) {}

    /**
     * It changes nothing.
     *
     * @param layout the table's, with any computed partition columns that it lacks
     * @throws Failure if the settings do not fit these columns
     */
    Alteration planAlteration(TableLayout layout);

    /**
     * Begins the write that makes the planned changes.
     *
     * @param rows all rows of the table, if they are written again
     */
    Write beginAltering(TableLayout layout, Optional<Rows> rows);

    /**
     * Begins the write that changes only what forbids the table's other changes, such as a property or a sort order. It is empty if
     * nothing does, or if the settings leave that as it is.
     *
     * @param retyped the columns that get another type
     */
    Optional<Write> beginUnblocking(List<String> retyped);

    /** Refuses a table whose rows cannot all be replaced. */
    default void requireReplaceable() {}

    /** Whether the table's history shows that no other program has added or changed a row since it was made or last replaced. */
    boolean hasOnlyOwnRows();

    /** Begins the write that gives the table these columns, this key and these rows, and what today's settings say of a new table. */
    Write beginReplacing(TableConfig today, Rows rows);

    /** For a table whose rows another engine has changed since the sink was opened. */
    static Failure overtaken() {
        return Failure.outage(
                "another engine changed the table's rows meanwhile. Nothing was changed; give the command again");
    }
}
