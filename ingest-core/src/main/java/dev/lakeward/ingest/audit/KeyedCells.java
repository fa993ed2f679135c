package dev.lakeward.ingest.audit;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.erased.Identity;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Infinities;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.schema.RowTime;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Reduces each row to a hash of its key and a hash of each compared cell, so that two sets of rows can be compared by key.
 *
 * @param compared the names of the compared columns. One that the rows lack counts as NULL.
 * @param expiry null unless retention has removed rows
 */
record KeyedCells(
        List<String> key,
        List<String> compared,
        ZoneId zone,
        String salt,
        List<Purges.Digests> purged,
        Life.@Nullable Expiry expiry)
        implements Serializable {
    /** The cells are NULL for a delete. A row may be gone if a purge or retention has removed it. */
    private static final StructType SCHEMA = new StructType()
            .add("key", DataTypes.LongType)
            .add("label", DataTypes.StringType)
            .add("cells", DataTypes.createArrayType(DataTypes.LongType, false))
            .add("mayBeGone", DataTypes.BooleanType);

    /** @param rows in the {@link RowLayout} of these columns */
    Dataset<Row> of(SparkSession spark, JavaRDD<InternalRow> rows, StructType columns) {
        return Datasets.of(
                spark, Rdds.map(rows, some -> IteratorUtils.transformedIterator(some, open(columns)::apply)), SCHEMA);
    }

    private UnaryOperator<InternalRow> open(StructType columns) {
        List<ToLongFunction<InternalRow>> ofKey =
                key.stream().map(name -> hashOf(columns, name)).toList();
        List<ToLongFunction<InternalRow>> ofCells =
                compared.stream().map(name -> hashOf(columns, name)).toList();
        Function<InternalRow, Optional<String>> purgedAs = Identity.among(salt, purged, columns);
        Predicate<InternalRow> isExpired = isExpired(columns);
        RowLayout layout = RowLayout.of(columns);
        int[] places = Names.places(columns, key);
        return row -> {
            long hash = 0;
            for (ToLongFunction<InternalRow> part : ofKey) {
                hash = XXH64.hashLong(part.applyAsLong(row), hash);
            }
            long[] cells =
                    ofCells.stream().mapToLong(cell -> cell.applyAsLong(row)).toArray();
            return new GenericInternalRow(new Object[] {
                hash,
                UTF8String.fromString(labelOf(row, columns, places)),
                layout.removesKey(row) ? null : UnsafeArrayData.fromPrimitiveArray(cells),
                isExpired.test(row) || purgedAs.apply(row).isPresent()
            });
        };
    }

    private String labelOf(InternalRow row, StructType columns, int[] places) {
        return IntStream.range(0, places.length)
                .mapToObj(i -> {
                    DataType type = columns.fields()[places[i]].dataType();
                    return key.get(i) + "="
                            + (row.isNullAt(places[i])
                                    ? "null"
                                    : Primitives.text(row.get(places[i], type), type, zone));
                })
                .collect(joining(", "));
    }

    private Predicate<InternalRow> isExpired(StructType columns) {
        int place = expiry == null ? -1 : Names.indexOf(columns, expiry.column());
        if (expiry == null || place < 0) {
            return row -> false;
        }
        RowTime time = RowTime.of(columns, expiry.column(), zone);
        long before = expiry.before();
        return row -> time.of(row, place) < before;
    }

    private static ToLongFunction<InternalRow> hashOf(StructType columns, String name) {
        if (Names.indexOf(columns, name) < 0) {
            long ofNull = hashOf(new StructType().add(name, DataTypes.StringType), name)
                    .applyAsLong(new GenericInternalRow(1));
            return row -> ofNull;
        }
        Set<String> others = Arrays.stream(Names.without(columns, List.of(name)).fieldNames())
                .map(Names::fold)
                .collect(toSet());
        RowHash hash = new RowHash(columns, others, RowHash.Leniency.NONE);
        int place = Names.indexOf(columns, name);
        DataType type = columns.fields()[place].dataType();
        boolean isTime = type instanceof TimestampType || type instanceof TimestampNTZType;
        // The versions of Debezium send an infinity as different times.
        return row -> isTime && !row.isNullAt(place) && Infinities.isInfinite(row.getLong(place))
                ? Long.signum(row.getLong(place))
                : hash.of(row);
    }
}
