package dev.lakeward.ingest.mode;

import dev.lakeward.ingest.cache.CachedRows;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.StoredRows;
import dev.lakeward.ingest.sink.TableLayout;
import org.apache.spark.sql.types.StructType;

/** What a table keeps of the changes that its source gives. A mode knows neither the source nor the table's format. */
public interface WriteMode {
    /** How a table goes back in its topic. */
    enum Rewinding {
        /** The rows of the records from there on are removed. */
        REMOVES_ROWS,
        /** The rows stay, since reading a record again does no harm. */
        KEEPS_ROWS,
        /** The rows do not follow from the offsets. */
        IMPOSSIBLE
    }

    /** What an audit demands of a table. */
    enum Proof {
        /** Each record has its row. */
        EACH_ROW,
        /** Each key has the row of its latest record. */
        LATEST_OF_KEY,
        /** Each key has the row of one of its records. */
        ONE_OF_KEY,
        /** The table has the rows of {@link #allRows}. */
        ALL_ROWS
    }

    /**
     * The rows to add, and among them, marked as {@link dev.lakeward.ingest.row.RowLayout} says, the rows to remove.
     *
     * @param copies how many rows were left out because the table has them
     */
    record Applied(Rows rows, long copies) {
        Applied(Rows rows) {
            this(rows, 0);
        }
    }

    /** Whether the table follows each key through its changes. The source must then give each row its key and its place in
     * the order, and pass deletes on. Otherwise each record is a row that stands alone.
     */
    boolean followsKeys();

    /** Whether the table gets each row as it comes, so that no batch need be kept in memory. */
    default boolean passesRowsOn() {
        return proof() == Proof.EACH_ROW;
    }

    /** Whether the table gets a row as it comes if no other row has its key. */
    default boolean passesNewKeysOn() {
        return false;
    }

    /** The columns that the mode fills itself. */
    default StructType ownColumns() {
        return new StructType();
    }

    /**
     * What the mode demands of each record's row.
     *
     * @throws dev.lakeward.ingest.error.Failure if its settings do not fit the columns
     */
    default RowCheck accept(TableLayout layout) {
        return RowCheck.NONE;
    }

    Applied apply(Changes changes, StoredRows stored, CachedRows cache);

    Proof proof();

    /** The rows that a table has once it has had these changes, also those that it had before. */
    default Rows allRows(Changes changes) {
        return changes.all();
    }

    Rewinding rewinding();

    /** Whether all that waits must be one batch, because a second batch would erase the first. */
    default boolean needsOneBatch() {
        return false;
    }
}
