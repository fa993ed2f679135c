package dev.lakeward.ingest.command;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.load.LoadedRows;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.TableState;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of a table that a reload would lose or set back, because Kafka has lost their records or the first load is another.
 *
 * @param gap why Kafka may lack records that the table has read; null if it has them all
 * @param read the records that the draft has read
 */
record LostRows(ReloadedRows rows, @Nullable String gap, List<OffsetRange> read) {
    /** Throws if there are any. */
    void requireNone() {
        if (isWholeAtItsSource() || (gap == null && hasSameLoad())) {
            return;
        }
        String why = gap != null ? gap : "its first load is not the one that it began with";
        // The stored columns tell what the table is. Its settings tell only what it is to be.
        boolean isHistory = Names.indexOf(oldColumns(), VersionColumns.VALID_FROM) >= 0;
        if (rows.oldKey().isEmpty() || isHistory) {
            refuseAny(rows.countNotGiven(rows.sharedColumns()), why);
        } else if (!rows.hasSameKey()) {
            refuseAny(rows.old().readRows().count(), why + ", and the key is not the same");
        } else {
            refuseAny(rows.countWithoutRecords(changedKeys(), read), why);
            refuseAny(keysSetBack(), why);
        }
    }

    /** A database has every row of a plain mirror as it is now. */
    private boolean isWholeAtItsSource() {
        return LoadedRows.isLive(rows.config())
                && rows.config().source().topics().size() == 1
                && !VersionColumns.areIn(oldColumns())
                && !rows.oldKey().isEmpty();
    }

    /** Kafka may have lost a key's winning record, and kept a late one that ranks below it. */
    private long keysSetBack() {
        TableConfig config = rows.config();
        TableState draft = rows.draft().state();
        List<String> key = rows.oldKey();
        List<String> ordering = config.hasChangeColumns()
                ? List.of(ChangeColumns.MADE_AT)
                : config.target().write().ordering();
        List<String> ranks = ordering.stream()
                .filter(name -> Names.indexOf(oldColumns(), name) >= 0 && Names.indexOf(draft.columns(), name) >= 0)
                .toList();
        boolean isKeyRenamed = !Names.without(
                        draft.layout().select(key), List.of(oldColumns().fieldNames()))
                .isEmpty();
        if (ranks.isEmpty() || isKeyRenamed) {
            return 0;
        }
        Function<Sink, Dataset<Row>> ranked = table -> table.readRows()
                .where(Datasets.column(ranks.get(0)).isNotNull())
                .select(
                        functions.struct(Datasets.columns(key)).cast("string").as("key"),
                        functions.struct(Datasets.columns(ranks)).as("rank"));
        return ranked.apply(rows.old())
                .toDF("key", "before")
                .join(ranked.apply(rows.draft().sink()), "key")
                .where("before > rank")
                .count();
    }

    /** The same load again would bring back what the lost records have changed or deleted. Another load is the user's word for its keys. */
    private Dataset<Row> changedKeys() {
        Life life = rows.before().life();
        if (!hasSameLoad() || life.load() == null) {
            return rows.keysNotGiven(List.of());
        }
        Dataset<Row> changed = rows.keysNotGiven(rows.sharedColumns());
        return life.expiry() != null
                ? changed
                : changed.union(rows.newValues(rows.oldKey()).except(rows.oldValues(rows.oldKey())));
    }

    private boolean hasSameLoad() {
        Life.Load then = rows.before().life().load();
        Life.Load now = rows.built().life().load();
        if (then == null || now == null) {
            return then == null;
        }
        return !LoadedRows.isLive(rows.config()) && then.rows() == now.rows() && then.checksum() == now.checksum();
    }

    private StructType oldColumns() {
        return rows.old().state().columns();
    }

    private static void refuseAny(long rows, String why) {
        if (rows > 0) {
            throw Failure.fault(
                    "neither Kafka nor the first load can give " + rows + " of its rows again as they are: " + why
                            + ". Set ingest.initial.format to a source that has them, or use alter, which keeps the rows");
        }
    }
}
