package dev.lakeward.ingest.load;

import static java.util.stream.Collectors.joining;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Jdbc;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.compat.SparkCores;
import dev.lakeward.ingest.config.LifeConfig;
import dev.lakeward.ingest.metastore.Metastore;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.jdbc.JdbcDialects;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A table's {@code ingest.initial.*}, as Spark reads it. */
record DataSource(LifeConfig.Initial initial, SparkSession spark) {
    /** The column by which a table is cut whose key is no number. It is not loaded. */
    private static final String PART = "lakeward_part";

    /** Each part that is cut by a hash takes a scan of the whole table. */
    private static final int MOST_HASHED_PARTS = 32;

    private static final String SETTING_PREFIX = "spark.";
    private static final long ROWS_OF_A_PART = 500_000;
    private static final long FEWEST_ROWS_OF_A_PART = 10_000;
    private static final int MOST_PARTS = 100_000;
    private static final int PARTS_FOR_A_CORE = 4;
    private static final List<String> OF_PARTS =
            List.of("dbtable", "query", "partitionColumn", "lowerBound", "upperBound", "numPartitions");

    /**
     * Chooses the options and Spark's settings that cut the source into parts. A load stores them, so that it finds the same parts
     * when it resumes, perhaps on another cluster.
     *
     * @param key the source's columns of the table's key
     */
    Map<String, String> split(List<String> key) {
        int cores = SparkCores.of(spark);
        if (!initial.isDatabase()) {
            // Parts are large, since each makes a file in every partition, and small files must be merged.
            return Map.of(
                    "spark.sql.files.minPartitionNum",
                    Integer.toString(cores),
                    "spark.sql.files.maxPartitionBytes",
                    "128m");
        }
        if (key.isEmpty() || initial.options().containsKey("partitionColumn")) {
            return Map.of();
        }
        return Names.find(read(Map.of(), List.of()).schema(), key.get(0))
                .map(column -> Set.of(DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType)
                                .contains(column.dataType())
                        ? rangesOf(column.name(), cores)
                        : hashesOf(column.name(), cores))
                .orElse(Map.of());
    }

    Database.Vendor vendor() {
        return new Database(initial).vendor();
    }

    /** Empty unless the source is a database. */
    List<Jdbc.Column> databaseColumns() {
        return initial.isDatabase() ? new Database(initial).columns() : List.of();
    }

    /** @param asText the columns that a database is asked to give as text */
    Dataset<Row> read(Map<String, String> split, List<String> asText) {
        Map<String, String> options = options();
        split.forEach((key, value) -> {
            if (key.startsWith(SETTING_PREFIX)) {
                spark.conf().set(key, value);
            } else {
                options.put(key, value);
            }
        });
        if (initial.isDatabase()) {
            // Spark would pad MySQL's CHAR, ENUM and SET to the length of their columns.
            spark.conf().set("spark.sql.readSideCharPadding", false);
        }
        if (!asText.isEmpty()) {
            options.merge(
                    "customSchema",
                    asText.stream()
                            .map(column -> Names.quoted(column) + " STRING")
                            .collect(joining(",")),
                    (given, more) -> given + "," + more);
        }
        return load(options).drop(PART);
    }

    /** Whether two of the source's rows may agree in these columns. False proves that none do; true may be a collision of hashes. */
    boolean mayRepeat(Dataset<Row> rows, List<String> columns) {
        if (initial.isDatabase()) {
            return new Database(initial).repeats(columns);
        }
        Column[] parts = columns.stream()
                .map(name -> asPartition(Datasets.column(name), rows.schema().apply(name)))
                .toArray(Column[]::new);
        // Sorting hashes takes a fraction of the time of counting keys.
        Column hash = functions.col("hash");
        Dataset<Row> sorted = rows.select(functions.xxhash64(parts).as("hash"))
                .repartition(hash)
                .sortWithinPartitions(hash);
        return spark.withActive(() -> Rdds.collect(Rdds.map(
                        Datasets.rows(sorted),
                        some -> List.of(hasEqualNeighbours(some)).iterator())))
                .contains(true);
    }

