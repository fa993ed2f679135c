package dev.lakeward.ingest.plan;

import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.sink.TypeRules;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** What the planner must know of a source: which rows its records stand for. */
public interface SourceSchemas {
    /** Whether the rows are told apart by their Kafka keys, whose fields the table must therefore have. */
    default boolean identifiesRowsByKafkaKey() {
        return false;
    }

    /**
     * How records become rows of a table that has these columns.
     *
     * @param keyOnly the fields that the Kafka keys have and the rows do not
     */
    RecordFlattener flattener(TypeRules types, StructType stored, StructType keyOnly);

    /** The fields of the row that a record of this type is about. */
    StructType rowOf(StructType record);

    /** The type of the records that stand for the rows of a first load. */
    default StructType recordOf(StructType loaded) {
        return loaded;
    }

    /** Makes the values of such a record from those of its row. */
    default Wrapper loadedRecords() {
        return row -> row;
    }

    /** Tasks get a copy. */
    @FunctionalInterface
    interface Wrapper extends UnaryOperator<Object[]>, Serializable {}

    /**
     * Throws {@link BadValue} unless the source can send records of this type.
     *
     * @param others the types of the topic's other records
     */
    default void requireType(StructType record, List<StructType> others, StructType stored) {}

    /** Whether the table's columns depend on the Kafka keys of records of this type. */
    default boolean needsKafkaKey(StructType record) {
        return false;
    }

    /** Whether a record holds a row, as a truncate does not. */
    default boolean hasRow(StructType record, Object[] values) {
        return true;
    }

    /** The types that the source asks for, by the fields' names, where its schemas disagree with each other or with the stored columns. */
    default Map<String, DataType> reconciledTypes(List<StructType> versions, List<StructType> stored) {
        return Map.of();
    }

    /** What a transformer makes of rows that have this key. */
    default Dataset<Row> transformed(Dataset<Row> rows, List<String> key, TransformStep transformer) {
        return transformer.ofRows(rows);
    }
}
