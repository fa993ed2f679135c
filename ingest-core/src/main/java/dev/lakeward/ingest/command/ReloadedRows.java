package dev.lakeward.ingest.command;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.RecordColumns;
import dev.lakeward.ingest.plan.SettledRules;
import dev.lakeward.ingest.plan.TablePlans;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.table.OpenTable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;

/**
 * The rows of a table beside those of the draft that is to replace it, in a form that can be compared.
 *
 * @param recordsOf gives a row for each record of some ranges, as the draft reads them
 */
record ReloadedRows(
        TableConfig config, Sink old, OpenTable draft, Function<List<OffsetRange>, Dataset<Row>> recordsOf) {

    Position before() {
        return requireNonNull(old.state().position());
    }

    Position built() {
        return requireNonNull(draft.state().position());
    }

    List<String> oldKey() {
        return old.storedKey().stream().map(rules()::columnOf).toList();
    }

    boolean hasSameKey() {
        return Names.areSame(oldKey(), draft.state().layout().key())
                && SettledRules.computeKeyAlike(
                        before().facts().fields(), built().facts().fields());
    }

    /** The table's columns that no rule computes or leaves out, so that the draft should have the same values. */
    List<String> unruledColumns() {
        RecordColumns ofRecords = new RecordColumns(config.decode());
        Set<String> computed = config.target().partitions().expressions().keySet();
        return Arrays.stream(old.state().columns().fieldNames())
                .map(rules()::columnOf)
                .filter(name -> !ofRecords.has(name) && !ColumnPaths.covers(computed, name))
                .filter(name -> rules().hidden().stream().noneMatch(path -> ColumnPaths.covers(List.of(name), path)))
                .filter(name -> rules().keep().isEmpty() || isInDraft(name))
                .toList();
    }

    /** Those of the {@link #unruledColumns} that both tables have. */
    List<String> sharedColumns() {
        return unruledColumns().stream().filter(this::isInDraft).toList();
    }

    /** How many of the table's rows have no row of the draft with the same values in these columns. */
    long countNotGiven(List<String> columns) {
        return columns.isEmpty()
                ? old.readRows().count()
                : oldValues(columns).exceptAll(newValues(columns)).count();
    }

    /** The keys of the table's rows that the draft lacks, or has with other values in these columns. */
    Dataset<Row> keysNotGiven(List<String> columns) {
        List<String> all = ListUtils.union(oldKey(), ListUtils.removeAll(columns, oldKey()));
        return oldValues(all).except(newValues(all)).select(Datasets.columns(oldKey()));
    }

    /** How many of these keys have no record in the ranges. Kafka is read only if there are any keys. */
    long countWithoutRecords(Dataset<Row> keys, List<OffsetRange> ranges) {
        if (ranges.isEmpty()) {
            return keys.distinct().count();
        }
        return keys.isEmpty()
                ? 0
                : keys.except(texts(recordsOf.apply(ranges), oldKey())).count();
    }

    Dataset<Row> oldValues(List<String> columns) {
        Dataset<Row> rows = old.readRows();
        return texts(rows.toDF(TablePlans.renamed(config, rows.schema()).fieldNames()), columns);
    }

    Dataset<Row> newValues(List<String> columns) {
        return texts(draft.sink().readRows(), columns);
    }

    private Dataset<Row> texts(Dataset<Row> rows, List<String> columns) {
        return rows.select(columns.stream()
                .map(name -> inDraftsType(rows, name).cast("string").as(name))
                .toArray(Column[]::new));
    }

    /** Values are compared as text, since Spark cannot compare maps. A column that the rows lack is NULL. */
    private Column inDraftsType(Dataset<Row> rows, String name) {
        Optional<StructField> own = Names.find(rows.schema(), name);
        if (own.isEmpty()) {
            return functions.lit(null);
        }
        return Names.find(draft.state().columns(), name)
                .map(StructField::dataType)
                .filter(type -> Cast.canCast(own.get().dataType(), type))
                .map(Datasets.column(name)::cast)
                .orElse(Datasets.column(name));
    }

    private boolean isInDraft(String column) {
        return Names.indexOf(draft.state().columns(), column) >= 0;
    }

    private ColumnRules rules() {
        return config.decode().rules().columns();
    }
}