    /** A partition may store these texts as NULL. */
    private static Column asPartition(Column value, StructField field) {
        return Primitives.isText(field.dataType())
                ? functions.when(functions.not(value.isin("", Metastore.NULL_PARTITION)), value)
                : value;
    }

    private static boolean hasEqualNeighbours(Iterator<InternalRow> hashes) {
        long last = hashes.hasNext() ? hashes.next().getLong(0) : 0;
        while (hashes.hasNext()) {
            long next = hashes.next().getLong(0);
            if (next == last) {
                return true;
            }
            last = next;
        }
        return false;
    }

    /** Whether the user has chosen the type that Spark reads the column as. */
    boolean hasChosenType(String column) {
        String chosen = options().get("customSchema");
        return chosen != null && Names.indexOf(StructType.fromDDL(chosen), column) >= 0;
    }

    /** A hash of the options that say which rows each part of a database has. */
    long hashOfParts() {
        return OF_PARTS.stream().map(initial.options()::get).toList().hashCode();
    }

    private Map<String, String> options() {
        return initial.isDatabase() ? new Database(initial).options() : new HashMap<>(initial.options());
    }

    /** The first and the last range are open, so rows that come later with other keys are read too. */
    private Map<String, String> rangesOf(String column, int cores) {
        Map<String, String> options = options();
        String quoted = JdbcDialects.get(options.get("url")).quoteIdentifier(column);
        options.keySet().removeIf("customSchema"::equalsIgnoreCase);
        options.put(
                "dbtable",
                "(SELECT MIN(" + quoted + ") AS lowest, MAX(" + quoted + ") AS highest, COUNT(*) AS total FROM "
                        + options.get("dbtable") + ") lakeward_bounds");
        Row bounds = load(options).first();
        long rows = ((Number) bounds.get(2)).longValue();
        if (rows == 0) {
            return Map.of();
        }
        long parts = Math.max(
                rows / ROWS_OF_A_PART + 1, Math.min((long) PARTS_FOR_A_CORE * cores, rows / FEWEST_ROWS_OF_A_PART));
        return Map.of(
                "partitionColumn", column,
                "lowerBound", bounds.get(0).toString(),
                "upperBound", bounds.get(1).toString(),
                "numPartitions",
                        initial.options().getOrDefault("numPartitions", Long.toString(Math.min(MOST_PARTS, parts))));
    }

    private Map<String, String> hashesOf(String column, int cores) {
        if (vendor() == Database.Vendor.OTHER) {
            return Map.of();
        }
        Map<String, String> options = options();
        String quoted = JdbcDialects.get(options.get("url")).quoteIdentifier(column);
        String hash = vendor() == Database.Vendor.MYSQL
                ? "CRC32(" + quoted + ")"
                : "(hashtext(" + quoted + "::text) & 2147483647)";
        String parts = options.getOrDefault(
                "numPartitions", Integer.toString(Math.min(MOST_HASHED_PARTS, PARTS_FOR_A_CORE * cores)));
        return Map.of(
                "dbtable",
                        "(SELECT lakeward_all.*, MOD(" + hash + ", " + Integer.parseInt(parts) + ") AS " + PART
                                + " FROM (SELECT * FROM " + options.get("dbtable") + ") lakeward_all) lakeward_parts",
                "partitionColumn", PART,
                "lowerBound", "0",
                "upperBound", parts,
                "numPartitions", parts);
    }

    private Dataset<Row> load(Map<String, String> options) {
        DataFrameReader reader = spark.read().format(initial.format()).options(options);
        // Spark looks a catalog up in the settings of the thread's active session.
        return spark.withActive(() -> initial.path() == null ? reader.load() : reader.load(initial.path()));
    }
}
