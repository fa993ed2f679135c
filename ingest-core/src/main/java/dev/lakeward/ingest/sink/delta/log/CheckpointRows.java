package dev.lakeward.ingest.sink.delta.log;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.RemoveFile;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.replay.LogReplayUtils;
import io.delta.kernel.internal.replay.LogReplayUtils.UniqueFileActionTuple;
import io.delta.kernel.utils.CloseableIterator;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjLongConsumer;

/**
 * Chooses the actions of a checkpoint. Kernel's own choice keeps the removal of a file that a RESTORE has brought back, and drops the
 * removals that an earlier checkpoint has, after which another engine's VACUUM would not wait for their retention.
 */
final class CheckpointRows {
    private static final int ADD = SingleAction.CHECKPOINT_SCHEMA.indexOf("add");
    private static final int REMOVE = SingleAction.CHECKPOINT_SCHEMA.indexOf("remove");

    private final Engine engine;
    private final SnapshotImpl snapshot;
    private final long removedAfter;
    private final ObjLongConsumer<Row> onRemoval;

    /** The files of which a later action has been met. */
    private final Set<UniqueFileActionTuple> settled = new HashSet<>();

    private long count;

    /** @param onRemoval is told of each removal that is kept, with its time in epoch milliseconds */
    CheckpointRows(Engine engine, SnapshotImpl snapshot, Duration retention, ObjLongConsumer<Row> onRemoval) {
        this.engine = engine;
        this.snapshot = snapshot;
        this.removedAfter = System.currentTimeMillis() - retention.toMillis();
        this.onRemoval = onRemoval;
    }

    /** The newest come first. */
    CloseableIterator<FilteredColumnarBatch> batches() {
        return snapshot.getCreateCheckpointIterator(engine).map(this::choose);
    }

    /** How many actions the batches so far have had. */
    long count() {
        return count;
    }

    private FilteredColumnarBatch choose(FilteredColumnarBatch ofKernel) {
        ColumnarBatch actions = ofKernel.getData();
        ColumnVector kernels = ofKernel.getSelectionVector().orElseThrow();
        boolean[] chosen = new boolean[actions.getSize()];
        Iterator<Row> rows = actions.getRows();
        for (int i = 0; i < chosen.length; i++) {
            Row action = rows.next();
            chosen[i] = action.isNullAt(REMOVE)
                    ? !kernels.isNullAt(i) && kernels.getBoolean(i)
                    : keeps(action.getStruct(REMOVE));
            if (chosen[i] && !action.isNullAt(ADD)) {
                settled.add(LogReplayUtils.getUniqueFileAction(new AddFile(action.getStruct(ADD))));
            }
            count += chosen[i] ? 1 : 0;
        }
        return new FilteredColumnarBatch(
                actions, Optional.of(engine.getExpressionHandler().createSelectionVector(chosen, 0, chosen.length)));
    }

    private boolean keeps(Row removal) {
        RemoveFile file = new RemoveFile(removal);
        long time = file.getDeletionTimestamp().orElse(0L);
        boolean isKept = settled.add(LogReplayUtils.getUniqueFileAction(file)) && time > removedAfter;
        if (isKept) {
            onRemoval.accept(removal, time);
        }
        return isKept;
    }
}
