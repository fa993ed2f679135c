package dev.lakeward.ingest.sink.delta.files;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.compat.ParquetRows;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Retyping;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.RowFiles.FileRef;
import dev.lakeward.ingest.sink.delta.log.DeletionVector;
import dev.lakeward.ingest.sink.delta.log.LogFile;
import dev.lakeward.ingest.sink.table.FileTable;
import dev.lakeward.ingest.sink.table.WorkFolder;
import dev.lakeward.ingest.storage.SharedStorage;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** One version of a Delta table, with the columns that it has or is about to get. */
public final class DeltaFiles implements FileTable {
    /** Only the driver has it. */
    private final transient Supplier<List<LogFile>> listed;

    private final SharedStorage storage;
    private final String root;
    private final DeltaColumns translation;
    private final StructType columns;
    private final List<String> key;

    public DeltaFiles(
            SharedStorage storage,
            Path root,
            DeltaColumns translation,
            List<String> key,
            Supplier<List<LogFile>> listed) {
        this.storage = storage;
        this.root = root.toString();
        this.translation = translation;
        this.columns = translation.inPipeline();
        this.key = key.stream()
                .flatMap(name -> Names.find(columns, name).stream())
                .map(StructField::name)
                .toList();
        this.listed = listed;
    }

    @Override
    public StructType columns() {
        return columns;
    }

    @Override
    public List<String> key() {
        return key;
    }

    @Override
    public List<FileRef> files(List<String> boundsOf) {
        return describe(listed.get());
    }

    /** The files of any version of the table. */
    public List<FileRef> describe(List<LogFile> files) {
        List<String> partitions =
                translation.partitions().stream().map(translation::physicalName).toList();
        Path table = root();
        return files.stream()
                .<FileRef>map(file -> new DeltaFile(
                        file,
                        file.in(table).toString(),
                        partitions.stream()
                                .map(name -> requireNonNullElse(
                                        file.partitionValues().get(name), ""))
                                .toList(),
                        file.rows().orElseThrow()))
                .toList();
    }

    @Override
    public Optional<Bounds> bounds(FileRef file, String column) {
        DataType type = columns.apply(column).dataType();
        int place = translation.partitions().indexOf(column);
        if (place >= 0) {
            return Optional.ofNullable(PartitionValues.parse(file.partition().get(place), type))
                    .map(value -> new Bounds(value, value, false));
        }
        return FileStatistics.bounds(
                requireNonNull(DeltaFile.loggedOf(file).stats()),
                translation.physicalName(column),
                type,
                WorkFolder.isOfWrite(StringUtils.substringAfterLast(file.location(), "/")));
    }

    @Override
    public Stream<InternalRow> read(FileRef file, StructType wanted) {
        StructType inFile = Names.without(wanted, translation.partitions());
        Stream<InternalRow> rows = rowsOf(file, translation.forReading(inFile));
        if (inFile.size() == wanted.size()) {
            return rows;
        }
        Object[] cells = new Object[wanted.size()];
        for (int i = 0; i < cells.length; i++) {
            int place = translation.partitions().indexOf(wanted.fields()[i].name());
            cells[i] = place < 0
                    ? null
                    : PartitionValues.parse(file.partition().get(place), wanted.fields()[i].dataType());
        }
        int[] places =
                Arrays.stream(inFile.fieldNames()).mapToInt(wanted::fieldIndex).toArray();
        InternalRow whole = new GenericInternalRow(cells);
        return rows.map(row -> {
            for (int i = 0; i < places.length; i++) {
                cells[places[i]] = row.isNullAt(i) ? null : row.get(i, inFile.fields()[i].dataType());
            }
            return whole;
        });
    }

    @Override
    public Roaring64NavigableMap deleted(FileRef file) {
        DeletionVector vector = DeltaFile.loggedOf(file).deletionVector();
        return vector == null ? new Roaring64NavigableMap() : vector.read(storage.open(), root());
    }

    @Override
    public String identify(StructType wanted) {
        return translation.forWriting(wanted).json();
    }

    SharedStorage storage() {
        return storage;
    }

    Path root() {
        return new Path(root);
    }

    DeltaColumns translation() {
        return translation;
    }

    private Stream<InternalRow> rowsOf(FileRef file, StructType physical) {
        try {
            Configuration conf = storage.open().conf();
            HadoopInputFile input = HadoopInputFile.fromPath(new Path(file.location()), conf);
            StructType written = translation.wasWidened()
                    ? ColumnPaths.retyped(physical, ParquetRows.columnsOf(input), DeltaFiles::beforeWidening)
                    : physical;
            ParquetReader<InternalRow> reader = ParquetRows.open(conf, input, written);
            Stream<InternalRow> rows = Stream.generate(() -> next(reader, file))
                    .takeWhile(Objects::nonNull)
                    .onClose(() -> IOUtils.closeQuietly(reader));
            if (written.equals(physical)) {
                return rows;
            }
            UnaryOperator<Object[]> widen = new Retyping(ZoneOffset.UTC).rows(written, physical);
            return rows.map(row -> new GenericInternalRow(widen.apply(SchemaConverter.cells(row, written))));
        } catch (IOException e) {
            throw Failure.outage("cannot read " + file.location(), e);
        }
    }

    /** Spark 3.5 reads no value as a wider type. */
    private static DataType beforeWidening(String path, DataType inTable, DataType inFile) {
        return inFile instanceof NumericType ? inFile : inTable;
    }

    private static InternalRow next(ParquetReader<InternalRow> reader, FileRef file) {
        try {
            return reader.read();
        } catch (IOException e) {
            throw Failure.outage("cannot read " + file.location(), e);
        }
    }
}
