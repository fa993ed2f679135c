package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Rebuilder;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.delta.files.DeltaColumns;
import dev.lakeward.ingest.sink.delta.log.Definition;
import dev.lakeward.ingest.sink.delta.log.LogEntry;
import dev.lakeward.ingest.sink.delta.log.OwnRows;
import dev.lakeward.ingest.sink.table.ColumnNames;
import dev.lakeward.ingest.sink.table.TableKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A Delta Lake table has one set of partition columns for all its files, so other partitions take a rewrite.
 *
 * @param opened the version whose rows were read
 */
record DeltaRebuilder(DeltaTable table, Blueprint blueprint, long opened, Supplier<DeltaWrite> writes)
        implements Rebuilder {
    /** On an existing table, these need more work than a new value. */
    private static final Pattern OF_NEW_TABLES =
            Pattern.compile("delta\\.(columnMapping\\..*|enableRowTracking|enableInCommitTimestamps)");

    @Override
    public Alteration planAlteration(TableLayout layout) {
        Definition stored = table.definition().orElseThrow();
        Definition altered = altered(stored, layout);
        List<String> changes = new ArrayList<>();
        boolean movesRows = !altered.partitionColumns().equals(stored.partitionColumns());
        if (movesRows) {
            new TableRules(altered).requireRemovable("a change of partitions");
            changes.add("the partitions to " + String.join(", ", altered.partitionColumns()));
        }
        new TreeMap<>(altered.properties()).forEach((key, value) -> {
            if (!value.equalsIgnoreCase(stored.properties().get(key))
                    && DeltaConfig.of(blueprint.config()).newTable().containsKey(key)) {
                changes.add("the property " + key + " to " + value);
            }
        });
        if (changes.isEmpty() && !altered.equals(stored)) {
            changes.add("the table's features");
        }
        return new Alteration(changes, movesRows);
    }

    @Override
    public Write beginAltering(TableLayout layout, Optional<Rows> rows) {
        Definition stored = table.definition().orElseThrow();
        rows.ifPresent(all -> new TableRules(stored).requireRemovable("a change of partitions"));
        return begin().altering(altered(stored, layout), blueprint, rows);
    }

    @Override
    public Optional<Write> beginUnblocking(List<String> retyped) {
        Definition stored = table.definition().orElseThrow();
        Map<String, String> properties = new HashMap<>(stored.properties());
        DeltaConfig.of(blueprint.config()).newTable().forEach((key, value) -> {
            if (TableRules.FORBIDDING_REMOVAL.contains(key) && stored.isEnabled(key) && !Boolean.parseBoolean(value)) {
                properties.put(key, value);
            }
        });
        if (properties.equals(stored.properties())) {
            return Optional.empty();
        }
        return Optional.of(begin().altering(
                        stored.with(stored.schema(), stored.partitionColumns(), properties),
                        blueprint,
                        Optional.empty()));
    }

    @Override
    public void requireReplaceable() {
        table.definition().ifPresent(stored -> {
            new TableRules(stored).requireRemovable("a reload");
            settableIn(stored, DeltaConfig.of(blueprint.config()));
        });
    }

    @Override
    public boolean hasOnlyOwnRows() {
        return OwnRows.areAllIn(table.log());
    }

    @Override
    public Write beginReplacing(TableConfig config, Rows rows) {
        Blueprint today =
                new Blueprint(config, ColumnNames.of(config, Set.of()), blueprint.context(), blueprint.root());
        Definition next = table.definition()
                .map(stored -> {
                    Map<String, String> kept = new HashMap<>(stored.properties());
                    kept.remove(TableKey.PROPERTY);
                    StructType schema = (StructType) DeltaColumns.plain(
                            today.names().inTable(rows.layout().columns()));
                    return today.fitting(Optional.of(withSettings(stored, schema, kept, today)), rows.layout());
                })
                .orElseGet(() -> today.fitting(Optional.empty(), rows.layout()));
        return begin().replacing(next, today, rows);
    }

    private DeltaWrite begin() {
        DeltaWrite write = writes.get();
        for (long version = opened + 1; version <= table.log().version(); version++) {
            if (table.log().entry(version).map(LogEntry::changesRows).orElse(true)) {
                throw Rebuilder.overtaken();
            }
        }
        return write;
    }

    private Definition altered(Definition stored, TableLayout layout) {
        Definition wider = blueprint.withColumns(stored, layout.columns(), /* keepsFiles= */ true);
        return withSettings(wider, wider.schema(), wider.properties(), blueprint);
    }

    /** Settings that name no partitions leave the table its own. */
    private static Definition withSettings(
            Definition stored, StructType schema, Map<String, String> kept, Blueprint today) {
        Map<String, String> properties = new HashMap<>(kept);
        properties.putAll(settableIn(stored, DeltaConfig.of(today.config())));
        List<String> partitions = today.partitionsIn(schema);
        if (!partitions.isEmpty() && stored.supports("clustering")) {
            throw Failure.fault(
                    "the table is clustered, so it cannot have partitions. Nothing was changed; remove ingest.partition.by");
        }
        if (partitions.isEmpty()) {
            partitions = stored.partitionColumns().stream()
                    .flatMap(name -> Names.find(schema, name).stream())
                    .map(StructField::name)
                    .toList();
        }
        Definition next = stored.with(schema, partitions, properties);
        new TableRules(next)
                .requireWritable(today.root(), today.config().target().write());
        return next;
    }

    /** What the common file says of new tables alone is left out. */
    private static Map<String, String> settableIn(Definition stored, DeltaConfig settings) {
        Map<String, String> settable = new HashMap<>();
        settings.newTable().forEach((key, value) -> {
            if (!isOfNewTables(key)) {
                settable.put(key, value);
            } else if (!value.equalsIgnoreCase(stored.properties().get(key))) {
                requireNotOwn(key, settings);
            }
        });
        return settable;
    }

    static boolean isOfNewTables(String key) {
        return OF_NEW_TABLES.matcher(key).matches();
    }

    /** Refuses such a property if it was given for this table, which has another value. */
    static void requireNotOwn(String key, DeltaConfig settings) {
        if (settings.ownKeys().contains(key)) {
            throw Failure.fault(
                    "Lakeward cannot change " + key
                            + " in an existing table, not even by alter. Nothing was changed; set it by ALTER TABLE in another engine, or remove the setting");
        }
    }
}
