package dev.lakeward.ingest.command;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.KafkaColumns;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.load.LoadedRows;
import dev.lakeward.ingest.plan.SettledRules;
import dev.lakeward.ingest.plan.TablePlans;
import dev.lakeward.ingest.position.Coverage;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.table.OpenTable;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of a table that a reload would lose or set back, because neither Kafka nor the first load has given them again.
 *
 * @param gap why Kafka may lack records that the table has read; null if it has them all
 * @param keysInKafka gives a row for each record that the draft has read
 */
record LostRows(
        TableConfig config,
        Sink old,
        OpenTable draft,
        @Nullable String gap,
        Supplier<Dataset<Row>> keysInKafka) {
    /** Throws unless the draft may replace the table. */
    void requireNone() {
        if (!old.state().hasData() || before().life().isLoading() || isWholeAtItsSource()) {
            return;
        }
        if (gap == null && hasSameLoad()) {
            requireNoForeignRows();
            return;
        }
        String why = gap != null ? gap : "its first load is not the one that it began with";
        List<String> key = oldKey();
        if (key.isEmpty() || Names.indexOf(old.state().columns(), VersionColumns.VALID_FROM) >= 0) {
            refuseAny(rowsNotGiven(), why);
        } else if (!hasSameKey()) {
            refuseAny(old.readRows().count(), why + ", and the key is not the same");
        } else {
            refuseAny(changedKeys(key).except(texts(keysInKafka.get(), key)).count(), why);
            refuseAny(keysSetBack(key), why);
        }
    }

    /** A database has every row of a plain mirror as it is now. */
    private boolean isWholeAtItsSource() {
        return LoadedRows.isLive(config)
                && config.source().topics().size() == 1
                && !VersionColumns.areIn(old.state().columns())
                && !oldKey().isEmpty();
    }

    /** Today's settings may rightly give other rows, so only those that no record can have made count. */
    private void requireNoForeignRows() {
        String why = "another program has added rows";
        RowRules rules = config.decode().rules();
        boolean keepsAll = config.transformers().isEmpty() && rules.eventTypes().isEmpty();
        if (oldKey().isEmpty() && before().accounts().coverage().origin() == Coverage.Origin.NOTHING) {
            refuseAny(old.readRows().count() - before().accounts().total().rows(), why);
        } else if (oldKey().isEmpty() && keepsAll && rules.filters().isEmpty()) {
            refuseAny(rowsNotGiven(), why);
        } else if (!oldKey().isEmpty()
                && hasSameKey()
                && keepsAll
                && (rules.filters().isEmpty() || built().life().load() == null)) {
            // A record that a filter leaves out still tells its key, which it removes.
            Dataset<Row> gone = oldValues(oldKey()).except(newValues(oldKey()));
            if (!gone.isEmpty()) {
                refuseAny(gone.except(texts(keysInKafka.get(), oldKey())).count(), why);
            }
        }
    }

    private long rowsNotGiven() {
        List<String> columns = comparable(List.of(old.state().columns().fieldNames()));
        return columns.isEmpty()
                ? old.readRows().count()
                : oldValues(columns).exceptAll(newValues(columns)).count();
    }

    /** Kafka may have lost a key's winning record, and kept a late one that ranks below it. */
    private long keysSetBack(List<String> key) {
        List<String> ranks = (config.hasChangeColumns()
                        ? List.of(ChangeColumns.MADE_AT)
                        : config.target().write().ordering())
                .stream()
                        .filter(name -> Names.indexOf(old.state().columns(), name) >= 0
                                && Names.indexOf(draft.state().columns(), name) >= 0)
                        .toList();
        if (ranks.isEmpty()
                || !Names.without(
                                draft.state().layout().select(key),
                                List.of(old.state().columns().fieldNames()))
                        .isEmpty()) {
            return 0;
        }
        Function<Sink, Dataset<Row>> ranked = table -> table.readRows()
                .where(Datasets.column(ranks.get(0)).isNotNull())
                .select(
                        functions.struct(Datasets.columns(key)).cast("string").as("key"),
                        functions.struct(Datasets.columns(ranks)).as("rank"));
        return ranked.apply(old)
                .toDF("key", "before")
                .join(ranked.apply(draft.sink()), "key")
                .where("before > rank")
                .count();
    }

    /** The same load again would bring back what the lost records have changed or deleted. Another load is the user's word for its keys. */
    private Dataset<Row> changedKeys(List<String> key) {
        if (!hasSameLoad() || before().life().load() == null) {
            return oldValues(key).except(newValues(key));
        }
        List<String> columns = ListUtils.union(
                key,
                ListUtils.removeAll(comparable(List.of(old.state().columns().fieldNames())), key));
        Dataset<Row> changed = oldValues(columns).except(newValues(columns)).select(Datasets.columns(key));
        return before().life().expiry() != null
                ? changed
                : changed.union(newValues(key).except(oldValues(key)));
    }

    private boolean hasSameLoad() {
        Life.Load then = before().life().load();
        Life.Load now = built().life().load();
        if (then == null || now == null) {
            return then == null;
        }
        return !LoadedRows.isLive(config) && then.rows() == now.rows() && then.checksum() == now.checksum();
    }

    private boolean hasSameKey() {
        return Names.areSame(oldKey(), draft.state().layout().key())
                && SettledRules.computeKeyAlike(
                        before().facts().fields(), built().facts().fields());
    }

    private List<String> oldKey() {
        return old.storedKey().stream()
                .map(config.decode().rules().columns()::columnOf)
                .toList();
    }

    /** The columns that both tables have, and that no rule computes, so that they must have the same values. */
    private List<String> comparable(List<String> columns) {
        ColumnRules rules = config.decode().rules().columns();
        StructType ofKafka = new KafkaColumns(config.decode()).appendedTo(new StructType());
        return columns.stream()
                .map(rules::columnOf)
                .filter(name -> Names.indexOf(draft.state().columns(), name) >= 0 && Names.indexOf(ofKafka, name) < 0)
                .filter(name -> !ChangeColumns.ALL.contains(name) && !VersionColumns.ALL.contains(name))
                .filter(name -> rules.hidden().stream().noneMatch(path -> ColumnPaths.covers(List.of(name), path)))
                .toList();
    }

    private Dataset<Row> oldValues(List<String> columns) {
        Dataset<Row> rows = old.readRows();
        return texts(rows.toDF(TablePlans.renamed(config, rows.schema()).fieldNames()), columns);
    }

    private Dataset<Row> newValues(List<String> columns) {
        return texts(draft.sink().readRows(), columns);
    }

    /** The values as text in the draft's types, since Spark cannot compare maps, and a type may have changed. */
    private Dataset<Row> texts(Dataset<Row> rows, List<String> columns) {
        return rows.select(columns.stream()
                .map(name -> {
                    DataType type = Names.find(draft.state().columns(), name)
                            .orElseThrow()
                            .dataType();
                    boolean converts = Cast.canCast(
                            Names.find(rows.schema(), name).orElseThrow().dataType(), type);
                    return (converts ? Datasets.column(name).cast(type) : Datasets.column(name))
                            .cast("string")
                            .as(name);
                })
                .toArray(Column[]::new));
    }

    private Position before() {
        return requireNonNull(old.state().position());
    }

    private Position built() {
        return requireNonNull(draft.state().position());
    }

    private static void refuseAny(long rows, String why) {
        if (rows > 0) {
            throw Failure.fault(
                    "neither Kafka nor the first load can give " + rows + " of its rows again as they are: " + why
                            + ". Set ingest.initial.format to a source that has them, or use alter, which keeps the rows");
        }
    }
}
