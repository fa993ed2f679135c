package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.table.task.PartitionLimit;
import dev.lakeward.ingest.sink.table.task.PartitionedWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A write whose tasks make files under their final names, which one commit then adds to the table. A format gives the
 * table the batch's columns, calls {@link #append}, {@link #upsert} or {@link #rewrite}, and commits the {@link #changes}.
 */
public abstract class FileWrite implements Write {
    private final Supplier<SparkSession> spark;
    private final WorkFolder folder;
    private final PartitionLimit partitionLimit;
    private final String id;
    private @Nullable FileRows storedRows;
    private FileChanges changes = FileChanges.NONE;
    /** Set while tasks write. If one fails, the files of the others are unknown, so the folder stays for upkeep to look for them. */
    private boolean hasUnknownFiles;

    private boolean mayBeCommitted;
    private boolean getsOnlyNewKeys;
    private boolean getsManyKeys;
    private int usualBatches = 1;

    /** @param position the table's, which this write follows */
    protected FileWrite(
            Supplier<SparkSession> spark,
            WorkFolder folder,
            PartitionLimit partitionLimit,
            @Nullable Position position) {
        this.spark = spark;
        this.folder = folder;
        this.partitionLimit = partitionLimit;
        this.id = WorkFolder.newWriteId(position);
    }

    /** The version that this write follows; empty if the table has never had rows. */
    protected abstract Optional<FileTable> stored();

    /** Throws {@link Write.Conflict} if another engine is why reading or writing files has failed, as when it has deleted one. */
    protected abstract void blameOtherEngines(Exception failure);

    /** Deletes the new files of changes that will never be committed. */
    protected abstract void discard(FileChanges uncommitted);

    @Override
    public final Path staging() {
        return folder.staging(id);
    }

    @Override
    public final void expectOnlyNewKeys() {
        getsOnlyNewKeys = true;
    }

    @Override
    public final void expectManyKeys(int batches) {
        getsManyKeys = true;
        usualBatches = batches;
    }

    @Override
    public final Optional<Dataset<Row>> currentRows() {
        // Whoever reads all the rows may stage them again.
        getsOnlyNewKeys = false;
        return reading(FileRows::all);
    }

    @Override
    public final Optional<Dataset<Row>> currentRowsWithKeysOf(Dataset<Row> changed, List<String> key) {
        return searching(rows -> rows.withKeysOf(changed, key, null));
    }

    @Override
    public final Optional<Dataset<Row>> currentValuesWithKeysOf(
            Dataset<Row> changed, List<String> key, List<String> columns) {
        return searching(rows -> rows.withKeysOf(changed, key, columns));
    }

    @Override
    public final Optional<Dataset<Row>> currentKeysSince(
            Dataset<Row> changed, List<String> key, String timeColumn, long micros) {
        return blaming(() -> stored().map(table -> FileRows.since(spark.get(), table, timeColumn, micros, getsManyKeys)
                .withKeysOf(changed, key, List.of())));
    }

    @Override
    public final Optional<Dataset<Row>> currentRowsReplacedBy(Rows changed) {
        return searching(rows -> rows.replacedBy(changed));
    }

    @Override
    public void publish() {
        folder.end(id);
    }

    @Override
    public final void close() {
        if (!mayBeCommitted && !hasUnknownFiles) {
            discard(changes);
            folder.end(id);
        }
    }

    protected final String id() {
        return id;
    }

    protected final FileChanges changes() {
        return changes;
    }

    /** Must be set before a commit is tried. From then on no file is deleted. */
    protected final void setMayBeCommitted(boolean mayBe) {
        mayBeCommitted = mayBe;
    }

    /** Asks for {@link #stored} again, and forgets what was found in it. */
    protected final void forgetStoredRows() {
        storedRows = null;
    }

    /** Writes rows that begin with the columns of the output's table. */
    protected final void append(FileOutput output, JavaRDD<InternalRow> rows) {
        StructType columns = output.table().columns();
        PartitionedWriter.Result<FileChanges.NewFile> result = writing(() -> PartitionedWriter.write(
                output.sorted(spark.get(), rows, columns).orElse(rows),
                columns,
                partitionLimit.ofOneTask(rows.getNumPartitions()),
                task -> output.newFiles(columns)));
        changes = changes.plus(FileChanges.adding(result.files()));

        // Only a batch with too many partitions in all costs a look at those that the table has.
        if (partitionLimit.isExceededBy(result.partitions().size())) {
            Set<List<String>> created = new HashSet<>(result.partitions());
            stored().ifPresent(table -> table.files(List.of()).forEach(file -> created.remove(file.partition())));
            // A batch of a load that stands for several usual ones may create the partitions of them all.
            if (partitionLimit.isExceededBy((created.size() + usualBatches - 1) / usualBatches)) {
                partitionLimit.requireFew(output.rules().partitionNames(), created);
            }
        }
        if (!result.isComplete()) {
            partitionLimit.allow(result.partitions().size());
            throw new Repeat();
        }
    }

    /** Removes the stored rows of these rows' keys, and appends those that are no deletes. */
    protected final void upsert(FileOutput output, Rows rows, WriteConfig mode) {
        List<String> key = ListUtils.union(
                rows.layout().key(), mode.hasRowPerVersion() ? List.of(VersionColumns.VERSION) : List.of());
        searching(stored -> stored.placesOf(rows, key, output.table()))
                .filter(found -> !found.isEmpty())
                .ifPresent(found -> rewrite(output, rewriter -> rewriter.remove(found)));
        RowLayout cells = RowLayout.of(rows.layout().columns());
        append(
                output,
                Rdds.map(rows.rdd(), some -> IteratorUtils.filteredIterator(some, row -> !cells.removesKey(row))));
    }

    protected final void rewrite(FileOutput output, Function<FileRewriter, FileChanges> step) {
        changes = changes.plus(writing(() -> step.apply(new FileRewriter(spark.get(), output))));
    }

    private <T> Optional<T> searching(Function<FileRows, T> forKeys) {
        return getsOnlyNewKeys ? Optional.empty() : reading(forKeys);
    }

    private <T> Optional<T> reading(Function<FileRows, T> step) {
        return blaming(() -> {
            if (storedRows == null) {
                storedRows = stored().map(table -> new FileRows(spark.get(), table, getsManyKeys))
                        .orElse(null);
            }
            return Optional.ofNullable(storedRows).map(step);
        });
    }

    private <T> T writing(Supplier<T> step) {
        folder.begin(id);
        hasUnknownFiles = true;
        T result = blaming(step);
        hasUnknownFiles = false;
        return result;
    }

    private <T> T blaming(Supplier<T> step) {
        try {
            return step.get();
        } catch (Exception e) {
            blameOtherEngines(e);
            throw e;
        }
    }
}
