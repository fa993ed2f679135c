package dev.lakeward.ingest.load;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Names;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Refuses a source that has different rows of one key, of which a table would keep any one. */
final class DistinctKeys {
    private DistinctKeys() {}

    /** It reads only the key's columns, unless a key is there twice. Nothing can be told if a rule or a transformer makes the key. */
    static void require(Dataset<Row> rows, List<String> key) {
        if (key.isEmpty() || key.stream().anyMatch(column -> Names.indexOf(rows.schema(), column) < 0)) {
            return;
        }
        if (countRepeated(rows.select(Datasets.columns(key)), key.size()) == 0) {
            return;
        }
        // Spark cannot compare maps.
        Column[] withContent = ArrayUtils.add(Datasets.columns(key), functions.to_json(functions.struct("*")));
        long shared = countRepeated(rows.select(withContent).distinct(), key.size());
        if (shared > 0) {
            throw Failure.fault(
                    "the source of its first load has different rows under " + shared + " values of the key " + key
                            + ", which would be merged. Add the columns that tell them apart to ingest.key, or rank them by ingest.source.ordering.field");
        }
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
