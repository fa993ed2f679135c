package dev.lakeward.ingest.sink.iceberg;

import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Tells whether all of a table's rows are Lakeward's. Each of its snapshots passes that knowledge on, so it outlasts the expiry of the
 * earlier ones.
 */
final class OwnRows {
    /** Names the snapshot up to which that was found. A commit that is tried again may have another parent. */
    private static final String THROUGH = "lakeward.own-rows-through";

    private static final Set<String> ADDING_NO_ROWS = Set.of(DataOperations.REPLACE, DataOperations.DELETE);

    private OwnRows() {}

    /** False also if the snapshots that could tell have expired. */
    static boolean areAllIn(Table table) {
        for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
            if (StoredCommits.isLakewards(snapshot)) {
                if (String.valueOf(snapshot.parentId())
                        .equals(snapshot.summary().get(THROUGH))) {
                    return true;
                }
            } else if (snapshot.operation() == null || !ADDING_NO_ROWS.contains(snapshot.operation())) {
                return false;
            }
            if (StoredCommits.beginsHistory(snapshot)) {
                return true;
            }
        }
        return table.currentSnapshot() == null;
    }

    /** @param base the table as it is before the update */
    static void passOn(Table base, SnapshotUpdate<?> update) {
        if (base.currentSnapshot() != null && areAllIn(base)) {
            update.set(THROUGH, Long.toString(base.currentSnapshot().snapshotId()));
        }
    }
}
