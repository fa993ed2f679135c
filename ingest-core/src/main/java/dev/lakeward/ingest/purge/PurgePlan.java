package dev.lakeward.ingest.purge;

import dev.lakeward.ingest.audit.AuditedTable;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Eraser;
import dev.lakeward.ingest.sink.FoundRows;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * All that one purge of one table must do. Making it changes nothing.
 *
 * @param eraser empty if the table has no columns yet
 * @param rows what each file that is written again loses, beside its deleted rows
 * @param letters the dead letters, each as its file's name, a colon and its offset
 * @param keys the keys of which nothing stays; empty if there are none
 * @param purges what the table remembers once it is done
 * @param forgetsPast whether the table's earlier versions must go
 */
public record PurgePlan(
        Optional<Eraser> eraser,
        List<FoundRows> rows,
        Set<String> letters,
        Optional<Dataset<Row>> keys,
        Purges purges,
        boolean forgetsPast,
        Receipt receipt) {
    /**
     * Searches the table, its topic and its dead letters.
     *
     * @param position the table's, or the one that it would start at
     */
    public static PurgePlan of(AuditedTable table, SparkSession spark, Position position, String condition) {
        return new PurgePlanner(table, spark, position, condition).plan();
    }

    public boolean findsNothing() {
        return !forgetsPast && letters.isEmpty() && receipt.records() == 0;
    }
}
