package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.sink.delta.log.DeltaLog;
import dev.lakeward.ingest.sink.delta.log.LogEntry;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which of Lakeward's commits the rows of one version follow from. A RESTORE leaves the transaction as it is, so the commits since
 * Lakeward's last one are read to notice it.
 *
 * @param transaction the number of Lakeward's last transaction; 0 if there is none
 * @param commit null if there is none, or if nothing tells of it
 * @param isUndone whether the table has lost that commit's rows
 * @param isRestored whether another engine has restored or replaced the table since that transaction
 * @param note what the user should know of that
 */
record Standing(
        long version,
        long transaction,
        @Nullable DeltaCommit commit,
        boolean isUndone,
        boolean isRestored,
        @Nullable String note) {
    static final Standing NONE = new Standing(DeltaLog.NO_VERSION, 0, null, false, false, null);

    static Standing of(long version, long transaction, DeltaCommit commit) {
        return new Standing(version, transaction, commit, false, false, null);
    }

    /** @param known that of an earlier version, which spares reading the commits up to it */
    static Standing at(long version, DeltaLog log, PositionFiles positions, Standing known) {
        long transaction = log.transactionAt(version).orElse(0L);
        if (transaction == 0) {
            return NONE.movedTo(version);
        }
        DeltaCommit commit = positions.read(transaction).orElse(null);
        if (commit == null) {
            return new Standing(
                    version,
                    transaction,
                    null,
                    false,
                    false,
                    positions.pathOf(transaction) + " is missing, and had the table's position");
        }
        Standing intact = of(version, transaction, commit);
        for (long later = version; later > commit.follows() + 1; later--) {
            if (later == known.version() && commit.equals(known.commit()) && !known.isRestored()) {
                break;
            }
            LogEntry entry = log.entry(later).orElse(null);
            if (entry == null) {
                return intact.undone(
                        "its log no longer has all commits since Lakeward's last, and one of them may have been a RESTORE");
            }
            if (Objects.equals(entry.transaction(), transaction)) {
                break;
            }
            if (entry.isRestore()) {
                return intact.restoredBy(entry, later, log, positions);
            }
            if (entry.replacesTable()) {
                return intact.undone("version " + later + " replaced its rows by " + entry.operation());
            }
        }
        return intact;
    }

    Optional<DeltaCommit> valid() {
        return Optional.ofNullable(commit).filter(unused -> !isUndone);
    }

    Standing movedTo(long later) {
        return new Standing(later, transaction, commit, isUndone, isRestored, note);
    }

    private Standing restoredBy(LogEntry restore, long at, DeltaLog log, PositionFiles positions) {
        Optional<Long> target = restore.restoredVersion().filter(earlier -> earlier < at);
        if (target.isEmpty()) {
            return undone(
                    "version " + at
                            + " restored it to a time, which names no position. RESTORE it again with VERSION AS OF, and it goes on from there");
        }
        return at(target.get(), log, positions, NONE)
                .valid()
                .map(earlier -> new Standing(version, transaction, earlier, false, true, null))
                .orElseGet(() -> undone(
                        "version " + at + " restored it to version " + target.get() + ", whose position is unknown"));
    }

    private Standing undone(String why) {
        return new Standing(version, transaction, commit, true, true, why);
    }
}
