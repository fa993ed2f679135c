package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.delta.files.DeltaColumns;
import dev.lakeward.ingest.sink.delta.files.DeltaFiles;
import dev.lakeward.ingest.sink.delta.files.DeltaOutput;
import dev.lakeward.ingest.sink.delta.log.Definition;
import dev.lakeward.ingest.sink.delta.log.LogFile;
import dev.lakeward.ingest.sink.table.ColumnNames;
import dev.lakeward.ingest.sink.table.NewTableSettings;
import dev.lakeward.ingest.sink.table.TableKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StructType;

/** Translates between the pipeline's columns and settings, and a table's {@link Definition}. */
record Blueprint(TableConfig config, ColumnNames names, SinkContext context, Path root) {
    /** Each start lists the log, and a commit a minute makes 20,000 files of this. It is longer than removed files are kept. */
    private static final String LOG_RETENTION = "interval 14 days";

    /** The layout of an existing table. It is refused if it contradicts the configuration. */
    TableLayout layoutOf(Definition table) {
        for (String column : names.inTable(storedKey(table))) {
            if (Names.indexOf(table.schema(), column) < 0) {
                throw Failure.fault("the table's key has the column " + column
                        + ", which another engine has renamed or dropped; name the key's columns by ALTER TABLE "
                        + config.name() + " SET TBLPROPERTIES ('" + TableKey.PROPERTY + "'='...')");
            }
        }
        return new TableKey(config)
                .layoutOf(
                        columnsOf(table).inPipeline(),
                        storedKey(table),
                        settings().namesOperation());
    }

    DeltaColumns columnsOf(Definition table) {
        return DeltaColumns.of(table, names);
    }

    DeltaFiles filesOf(Definition table, Supplier<List<LogFile>> files) {
        WriteConfig mode = config.target().write();
        List<String> key = storedKey(table).isEmpty() && mode.looksUpKeys() ? mode.key() : storedKey(table);
        return new DeltaFiles(context.taskStorage().get(), root, columnsOf(table), key, files);
    }

    DeltaOutput outputOf(Definition definition, DeltaTable table, String writeId) {
        return new DeltaOutput(
                filesOf(definition, table.log()::files),
                definition,
                config.target(),
                writeId,
                table.folder().markerOfRepeats(writeId));
    }

    /** The table as it must be to take rows of this layout. */
    Definition fitting(Optional<Definition> stored, TableLayout layout) {
        Definition table = stored.map(found -> withColumns(found, layout.columns(), /* keepsFiles= */ true))
                .orElseGet(() -> newTable(layout));
        if (config.target().write().replacesRows() && storedKey(table).isEmpty()) {
            return table.withProperty(TableKey.PROPERTY, String.join(",", names.inTable(layout.key())));
        }
        return table;
    }

    /**
     * The columns have the table's first, in their order.
     *
     * @param keepsFiles whether files with the present types stay
     */
    Definition withColumns(Definition table, StructType columns, boolean keepsFiles) {
        DeltaColumns stored = columnsOf(table);
        StructType evolved = new SchemaChange(keepsFiles).apply(stored.schema(), names.inTable(columns));
        if (evolved.equals(stored.schema())) {
            return table;
        }
        for (String column : table.partitionColumns()) {
            if (Names.indexOf(evolved, column) < 0) {
                throw Failure.fault(
                        "the table is partitioned by the column " + column
                                + ", which Lakeward cannot rename; turn ingest.columns.rename around, so that the field gets the name of the column");
            }
        }
        List<String> key = storedKey(table).stream()
                .map(name -> evolved.fields()[Names.indexOf(stored.inPipeline(), name)].name())
                .toList();
        Definition changed = table.withSchema(evolved);
        new TableRules(changed).requireWritableColumns();
        return key.isEmpty() ? changed : changed.withProperty(TableKey.PROPERTY, String.join(",", key));
    }

    List<String> storedKey(Definition table) {
        return Arrays.stream(StringUtils.split(table.properties().getOrDefault(TableKey.PROPERTY, ""), ','))
                .map(names::inPipeline)
                .toList();
    }

    /** Refuses the settings of this table's own that the existing table contradicts, and returns a note on each of the common file. */
    List<String> unappliedSettings(Definition table) {
        List<String> notes = new ArrayList<>();
        if (settings().takesTableAsFound()) {
            return notes;
        }
        List<String> wanted = names.inTable(config.target().partitions().names());
        List<String> stored = table.partitionColumns();
        if (!wanted.isEmpty() && !Names.areSame(wanted, stored)) {
            notes.add(NewTableSettings.note(
                    "ingest.partition.by asks for " + String.join(", ", wanted) + ", and the table "
                            + (stored.isEmpty()
                                    ? "has no partitions"
                                    : "is partitioned by " + String.join(", ", stored)),
                    settings().ownKeys().contains(TableSettings.PARTITION_BY.key())));
        }
        settings().newTable().forEach((key, value) -> {
            // Such a key asks for a feature of the protocol, and is not stored.
            if (DeltaRebuilder.isOfNewTables(key)
                    && !value.equalsIgnoreCase(table.properties().get(key))) {
                DeltaRebuilder.requireNotOwn(key, settings());
                notes.add(DeltaSettings.NEW_TABLE + key + " describes only new tables, so this one stays as it is");
            } else if (!key.startsWith("delta.feature.")) {
                NewTableSettings.ofProperty(
                                DeltaSettings.NEW_TABLE,
                                key,
                                value,
                                table.properties().get(key),
                                settings().ownKeys())
                        .ifPresent(notes::add);
            }
        });
        return notes;
    }

    private Definition newTable(TableLayout layout) {
        StructType schema = (StructType) DeltaColumns.plain(names.inTable(layout.columns()));
        List<String> partitions = partitionsIn(schema);
        Map<String, String> properties = new HashMap<>(Map.of("delta.logRetentionDuration", LOG_RETENTION));
        if (config.target().write().replacesRows()) {
            properties.put("delta.enableDeletionVectors", "true");
        }
        properties.putAll(settings().newTable());
        Definition table = Definition.ofNewTable(schema, partitions, properties);
        new TableRules(table).requireWritable(root, config.target().write());
        return table;
    }

    /** The partition columns that the settings ask for. */
    List<String> partitionsIn(StructType schema) {
        List<String> partitions = names.inTable(config.target().partitions().names()).stream()
                .map(name -> partitionColumn(schema, name))
                .toList();
        if (partitions.size() == schema.size()) {
            throw Failure.fault(
                    "ingest.partition.by names every column, and a data file needs one; take a column off that list");
        }
        return partitions;
    }

    private static String partitionColumn(StructType schema, String name) {
        return Names.find(schema, name)
                .filter(column -> !Primitives.isNested(column.dataType()) && !(column.dataType() instanceof BinaryType))
                .orElseThrow(
                        () -> Failure.fault(
                                "cannot partition by " + name
                                        + ", which is no column of text, numbers or times; correct ingest.partition.by, where name:expression can compute one"))
                .name();
    }

    private DeltaConfig settings() {
        return DeltaConfig.of(config);
    }
}
