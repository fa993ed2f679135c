package dev.lakeward.ingest.purge;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.erased.Identity;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.table.task.Tasks;
import java.io.Serializable;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;

/**
 * Whom a row is about: its key, or in a table with none, its values in the columns that the condition reads.
 *
 * @param key the key's columns; empty if the table has none
 */
record Subject(Identity identity, StructType key) implements Serializable {
    /** A purge holds what it has found in the driver's memory. */
    static final int MOST_FOUND = 1_000_000;

    /** For one task's rows of these fields. It gives a row's key as the bytes of an {@link UnsafeRow}. */
    Function<InternalRow, byte[]> keysIn(StructType fields) {
        UnaryOperator<Object[]> convert = new SchemaConverter(ZoneOffset.UTC, true).rows(fields, key, Defaults.NONE, 0);
        UnsafeProjection pack = UnsafeProjection.create(key);
        return row -> {
            UnsafeRow packed = pack.apply(new GenericInternalRow(convert.apply(SchemaConverter.cells(row, fields))));
            byte[] bytes = new byte[packed.getSizeInBytes()];
            packed.writeToMemory(bytes, Platform.BYTE_ARRAY_OFFSET);
            return bytes;
        };
    }

    Dataset<Row> unpack(SparkSession spark, List<byte[]> keys) {
        int width = key.size();
        return Datasets.of(
                spark,
                Tasks.over(
                        spark,
                        List.of(keys),
                        share -> IteratorUtils.transformedIterator(share.iterator(), bytes -> {
                            UnsafeRow row = new UnsafeRow(width);
                            row.pointTo(bytes, bytes.length);
                            return row;
                        })),
                key);
    }

    static void requireFew(long found) {
        if (found > MOST_FOUND) {
            throw Failure.fault(
                    "the condition reaches more than " + MOST_FOUND
                            + " rows or records. Nothing was changed; purge them in parts, or remove old rows with ingest.retention");
        }
    }
}
