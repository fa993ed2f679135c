package dev.lakeward.ingest.sink;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Succession;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * One commit in the making. The pipeline calls {@link #stage} at most once, then {@link #commit}, then publishes the
 * dead letters, and then calls {@link #publish}. It may stop after any step, and always calls {@link #close}.
 */
public interface Write extends StoredRows, AutoCloseable {
    /**
     * What is committed beside the rows.
     *
     * @param position the table's position once the rows are written
     * @param behind the Kafka partitions that then have more to read
     */
    record Commit(Position position, PendingLetters letters, Set<Integer> behind) {
        /** A commit that only moves the position. */
        public static Commit of(Position position) {
            return new Commit(position, PendingLetters.NONE, position.offsets().keySet());
        }
    }

    /** The data files that a commit added. */
    record Written(long files, long bytes) {
        public static final Written NOTHING = new Written(0, 0);
    }

    /** Another engine changed the table in mid-batch, and nothing was committed. The pipeline writes the batch again. */
    final class Conflict extends RuntimeException {
        public Conflict(Throwable cause) {
            super(Failure.outage("another engine changed the table while it was being written (" + Failure.reason(cause)
                    + "). A job tries again by itself; if this was a command, give it again"));
            addSuppressed(cause);
        }
    }

    /** The sink used a pass over the rows to look at them, and kept none. The pipeline writes the batch again. */
    final class Repeat extends RuntimeException {
        public Repeat() {
            super("the sink asks for the rows again", null, false, false);
        }
    }

    /** A folder of this write's own, which readers do not see. Tasks stage dead letters in it. It lasts until {@link #publish}. */
    Path staging();

    /** The rows that this write's commit will follow; empty if the table has none. Only upsert tables are asked. */
    @Override
    default Optional<Dataset<Row>> currentRows() {
        return Optional.empty();
    }

    /**
     * Promises that each row has a key of its own, which no stored row has, so that the sink need not search for stored rows. A call
     * of {@link #currentRows} takes it back.
     */
    default void expectOnlyNewKeys() {}

    /**
     * Tells that the batch may have any number of keys, and is a large share of the table, so that a join finds their rows best.
     *
     * @param batches how many usual batches it stands for, each of which may create partitions
     */
    default void expectManyKeys(int batches) {}

    /**
     * Takes the batch's rows, of which nothing becomes visible yet. With {@link Sink.Capabilities#stagesInOnePass} it
     * computes them before it returns. An upsert table gets one row for each key, unless its {@link KeyRules} ask for all.
     * A row for which {@link RowLayout#removesKey} holds removes the stored one.
     */
    void stage(Rows rows);

    /**
     * Stores the rows, the position and the list of dead letters in one atomic step. If this throws, the commit may or
     * may not have happened, and only opening the table again tells.
     *
     * @throws Failure unless the stored position is still the one that this sink last read or committed. The sink
     *     proves that by {@link Succession#require}, in a way that no other commit can come between.
     */
    Written commit(Commit commit);

    /** Does what follows the commit, such as telling a catalog. If it is cut off, {@link Sink#recover} finishes it. */
    void publish();

    /** Removes what was staged, unless a commit was tried. */
    @Override
    void close();
}
