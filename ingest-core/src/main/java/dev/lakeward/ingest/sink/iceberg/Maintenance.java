package dev.lakeward.ingest.sink.iceberg;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.sink.Upkeep;
import dev.lakeward.ingest.sink.iceberg.files.IcebergChanges;
import dev.lakeward.ingest.sink.table.FileChanges;
import dev.lakeward.ingest.sink.table.FileMerger;
import dev.lakeward.ingest.util.Log;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Keeps a table quick to read. It works in bounded steps between the table's batches, so it never conflicts with the writer. */
final class Maintenance implements Upkeep {

    /** Each commit writes the list of all snapshots again, and the driver holds it. */
    private static final long MOST_BYTES_OF_SNAPSHOTS = 16L << 20;
    /** Google's catalog refuses metadata of more than 1 MB, of which the schemas take a part. */
    private static final long MOST_BYTES_AT_GOOGLE = 700L << 10;

    private final TableDefinition definition;
    private final TableName name;
    private final IcebergConfig settings;
    private final OpenedTable opened;
    private final Supplier<SparkSession> spark;
    private final FileMerger betweenBatches;
    private boolean warnedOfSize;

    Maintenance(TableDefinition definition, OpenedTable opened, Supplier<SparkSession> spark) {
        this.definition = definition;
        this.name = definition.config().name();
        this.settings = IcebergConfig.of(definition.config());
        this.opened = opened;
        this.spark = spark;
        this.betweenBatches = new FileMerger(name, spark, opened.folder(), /* isThorough= */ false);
    }

    @Override
    public String compact() {
        FileMerger merger = new FileMerger(name, spark, opened.folder(), /* isThorough= */ true);
        boolean hasMore = true;
        while (hasMore) {
            hasMore = step(merger);
        }
        return merger.merged().toString();
    }

    @Override
    public boolean step() {
        return step(settings.maintains() ? betweenBatches : null);
    }

    private boolean step(@Nullable FileMerger merger) {
        opened.requireUnchanged();
        IcebergCommit last = opened.last().orElse(null);
        Table table = opened.table().orElse(null);
        if (last == null || table == null || table.currentSnapshot() == null) {
            return false;
        }

        boolean mayDelete = settings.maintains() && TableDefinition.mayDeleteFiles(table);
        opened.folder().removeDeadWrites(name, last.position(), writeIds -> {
            if (mayDelete) {
                Orphans.remove(table, writeIds);
            }
        });
        BaseVersion version = new BaseVersion(table);
        boolean hasMore = merger != null
                && merger.step(
                        last.position(),
                        writeId -> definition.outputOf(version.table(), opened.folder(), writeId),
                        changes -> commit(version, changes, last));
        expireSnapshots(table, mayDelete);
        return hasMore;
    }

    private static void commit(BaseVersion version, FileChanges changes, IcebergCommit last) {
        Snapshot base = version.table().currentSnapshot();
        Transaction transaction = version.newTransaction();
        RewriteFiles rewrite = new IcebergChanges(changes).rewrite(transaction, base);
        StoredCommits.fence(rewrite, last.position(), base);
        StoredCommits.carryOver(version.table(), rewrite, last);
        rewrite.commit();
        transaction.commitTransaction();
    }

    private void expireSnapshots(Table table, boolean mayDelete) {
        boolean isAtGoogle = settings.catalog().getOrDefault("uri", "").contains("biglake.googleapis.com");
        SnapshotExpiry choice = new SnapshotExpiry(
                table,
                settings.snapshots(),
                isAtGoogle ? MOST_BYTES_AT_GOOGLE : MOST_BYTES_OF_SNAPSHOTS,
                Instant.now());
        if (!warnedOfSize && choice.isTooLarge()) {
            warnedOfSize = true;
            Log.warn(
                    name,
                    "its snapshots take more than " + FileUtils.byteCountToDisplaySize(choice.mostBytes())
                            + " of metadata, which slows each commit, and which a catalog may refuse. Where Lakeward decides, it expires its oldest early; to keep a longer history, raise ingest.min.sync.interval.seconds");
        }
        List<Snapshot> due = mayDelete ? choice.due() : List.of();
        if (!due.isEmpty()) {
            // Iceberg would also expire by its own default age.
            ExpireSnapshots expiry = table.expireSnapshots().expireOlderThan(0);
            due.forEach(snapshot -> expiry.expireSnapshotId(snapshot.snapshotId()));
            expiry.commit();
        }
    }
}
