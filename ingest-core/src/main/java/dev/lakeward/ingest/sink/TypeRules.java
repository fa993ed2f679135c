package dev.lakeward.ingest.sink;

import dev.lakeward.ingest.schema.Widening;
import org.apache.spark.sql.types.StructType;

/** Which column types and names a table takes. The defaults suit a table that Lakeward created. */
public interface TypeRules {
    /** The changes of a column's type that leave the table's old files readable. */
    Widening widening();

    /** The further changes for which the table is written again without being asked. A column that must become a double always is. */
    default Widening wideningByRewrite() {
        return Widening.NONE;
    }

    /** These columns, under names that the format can store. */
    default StructType withStorableNames(StructType columns) {
        return columns;
    }

    /** The name that readers of the table see for one of the pipeline's columns. */
    default String storedName(String column) {
        return column;
    }

    /** Whether Debezium's dates and times stay the numbers and text that it sends. */
    default boolean keepsRawTypes() {
        return false;
    }

    /** Whether the format has a type for times with no zone. If not, such times are read in {@code ingest.timezone}. */
    default boolean hasZonelessTimestamps() {
        return false;
    }

    /** Whether a Debezium array becomes text, unless the table already has an array column of that name. */
    default boolean storesArraysAsText() {
        return false;
    }

    /** Whether a table that merges Debezium's changes may have a column for each row's Kafka partition. */
    default boolean storesKafkaPartition() {
        return true;
    }
}
