package dev.lakeward.ingest.sink.iceberg.files;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.table.ColumnNames;
import dev.lakeward.ingest.sink.table.FileTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.collections4.IterableUtils;
import org.apache.commons.collections4.MapUtils;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.DeleteFilter;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.SparkUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PartitionUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The current snapshot of an Iceberg table. Tasks read through its own FileIO, which carries any credentials that the catalog vends. */
public final class IcebergFiles implements FileTable {
    /** From format version 3 on, a row keeps its id and the number of its last change. */
    private static final List<Types.NestedField> LINEAGE =
            List.of(MetadataColumns.ROW_ID, MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER);
    /** Records may have fields of those names. */
    private static final String LINEAGE_PREFIX = "_lakeward";

    /** Only the driver has it. */
    private final transient Table listed;

    private final Table table;
    private final ColumnNames names;
    private final List<String> key;

    /** @param overrides the properties that tasks see in place of the table's */
    public IcebergFiles(Table table, Map<String, String> overrides, ColumnNames names, List<String> storedKey) {
        this.listed = table;
        this.table = new TableCopy(table, overrides);
        this.names = names;
        this.key = storedKey.stream()
                .filter(name -> table.schema().asStruct().field(name) != null)
                .map(names::inPipeline)
                .toList();
    }

    @Override
    public StructType columns() {
        return inSpark(table.schema().columns(), names::inPipeline);
    }

    @Override
    public StructType carriedColumns() {
        return inSpark(TableUtil.supportsRowLineage(table) ? LINEAGE : List.of(), name -> LINEAGE_PREFIX + name);
    }

    @Override
    public List<String> key() {
        return key;
    }

    @Override
    public List<FileRef> files(List<String> boundsOf) {
        TableScan scan = listed.newScan();
        return list(
                boundsOf.isEmpty()
                        ? scan
                        : scan.includeColumnStats(
                                boundsOf.stream().map(names::inTable).toList()));
    }

    /** The data files of an earlier snapshot. */
    public List<FileRef> filesOf(Snapshot snapshot) {
        return list(listed.newScan().useSnapshot(snapshot.snapshotId()));
    }

    /** A data file of any snapshot, as if none of its rows were deleted. */
    public FileRef withoutDeletes(DataFile file) {
        return new IcebergFile(new BaseFileScanTask(
                file,
                new DeleteFile[0],
                SchemaParser.toJson(listed.schema()),
                PartitionSpecParser.toJson(requireNonNull(listed.specs().get(file.specId()))),
                ResidualEvaluator.unpartitioned(Expressions.alwaysTrue())));
    }

    @Override
    public Optional<Bounds> bounds(FileRef file, String column) {
        DataFile data = IcebergFile.taskOf(file).file();
        Types.NestedField field = fieldOf(column);
        ByteBuffer lower = MapUtils.getObject(data.lowerBounds(), field.fieldId());
        ByteBuffer upper = MapUtils.getObject(data.upperBounds(), field.fieldId());
        // Writers disagree on the order of UUIDs, which Java compares as signed numbers.
        if (lower == null || upper == null || field.type() instanceof Types.UUIDType) {
            return Optional.empty();
        }
        return Optional.of(new Bounds(
                SparkUtil.internalToSpark(field.type(), Conversions.fromByteBuffer(field.type(), lower)),
                SparkUtil.internalToSpark(field.type(), Conversions.fromByteBuffer(field.type(), upper)),
                MapUtils.getLongValue(data.nullValueCounts(), field.fieldId(), 1) > 0));
    }

    @Override
    public Stream<InternalRow> read(FileRef file, StructType columns) {
        return streamOf(read(IcebergFile.taskOf(file), schemaOf(columns)));
    }

