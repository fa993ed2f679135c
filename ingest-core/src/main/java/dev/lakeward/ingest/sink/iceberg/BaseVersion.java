package dev.lakeward.ingest.sink.iceberg;

import dev.lakeward.ingest.sink.Write;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The version of a table that a write reads, and that its files are written for. Iceberg would move a transaction on to
 * any later version. This class allows only one that has the same shape, and still has the snapshot that was read.
 */
final class BaseVersion {
    private final BaseTable live;
    private final TableMetadata metadata;
    private final Table table;

    BaseVersion(Table live) {
        this.live = (BaseTable) live;
        this.metadata = this.live.operations().current();
        this.table = at(metadata);
    }

    /** The table in this version, whatever is committed later. */
    Table table() {
        return table;
    }

    /** This version's rows, with the schema that the transaction has given them. */
    Table evolvedBy(Transaction transaction) {
        TableMetadata evolved = ((BaseTransaction) transaction).currentMetadata();
        Snapshot snapshot = metadata.currentSnapshot();
        if (snapshot == null || snapshot.equals(evolved.currentSnapshot())) {
            return at(evolved);
        }
        throw new Write.Conflict(new ValidationException("the table has a new snapshot"));
    }

    /**
     * Asks the catalog, as each attempt to commit the transaction does again.
     *
     * @throws Write.Conflict if the table can no longer take this version's files
     */
    Transaction newTransaction() {
        try {
            return Transactions.newTransaction(live.name(), new Checked(live.operations(), this), live.reporter());
        } catch (ValidationException | NotAuthorizedException e) {
            // A token that has expired is renewed when the batch begins again.
            throw new Write.Conflict(e);
        }
    }

    /** Iceberg lets a replacement follow any version at all. This one follows only this very version. */
    Transaction newReplacement(NewTable next) {
        return Transactions.replaceTableTransaction(
                live.name(),
                new Unchanged(live.operations(), metadata.metadataFileLocation()),
                metadata.buildReplacement(
                        next.schema(), next.spec(), next.order(), metadata.location(), next.properties()),
                live.reporter());
    }

    /** Throws {@link Write.Conflict} if the table can no longer take this version's files. */
    void requireStillFollowed() {
        newTransaction();
    }

    private Table at(TableMetadata version) {
        return new BaseTable(live.operations().temp(version), live.name(), live.reporter());
    }

    private void requireFollowedBy(TableMetadata later) {
        ValidationException.check(
                TableShape.of(at(later)).equals(TableShape.of(table)),
                "its columns, key, partitions or sort order have changed");
        Snapshot read = metadata.currentSnapshot();
        Snapshot newest = later.currentSnapshot();
        if (read == null) {
            ValidationException.check(newest == null, "it has its first snapshot");
            return;
        }
        ValidationException.check(
                newest != null && SnapshotUtil.isAncestorOf(newest.snapshotId(), read.snapshotId(), later::snapshot),
                "the snapshot that was read has been rolled back or has expired");
    }

    private record Checked(TableOperations plain, BaseVersion version) implements ForwardingOperations {
        @Override
        public TableMetadata refresh() {
            TableMetadata later;
            try {
                later = plain.refresh();
            } catch (NoSuchTableException | IllegalStateException e) {
                throw new ValidationException(e, "it has been dropped or replaced");
            }
            version.requireFollowedBy(later);
            return later;
        }

        @Override
        public void commit(TableMetadata base, TableMetadata next) {
            version.requireFollowedBy(base);
            plain.commit(base, next);
        }
    }

    private record Unchanged(TableOperations plain, String metadataFile) implements ForwardingOperations {
        @Override
        public TableMetadata refresh() {
            return plain.refresh();
        }

        @Override
        public void commit(TableMetadata base, TableMetadata next) {
            ValidationException.check(
                    base != null && metadataFile.equals(base.metadataFileLocation()), "it has a later version");
            plain.commit(base, next);
        }
    }
}
