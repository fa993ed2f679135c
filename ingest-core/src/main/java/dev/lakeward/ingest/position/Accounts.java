package dev.lakeward.ingest.position;

import java.io.Serializable;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What became of a table's records. Every commit stores its own account and the running total, so that
 * {@code records = applied + skipped + filtered + deadLetters} can be shown after old commits are gone.
 *
 * @param commits how many commits have kept accounts. Of two positions of one table, the later has the higher number.
 * @param from the offsets at which the last commit began
 * @param last the account of the last commit
 * @param total the sum since the table's first commit with accounts
 * @param coverage what of the table and its topic that sum leaves out
 */
public record Accounts(long commits, SortedMap<Integer, Long> from, Account last, Account total, Coverage coverage)
        implements Serializable {
    public static final Accounts NONE =
            new Accounts(0, new TreeMap<>(), Account.EMPTY, Account.EMPTY, Coverage.UNKNOWN);

    /**
     * What became of some records. Dead letters that are replayed count as records again.
     *
     * @param skipped the records that had no value, or that Debezium had sent before
     * @param filtered the records that a setting left out
     * @param rows the rows and deletes that the table was given, after the transformer and the merge of changes
     * @param deletes those of the rows that delete their key
     * @param rescued the records that had a value with no column, which is in {@code _rescued}
     */
    public record Account(
            long records,
            long skipped,
            long filtered,
            long deadLetters,
            long rows,
            long deletes,
            long truncates,
            long rescued)
            implements Serializable {
        public static final Account EMPTY = new Account(0, 0, 0, 0, 0, 0, 0, 0);

        /** The account of a rewind, which takes back what it removes. Skipped and filtered records count again when they are read again. */
        public static Account ofRewind(long rows, long deadLetters) {
            return new Account(-rows - deadLetters, 0, 0, -deadLetters, -rows, 0, 0, 0);
        }

        /** The account of a purge, or of retention. The records of erased dead letters count as left out. */
        public static Account ofErasure(long rows, long deadLetters) {
            return new Account(0, 0, deadLetters, -deadLetters, -rows, 0, 0, 0);
        }

        /** The records that went on to the transformer, the merge of changes or the table. */
        public long applied() {
            return records - skipped - filtered - deadLetters;
        }

        /** What must be added to the other to give this one. */
        public Account minus(Account other) {
            return new Account(
                    records - other.records,
                    skipped - other.skipped,
                    filtered - other.filtered,
                    deadLetters - other.deadLetters,
                    rows - other.rows,
                    deletes - other.deletes,
                    truncates - other.truncates,
                    rescued - other.rescued);
        }

        Account plus(Account other) {
            return new Account(
                    records + other.records,
                    skipped + other.skipped,
                    filtered + other.filtered,
                    deadLetters + other.deadLetters,
                    rows + other.rows,
                    deletes + other.deletes,
                    truncates + other.truncates,
                    rescued + other.rescued);
        }
    }

    /** The accounts after one more commit, which began at these offsets. */
    public Accounts plus(SortedMap<Integer, Long> began, Account commit) {
        return new Accounts(commits + 1, began, commit, total.plus(commit), coverage);
    }

    public Accounts with(Coverage next) {
        return new Accounts(commits, from, last, total, next);
    }
}
