package dev.lakeward.ingest.source;

import dev.lakeward.ingest.mode.Changes;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Rows;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/** The driver's side of one batch of a {@link Source}. Its methods are called in their order, the first two once for each pass. */
public interface SourceBatch {
    /**
     * What a batch has told beside its rows.
     *
     * @param position the one to commit
     * @param doubts what may be wrong in the table once it has the batch
     * @param settlesDoubts whether the table's earlier doubts are void, as after a snapshot of the source
     */
    record Conclusion(
            Position position, List<String> warnings, List<String> doubts, boolean settlesDoubts, long truncates) {}

    /** How tasks read the records. */
    RecordReader.Factory readers(BatchPlan plan);

    /** Takes the tasks' reports. It returns false if they have shown something that all tasks must know, in another pass. */
    boolean accept(List<String> reports);

    /** Whether the batch may change rows that none of its own rows names, as a truncate does. */
    default boolean changesOtherRows() {
        return false;
    }

    /**
     * Whether rows need {@link Changes#latestOfEachKey} even if each has a key of its own that the table lacks. It may be asked before
     * the first pass too, and the tasks' reports may then change the answer.
     */
    default boolean mustFoldNewKeys(BatchPlan plan, StructType stored) {
        return true;
    }

    Changes changes(Rows decoded, Workspace workspace);

    /** The rows by which an audit proves the table. Each has its origin, if that can be told. */
    Rows evidence(Rows decoded, Workspace workspace);

    /** The table had the stored columns before the batch. */
    Conclusion conclude(BatchPlan plan, StructType stored);
}
