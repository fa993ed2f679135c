package dev.lakeward.ingest.sink.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Succession;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.iceberg.files.IcebergFiles;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.sink.table.PastCommit;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IterableUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an {@link IcebergCommit} in a table, twice. The copy in the snapshot's summary rewinds with a rollback. The copy
 * in the table's properties outlasts the expiry of that snapshot.
 */
final class StoredCommits {
    private static final String KEY = "lakeward.commit";
    private static final String COMPLETE_THROUGH = "lakeward.complete-through";
    private static final String PARTS = KEY + ".parts";
    private static final String SEQUENCE = KEY + ".sequence-number";
    private static final String TIME = KEY + ".timestamp-ms";
    /** A Hive metastore copies the properties, and an old one stores 4,000 characters of each. */
    private static final int LONGEST_PART = 3900;

    /**
     * The last commit that Lakeward made to a table.
     *
     * @param isUndone whether the table has been rolled back or replaced to a state from before all such commits
     */
    record Last(IcebergCommit commit, Instant time, boolean isUndone) {}

    private StoredCommits() {}

    static Optional<Last> read(Table table) {
        List<Snapshot> newestFirst = IterableUtils.toList(SnapshotUtil.currentAncestors(table));
        return firstIn(newestFirst, table.name()).or(() -> fromProperties(table, newestFirst));
    }

    /** Commits the snapshot and the properties in the transaction, which must then be committed itself. */
    static void commit(Transaction transaction, SnapshotUpdate<?> update, IcebergCommit commit) {
        String json = commit.toJson();
        update.set(KEY, json);
        OwnRows.passOn(transaction.table(), update);
        update.commit();
        Snapshot made = transaction.table().currentSnapshot();
        int parts = (json.length() + LONGEST_PART - 1) / LONGEST_PART;
        UpdateProperties properties = transaction
                .updateProperties()
                .set(PARTS, Integer.toString(parts))
                .set(SEQUENCE, Long.toString(made.sequenceNumber()))
                .set(TIME, Long.toString(made.timestampMillis()));
        for (int part = 0; part < parts; part++) {
            properties.set(KEY + "." + part, StringUtils.mid(json, part * LONGEST_PART, LONGEST_PART));
        }
        IntStream.range(parts, PropertyUtil.propertyAsInt(transaction.table().properties(), PARTS, 0))
                .forEach(part -> properties.remove(KEY + "." + part));
        Long complete = commit.position().progress().completeThrough();
        // After a rewind nothing is known to be complete, and a reader that waits must not find the old time.
        if (complete != null || transaction.table().properties().containsKey(COMPLETE_THROUGH)) {
            properties.set(
                    COMPLETE_THROUGH,
                    DateTimeUtils.microsToInstant(requireNonNullElse(complete, 0L))
                            .toString());
        }
        properties.commit();
    }

    /** Lets a snapshot of maintenance repeat the last commit, so that expiry never takes the position from the summaries. */
    static void carryOver(Table base, SnapshotUpdate<?> update, IcebergCommit commit) {
        update.set(KEY, commit.toJson());
        OwnRows.passOn(base, update);
    }

    /**
     * Makes the update fail unless it still follows this position. Iceberg asks at every attempt, and the catalog swaps
     * the table's state only if that is still the one that was asked about.
     *
     * @param base the snapshot that the update began from, if the table had one
     */
    static void fence(SnapshotUpdate<?> update, @Nullable Position known, @Nullable Snapshot base) {
        update.validateWith(ancestors -> {
            Optional<Last> last = firstIn(ancestors, "the table");
            if (last.isPresent()) {
                return Succession.of(known, last.get().commit().position()) == Succession.FOLLOWS;
            }
            return base == null
                    || IterableUtils.matchesAny(ancestors, ancestor -> ancestor.snapshotId() == base.snapshotId());
        });
    }

