package dev.lakeward.ingest.source.debezium;

import dev.lakeward.ingest.cache.CachedRows;
import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.mode.Changes;
import dev.lakeward.ingest.order.KeyGroups;
import dev.lakeward.ingest.order.Stamp;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.plan.KeyFit;
import dev.lakeward.ingest.plan.RowProjector;
import dev.lakeward.ingest.plan.TransformStep;
import dev.lakeward.ingest.position.LogPosition;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.row.UnchangedValues;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.StoredRows;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.source.Workspace;
import dev.lakeward.ingest.source.debezium.merge.ChangeMerge;
import dev.lakeward.ingest.source.debezium.merge.ChangeSequencer;
import dev.lakeward.ingest.source.debezium.merge.KeyLookup;
import dev.lakeward.ingest.source.debezium.merge.MergeMode;
import dev.lakeward.ingest.source.debezium.merge.MergeRules;
import dev.lakeward.ingest.source.debezium.merge.MovedValues;
import dev.lakeward.ingest.source.debezium.merge.Precedence;
import dev.lakeward.ingest.source.debezium.merge.SourceEvents;
import dev.lakeward.ingest.source.debezium.merge.TransformedChanges;
import dev.lakeward.ingest.source.debezium.merge.TransformerInput;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Reduces a batch of Debezium's changes to one row for each key: the row that the source table now has, or a delete. */
final class MergeStep {
    private final Workspace workspace;
    private final BatchPlan plan;
    private final TransformStep transform;
    private final CachedRows cache;
    private final Position position;

    /** The position has the offsets after the batch, and what the table knew of its source before it. */
    MergeStep(Workspace workspace, Position position) {
        this.workspace = workspace;
        this.plan = workspace.plan();
        this.transform = workspace.transform();
        this.cache = workspace.cache();
        this.position = position;
    }

    Rows apply(Rows decoded, ChangeReport report) {
        SourceChanges source = new SourceChanges(plan, workspace.storedColumns(), position.changes(), report);
        SourceEvents events = source.events(workspace.behind());
        List<String> kafkaKey = kafkaKeyOf(report);
        TableLayout layout = plan.requireTable().layout();
        int tasks = decoded.tasks();
        Rows changes = completed(decoded, report, source, events);
        if (!transform.isEmpty()) {
            changes = transformed(
                    changes, rules(decoded.layout(), kafkaKey, events, MergeMode.CHANGES_ONLY), report, tasks);
        }
        MergeMode mode = source.changesStoredRows()
                ? MergeMode.REWRITE_ALL_ROWS
                : mode(report, events, new KeyFit(kafkaKey, layout.key()));
        MergeRules rules = rules(layout, kafkaKey, events, mode);
        return fold(changes, storedRows(changes, rules), rules, report.keys().earliest(), ChangeMerge.latest(rules));
    }

    /** See {@link Changes#foldEachKey}. */
    Rows foldEachKey(Rows decoded, ChangeReport report, Column isCurrent, Changes.Folds folds) {
        SourceChanges source = new SourceChanges(plan, workspace.storedColumns(), position.changes(), report);
        TableLayout layout = plan.requireTable().layout();
        KeyFit fit = new KeyFit(kafkaKeyOf(report), layout.key());
        if (!fit.onlyInKafkaKey().isEmpty()) {
            throw Failure.fault(
                    "the table's key " + layout.key() + " lacks " + fit.onlyInKafkaKey()
                            + " of the Kafka key, so the versions of several source rows could be mixed. Nothing was written; remove ingest.key, and run reload");
        }
        // The changes before a TRUNCATE are versions too, so it must not hide them.
        Rows changes = new MergeStep(workspace.withStored(workspace.stored().where(isCurrent)), position)
                .completed(decoded, report, source, SourceEvents.NONE);
        MergeRules rules = rules(
                layout,
                fit.kafkaKey(),
                source.events(workspace.behind()).with(report.everyTruncation()),
                source.changesStoredRows() ? MergeMode.REWRITE_ALL_ROWS : MergeMode.WITH_CHANGED_ROWS);
        Optional<Dataset<Row>> stored = rules.reachesEveryRow()
                ? workspace.stored().currentRows()
                : workspace.stored().currentRowsWithKeysOf(changes.dataset(), layout.key());
        Map<Integer, Integer> eras = Stamp.erasOf(position);
        return fold(
                changes,
                stored,
                rules,
                Long.MIN_VALUE,
                schema -> folds.of(rules.columns(), new ChangeSequencer(rules, eras)));
    }

