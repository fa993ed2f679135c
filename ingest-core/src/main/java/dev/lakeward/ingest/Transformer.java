package dev.lakeward.ingest;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Changes a table's rows before they are written. Implement it in a class with a public constructor that takes nothing, and name
 * that class in {@code ingest.transformer.class}. It is called for every batch, perhaps more than once, and also with no rows to
 * learn its columns.
 */
@FunctionalInterface
public interface Transformer {
    /** Returns the rows to write. The properties are all the table's settings, as they were written. */
    Dataset<Row> apply(Dataset<Row> rows, Map<String, String> properties);
}
