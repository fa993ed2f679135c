package dev.lakeward.ingest.sink.iceberg.files;

import dev.lakeward.ingest.sink.RowFiles;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.ContentFileUtil;

/** A data file, with the delete files that apply to it. */
record IcebergFile(FileScanTask task) implements RowFiles.FileRef {
    static FileScanTask taskOf(RowFiles.FileRef file) {
        return ((IcebergFile) file).task();
    }

    /** The parts of a partition's path, in which Iceberg escapes any slash. A NULL is empty, since its path is that of the text "null". */
    static List<String> nameOf(PartitionSpec spec, StructLike partition) {
        if (spec.isUnpartitioned()) {
            return List.of();
        }
        String[] parts = spec.partitionToPath(partition).split("/", -1);
        return IntStream.range(0, parts.length)
                .mapToObj(i -> partition.get(i, Object.class) == null ? "" : parts[i])
                .toList();
    }

    @Override
    public String location() {
        return task.file().location();
    }

    @Override
    public List<String> partition() {
        return nameOf(task.spec(), task.partition());
    }

    @Override
    public long bytes() {
        return task.length();
    }

    @Override
    public long rows() {
        return task.file().recordCount();
    }

    @Override
    public long deletedRows() {
        return ownDeletes().stream().mapToLong(DeleteFile::recordCount).sum();
    }

    /** The delete files that apply to nothing else. */
    List<DeleteFile> ownDeletes() {
        return task.deletes().stream().filter(ContentFileUtil::isFileScoped).toList();
    }
}
