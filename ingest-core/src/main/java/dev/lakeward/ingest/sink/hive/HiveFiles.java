package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.metastore.Metastore;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Retyping;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.RowFiles.FileRef;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.file.FileCopier;
import dev.lakeward.ingest.sink.file.FileFormat;
import dev.lakeward.ingest.storage.SharedStorage;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The data files that a table's folders have, each with the values of its partition. */
final class HiveFiles implements RowFiles {
    private final transient Supplier<List<FileRef>> listed;
    private final SharedStorage storage;
    private final FileFormat format;
    private final TableLayout layout;
    private final ZoneId zone;

    /** Only its footer tells how many rows it has, so that is read when they are asked for. */
    private record HiveFile(
            SharedStorage storage, FileFormat format, String location, List<String> partition, long bytes)
            implements FileRef {
        @Override
        public long rows() {
            return FileCopier.of(format, storage.open())
                    .footer(new Path(location))
                    .rows();
        }

        @Override
        public long deletedRows() {
            return 0;
        }
    }

    /** @param partitions the folder of each partition, by its values */
    HiveFiles(
            HiveTableContext table,
            SharedStorage storage,
            TableLayout layout,
            Supplier<Map<List<String>, String>> partitions) {
        this.storage = storage;
        this.format = table.format();
        this.layout = layout;
        this.zone = table.config().decode().zone();
        this.listed = () -> partitions.get().entrySet().stream()
                .flatMap(partition -> new TableFolders(table)
                        .filesUnder(List.of(table.storage().qualify(partition.getValue()))).stream()
                                .filter(file -> file.getLen() > 0)
                                .<FileRef>map(file -> new HiveFile(
                                        storage,
                                        format,
                                        file.getPath().toString(),
                                        List.copyOf(partition.getKey()),
                                        file.getLen())))
                .toList();
    }

    @Override
    public StructType columns() {
        return (StructType) CharVarcharUtils.replaceCharVarcharWithString(layout.columns());
    }

    @Override
    public List<FileRef> files(List<String> boundsOf) {
        return listed.get();
    }

    /** Timestamps are INT96 in Parquet, which has no bounds, so only a partition's value is known. */
    @Override
    public Optional<Bounds> bounds(FileRef file, String column) {
        return Optional.ofNullable(partitionValue(file, columns().apply(column)))
                .map(value -> new Bounds(value, value, false));
    }

    @Override
    public Roaring64NavigableMap deleted(FileRef file) {
        return new Roaring64NavigableMap();
    }

    @Override
    public void forEachRow(FileRef file, StructType wanted, Consumer<InternalRow> action) {
        Path path = new Path(file.location());
        FileCopier copier = FileCopier.of(format, storage.open());
        FileCopier.Footer footer = copier.footer(path);
        if (footer.columns().stream().anyMatch(column -> column.startsWith("_col0:"))) {
            throw Failure.fault(
                    "an old Hive wrote " + path
                            + " with no names for its columns. Nothing was changed; write its partition again in another engine");
        }
        StructType inFile = Names.without(wanted, layout.partitionColumns());
        int[] places = Names.places(wanted, List.of(inFile.fieldNames()));
        Object[] cells = Arrays.stream(wanted.fields())
                .map(column -> partitionValue(file, column))
                .toArray();
        InternalRow row = new GenericInternalRow(cells);
        if (inFile.isEmpty()) {
            LongStream.range(0, footer.rows()).forEach(position -> action.accept(row));
            return;
        }
        copier.read(path, inFile, stored -> {
            for (int i = 0; i < places.length; i++) {
                cells[places[i]] = stored[i];
            }
            action.accept(row);
        });
    }

    /** Null also if the column is no partition. */
    private @Nullable Object partitionValue(FileRef file, StructField column) {
        int place = layout.partitionColumns().indexOf(column.name());
        if (place < 0 || file.partition().get(place).equals(Metastore.NULL_PARTITION)) {
            return null;
        }
        return new Retyping(zone)
                .value(DataTypes.StringType, column)
                .apply(UTF8String.fromString(file.partition().get(place)));
    }
}
