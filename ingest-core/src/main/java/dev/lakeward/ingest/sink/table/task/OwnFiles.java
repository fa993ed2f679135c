package dev.lakeward.ingest.sink.table.task;

import dev.lakeward.ingest.config.Compression;
import dev.lakeward.ingest.config.FlushConfig;
import dev.lakeward.ingest.memory.MemoryBudget;
import dev.lakeward.ingest.memory.OpenFileBudget;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.file.DataFile;
import dev.lakeward.ingest.sink.file.FileFormat;
import dev.lakeward.ingest.storage.SharedStorage;
import dev.lakeward.ingest.storage.Storage;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A task's files from Lakeward's own Parquet or ORC writer. They lack the partition columns, and share the task's memory. */
public abstract class OwnFiles<F> implements TaskFiles<F> {
    private static final Object NULL_KEY = new Object();

    /** What all tasks of a write have in common. */
    public record Spec(
            SharedStorage storage,
            String folder,
            FileFormat format,
            Compression compression,
            FlushConfig flush,
            TableLayout layout)
            implements Serializable {}

    private final Spec spec;
    private final Storage storage;
    private final StructType dataColumns;

    private final int[] partitionPlaces;
    private final DataType[] partitionTypes;
    private final CappedFiles files;

    protected OwnFiles(Spec spec) {
        this(spec, spec.layout().dataColumns());
    }

    /** For a table whose files have other columns, as when they repeat the partition columns. */
    protected OwnFiles(Spec spec, StructType dataColumns) {
        TableLayout layout = spec.layout();
        this.spec = spec;
        this.storage = spec.storage().open();
        this.dataColumns = dataColumns;

        this.partitionPlaces = layout.places(layout.partitionColumns());
        this.partitionTypes = Arrays.stream(partitionPlaces)
                .mapToObj(place ->
                        RowLayout.schemaOf(layout.columns()).fields()[place].dataType())
                .toArray(DataType[]::new);
        OpenFileBudget memory = OpenFileBudget.of(
                MemoryBudget.here(),
                spec.format() == FileFormat.ORC ? OpenFileBudget.Writer.ORC : OpenFileBudget.Writer.OWN_PARQUET,
                dataColumns,
                spec.folder());
        this.files = new CappedFiles(
                memory, spec.flush().size(), spec.flush().count(), layout.places(List.of(dataColumns.fieldNames())));
    }

    /** A partition column's value, as the table's format spells it. */
    protected abstract String spell(@Nullable Object value, DataType type);

    protected abstract CappedFile newFile(List<String> partition);

    @Override
    public final Object keyOf(InternalRow row) {
        if (partitionPlaces.length == 1) {
            return Objects.requireNonNullElse(value(row, 0), NULL_KEY);
        }
        Object[] values = new Object[partitionPlaces.length];
        Arrays.setAll(values, i -> value(row, i));
        return Arrays.asList(values);
    }

    @Override
    public final Partition<F> partitionOf(InternalRow row) {
        List<String> values = IntStream.range(0, partitionPlaces.length)
                .mapToObj(i -> spell(value(row, i), partitionTypes[i]))
                .toList();
        return new Partition<>(kept(keyOf(row)), values, () -> newFile(values));
    }

    @Override
    public final int mostOpen() {
        return files.mostOpen();
    }

    protected final Storage storage() {
        return storage;
    }

    private @Nullable Object value(InternalRow row, int i) {
        return row.isNullAt(partitionPlaces[i]) ? null : row.get(partitionPlaces[i], partitionTypes[i]);
    }

    /** Text in a row points into a buffer, so a key that is kept needs a copy. */
    private static Object kept(Object key) {
        return key instanceof List<?> values
                ? values.stream().map(InternalRow::copyValue).toList()
                : InternalRow.copyValue(key);
    }

    /** A file that ends before it would pass the table's caps on bytes and rows. */
    protected abstract class CappedFile implements OpenFile<F> {
        private final CappedFiles.Capped file;

        /** The name is relative to the folder of the spec. */
        protected CappedFile(String name) {
            this(DataFile.create(
                    spec.format(), storage, new Path(spec.folder(), name), dataColumns, spec.compression()));
        }

        protected CappedFile(DataFile opened) {
            file = files.add(opened);
        }

        protected final long rows() {
            return file.rows();
        }

        protected abstract F describe(long bytes);

        @Override
        public Room write(InternalRow row) {
            return file.write(row);
        }

        @Override
        public final F finish() {
            return describe(file.finish());
        }

        @Override
        public final void abandon() {
            file.abandon();
        }
    }
}
