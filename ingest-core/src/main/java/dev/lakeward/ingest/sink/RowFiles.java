package dev.lakeward.ingest.sink;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The data files of one version of a table, whose rows tasks can read. Tasks get a copy, on which they call all but {@link #files}. */
public interface RowFiles extends Serializable {
    /** One of the table's data files. Only the format's own class implements it, so the format may cast it. */
    interface FileRef extends Serializable {
        String location();

        /** Its partition, as {@link TaskFiles.Partition#values} names it. */
        List<String> partition();

        long bytes();

        /** With the deleted ones. A row's position is its number among them, from 0. */
        long rows();

        /** As far as the table's metadata tells. */
        long deletedRows();
    }

    /** No value of a column in a file is below the one, or above the other. */
    record Bounds(Object lower, Object upper, boolean mayHaveNulls) {}

    StructType columns();

    /** The data files, oldest first, for which {@link #bounds} can tell about these columns. */
    List<FileRef> files(List<String> boundsOf);

    /** Empty if they are unknown, or are not in the order of Spark's type. */
    Optional<Bounds> bounds(FileRef file, String column);

    /** The positions of a file's deleted rows, which the caller may change. */
    Roaring64NavigableMap deleted(FileRef file);

    /** Gives some columns of all of a file's rows, deleted or not, in their order. Each row is valid until the next is given. */
    void forEachRow(FileRef file, StructType columns, Consumer<InternalRow> action);
}