    /** The commits since another engine last changed rows or a column was retyped, oldest first, after the empty table if they reach it. */
    static List<PastCommit<Supplier<List<RowFiles.FileRef>>>> history(Table table, IcebergFiles files) {
        Deque<PastCommit<Supplier<List<RowFiles.FileRef>>>> commits = new ArrayDeque<>();
        for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
            Optional<IcebergCommit> commit = of(snapshot, table.name());
            boolean isForeign = commit.isEmpty() && !DataOperations.REPLACE.equals(snapshot.operation());
            if (isForeign || TypeChange.columnRetypedSince(snapshot, table).isPresent()) {
                break;
            }
            commit.ifPresent(found ->
                    commits.push(new PastCommit<>(() -> files.filesOf(snapshot), found.position(), found.letters())));
            if (commit.isPresent() && beginsHistory(snapshot)) {
                Position first = commit.get().position();
                commits.push(new PastCommit<>(
                        List::of, Position.of(first.topics(), first.accounts().from()), PendingLetters.NONE));
            }
        }
        return List.copyOf(commits);
    }

    /** The newest snapshot of Lakeward's that the table's present rows follow from. */
    static Optional<Snapshot> newest(Table table) {
        return Optional.ofNullable(
                IterableUtils.find(SnapshotUtil.currentAncestors(table), StoredCommits::isLakewards));
    }

    /**
     * Whether the table had no rows before this snapshot. A missing parent does not prove it: PyIceberg clears the id
     * when it expires the parent, and Nessie shows none.
     */
    static boolean beginsHistory(Snapshot snapshot) {
        Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
        String added = summary.getOrDefault(SnapshotSummary.ADDED_FILES_PROP, "0");
        return snapshot.parentId() == null
                && !summary.containsKey(SnapshotSummary.DELETED_FILES_PROP)
                && summary.getOrDefault(SnapshotSummary.TOTAL_DATA_FILES_PROP, added)
                        .equals(added);
    }

    static boolean isLakewards(Snapshot snapshot) {
        return snapshot.summary() != null && snapshot.summary().containsKey(KEY);
    }

    /** Empty if another engine made the snapshot. */
    static Optional<IcebergCommit> of(Snapshot snapshot, String table) {
        if (!isLakewards(snapshot)) {
            return Optional.empty();
        }
        return Optional.of(IcebergCommit.read(
                requireNonNull(snapshot.summary().get(KEY)), "snapshot " + snapshot.snapshotId() + " of " + table));
    }

    private static Optional<Last> firstIn(Iterable<Snapshot> snapshots, String table) {
        for (Snapshot snapshot : snapshots) {
            Optional<IcebergCommit> commit = of(snapshot, table);
            if (commit.isPresent()) {
                return Optional.of(new Last(commit.get(), Instant.ofEpochMilli(snapshot.timestampMillis()), false));
            }
        }
        return Optional.empty();
    }

    private static Optional<Last> fromProperties(Table table, List<Snapshot> newestFirst) {
        Map<String, String> properties = table.properties();
        if (!properties.containsKey(PARTS)) {
            return Optional.empty();
        }
        String json = IntStream.range(0, PropertyUtil.propertyAsInt(properties, PARTS, 0))
                .mapToObj(part -> properties.getOrDefault(KEY + "." + part, ""))
                .collect(joining());
        long sequence = PropertyUtil.propertyAsLong(properties, SEQUENCE, 0);
        long time = PropertyUtil.propertyAsLong(properties, TIME, 0);
        boolean isUndone =
                newestFirst.isEmpty() || cannotFollow(newestFirst.get(newestFirst.size() - 1), sequence, time);
        return Optional.of(new Last(
                IcebergCommit.read(json, "the property " + KEY + " of " + table.name()),
                Instant.ofEpochMilli(time),
                isUndone));
    }

    /** If the commit's snapshot has merely expired, the oldest snapshot that is left came after it. */
    private static boolean cannotFollow(Snapshot oldest, long sequence, long time) {
        // Format version 1 numbers no snapshot.
        boolean isOlder = sequence == 0 ? oldest.timestampMillis() < time : oldest.sequenceNumber() <= sequence;
        return isOlder || beginsHistory(oldest);
    }
}
