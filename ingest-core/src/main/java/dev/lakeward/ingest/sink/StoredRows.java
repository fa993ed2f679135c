package dev.lakeward.ingest.sink;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The rows that an upsert table has before some changes are applied to it. */
@FunctionalInterface
public interface StoredRows {
    /** Empty if the table has no rows. */
    Optional<Dataset<Row>> currentRows();

    /** Like {@link #currentRows}, but it may leave out rows whose keys are not among those of the changes. */
    default Optional<Dataset<Row>> currentRowsWithKeysOf(Dataset<Row> changes, List<String> key) {
        return currentRows();
    }

    /**
     * Like {@link #currentRowsWithKeysOf}, for changes that are few enough for the driver to hold their keys. A row that came by the same
     * Kafka partition as all the changes of its key may be given with only its key and that partition. A change that needs the stored
     * values has no partition.
     */
    default Optional<Dataset<Row>> currentRowsReplacedBy(Rows changes) {
        return currentRowsWithKeysOf(changes.dataset(), changes.layout().key());
    }

    /** Like {@link #currentRowsWithKeysOf}, but it may leave out all columns but the key and these. */
    default Optional<Dataset<Row>> currentValuesWithKeysOf(
            Dataset<Row> changes, List<String> key, List<String> columns) {
        return currentRowsWithKeysOf(changes, key);
    }

    /** Like {@link #currentRowsWithKeysOf}, but it may give only the keys, and leave out rows whose time in this column is earlier. */
    default Optional<Dataset<Row>> currentKeysSince(
            Dataset<Row> changes, List<String> key, String timeColumn, long micros) {
        return currentValuesWithKeysOf(changes, key, List.of());
    }

    /** Only the rows that meet the condition. */
    default StoredRows where(Column condition) {
        StoredRows all = this;
        return new StoredRows() {
            @Override
            public Optional<Dataset<Row>> currentRows() {
                return all.currentRows().map(rows -> rows.where(condition));
            }

            @Override
            public Optional<Dataset<Row>> currentRowsWithKeysOf(Dataset<Row> changes, List<String> key) {
                return all.currentRowsWithKeysOf(changes, key).map(rows -> rows.where(condition));
            }
        };
    }

    /** Asks the table to keep a stored row that outranks the one that replaces it, so that its ranks need not be read. It is asked only for a
     * batch that deletes nothing. Returns whether it will.
     */
    default boolean keepsHigherRanksAgainst(Rows rows) {
        return false;
    }
}
