package dev.lakeward.ingest.sink.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.iceberg.files.IcebergChanges;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.sink.table.FileChanges;
import dev.lakeward.ingest.sink.table.FileOutput;
import dev.lakeward.ingest.sink.table.FileTable;
import dev.lakeward.ingest.sink.table.FileWrite;
import dev.lakeward.ingest.sink.table.RowCut;
import dev.lakeward.ingest.sink.table.task.PartitionLimit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Commits a batch's files, any change of schema and the position in one transaction. */
final class IcebergWrite extends FileWrite {
    private final OpenedTable opened;
    private final TableDefinition definition;
    /** Null if the table does not exist. */
    private final @Nullable BaseVersion version;
    /** The snapshot that this write reads and follows; null if the table has none. */
    private final @Nullable Snapshot base;

    /** The table whose files are listed. */
    private @Nullable Table listed;

    private @Nullable Transaction transaction;
    private boolean beginsHistory;
    private BiFunction<IcebergChanges, Transaction, SnapshotUpdate<?>> update = IcebergChanges::append;

    IcebergWrite(
            OpenedTable opened,
            TableDefinition definition,
            Supplier<SparkSession> spark,
            PartitionLimit partitionLimit) {
        super(spark, opened.folder(), partitionLimit, opened.position());
        this.opened = opened;
        this.definition = definition;
        this.version = opened.table().map(BaseVersion::new).orElse(null);
        this.listed = version == null ? null : version.table();
        this.base = listed == null ? null : listed.currentSnapshot();
    }

    @Override
    public void stage(Rows rows) {
        transaction = version == null ? create(definition, rows.layout()) : version.newTransaction();
        definition.evolve(transaction, rows.layout());
        if (!definition.config().target().write().replacesRows()) {
            append(output(transaction), rows.inFewTasks());
            return;
        }

        if (version != null
                && !transaction
                        .table()
                        .spec()
                        .partitionType()
                        .equals(version.table().spec().partitionType())) {
            // A partition column has widened. Iceberg promotes the files' partition values only while it lists them.
            listed = version.evolvedBy(transaction);
            forgetStoredRows();
        }
        if (TableDefinition.takesNullKeyParts(opened.table(), rows.layout().key())
                && TableDefinition.hasRequiredKeyPart(transaction.table())
                && hasNullKeyPart(rows)) {
            TableDefinition.allowNullKeyParts(transaction);
        }
        upsert(output(transaction), rows, definition.config().target().write());
        if (base != null) {
            update = (changes, open) -> changes.rowDelta(open, base);
        }
    }

    /** Makes this the write of a rewind, which was planned on that snapshot. */
    IcebergWrite removing(RowCut rows, Snapshot planned) {
        transaction = following(planned);
        rewrite(output(transaction), rows::write);
        update = (changes, open) -> changes.overwrite(open, planned, /* replacesAll= */ false);
        return this;
    }

    /** Makes this the write of {@link Eraser#begin}, for rows that were found in that snapshot. */
    IcebergWrite erasing(List<FoundRows> rows, Snapshot searched) {
        transaction = following(searched);
        rewrite(output(transaction), rewriter -> rewriter.erase(rows));
        // Only a row delta takes a file's delete files out with it, and format version 1 has neither.
        update = TableUtil.formatVersion(transaction.table()) < 2
                ? (changes, open) -> changes.overwrite(open, searched, /* replacesAll= */ false)
                : (changes, open) -> changes.rowDelta(open, searched);
        return this;
    }

    /** Makes this the write that gives the table's columns these names. Iceberg's files know a column by its id, so they stay. */
    IcebergWrite renaming(StructType wanted) {
        transaction = requireNonNull(version).newTransaction();
        TableDefinition.rename(transaction, List.of(wanted.fieldNames()));
        return this;
    }

    /** Makes this the write that gives the table these columns, and writes all its rows again. */
    IcebergWrite retyping(StructType wanted) {
        if (version == null) {
            return this;
        }
        transaction = version.newTransaction();
        TypeChange.apply(transaction, wanted);
        if (base != null) {
            rewrite(
                    output(transaction),
                    rewriter -> rewriter.retype(
                            stored().orElseThrow(), definition.config().decode().zone()));
            update = (changes, open) -> changes.overwrite(open, base, /* replacesAll= */ true);
        }
        return this;
    }