    private static List<String> kafkaKeyOf(ChangeReport report) {
        return report.kafkaKeys().stream().flatMap(List::stream).distinct().toList();
    }

    /** The changes, once each has its row's key, and a row that has moved has its large values. */
    private Rows completed(Rows decoded, ChangeReport report, SourceChanges source, SourceEvents events) {
        Rows changes = decoded;
        for (List<String> key : report.lookUpKeys()) {
            changes = lookedUp(
                    changes,
                    rules(decoded.layout(), key, events, MergeMode.WITH_CHANGED_ROWS),
                    source,
                    decoded.tasks());
        }
        if (!transform.isEmpty() || report.hints().moves().isEmpty()) {
            return changes;
        }
        return withMovedValues(
                changes,
                report.hints().moves(),
                rules(plan.requireTable().layout(), kafkaKeyOf(report), events, MergeMode.WITH_CHANGED_ROWS),
                decoded.tasks());
    }

    private Rows fold(
            Rows changes, Optional<Dataset<Row>> stored, MergeRules rules, long earliest, KeyGroups.FoldFactory folds) {
        Dataset<Row> all = stored.map(table -> withStored(changes, table, rules.key(), rules))
                .orElseGet(changes::dataset);
        int tasks = Math.max(
                changes.tasks(),
                stored.filter(unused -> rules.reachesEveryRow())
                        .map(table -> Datasets.tasksFor(changes.spark(), table.count()))
                        .orElse(0));
        return workspace
                .keyed()
                .keep(
                        changes,
                        earliest,
                        memory -> new KeyGroups(rules.key(), List.of(), tasks, memory).fold(all, folds));
    }

    private Rows withMovedValues(Rows changes, Set<LogPosition> moves, MergeRules rules, int tasks) {
        Optional<Dataset<Row>> table = workspace.stored().currentRowsWithKeysOf(changes.dataset(), rules.key());
        Function<JavaRDD<InternalRow>, Dataset<Row>> versions =
                some -> table.map(stored -> withStored(changes.with(some), stored, rules.key(), rules))
                        .orElseGet(() -> changes.with(some).dataset());
        return cache.keep(
                MovedValues.filled(changes.rdd(), moves, versions, rules, tasks), changes.layout(), List.of());
    }

    private Optional<Dataset<Row>> storedRows(Rows changes, MergeRules rules) {
        if (rules.mode() == MergeMode.CHANGES_ONLY) {
            return Optional.empty();
        }
        if (rules.reachesEveryRow()) {
            return workspace.stored().currentRows();
        }
        boolean offsetsDecide = rules.precedence() == Precedence.OFFSET
                && new KeyFit(rules.kafkaKey(), rules.key()).onlyInKafkaKey().isEmpty();
        if (offsetsDecide && transform.isEmpty() && changes.count() <= Datasets.LARGEST_BROADCAST) {

            return workspace.stored().currentRowsReplacedBy(withoutPartitionsOfIncomplete(changes));
        }
        return workspace.stored().currentRowsWithKeysOf(changes.dataset(), rules.key());
    }

    /** Marks the changes that leave out a TOAST value, as {@link StoredRows#currentRowsReplacedBy} asks. */
    private Rows withoutPartitionsOfIncomplete(Rows changes) {
        StructType columns = changes.layout().columns();
        String placeholder = placeholder();
        JavaRDD<InternalRow> marked = Rdds.map(changes.rdd(), some -> {
            UnchangedValues placeholders = new UnchangedValues(placeholder);
            Function<InternalRow, Object[]> copy = SchemaConverter.copier(RowLayout.schemaOf(columns));
            RowLayout layout = RowLayout.of(columns);
            return IteratorUtils.transformedIterator(some, change -> {
                Object[] cells = copy.apply(change);
                if (placeholders.isIn(cells)) {
                    layout.setOrigin(cells, null, layout.offset(cells));
                }
                return (InternalRow) new GenericInternalRow(cells);
            });
        });
        return changes.with(marked);
    }

