package dev.lakeward.ingest.row;

import java.io.Serializable;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a row on its way to a table: the table's columns, and then five trailing cells. They hold the Kafka partition
 * and offset that the row came from, its event time, why it removes its key if it does, and Kafka's timestamp. No other class
 * knows their places.
 *
 * @param width how many columns come before the trailing cells
 */
public record RowLayout(int width) implements Serializable {
    /** The name of the trailing cell with the Kafka partition, for code that works on datasets. */
    public static final String PARTITION = "_lakeward_partition";

    public static final String OFFSET = "_lakeward_offset";
    public static final String EVENT_TIME = "_lakeward_event_time";
    private static final String REMOVAL = "_lakeward_removal";
    public static final String KAFKA_TIME = "_lakeward_kafka_time";
    public static final List<String> TRAILING_NAMES = List.of(PARTITION, OFFSET, EVENT_TIME, REMOVAL, KAFKA_TIME);

    /** Why a row removes its key from a table that has one. Only its key is sure to have a value. */
    public enum Removal {
        FILTER,
        TOMBSTONE,
        /** A change or a marker in the row says so. */
        DELETE
    }

    private static final StructType TRAILING = new StructType()
            .add(PARTITION, DataTypes.IntegerType)
            .add(OFFSET, DataTypes.LongType)
            .add(EVENT_TIME, DataTypes.TimestampType)
            .add(REMOVAL, DataTypes.IntegerType)
            .add(KAFKA_TIME, DataTypes.LongType);

    /** The offset of a row that was read from the table. It sorts before every change of its Kafka partition. */
    public static final long STORED = -1;

    public static RowLayout of(StructType columns) {
        return new RowLayout(columns.size());
    }

    /** The schema that Spark sees for such rows. Spark's rows have no char or varchar, so those become text. */
    public static StructType schemaOf(StructType columns) {
        return (StructType) CharVarcharUtils.replaceCharVarcharWithString(
                new StructType(ArrayUtils.addAll(columns.fields(), TRAILING.fields())));
    }

    public static Dataset<Row> dropTrailingCells(Dataset<Row> rows) {
        return rows.drop(TRAILING.fieldNames());
    }

    /** The Kafka partition. It is null for a stored row whose table does not record it. */
    public @Nullable Integer partition(Object[] row) {
        return (Integer) row[width];
    }

    public int partition(InternalRow row) {
        return row.getInt(width);
    }

    public long offset(Object[] row) {
        return (Long) row[width + 1];
    }

    public long offset(InternalRow row) {
        return row.getLong(width + 1);
    }

    /** Whether the row was read from the table, and not from Kafka. */
    public boolean isStored(Object[] row) {
        return offset(row) == STORED;
    }

    public boolean hasEventTime(InternalRow row) {
        return !row.isNullAt(width + 2);
    }

    /** The event time in epoch microseconds, if {@link #hasEventTime} says that there is one. */
    public long eventTime(InternalRow row) {
        return row.getLong(width + 2);
    }

    /** The event time in epoch microseconds, as a Long; null if the row has none. */
    public @Nullable Object eventTime(Object[] row) {
        return row[width + 2];
    }

    public void setOrigin(Object[] row, @Nullable Integer partition, long offset) {
        row[width] = partition;
        row[width + 1] = offset;
    }

    /** Kafka's timestamp in epoch milliseconds. It is null for a stored row, and for one that a transformer has made anew. */
    public @Nullable Long kafkaTime(Object[] row) {
        return (Long) row[width + 4];
    }

    public boolean hasKafkaTime(InternalRow row) {
        return !row.isNullAt(width + 4);
    }

    /** Like {@link #kafkaTime(Object[])}, with 0 for none. */
    public long kafkaTime(InternalRow row) {
        return row.isNullAt(width + 4) ? 0 : row.getLong(width + 4);
    }

    public void setKafkaTime(Object[] row, @Nullable Long millis) {
        row[width + 4] = millis;
    }

    public void markStored(Object[] row, @Nullable Integer partition) {
        setOrigin(row, partition, STORED);
    }

    public void setEventTime(Object[] row, @Nullable Object micros) {
        row[width + 2] = micros;
    }

    public void setRemoval(Object[] row, Removal why) {
        row[width + 3] = code(why);
    }

    /** A copy of the row's columns, with empty trailing cells. */
    public Object[] copyOfColumns(Object[] row) {
        Object[] copy = new Object[width + TRAILING_NAMES.size()];
        System.arraycopy(row, 0, copy, 0, width);
        return copy;
    }

    public boolean hasRemoval(Object[] row, Removal why) {
        return Integer.valueOf(code(why)).equals(row[width + 3]);
    }

    public static Column hasRemoval(Removal why) {
        return functions.col(REMOVAL).eqNullSafe(code(why));
    }

    public boolean removesKey(InternalRow row) {
        return !row.isNullAt(width + 3);
    }

    public boolean removesKey(Object[] row) {
        return row[width + 3] != null;
    }

    public static Column removesKey() {
        return functions.col(REMOVAL).isNotNull();
    }

    private static int code(Removal why) {
        return switch (why) {
            case FILTER -> 1;
            case TOMBSTONE -> 2;
            case DELETE -> 3;
        };
    }
}
