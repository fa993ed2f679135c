package dev.lakeward.ingest.sink.iceberg;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.config.PartitionConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.table.ColumnNames;
import dev.lakeward.ingest.sink.table.NewTableSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.jspecify.annotations.Nullable;

/** Holds the settings that describe a new table against the table that exists. */
final class Contradictions {
    private Contradictions() {}

    /** Returns a note on each setting that does not hold, and need not. */
    static List<String> refuseOrList(TableDefinition definition, Table table) {
        TableConfig config = definition.config();
        IcebergConfig settings = IcebergConfig.of(config);
        List<String> notes = new ArrayList<>();
        if (settings.takesTableAsFound()) {
            return notes;
        }
        List<String> wanted = wantedTerms(definition);
        if (!wanted.isEmpty() && !isSame(wanted, table.spec())) {
            String stored = table.spec().isUnpartitioned()
                    ? "has no partitions"
                    : "is partitioned by " + String.join(", ", terms(table.spec()));
            String problem = "ingest.partition.by asks for " + String.join(", ", wanted) + ", and the table " + stored;
            // If the table once had these partitions, its owner has changed them since, which is the later word.
            boolean wasObeyed = table.specs().values().stream().anyMatch(spec -> isSame(wanted, spec));
            notes.add(NewTableSettings.note(
                    problem, settings.ownKeys().contains(TableSettings.PARTITION_BY.key()) && !wasObeyed));
        }
        String order = StringUtils.join(settings.sortBy(), ", ");
        if (!order.isEmpty() && !order.equalsIgnoreCase(terms(table.sortOrder(), table))) {
            boolean wasObeyed = table.sortOrders().values().stream()
                    .anyMatch(stored -> order.equalsIgnoreCase(terms(stored, table)));
            notes.add(NewTableSettings.note(
                    "ingest.sort.by asks for " + order + ", and the table has "
                            + (table.sortOrder().isSorted()
                                    ? "the order " + terms(table.sortOrder(), table)
                                    : "no order"),
                    settings.ownKeys().contains(IcebergSettings.SORT_BY.key()) && !wasObeyed));
        }
        settings.newTable().forEach((key, value) -> {
            NewTableSettings.ofProperty(
                            IcebergSettings.NEW_TABLE, key, value, propertyOf(table, key), settings.ownKeys())
                    .ifPresent(notes::add);
        });
        return notes;
    }

    static @Nullable String propertyOf(Table table, String key) {
        return key.equals(TableProperties.FORMAT_VERSION)
                ? Integer.toString(TableUtil.formatVersion(table))
                : table.properties().get(key);
    }

    static List<String> wantedTerms(TableDefinition definition) {
        return definition.config().target().partitions().columns().stream()
                .map(column -> term(column, definition.names()))
                .toList();
    }

    /** Iceberg adds a partition field behind those that stay, so their order does not count. */
    static boolean isSame(List<String> wanted, PartitionSpec spec) {
        return wanted.stream()
                .map(Names::fold)
                .collect(toSet())
                .equals(terms(spec).stream().map(Names::fold).collect(toSet()));
    }

    private static String term(PartitionConfig.PartitionColumn column, ColumnNames names) {
        String name = names.inTable(column.name());
        PartitionConfig.Transform transform = column.transform();
        if (transform == null) {
            return name;
        }
        String kind = transform.kind().name().toLowerCase(Locale.ROOT);
        return transform.size() == 0 ? kind + "s(" + name + ")" : kind + "(" + transform.size() + ", " + name + ")";
    }

    /** Iceberg prints a transform as {@code identity}, {@code day} or {@code bucket[4]}, and a dropped one as {@code void}. */
    private static List<String> terms(PartitionSpec spec) {
        return spec.fields().stream()
                .filter(field -> !field.transform().isVoid())
                .map(field -> {
                    String name = String.valueOf(spec.schema().findColumnName(field.sourceId()));
                    String transform = field.transform().toString();
                    if (field.transform().isIdentity()) {
                        return name;
                    }
                    return transform.endsWith("]")
                            ? transform.replace('[', '(').replace("]", ", ") + name + ")"
                            : transform + "s(" + name + ")";
                })
                .toList();
    }

    static String terms(SortOrder order, Table table) {
        return order.fields().stream()
                .map(field -> new SortColumn(
                                String.valueOf(table.schema().findColumnName(field.sourceId())),
                                field.direction() == SortDirection.DESC)
                        .toString())
                .collect(joining(", "));
    }
}
