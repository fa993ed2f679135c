package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.table.task.TaskFiles;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * How one write makes files for a table. Each file's name must hold the write's id, as {@link WorkFolder} describes.
 * Tasks get a copy.
 */
public interface FileOutput extends Serializable {
    /**
     * What the table asks of its files.
     *
     * @param partitionNames what messages call the parts of a partition's name
     * @param copiesOnWrite whether rows are removed by copying their files, and not by {@link #markDeleted}
     */
    record Rules(long targetBytes, long maxRows, List<String> partitionNames, boolean copiesOnWrite)
            implements Serializable {}

    /** The table with the columns that it will have after the write. */
    FileTable table();

    Rules rules();

    /** The rows of each task in the table's sort order; empty if it has none. Rows begin with these columns, before and after. */
    Optional<JavaRDD<InternalRow>> sorted(SparkSession spark, JavaRDD<InternalRow> rows, StructType columns);

    /** The running task's data files. The columns are the table's, perhaps followed by its carried ones. */
    TaskFiles<FileChanges.NewFile> newFiles(StructType columns);

    /**
     * Writes, in the running task, one file with the bytes of these, which are of one partition. It is empty, and writes nothing, if their rows
     * must be decoded, as when some are deleted, must be sorted or have older types.
     */
    Optional<FileChanges.NewFile> join(List<RowFiles.FileRef> files) throws IOException;

    /** Writes, in the running task, what marks these rows as deleted, beside those that are already. */
    FileChanges.Deletes markDeleted(List<FoundRows> rows) throws IOException;
}
