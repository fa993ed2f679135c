package dev.lakeward.ingest.sink.iceberg.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.table.FileChanges;
import dev.lakeward.ingest.sink.table.FileOutput;
import dev.lakeward.ingest.sink.table.WorkFolder;
import dev.lakeward.ingest.sink.table.task.TaskFiles;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.RegistryBasedFileWriterFactory;
import org.apache.iceberg.deletes.DeleteGranularity;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.DeleteWriteResult;
import org.apache.iceberg.io.FanoutPositionOnlyDeleteWriter;
import org.apache.iceberg.io.FileWriterFactory;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.PartitioningDVWriter;
import org.apache.iceberg.io.PartitioningWriter;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Makes the files of one write. Rows are marked by position deletes in format version 2, and by deletion vectors in version 3. */
public record IcebergOutput(
        IcebergFiles table, String writeId, long maxRows, boolean copiesOnWrite, WorkFolder.Marker marker)
        implements FileOutput {
    @Override
    public Rules rules() {
        return new Rules(
                PropertyUtil.propertyAsLong(
                        iceberg().properties(),
                        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT),
                maxRows,
                iceberg().spec().fields().stream().map(PartitionField::name).toList(),
                copiesOnWrite);
    }

    @Override
    public Optional<JavaRDD<InternalRow>> sorted(SparkSession spark, JavaRDD<InternalRow> rows, StructType columns) {
        return Optional.of(iceberg().sortOrder())
                .filter(SortOrder::isSorted)
                .map(order -> SortedRows.of(spark, rows, table.schemaOf(columns), order));
    }

    @Override
    public TaskFiles<FileChanges.NewFile> newFiles(StructType columns) {
        return ParquetOutput.canWrite(this) ? new ParquetOutput(this, columns) : new IcebergTaskFiles(this, columns);
    }

    @Override
    public Optional<FileChanges.NewFile> join(List<RowFiles.FileRef> files) throws IOException {
        List<FileScanTask> parts = files.stream().map(IcebergFile::taskOf).toList();
        if (iceberg().sortOrder().isSorted()
                || !ParquetOutput.canWrite(this)
                || parts.stream().anyMatch(part -> !part.deletes().isEmpty())) {
            return Optional.empty();
        }
        return new ParquetOutput(this, table.columns()).join(parts);
    }

    /** A data file's earlier deletes are merged into its new ones, so that it never has more than one file of them. */
    @Override
    public FileChanges.Deletes markDeleted(List<FoundRows> rows) throws IOException {
        Map<String, FileScanTask> files = rows.stream()
                .collect(toMap(found -> found.file().location(), found -> IcebergFile.taskOf(found.file())));
        PartitioningWriter<PositionDelete<InternalRow>, DeleteWriteResult> writer =
                newDeleteWriter(location -> earlierDeletes(requireNonNull(files.get(location.toString()))));
        try (writer) {
            PositionDelete<InternalRow> delete = PositionDelete.create();
            for (FoundRows found : rows) {
                DataFile file = IcebergFile.taskOf(found.file()).file();
                PartitionSpec spec = iceberg().specs().get(file.specId());
                found.positions()
                        .forEach(position ->
                                writer.write(delete.set(file.location(), position), spec, file.partition()));
            }
        }
        DeleteWriteResult result = writer.result();
        return new IcebergChanges.DeleteFiles(
                List.copyOf(result.deleteFiles()),
                List.copyOf(result.rewrittenDeleteFiles()),
                List.copyOf(files.keySet()));
    }

    Table iceberg() {
        return table.table();
    }

    FileFormat dataFormat() {
        return FileFormat.fromString(iceberg()
                .properties()
                .getOrDefault(TableProperties.DEFAULT_FILE_FORMAT, TableProperties.DEFAULT_FILE_FORMAT_DEFAULT));
    }

    /** Names the running task's files. */
    OutputFileFactory fileNames(FileFormat format, String suffix) {
        marker.run();
        TaskContext task = TaskContext.get();
        return OutputFileFactory.builderFor(iceberg(), task.partitionId(), task.taskAttemptId())
                .operationId(writeId)
                .format(format)
                .suffix(suffix)
                .build();
    }

    FileWriterFactory<InternalRow> writers(Schema schema, Map<String, String> properties) {
        return new RegistryBasedFileWriterFactory<InternalRow, StructType>(
                iceberg(),
                dataFormat(),
                InternalRow.class,
                schema,
                iceberg().sortOrder(),
                deleteFormat(),
                null,
                null,
                null,
                properties,
                SparkSchemaUtil.convert(schema),
                null) {};
    }

    private FileFormat deleteFormat() {
        return FileFormat.fromString(iceberg()
                .properties()
                .getOrDefault(
                        TableProperties.DELETE_DEFAULT_FILE_FORMAT, dataFormat().name()));
    }

    private boolean hasVectors() {
        return TableUtil.formatVersion(iceberg()) >= 3;
    }

    private PartitioningWriter<PositionDelete<InternalRow>, DeleteWriteResult> newDeleteWriter(
            Function<CharSequence, PositionDeleteIndex> earlier) {
        if (hasVectors()) {
            return new PartitioningDVWriter<>(fileNames(FileFormat.PUFFIN, "deletes"), earlier);
        }
        return new FanoutPositionOnlyDeleteWriter<>(
                writers(iceberg().schema(), Map.of()),
                fileNames(deleteFormat(), "deletes"),
                iceberg().io(),
                Long.MAX_VALUE,
                DeleteGranularity.FILE,
                earlier);
    }

    /** A deletion vector must cover all of them. In version 2, a delete file that several data files share stays as it is. */
    private @Nullable PositionDeleteIndex earlierDeletes(FileScanTask file) {
        List<DeleteFile> deletes = file.deletes().stream()
                .filter(delete -> delete.content() == FileContent.POSITION_DELETES
                        && (hasVectors() || ContentFileUtil.isFileScoped(delete)))
                .toList();
        return deletes.isEmpty() ? null : table.load(deletes, file.file().location());
    }
}
