package dev.lakeward.ingest.sink;

import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A table in which a row replaces the earlier row of its key, or, where its change is a delete, removes it. */
public interface KeyedTable {
    /** The rows as they stand, if there may be any. */
    Optional<Dataset<Row>> rows(SparkSession spark);

    /** Whether the table itself drops a change with a lower log position than its row's. */
    boolean ranksByLogPosition();
}