    @Override
    public Roaring64NavigableMap deleted(FileRef file) {
        FileScanTask task = IcebergFile.taskOf(file);
        Roaring64NavigableMap deleted = new Roaring64NavigableMap();
        if (task.deletes().stream().anyMatch(delete -> delete.content() == FileContent.EQUALITY_DELETES)) {
            // Another writer has left these, and only reading the rows tells what they remove.
            deleted.addRange(0, file.rows());
            LivePositions live = new LivePositions(task);
            try (Stream<InternalRow> rows = streamOf(live.filter(read(task, live.requiredSchema())))) {
                rows.forEach(row -> deleted.removeLong(row.getLong(0)));
            }
        } else if (!task.deletes().isEmpty()) {
            load(task.deletes(), file.location()).forEach(position -> {
                if (position < file.rows()) {
                    deleted.addLong(position);
                }
            });
        }
        return deleted;
    }

    /** The text has the ids of the fields. */
    @Override
    public String identify(StructType columns) {
        return schemaOf(columns).asStruct().toString();
    }

    Table table() {
        return table;
    }

    Schema schemaOf(StructType columns) {
        List<Types.NestedField> fields =
                Arrays.stream(columns.fieldNames()).map(this::fieldOf).toList();
        return fields.equals(table.schema().columns()) ? table.schema() : new Schema(fields);
    }

    PositionDeleteIndex load(List<DeleteFile> deletes, String dataFile) {
        return new BaseDeleteLoader(delete -> io().newInputFile(delete)).loadPositionDeletes(deletes, dataFile);
    }

    private Types.NestedField fieldOf(String column) {
        Types.NestedField field = table.schema().asStruct().field(names.inTable(column));
        return field != null
                ? field
                : LINEAGE.stream()
                        .filter(carried -> column.equals(LINEAGE_PREFIX + carried.name()))
                        .findFirst()
                        .orElseThrow();
    }

    private List<FileRef> list(TableScan scan) {
        try (CloseableIterable<FileScanTask> planned = scan.planFiles()) {
            return IterableUtils.toList(planned).stream()
                    .sorted(Comparator.comparing(task -> task.file().dataSequenceNumber()))
                    .<FileRef>map(IcebergFile::new)
                    .toList();
        } catch (IOException e) {
            throw Failure.outage("cannot list the files of " + table.name(), e);
        }
    }

    private CloseableIterable<InternalRow> read(FileScanTask file, Schema projection) {
        String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
        return FormatModelRegistry.<InternalRow, StructType>readBuilder(
                        file.file().format(), InternalRow.class, io().newInputFile(file.file()))
                .project(projection)
                .idToConstant(PartitionUtil.constantsMap(file, SparkUtil::internalToSpark))
                .withNameMapping(mapping == null ? null : NameMappingParser.fromJson(mapping))
                .reuseContainers()
                .build();
    }

    private EncryptingFileIO io() {
        return EncryptingFileIO.combine(table.io(), table.encryption());
    }

    private static Stream<InternalRow> streamOf(CloseableIterable<InternalRow> rows) {
        return StreamSupport.stream(rows.spliterator(), false).onClose(() -> IOUtils.closeQuietly(rows));
    }

    private static StructType inSpark(List<Types.NestedField> fields, UnaryOperator<String> naming) {
        return new StructType(fields.stream()
                .map(field -> Names.field(
                        naming.apply(field.name()),
                        SparkSchemaUtil.convert(field.type()).asNullable()))
                .toArray(StructField[]::new));
    }

    /** Applies deletes of every kind, to rows that begin with their position. */
    private final class LivePositions extends DeleteFilter<InternalRow> {
        private final RowView view;

        LivePositions(FileScanTask file) {
            super(file.file().location(), file.deletes(), table.schema(), new Schema(MetadataColumns.ROW_POSITION));
            view = new RowView(requiredSchema().asStruct());
        }

        @Override
        protected StructLike asStructLike(InternalRow row) {
            return view.of(row);
        }

        @Override
        protected InputFile getInputFile(String location) {
            return table.io().newInputFile(location);
        }

        @Override
        protected InputFile loadInputFile(DeleteFile file) {
            return io().newInputFile(file);
        }
    }
}
