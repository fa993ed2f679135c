package dev.lakeward.ingest.sink.iceberg;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.sink.Rebuilder;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Each Iceberg file knows its own partitions and order, so new ones hold for the files to come, and no row is written again.
 *
 * @param first the snapshot that the sink was opened at
 */
record IcebergRebuilder(
        OpenedTable opened,
        TableDefinition definition,
        @Nullable Snapshot first,
        Supplier<IcebergWrite> writes) implements Rebuilder {
    @Override
    public Alteration planAlteration(TableLayout layout) {
        Table table = opened.table().orElseThrow();
        Schema schema = definition.newSchema(layout);
        List<String> changes = new ArrayList<>();
        if (hasOtherPartitions(table)) {
            definition.newSpec(schema);
            changes.add("the partitions to " + String.join(", ", Contradictions.wantedTerms(definition)));
        }
        if (hasOtherOrder(table)) {
            definition.newOrder(schema);
            changes.add("the sort order to " + wantedOrder());
        }
        otherProperties(table).forEach((key, value) -> changes.add("the property " + key + " to " + value));
        return new Alteration(changes, /* movesRows= */ false);
    }

    @Override
    public Write beginAltering(TableLayout layout, Optional<Rows> rows) {
        return begin().altering(transaction -> alter(transaction, layout), rows);
    }

    /** A column of the sort order cannot be replaced. */
    @Override
    public Optional<Write> beginUnblocking(List<String> retyped) {
        Table table = opened.table().orElseThrow();
        boolean isSorted = table.sortOrder().fields().stream()
                .map(field -> table.schema().findColumnName(field.sourceId()))
                .anyMatch(column -> ColumnPaths.covers(definition.names().inTable(retyped), column));
        return isSorted && hasOtherOrder(table)
                ? Optional.of(begin().altering(this::reorder, Optional.empty()))
                : Optional.empty();
    }

    @Override
    public boolean hasOnlyOwnRows() {
        return opened.table().map(OwnRows::areAllIn).orElse(true);
    }

    @Override
    public Write beginReplacing(TableConfig config, Rows rows) {
        return begin().replacing(new TableDefinition(config, ReservedNames.namesOf(config, Optional.empty())), rows);
    }

    private IcebergWrite begin() {
        IcebergWrite write = writes.get();
        for (Snapshot later : opened.table().map(SnapshotUtil::currentAncestors).orElse(List.of())) {
            if (first != null && later.snapshotId() == first.snapshotId()) {
                break;
            }
            if (!StoredCommits.isLakewards(later) && !DataOperations.REPLACE.equals(later.operation())) {
                throw Rebuilder.overtaken();
            }
        }
        return write;
    }

    private void alter(Transaction transaction, TableLayout layout) {
        Table table = transaction.table();
        UpdateProperties properties = transaction.updateProperties();
        otherProperties(table).forEach(properties::set);
        properties.commit();
        definition.evolve(transaction, layout);
        if (hasOtherPartitions(table)) {
            repartition(transaction, definition.newSpec(table.schema()));
        }
        if (hasOtherOrder(table)) {
            reorder(transaction);
        }
    }

    private void reorder(Transaction transaction) {
        Table table = transaction.table();
        ReplaceSortOrder order = transaction.replaceSortOrder();
        for (SortField field : definition.newOrder(table.schema()).fields()) {
            String column = table.schema().findColumnName(field.sourceId());
            if (field.direction() == SortDirection.DESC) {
                order.desc(column, field.nullOrder());
            } else {
                order.asc(column, field.nullOrder());
            }
        }
        order.commit();
    }

    private static void repartition(Transaction transaction, PartitionSpec wanted) {
        PartitionSpec stored = transaction.table().spec();
        UpdatePartitionSpec update = transaction.updateSpec();
        stored.fields().stream()
                .filter(field -> !field.transform().isVoid() && !has(wanted, field))
                .forEach(field -> update.removeField(field.name()));
        wanted.fields().stream()
                .filter(field -> !has(stored, field))
                .forEach(field -> update.addField(
                        Expressions.transform(wanted.schema().findColumnName(field.sourceId()), field.transform())));
        update.commit();
    }

    private static boolean has(PartitionSpec spec, PartitionField field) {
        return spec.getFieldsBySourceId(field.sourceId()).stream()
                .anyMatch(own ->
                        own.transform().toString().equals(field.transform().toString()));
    }

    /** Settings that name no partitions leave the table its own. */
    private boolean hasOtherPartitions(Table table) {
        List<String> wanted = Contradictions.wantedTerms(definition);
        return !wanted.isEmpty() && !Contradictions.isSame(wanted, table.spec());
    }

    private boolean hasOtherOrder(Table table) {
        return !wantedOrder().isEmpty()
                && !wantedOrder().equalsIgnoreCase(Contradictions.terms(table.sortOrder(), table));
    }

    private String wantedOrder() {
        return StringUtils.join(IcebergConfig.of(definition.config()).sortBy(), ", ");
    }

    private Map<String, String> otherProperties(Table table) {
        Map<String, String> wanted =
                new TreeMap<>(IcebergConfig.of(definition.config()).newTable());
        wanted.entrySet()
                .removeIf(entry -> entry.getValue().equalsIgnoreCase(Contradictions.propertyOf(table, entry.getKey())));
        return wanted;
    }
}
