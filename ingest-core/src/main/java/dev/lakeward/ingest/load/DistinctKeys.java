package dev.lakeward.ingest.load;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Refuses a source that has different rows of one key, of which a table would keep any one.
 *
 * @param key the table's columns
 */
record DistinctKeys(Dataset<Row> source, List<String> key, DecodeConfig config) {
    /** It reads only the key's columns, unless a key is there twice. Nothing can be told if a transformer makes the key. */
    void require() {
        Dataset<Row> rows = source.toDF(Arrays.stream(source.columns())
                .map(field -> rules().columnOf(Names.column(field)))
                .toArray(String[]::new));
        List<String> inputs = key.stream().flatMap(this::inputsOf).distinct().toList();
        if (inputs.isEmpty() || inputs.stream().anyMatch(column -> Names.indexOf(rows.schema(), column) < 0)) {
            return;
        }
        Column[] keyColumns = Datasets.columns(inputs.stream()
                .flatMap(column -> Names.find(rows.schema(), column).stream())
                .map(StructField::name)
                .distinct()
                .toList());
        if (countRepeated(rows.select(keyColumns), keyColumns.length) == 0) {
            return;
        }
        // Spark cannot compare maps.
        Column content = functions.to_json(functions.struct(Datasets.columns(usedColumns(rows.schema()))));
        long shared =
                countRepeated(rows.select(ArrayUtils.add(keyColumns, content)).distinct(), keyColumns.length);
        if (shared > 0) {
            throw Failure.fault("the source of its first load has different rows under " + shared
                    + " values of the key " + key
                    + ", which would be merged. Add the columns that tell them apart to ingest.key, or "
                    + (config.isDebezium() ? "load one row of each key" : "rank them by ingest.source.ordering.field"));
        }
    }

    private ColumnRules rules() {
        return config.rules().columns();
    }

    /** The columns from which a rule computes this one, or else the column itself. */
    private Stream<String> inputsOf(String column) {
        return rules().set().entrySet().stream()
                .filter(rule -> ColumnPaths.covers(List.of(rule.getKey()), column))
                .findFirst()
                .map(rule -> readBy(rule.getValue()))
                .orElse(Stream.of(column));
    }

    private Stream<String> readBy(String sql) {
        return SqlText.columnsOf(sql).stream().map(rules()::columnOf);
    }

    /** The columns that the table stores, or that a rule reads. */
    private List<String> usedColumns(StructType all) {
        StructType left = ColumnPaths.without(all, rules().drop());
        StructType stored = rules().keep().isEmpty() ? left : ColumnPaths.only(left, rules().keep());
        List<String> read = Stream.concat(rules().set().values().stream(), config.rules().filters().stream())
                .flatMap(this::readBy)
                .toList();
        return Arrays.stream(all.fieldNames())
                .filter(column -> Names.indexOf(stored, column) >= 0 || ColumnPaths.covers(read, column))
                .toList();
    }

    /** How many values of the first columns are in more than one row. */
    private static long countRepeated(Dataset<Row> rows, int keyColumns) {
        Column[] key = Datasets.columns(List.of(rows.columns()).subList(0, keyColumns));
        return rows.groupBy(key)
                .agg(functions.count("*").as("lakeward_rows"))
                .where("lakeward_rows > 1")
                .count();
    }
}
