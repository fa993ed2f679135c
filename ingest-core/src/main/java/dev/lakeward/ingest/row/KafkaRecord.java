package dev.lakeward.ingest.row;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** One record as Kafka holds it. Its partition has the number that the table's {@code Topics} give it. */
@SuppressWarnings("ArrayRecordComponent") // Copying each payload would double the cost of reading it.
public record KafkaRecord(
        int partition,
        long offset,
        long timestamp,
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers,
        @Nullable RecordMark mark) {
    public KafkaRecord(
            int partition,
            long offset,
            long timestamp,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers) {
        this(partition, offset, timestamp, key, value, headers, null);
    }

    public record Header(String key, byte @Nullable [] value) {}

    public static final DataType HEADERS_TYPE = DataTypes.createArrayType(
            new StructType().add("key", DataTypes.StringType).add("value", DataTypes.BinaryType));

    /** The shape in which records pass through Spark. The timestamp is Kafka's own number, in milliseconds. */
    public static final StructType SCHEMA = new StructType()
            .add("partition", DataTypes.IntegerType)
            .add("offset", DataTypes.LongType)
            .add("timestamp", DataTypes.LongType)
            .add("key", DataTypes.BinaryType)
            .add("value", DataTypes.BinaryType)
            .add("headers", HEADERS_TYPE);

    private static final ArrayData NO_HEADERS = new GenericArrayData(new Object[0]);

    public static KafkaRecord fromRow(InternalRow row) {
        if (row instanceof RecordRow carrier) {
            return carrier.record();
        }
        ArrayData stored = row.getArray(5);
        List<Header> headers = stored.numElements() == 0 ? List.of() : new ArrayList<>();
        for (int i = 0; i < stored.numElements(); i++) {
            InternalRow header = stored.getStruct(i, 2);
            headers.add(
                    new Header(header.getUTF8String(0).toString(), header.isNullAt(1) ? null : header.getBinary(1)));
        }
        return new KafkaRecord(
                row.getInt(0),
                row.getLong(1),
                row.getLong(2),
                row.isNullAt(3) ? null : row.getBinary(3),
                row.isNullAt(4) ? null : row.getBinary(4),
                headers);
    }

    /** The record's place in Kafka alone. */
    public KafkaRecord withoutContent() {
        return new KafkaRecord(partition, offset, timestamp, null, null, List.of());
    }

    public KafkaRecord with(RecordMark why) {
        return new KafkaRecord(partition, offset, timestamp, key, value, headers, why);
    }

    public InternalRow toRow() {
        return new RecordRow(this);
    }

    /** The time for a timestamp column. It is null if the record has none, or claims one that no such column holds. */
    public @Nullable Long timestampMicros() {
        return timestamp < 0 || timestamp >= Long.MAX_VALUE / 1000 ? null : timestamp * 1000;
    }

    public ArrayData headersValue() {
        return headers.isEmpty()
                ? NO_HEADERS
                : new GenericArrayData(headers.stream()
                        .map(header -> new GenericInternalRow(
                                new Object[] {UTF8String.fromString(header.key()), header.value()}))
                        .toArray());
    }

    public byte @Nullable [] lastHeader(String name) {
        for (int i = headers.size() - 1; i >= 0; i--) {
            if (headers.get(i).key().equals(name)) {
                return headers.get(i).value();
            }
        }
        return null;
    }
}
