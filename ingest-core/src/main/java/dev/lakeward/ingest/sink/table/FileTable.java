package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.sink.RowFiles;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * One version of a table whose rows are in data files that never change. Columns have the pipeline's names, and values
 * are Spark's internal ones. Tasks get a copy, on which they call all but {@link #files}.
 */
public interface FileTable extends RowFiles {

    /** Columns that users do not see, and that a row keeps when it moves to another file, such as its id. They can be read and written like the others. */
    default StructType carriedColumns() {
        return new StructType();
    }

    /** Empty if the table stores none. */
    List<String> key();

    /** Some columns of all of a file's rows, deleted or not, in their order. Each row is valid until the next is read. The caller closes the stream. */
    Stream<InternalRow> read(FileRef file, StructType columns);

    /** A text that changes if reading these columns gives other values, as when a name passes to another column. */
    String identify(StructType columns);

    @Override
    default void forEachRow(FileRef file, StructType columns, Consumer<InternalRow> action) {
        try (Stream<InternalRow> rows = read(file, columns)) {
            rows.forEachOrdered(action);
        }
    }
}
