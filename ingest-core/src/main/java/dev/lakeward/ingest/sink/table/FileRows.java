package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.StoredRows;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.table.task.Tasks;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The rows of one version of a table, as a batch of changes asks for them. */
public final class FileRows {
    private final SparkSession spark;
    private final FileTable table;
    private final KeyIndex index;
    private final boolean getsManyKeys;

    public FileRows(SparkSession spark, FileTable table) {
        this(spark, table, /* getsManyKeys= */ false);
    }

    /** @param getsManyKeys as {@link Write#expectManyKeys} says */
    FileRows(SparkSession spark, FileTable table, boolean getsManyKeys) {
        this(spark, table, table.files(table.key()), getsManyKeys);
    }

    private FileRows(SparkSession spark, FileTable table, List<RowFiles.FileRef> files, boolean getsManyKeys) {
        this.getsManyKeys = getsManyKeys;
        this.spark = spark;
        this.table = table;
        this.index = new KeyIndex(spark, files);
    }

    /** The rows of the files that may have this time or a later one in a timestamp column. */
    static FileRows since(SparkSession spark, FileTable table, String column, long micros, boolean getsManyKeys) {
        if (Names.indexOf(table.columns(), column) < 0) {
            return new FileRows(spark, table, getsManyKeys);
        }
        return new FileRows(
                spark,
                table,
                table.files(ListUtils.union(table.key(), List.of(column))).stream()
                        .filter(file -> table.bounds(file, column)
                                .map(bounds -> bounds.mayHaveNulls() || (Long) bounds.upper() >= micros)
                                .orElse(true))
                        .toList(),
                getsManyKeys);
    }

    public Dataset<Row> all() {
        return all(table.columns());
    }

    /**
     * The rows with the keys of these changes, or all rows if the key's type changes.
     *
     * @param paths the columns, or fields inside them, that are wanted beside the key; null for all
     */
    Dataset<Row> withKeysOf(Dataset<Row> changes, List<String> key, @Nullable List<String> paths) {
        StructType columns = paths == null ? table.columns() : columnsAt(ListUtils.union(key, paths));
        Dataset<Row> keys = changes.select(Datasets.columns(key));
        if (!hasStoredTypes(keys.schema())) {
            return all(columns);
        }
        Collection<FoundRows> found = find(
                KeySearch.of(table, keys.schema()),
                Datasets.rows(keys),
                IntStream.range(0, key.size()).toArray());
        return Datasets.of(spark, new FileScanner(spark, table, columns).rowsAt(found), columns);
    }

    /**
     * As {@link StoredRows#currentRowsReplacedBy} describes. A row that came by the Kafka partition of all its key's changes
     * simply loses to them, and the search has found its key and that partition, so it is not read.
     */
    Dataset<Row> replacedBy(Rows changes) {
        KeySearch search = KeySearch.of(table, keyOf(changes));
        if (!hasStoredTypes(search.key())) {
            return all();
        }

        Map<UnsafeRow, Integer> partitions = kafkaPartitionsOfKeys(changes);
        Function<InternalRow, byte[]> pack = KeySearch.packer(search.columns());
        List<byte[]> losers = new ArrayList<>();
        Map<String, FoundRows> others = new LinkedHashMap<>();
        index.find(search, partitions.keySet(), (key, hit) -> {
            Integer partition = hit.kafkaPartition();
            if (partition != KeyDigests.NO_PARTITION && partition.equals(partitions.get(key))) {
                losers.add(pack.apply(new JoinedRow(key, new GenericInternalRow(new Object[] {partition}))));
            } else {
                hit.addTo(others);
            }
        });
        JavaRDD<InternalRow> rows = inAllColumns(losers, search.columns());
        if (!others.isEmpty()) {
            rows = rows.union(new FileScanner(spark, table, table.columns()).rowsAt(others.values()));
        }
        return Datasets.of(spark, rows, table.columns());
    }

    /** Where the rows are that these replace or delete. The evolved table has their columns. */
    Collection<FoundRows> placesOf(Rows rows, List<String> key, FileTable evolved) {
        return find(
                KeySearch.of(evolved, typesOf(rows, key)),
                rows.rdd(),
                rows.layout().places(key));
    }

    private Collection<FoundRows> find(KeySearch search, JavaRDD<InternalRow> rows, int[] places) {
        if (getsManyKeys) {
            return new ShuffledSearch(spark, search.table(), search.key()).find(index.files(), rows, places);
        }
        return index.find(search, rows, places);
    }

    private Dataset<Row> all(StructType columns) {
        return Datasets.of(spark, new FileScanner(spark, table, columns).liveRows(index.files()), columns);
    }

    private StructType columnsAt(List<String> paths) {
        List<String> tops = paths.stream()
                .map(path -> StringUtils.substringBefore(path, "."))
                .toList();
        return Names.without(
                table.columns(),
                List.of(Names.without(table.columns(), ListUtils.union(paths, tops))
                        .fieldNames()));
    }

    /** A key whose type widens in this batch cannot be compared with the stored ones. */
    private boolean hasStoredTypes(StructType key) {
        return Arrays.stream(key.fields())
                .allMatch(field -> Names.find(table.columns(), field.name())
                        .filter(column -> column.name().equals(field.name())
                                && column.dataType().equals(field.dataType()))
                        .isPresent());
    }

    private static StructType keyOf(Rows rows) {
        return typesOf(rows, rows.layout().key());
    }

    private static StructType typesOf(Rows rows, List<String> columns) {
        return (StructType)
                CharVarcharUtils.replaceCharVarcharWithString(rows.layout().select(columns));
    }

    /** For each packed key, the partition that all its changes came by, or else none. */
    private static Map<UnsafeRow, Integer> kafkaPartitionsOfKeys(Rows changes) {
        TableLayout layout = changes.layout();
        StructType key = keyOf(changes);
        StructType withPartition = key.add(RowLayout.PARTITION, DataTypes.IntegerType);
        int[] places = ArrayUtils.add(
                layout.places(layout.key()),
                RowLayout.schemaOf(layout.columns()).fieldIndex(RowLayout.PARTITION));
        Function<InternalRow, byte[]> pack = KeySearch.packer(key);
        Map<UnsafeRow, Integer> partitions = new LinkedHashMap<>();
        for (byte[] bytes : Rdds.collect(KeyIndex.packed(changes.rdd(), withPartition, places))) {
            UnsafeRow change = KeySearch.unpack(withPartition, bytes);
            partitions.merge(
                    KeySearch.unpack(key, pack.apply(change)),
                    change.isNullAt(key.size()) ? KeyDigests.NO_PARTITION : change.getInt(key.size()),
                    (one, other) -> one.equals(other) ? one : KeyDigests.NO_PARTITION);
        }
        return partitions;
    }

    /** Unpacks rows of some of the table's columns. The others are NULL. */
    private JavaRDD<InternalRow> inAllColumns(List<byte[]> packed, StructType some) {
        StructType all = table.columns();
        return Tasks.over(spark, List.of(packed), share -> {
            UnaryOperator<Object[]> widen = new SchemaConverter(ZoneOffset.UTC, true).rows(some, all, Defaults.NONE, 0);
            return IteratorUtils.transformedIterator(
                    share.iterator(),
                    bytes -> new GenericInternalRow(
                            widen.apply(SchemaConverter.cells(KeySearch.unpack(some, bytes), some))));
        });
    }
}
