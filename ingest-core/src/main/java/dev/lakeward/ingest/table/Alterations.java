package dev.lakeward.ingest.table;

import dev.lakeward.ingest.batch.ColumnChanges;
import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.plan.RowProjector;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Rebuilder;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.transform.ComputedColumns;
import dev.lakeward.ingest.transform.Unrepeatable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** What an open table must change to fit today's settings and records. Its columns go first, since partitions and order build on them. */
public final class Alterations {
    private final OpenTable table;
    private final StructType stored;
    private final StructType wanted;

    /** The computed partition columns that the table lacks, or in which some row has another value than today's SQL gives. */
    private final StructType computed;

    private final Rebuilder.Alteration definition;

    /** The table's schemas should know those of its waiting records by now. It changes nothing. */
    public Alterations(OpenTable table) {
        this.table = table;
        this.stored = table.state().columns();
        BatchPlan plan = table.plans().ofAlteredTable();
        this.wanted = plan.stored();
        this.computed = table.sink().rebuilder().isEmpty() || plan.table() == null
                ? new StructType()
                : outdatedColumns(plan.requireTable());
        this.definition = table.sink()
                .rebuilder()
                .map(rebuilder -> rebuilder.planAlteration(layout()))
                .orElse(new Rebuilder.Alteration(List.of(), false));
    }

    /** Each change in a few words; empty if the table fits. */
    public List<String> words() {
        return Stream.of(
                        columnChanges().stream().map(change -> "the column " + change),
                        Arrays.stream(computed.fieldNames()).map(name -> "the values of " + name),
                        definition.changes().stream())
                .flatMap(words -> words)
                .toList();
    }

    public boolean rewritesRows() {
        boolean retypes = !DataType.equalsStructurally(stored, wanted, /* ignoreNullability= */ true);
        return retypes || movesRows();
    }

    /** Makes one commit, after which the table must be opened again. Returns whether that was the last one that is needed. */
    public boolean commitNext(TableWriter writer) {
        if (rewritesRows() && unblock(writer)) {
            return false;
        }
        if (!columnChanges().isEmpty()) {
            writer.change(committer -> ColumnChanges.commit(table.config(), table.sink(), committer, stored, wanted));
            return false;
        }
        Position last = writer.lastCommitted().orElseThrow();
        Position next = movesRows()
                ? last.withLife(last.life().rebuiltBy(last.accounts().commits() + 1))
                : last;
        Optional<Rows> rows = movesRows() ? Optional.of(allRows()) : Optional.empty();
        commit(writer, table.sink().rebuilder().orElseThrow().beginAltering(layout(), rows), next);
        return true;
    }

    /** Returns whether it has made a commit. */
    private boolean unblock(TableWriter writer) {
        List<String> retyped = IntStream.range(0, stored.size())
                .filter(i ->
                        !DataType.equalsIgnoreNullability(stored.fields()[i].dataType(), wanted.fields()[i].dataType()))
                .mapToObj(i -> stored.fields()[i].name())
                .toList();
        Optional<Write> first = table.sink().rebuilder().flatMap(rebuilder -> rebuilder.beginUnblocking(retyped));
        first.ifPresent(write -> commit(writer, write, writer.lastCommitted().orElseThrow()));
        return first.isPresent();
    }

    private static void commit(TableWriter writer, Write write, Position next) {
        try (write) {
            writer.change(committer -> committer.commit(write, Write.Commit.of(next), Accounts.Account.EMPTY));
        }
    }

    private List<String> columnChanges() {
        return ColumnChanges.between(stored, wanted);
    }

    private boolean movesRows() {
        return definition.movesRows() || !computed.isEmpty();
    }

    private TableLayout layout() {
        return new TableLayout(
                Names.concat(wanted, Names.without(computed, List.of(wanted.fieldNames()))),
                List.of(),
                table.state().layout().key());
    }

    private StructType outdatedColumns(RowProjector rows) {
        Set<String> ofTheClock = Unrepeatable.NOTHING.after(rows.computed()).columns();
        List<StructField> outdated = new ArrayList<>();
        table.config().target().partitions().expressions().forEach((name, sql) -> {
            boolean isStored = Names.indexOf(stored, name) >= 0;
            boolean isComputable = !ofTheClock.contains(Names.fold(name))
                    && SqlText.columnsOf(sql).stream()
                            .map(this::storedColumnOf)
                            .allMatch(input -> Names.indexOf(stored, input) >= 0 && !input.equalsIgnoreCase(name));
            if (!isStored && !isComputable) {
                throw Failure.fault("the stored columns are not enough to compute the partition column " + name
                        + ". Nothing was changed; run reload");
            }
            Names.find(rows.layout().columns(), name)
                    .filter(column -> !isStored || (isComputable && hasOtherValues(column)))
                    .ifPresent(outdated::add);
        });
        return Names.struct(outdated);
    }

    /** Delta Lake stores an empty text in a partition column as NULL. */
    private boolean hasOtherValues(StructField column) {
        UnaryOperator<Column> text = value -> functions.coalesce(value.cast("string"), functions.lit(""));
        return !storedRows()
                .where(text.apply(Datasets.column(column.name())).notEqual(text.apply(valueOf(column))))
                .isEmpty();
    }

    private Rows allRows() {
        Dataset<Row> rows = storedRows();
        for (StructField column : computed.fields()) {
            rows = rows.withColumn(column.name(), valueOf(column));
        }
        return Rows.ofTable(
                rows.select(Datasets.columns(List.of(layout().columns().fieldNames()))), layout());
    }

    /** The table's rows, with each column also under the other names that SQL may give it. */
    private Dataset<Row> storedRows() {
        return ComputedColumns.withEarlierNames(table.sink().readRows(), aliases());
    }

    private String storedColumnOf(String name) {
        return Names.indexOf(stored, name) >= 0 ? name : ColumnRules.columnOf(aliases(), name);
    }

    private Map<String, String> aliases() {
        return table.config()
                .decode()
                .rules()
                .columns()
                .withAliases(List.of(stored.fieldNames()), table.sink().types()::storedName)
                .renames();
    }

    private Column valueOf(StructField column) {
        Map<String, String> sql = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        sql.putAll(table.config().target().partitions().expressions());
        return functions.expr(sql.get(column.name())).cast(column.dataType());
    }
}