    /** Makes this the write that changes the table's definition, and gives it these rows in place of all its own, if there are any. */
    IcebergWrite altering(Consumer<Transaction> change, Optional<Rows> rows) {
        transaction = requireNonNull(version).newTransaction();
        change.accept(transaction);
        if (rows.isPresent() && base != null) {
            append(output(transaction), rows.get().rdd());
            update = (changes, open) -> changes.overwrite(open, base, /* replacesAll= */ true);
        }
        return this;
    }

    /** Makes this the write that replaces the table, as REPLACE TABLE does. Its earlier snapshots stay until they expire. */
    IcebergWrite replacing(TableDefinition today, Rows rows) {
        transaction = version == null ? create(today, rows.layout()) : Replacement.begin(version, today, rows.layout());
        beginsHistory = true;
        today.evolve(transaction, rows.layout());
        if (rows.layout().key().size() > 1
                && TableDefinition.hasRequiredKeyPart(transaction.table())
                && hasNullKeyPart(rows)) {
            TableDefinition.allowNullKeyParts(transaction);
        }
        append(today.outputOf(transaction.table(), opened.folder(), id()), rows.rdd());
        return this;
    }

    @Override
    public Written commit(Commit commit) {
        IcebergCommit next = new IcebergCommit(commit.position(), id(), commit.letters());
        if (!commit.letters().equals(PendingLetters.NONE)) {
            opened.folder().begin(id());
        }
        if (transaction == null && version != null) {
            transaction = version.newTransaction();
        }

        setMayBeCommitted(true);
        if (transaction != null) {
            commit(transaction, next);
            opened.committed(next);
        } else {
            opened.start(next, next.toJson());
        }
        return changes().written();
    }

    @Override
    public void publish() {
        super.publish();
        if (transaction != null && base == null) {
            opened.folder().removeStarts();
            opened.refresh();
        }
    }

    @Override
    protected Optional<FileTable> stored() {
        return Optional.ofNullable(base == null ? null : listed).map(definition::filesOf);
    }

    /** A file may be gone because the snapshot that is read has expired. */
    @Override
    protected void blameOtherEngines(Exception failure) {
        if (version != null && ExceptionUtils.indexOfType(failure, NotFoundException.class) >= 0) {
            version.requireStillFollowed();
        }
    }

    @Override
    protected void discard(FileChanges uncommitted) {
        if (transaction != null) {
            new IcebergChanges(uncommitted).discard(transaction.table().io());
        }
    }

    private void commit(Transaction open, IcebergCommit next) {
        try {
            SnapshotUpdate<?> snapshot = update.apply(new IcebergChanges(changes()), open);
            StoredCommits.fence(snapshot, opened.position(), beginsHistory ? null : base);
            StoredCommits.commit(open, snapshot, next);
            open.commitTransaction();
            opened.evolved(open.table());
        } catch (ValidationException
                | CommitFailedException
                | AlreadyExistsException
                | NotFoundException
                | NotAuthorizedException e) {
            // A client that has repeated its request may be refused because of its own first one.
            setMayBeCommitted(opened.mayHaveLaterCommit());
            throw new Conflict(e);
        } catch (BadRequestException e) {
            boolean setsIdentifier = !open.table().schema().identifierFieldIds().isEmpty()
                    && (version == null
                            || version.table().schema().identifierFieldIds().isEmpty());
            throw Failure.fault(
                    "the catalog refuses the commit"
                            + (setsIdentifier
                                    ? "; if it takes no identifier fields, set ingest.identifier.fields=false"
                                    : ""),
                    e);
        }
    }

    private Transaction following(Snapshot planned) {
        if (!planned.equals(base)) {
            throw Failure.outage(
                    "another engine changed the table just now. Nothing was changed; give the command again");
        }
        return requireNonNull(version).newTransaction();
    }

    private Transaction create(TableDefinition wanted, TableLayout layout) {
        try {
            Transaction creation = opened.home().create(wanted.newTable(layout));
            TableDefinition.completeCreation(creation);
            return creation;
        } catch (AlreadyExistsException e) {
            throw new Conflict(e);
        }
    }

    private FileOutput output(Transaction open) {
        return definition.outputOf(open.table(), opened.folder(), id());
    }

    private static boolean hasNullKeyPart(Rows rows) {
        int[] places = rows.layout().places(rows.layout().key());
        return rows.rdd()
                        .filter(row -> Arrays.stream(places).anyMatch(row::isNullAt))
                        .count()
                > 0;
    }
}
