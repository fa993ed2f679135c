package dev.lakeward.ingest.audit;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.RowTime;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Turns rows into digests. The rows of the table and those of its records go through the same one.
 *
 * @param columns the table's columns
 * @param leftOut the folded names of those that are not compared
 * @param keyed null for an append table
 * @param expiry null unless retention has removed rows
 */
record RowDigester(
        StructType columns,
        Set<String> leftOut,
        Supplier<RowHash.Leniency> leniency,
        @Nullable Keyed keyed,
        @Nullable Expiry expiry)
        implements Serializable {
    /**
     * How an upsert table tells its rows apart.
     *
     * @param scope the fields within whose values a key is unique
     * @param deleteMarker the column by which a plain row may delete its key
     *
     */
    record Keyed(
            List<String> key,
            List<String> scope,
            List<String> ordering,
            @Nullable String deleteMarker) implements Serializable {}

    /** The rows whose time is before this one may be gone. */
    record Expiry(RowTime time, long before) implements Serializable {}

    /** Rows in the {@link RowLayout} of the columns, and whether they are the table's. */
    record Side(SparkSession spark, JavaRDD<InternalRow> rows, boolean isStored) {}

    StructType schemaOfDigests(SparkSession spark) {
        if (keyed == null) {
            return RowDigest.APPENDED;
        }
        StructField[] fields = withKeys(Datasets.empty(spark, RowLayout.schemaOf(columns)), keyed)
                .schema()
                .fields();
        return RowDigest.keyed(fields[fields.length - 1].dataType());
    }

    JavaRDD<InternalRow> digests(Side side) {
        return map(side, (digest, row) -> digest.toRow());
    }

    /** What the function makes of each row and its digest, less its nulls. The row begins with the columns. */
    JavaRDD<InternalRow> map(Side side, Mapping mapping) {
        JavaRDD<InternalRow> rows = side.rows();
        StructType schema = RowLayout.schemaOf(columns);
        if (keyed != null) {
            Dataset<Row> extended = withKeys(Datasets.of(side.spark(), rows, schema), keyed);
            rows = Datasets.rows(extended);
            schema = extended.schema();
        }
        StructType ofRows = schema;
        boolean isStored = side.isStored();
        return rows.mapPartitions(some -> {
            Function<InternalRow, RowDigest> digestOf = digestOf(ofRows, isStored);
            return IteratorUtils.filteredIterator(
                    IteratorUtils.transformedIterator(some, row -> mapping.apply(digestOf.apply(row), row)),
                    Objects::nonNull);
        });
    }

    @FunctionalInterface
    interface Mapping extends Serializable {
        @Nullable
        InternalRow apply(RowDigest digest, InternalRow row);
    }

    private Function<InternalRow, RowDigest> digestOf(StructType schema, boolean isStored) {
        RowLayout cells = RowLayout.of(columns);
        RowHash.Leniency overlooked = leniency.get();
        RowHash exactly = new RowHash(columns, leftOut, RowHash.Leniency.NONE);
        RowHash leniently = overlooked.isNone() ? null : new RowHash(columns, leftOut, overlooked);
        int timePlace =
                expiry == null ? -1 : columns.fieldIndex(expiry.time().column().name());
        Function<InternalRow, RowDigest> ofCells = row -> {
            long exact = exactly.of(row);
            return RowDigest.appended(
                    leniently == null ? exact : leniently.of(row),
                    exact,
                    isStored ? RowDigest.NO_PARTITION : cells.partition(row),
                    isStored ? -1 : cells.offset(row),
                    expiry != null && expiry.time().of(row, timePlace) < expiry.before());
        };
        if (keyed == null) {
            return ofCells;
        }
        int first = RowLayout.schemaOf(columns).size();
        ToLongFunction<InternalRow> keyOf = hashOfStruct(schema, first + 2);
        ToLongFunction<InternalRow> scopeOf = hashOfStruct(schema, first + 3);
        DataType rank = schema.fields()[first + 4].dataType();
        return row -> {
            RowDigest digest = ofCells.apply(row);
            RowDigest.Kind kind = digest.kind();
            if (!isStored && row.getBoolean(first)) {
                kind = row.getBoolean(first + 1) ? RowDigest.Kind.TOMBSTONE : RowDigest.Kind.DELETE;
            }
            return new RowDigest(
                    keyOf.applyAsLong(row),
                    digest.exact(),
                    digest.partition(),
                    digest.offset(),
                    kind,
                    scopeOf.applyAsLong(row),
                    digest.lenient(),
                    row.isNullAt(first + 4) ? null : row.get(first + 4, rank),
                    cells.kafkaTime(row),
                    digest.mayBeGone());
        };
    }

    private static ToLongFunction<InternalRow> hashOfStruct(StructType schema, int place) {
        StructType struct = (StructType) schema.fields()[place].dataType();
        RowHash hash = new RowHash(struct, Set.of(), RowHash.Leniency.NONE);
        return row -> hash.of(row.getStruct(place, struct.size()));
    }

    /** Adds five cells: whether the row deletes, whether it is a tombstone, its key, its scope and its rank. */
    private Dataset<Row> withKeys(Dataset<Row> rows, Keyed by) {
        Column deletes = RowLayout.removesKey();
        if (by.deleteMarker() != null && Names.indexOf(columns, by.deleteMarker()) >= 0) {
            deletes = deletes.or(functions.col(by.deleteMarker()).eqNullSafe(true));
        }
        // The key comes twice, so that two keys that share a group by chance still have scopes of their own.
        List<String> scope =
                Stream.of(by.key(), by.scope(), by.key()).flatMap(List::stream).toList();
        return rows.select(
                functions.col("*"),
                deletes,
                RowLayout.hasRemoval(RowLayout.Removal.TOMBSTONE),
                struct(by.key()),
                struct(scope),
                by.ordering().isEmpty() ? functions.lit(null).cast(DataTypes.IntegerType) : struct(by.ordering()));
    }

    private Column struct(List<String> paths) {
        return functions.struct(paths.stream()
                .map(path -> Names.indexOf(columns, path) >= 0 ? Datasets.column(path) : functions.col(path))
                .toArray(Column[]::new));
    }
}
