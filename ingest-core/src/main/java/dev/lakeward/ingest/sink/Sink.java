package dev.lakeward.ingest.sink;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import java.util.List;
import java.util.Optional;

/**
 * One open table. The table owns its position: each commit stores the rows and the Kafka offsets together.
 *
 * <p>A writer calls {@link #recover} once, and then {@link #begin} for each commit. One thread at a time uses a sink.
 * After any failure the sink is closed and never used again; a new one reads from storage what really happened.
 *
 * <p>The methods here are those of a batch. Each other caller has an interface of its own.
 */
public interface Sink extends Rewindable, Alterable, Auditable, AutoCloseable {
    /**
     * What a sink can do. The pipeline asks this, and never which format a sink has.
     *
     * @param stagesInOnePass whether {@link Write#stage} needs no cache of rows that replace none, and computes them before it
     *     returns. Such records then stream into its files. For other sinks the pipeline computes and caches the rows first.
     * @param createsEmptyTables whether a new table should be given its columns while its topic has nothing to read
     * @param ranksByLogPosition whether the table itself drops a Debezium change whose log position is below its row's
     */
    record Capabilities(boolean stagesInOnePass, boolean createsEmptyTables, boolean ranksByLogPosition) {}

    /**
     * Another engine has altered the table or rolled it back since the batch was planned. That is no failure: the table is
     * opened again at once, and the batch is read again.
     */
    final class Altered extends RuntimeException {
        public Altered() {
            super(Failure.outage(
                    "another engine altered the table or rolled it back just now, so nothing was written"));
        }
    }

    /** The table as it was when the sink was opened. Later commits do not change the answer. */
    TableState state();

    /** The key that the table stores, even if it was opened to be appended to. */
    default List<String> storedKey() {
        return state().layout().key();
    }

    /** The folder for Lakeward's own files of this table, such as staged dead letters. */
    default String workFolder() {
        return state().location();
    }

    /** The position that the table had before it was rolled back past all of Lakeward's commits, if it still tells of one. */
    default Optional<Position> undonePosition() {
        return Optional.empty();
    }

    Capabilities capabilities();

    /** Whether the table shows its readers up to which time it is complete, so that it needs that time even if no event time is set. */
    default boolean showsProgress() {
        return false;
    }

    TypeRules types();

    Partitioning partitioning();

    /** The dead letters of the last commit, if its writer may have died before it published them. */
    PendingLetters unpublishedLetters();

    /** Finishes whatever else the last writer committed and left undone. Its letters have been published by now. */
    void recover();

    /**
     * Checks that the table can take these columns, and returns the check for single rows of them. It is called whenever
     * the columns may have changed, before any row is decoded into them. It writes nothing.
     *
     * @throws Failure if the table cannot take the columns
     */
    RowCheck accept(TableLayout layout);

    /** Starts a write that follows the last commit. A sink has one write at a time. */
    Write begin();

    /**
     * Reads the table's position from storage again, and changes nothing in this sink. It is asked before each batch, and
     * now and then while the table is idle, to notice a table that was restored or removed.
     */
    Optional<Position> readPosition();

    /** Whether someone else has changed the table's definition, so that it must be opened again. It is asked before each batch. */
    default boolean wasAltered() {
        return false;
    }

    /** How an upsert table of these columns treats the rows of one key. */
    default KeyRules keyRules(TableLayout layout) {
        return KeyRules.rankedBy(List.of());
    }

    Upkeep upkeep();

    /**
     * Removes chosen rows from the table as it is now. It is asked only of a table that has columns.
     *
     * @param cause what needs rows to be removed, such as "a purge"
     * @throws Failure if the table cannot lose them
     */
    default Eraser eraser(String cause) {
        throw Failure.fault(
                cause + " is not built for " + state().format() + " tables; delete the rows in another engine");
    }

    /** Empty if the format cannot change a table's definition. */
    default Optional<Rebuilder> rebuilder() {
        return Optional.empty();
    }

    @Override
    default boolean isPublished() {
        return unpublishedLetters().equals(PendingLetters.NONE);
    }

    @Override
    default void close() {}
}
