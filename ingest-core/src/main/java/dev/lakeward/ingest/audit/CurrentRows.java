package dev.lakeward.ingest.audit;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.KeyRules;
import dev.lakeward.ingest.sink.Rows;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;

/** Chooses the row that each key has now, among rows that may also be its earlier ones. */
final class CurrentRows {
    private static final String PLACE = "_lakeward_place";

    private CurrentRows() {}

    /** Leaves out the versions of a history that have ended, and the rows that were deleted softly. */
    static Dataset<Row> notEnded(Dataset<Row> rows) {
        Dataset<Row> current = rows;
        for (String ended : List.of(VersionColumns.VALID_TO, VersionColumns.DELETED_AT)) {
            if (VersionColumns.areIn(rows.schema()) && Names.indexOf(rows.schema(), ended) >= 0) {
                current = current.where(Datasets.column(ended).isNull());
            }
        }
        return current;
    }

    /** The highest-ranked of each key's plain rows, unless it is marked as a delete. */
    static Dataset<Row> highestRanked(Rows rows, KeyRules rules) {
        Dataset<Row> current = rows.dataset();
        if (!rules.ordering().isEmpty()) {
            Column place = functions
                    .row_number()
                    .over(Window.partitionBy(Datasets.columns(rows.layout().key()))
                            .orderBy(functions
                                    .struct(Datasets.columns(rules.ordering()))
                                    .desc()));
            current = current.withColumn(PLACE, place).where(PLACE + " = 1").drop(PLACE);
        }
        if (rules.deleteMarker() != null) {
            current = current.where(
                    functions.not(Datasets.column(rules.deleteMarker()).eqNullSafe(true)));
        }
        return current;
    }
}
