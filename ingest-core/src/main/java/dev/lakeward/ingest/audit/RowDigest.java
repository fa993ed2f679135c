package dev.lakeward.ingest.audit;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A row on its way through the shuffle: a row of the table, or one that a record calls for.
 *
 * @param group the hash that brings digests together: of the key, or in an append table of the row
 * @param exact the hash of the row's cells
 * @param scope the hash of the key with the fields within which it is unique
 * @param lenient the hash of the row's cells, less the differences that a right table may have
 * @param rank the row's ordering fields; null if the table has none
 * @param time Kafka's timestamp, in an upsert table
 * @param mayBeGone whether the row is so old that retention may have removed it
 */
record RowDigest(
        long group,
        long exact,
        int partition,
        long offset,
        Kind kind,
        long scope,
        long lenient,
        @Nullable Object rank,
        long time,
        boolean mayBeGone) {
    /** The partition of a row that was read from the table. */
    static final int NO_PARTITION = -1;

    static final String GROUP = "group";
    static final String OFFSET = "offset";
    static final String RANK = "rank";

    enum Kind {
        STORED,
        ROW,
        /** It removes its key, unless a row outranks it. */
        DELETE,
        /** It removes its key from every scope, whatever the ranks. */
        TOMBSTONE
    }

    private static final List<Kind> KINDS = List.of(Kind.values());

    /** An append table's digests need only the first cells, which halves their shuffle. */
    static final StructType APPENDED = new StructType()
            .add(GROUP, DataTypes.LongType)
            .add("exact", DataTypes.LongType)
            .add("partition", DataTypes.IntegerType)
            .add(OFFSET, DataTypes.LongType)
            .add("mayBeGone", DataTypes.BooleanType);

    static StructType keyed(DataType rank) {
        return APPENDED.add("kind", DataTypes.IntegerType)
                .add("scope", DataTypes.LongType)
                .add("lenient", DataTypes.LongType)
                .add(RANK, rank)
                .add("time", DataTypes.LongType);
    }

    static RowDigest appended(long lenient, long exact, int partition, long offset, boolean mayBeGone) {
        return new RowDigest(
                lenient,
                exact,
                partition,
                offset,
                partition == NO_PARTITION ? Kind.STORED : Kind.ROW,
                lenient,
                lenient,
                null,
                0,
                mayBeGone);
    }

    static RowDigest fromRow(InternalRow row, StructType schema) {
        if (schema.size() == APPENDED.size()) {
            return appended(row.getLong(0), row.getLong(1), row.getInt(2), row.getLong(3), row.getBoolean(4));
        }
        return new RowDigest(
                row.getLong(0),
                row.getLong(1),
                row.getInt(2),
                row.getLong(3),
                KINDS.get(row.getInt(5)),
                row.getLong(6),
                row.getLong(7),
                row.isNullAt(8) ? null : InternalRow.copyValue(row.get(8, schema.fields()[8].dataType())),
                row.getLong(9),
                row.getBoolean(4));
    }

    /** The cells of {@link #keyed}, of which those of {@link #APPENDED} are the first. */
    InternalRow toRow() {
        return new GenericInternalRow(new Object[] {
            group, exact, partition, offset, mayBeGone, KINDS.indexOf(kind), scope, lenient, rank, time
        });
    }
}