    private MergeMode mode(ChangeReport report, SourceEvents events, KeyFit fit) {
        // In a topic of one partition, a whole insert or update always beats the stored row, which need not be read.
        boolean changesAlwaysWin = hasOnePartition()
                && !workspace.sink().capabilities().ranksByLogPosition()
                && fit.onlyInKafkaKey().isEmpty();
        boolean changesAreWhole = !report.hints().needsStoredRows() && !events.truncates() && transform.isEmpty();
        return changesAlwaysWin && changesAreWhole ? MergeMode.CHANGES_ONLY : MergeMode.WITH_CHANGED_ROWS;
    }

    private Dataset<Row> withStored(Rows changes, Dataset<Row> table, List<String> key, MergeRules rules) {
        Dataset<Row> all = changes.dataset();
        BatchPlan shared = plan;
        return all.union(ChangeMerge.stored(
                table,
                changes.count() <= Datasets.LARGEST_BROADCAST ? functions.broadcast(all) : all,
                key,
                rules,
                plan.requireTable().converter(),
                (Supplier<Defaults> & Serializable) () -> shared.forStoredRows(shared.defaults()),
                hasOnePartition()));
    }

    /** The changes, once those that name their row only by the rules' Kafka key have the table's key of that row. */
    private Rows lookedUp(Rows changes, MergeRules rules, SourceChanges source, int tasks) {
        Dataset<Row> all = changes.dataset();
        Optional<Dataset<Row>> table = workspace.stored().currentRows();
        if (table.isPresent()) {
            KeyLookup.requireFindable(table.get(), new KeyFit(rules.kafkaKey(), rules.key()));
            // A transformer may have given the other columns types that the changes do not have.
            List<String> needed = Stream.of(rules.key(), rules.kafkaKey(), ChangeColumns.ALL)
                    .flatMap(Collection::stream)
                    .toList();
            Dataset<Row> keys =
                    table.get().drop(Names.without(table.get().schema(), needed).fieldNames());
            all = withStored(changes, keys, rules.kafkaKey(), rules);
        }
        return cache.keep(
                KeyLookup.complete(all, rules, source.repeatingTombstones(), tasks), changes.layout(), List.of());
    }

    /** A transformer sees only the last change of each key, with the large values that an update left out filled in. */
    private Rows transformed(Rows decoded, MergeRules rules, ChangeReport report, int tasks) {
        List<String> key = decoded.layout().key();
        Dataset<Row> latest = cache.keep(
                        new KeyGroups(key, List.of(), tasks, null).fold(decoded.dataset(), ChangeMerge.latest(rules)),
                        decoded.layout(),
                        List.of())
                .dataset();
        if (report.hints().needsStoredRows()) {
            latest = new TransformerInput(latest, key, placeholder())
                    .filled(transform::ofRows, () -> workspace.stored().currentRowsWithKeysOf(decoded.dataset(), key));
        }
        RowProjector table = plan.requireTable();
        return cache.keep(
                TransformStep.project(TransformedChanges.of(latest, key, transform::ofRows), table, List.of()),
                table.layout(),
                List.of());
    }

    private MergeRules rules(TableLayout layout, List<String> kafkaKey, SourceEvents events, MergeMode mode) {
        Precedence precedence =
                workspace.sink().capabilities().ranksByLogPosition() ? Precedence.LOG_POSITION : Precedence.OFFSET;
        return new MergeRules(
                layout.columns(),
                layout.key(),
                kafkaKey,
                plan.config().debezium(),
                events,
                mode,
                precedence,
                workspace.doubts());
    }

    private boolean hasOnePartition() {
        return position.offsets().size() == 1;
    }

    private String placeholder() {
        return plan.config().placeholder();
    }
}
