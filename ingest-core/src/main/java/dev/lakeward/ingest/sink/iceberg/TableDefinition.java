package dev.lakeward.ingest.sink.iceberg;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.config.Compression;
import dev.lakeward.ingest.config.PartitionConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.iceberg.files.IcebergFiles;
import dev.lakeward.ingest.sink.iceberg.files.IcebergOutput;
import dev.lakeward.ingest.sink.table.ColumnNames;
import dev.lakeward.ingest.sink.table.TableKey;
import dev.lakeward.ingest.sink.table.WorkFolder;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowLevelOperationMode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Translates between the pipeline's columns and an Iceberg table's schema, key, partition spec and properties. */
record TableDefinition(TableConfig config, ColumnNames names) {
    /** Holds the key of a table that cannot have identifier fields, as when its key columns are optional. */
    static final String KEY_PROPERTY = TableKey.PROPERTY;

    private static final String CREATED_PROPERTY = "lakeward.created";

    private static final String DELETES_OLD_METADATA = TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;

    private static final Set<Type.TypeID> UNSUPPORTED = EnumSet.of(
            Type.TypeID.TIME,
            Type.TypeID.TIMESTAMP_NANO,
            Type.TypeID.VARIANT,
            Type.TypeID.GEOMETRY,
            Type.TypeID.GEOGRAPHY,
            Type.TypeID.UNKNOWN);

    /** The layout of an existing table. It is refused if it contradicts the configuration, or cannot be written. */
    TableLayout layoutOf(Table table) {
        Schema schema = table.schema();
        TypeUtil.indexById(schema.asStruct()).forEach((id, field) -> {
            if (UNSUPPORTED.contains(field.type().typeId())) {
                throw Failure.fault("the table's column " + schema.findColumnName(id) + " has the type " + field.type()
                        + ", which Lakeward does not write; use a table without it");
            }
        });
        StructType columns = names.inPipeline(SparkSchemaUtil.convert(schema).asNullable());
        if (config.target().write().replacesRows()
                && TableUtil.formatVersion(table) < 2
                && !IcebergConfig.of(config).takesTableAsFound()) {
            throw Failure.fault(
                    "the table has Iceberg's format version 1, which has no deletes; set iceberg.table.format-version=2, and run alter");
        }
        List<String> key = storedKey(table).stream().map(names::inPipeline).toList();
        return new TableKey(config)
                .layoutOf(columns, key, IcebergConfig.of(config).namesOperation());
    }

    IcebergFiles filesOf(Table table) {
        WriteConfig write = config.target().write();
        List<String> key =
                storedKey(table).isEmpty() && write.looksUpKeys() ? names.inTable(write.key()) : storedKey(table);
        return new IcebergFiles(table, IcebergConfig.of(config).files(), names, key);
    }

    IcebergOutput outputOf(Table table, WorkFolder folder, String writeId) {
        return new IcebergOutput(
                filesOf(table),
                writeId,
                config.target().flush().count(),
                copiesOnWrite(table),
                folder.markerOfRepeats(writeId));
    }

    /** The schema of a new table. An upsert table's key becomes its identifier fields, which Iceberg wants to be required. */
    Schema newSchema(TableLayout layout) {
        Schema optional = SparkSchemaUtil.convert(names.inTable(layout.columns()));
        List<String> key = config.target().write().replacesRows() ? names.inTable(layout.key()) : List.of();
        return new Schema(
                optional.columns().stream()
                        .map(column -> key.contains(column.name()) ? column.asRequired() : column)
                        .toList(),
                key.stream().map(name -> optional.findField(name).fieldId()).collect(toSet()));
    }

    PartitionSpec newSpec(Schema schema) {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema).caseSensitive(false);
        for (PartitionConfig.PartitionColumn column :
                config.target().partitions().columns()) {
            try {
                add(spec, names.inTable(column.name()), column.transform());
                spec.build();
            } catch (IllegalArgumentException | ValidationException e) {
                throw Failure.fault(
                        "cannot partition by " + column.name()
                                + "; correct ingest.partition.by. Days and hours need a timestamp column, which name:expression can compute",
                        e);
            }
        }
        return spec.build();
    }

    SortOrder newOrder(Schema schema) {
        SortOrder.Builder order = SortOrder.builderFor(schema);
        for (SortColumn column : IcebergConfig.of(config).sortBy()) {
            Types.NestedField field = schema.caseInsensitiveFindField(names.inTable(column.name()));
            if (field == null || !field.type().isPrimitiveType() || schema.accessorForField(field.fieldId()) == null) {
                throw Failure.fault("cannot sort by " + column.name()
                        + ", which is no column of plain values; correct ingest.sort.by");
            }
            if (column.descends()) {
                order.desc(schema.findColumnName(field.fieldId()));
            } else {
                order.asc(schema.findColumnName(field.fieldId()));
            }
        }
        return order.build();
    }

    NewTable newTable(TableLayout layout) {
        Schema schema = newSchema(layout);
        Map<String, String> properties = new HashMap<>();
        // Full bounds let a batch skip the files that cannot hold its keys, even if all keys begin alike.
        identifierOf(schema)
                .forEach(column -> properties.put(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + column, "full"));
        if (config.target().write().replacesRows()) {
            properties.put(TableProperties.MERGE_MODE, RowLevelOperationMode.MERGE_ON_READ.modeName());
        }
        properties.putAll(newProperties());
        NewTable table = new NewTable(schema, newSpec(schema), newOrder(schema), properties);
        return IcebergConfig.of(config).hasIdentifierFields() ? table : table.withKeyInProperty();
    }

    /** A catalog may have added defaults of its own by now. Nessie's keep the old metadata, to which its tags point. */
    static void completeCreation(Transaction creation) {
        Table table = creation.table();
        if (mayDeleteFiles(table) && !table.properties().containsKey(DELETES_OLD_METADATA)) {
            creation.updateProperties().set(DELETES_OLD_METADATA, "true").commit();
        }
    }

    /** Another table, or another branch of the catalog, shares the files of one that forbids garbage collection. */
    static boolean mayDeleteFiles(Table table) {
        return PropertyUtil.propertyAsBoolean(table.properties(), TableProperties.GC_ENABLED, true);
    }

    static boolean isCreatedByLakeward(Map<String, String> properties) {
        return properties.containsKey(CREATED_PROPERTY);
    }

    /**
     * Iceberg's default is to copy, and the readers of another engine's table may never have met a delete file. Release 0.2.0
     * wrote delete files without saying so in the table.
     */
    private static boolean copiesOnWrite(Table table) {
        String mode = table.properties().get(TableProperties.MERGE_MODE);
        if (mode != null) {
            return RowLevelOperationMode.COPY_ON_WRITE.modeName().equalsIgnoreCase(mode);
        }
        Snapshot current = table.currentSnapshot();
        boolean hasDeleteFiles = current != null
                && current.summary() != null
                && !current.summary()
                        .getOrDefault(SnapshotSummary.TOTAL_DELETE_FILES_PROP, "0")
                        .equals("0");
        return !hasDeleteFiles && !isCreatedByLakeward(table.properties());
    }

    private Map<String, String> newProperties() {
        Compression codec = config.target().compression();
        Map<String, String> properties = new HashMap<>(Map.of(
                CREATED_PROPERTY,
                "true",
                TableProperties.FORMAT_VERSION,
                "2",
                TableProperties.PARQUET_COMPRESSION,
                codec == Compression.NONE ? "uncompressed" : codec.name().toLowerCase(Locale.ROOT),
                TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
                Long.toString(config.target().flush().size()),
                // Iceberg's defaults suit a table with a few commits a day.

                TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                "20",
                TableProperties.MANIFEST_MIN_MERGE_COUNT,
                "20",
                // Iceberg would keep the bounds of only the first 100 columns.
                TableProperties.DEFAULT_WRITE_METRICS_MODE,
                "truncate(16)"));
        properties.putAll(IcebergConfig.of(config).newTable());
        return properties;
    }

    /** Gives the table the layout's new columns, wider types and key. */
    void evolve(Transaction transaction, TableLayout layout) {
        Schema schema = transaction.table().schema();
        StructType wanted = names.inTable(layout.columns());
        if (!DataType.equalsIgnoreNullability(SparkSchemaUtil.convert(schema), wanted)) {
            UpdateSchema update = transaction.updateSchema();
            evolveStruct(update, schema, null, schema.asStruct(), wanted);
            update.commit();
        }
        ReservedNames.recordIn(transaction, names, layout.columns());
        if (config.target().write().replacesRows()
                && storedKey(transaction.table()).isEmpty()) {
            storeKey(transaction, names.inTable(layout.key()));
        }
        Table table = transaction.table();
        boolean deletesSharedMetadata =
                !mayDeleteFiles(table) && "true".equals(table.properties().get(DELETES_OLD_METADATA));
        if (deletesSharedMetadata
                && isCreatedByLakeward(table.properties())
                && !IcebergConfig.of(config).newTable().containsKey(DELETES_OLD_METADATA)) {
            transaction.updateProperties().set(DELETES_OLD_METADATA, "false").commit();
        }
    }

    /** Whether a part of the key may be NULL, as in a unique index. In a table that the user made, the schema decides. */
    static boolean takesNullKeyParts(Optional<Table> table, List<String> key) {
        return key.size() > 1
                && table.map(found -> isCreatedByLakeward(found.properties())).orElse(true);
    }

    /** Identifier fields cannot be NULL. So once a part of the key is, the key moves to a property, and its columns become optional. */
    static void allowNullKeyParts(Transaction transaction) {
        List<String> key = storedKey(transaction.table());
        transaction.updateSchema().setIdentifierFields().commit();
        UpdateSchema update = transaction.updateSchema();
        key.forEach(update::makeColumnOptional);
        update.commit();
        transaction.updateProperties().set(KEY_PROPERTY, String.join(",", key)).commit();
    }

    /** Gives the table's columns these names, in their order. */
    static void rename(Transaction transaction, List<String> names) {
        List<String> stored = transaction.table().schema().columns().stream()
                .map(Types.NestedField::name)
                .toList();
        List<String> key = storedKey(transaction.table());
        UpdateSchema update = transaction.updateSchema();
        IntStream.range(0, stored.size())
                .filter(i -> !stored.get(i).equals(names.get(i)))
                .forEach(i -> update.renameColumn(stored.get(i), names.get(i)));
        update.commit();
        if (transaction.table().properties().containsKey(KEY_PROPERTY)) {
            transaction
                    .updateProperties()
                    .set(
                            KEY_PROPERTY,
                            key.stream()
                                    .map(column -> names.get(stored.indexOf(column)))
                                    .collect(joining(",")))
                    .commit();
        }
    }

    static boolean hasRequiredKeyPart(Table table) {
        return storedKey(table).stream()
                .anyMatch(column -> table.schema().findField(column).isRequired());
    }

    static List<String> storedKey(Table table) {
        Schema schema = table.schema();
        if (schema.identifierFieldIds().isEmpty()) {
            return List.of(StringUtils.split(table.properties().getOrDefault(KEY_PROPERTY, ""), ','));
        }
        return identifierOf(schema);
    }

    static List<String> identifierOf(Schema schema) {
        return schema.identifierFieldIds().stream()
                .sorted()
                .map(schema::findColumnName)
                .toList();
    }

    private void storeKey(Transaction transaction, List<String> key) {
        if (IcebergConfig.of(config).hasIdentifierFields()
                && key.stream()
                        .allMatch(column ->
                                transaction.table().schema().findField(column).isRequired())) {
            transaction.updateSchema().setIdentifierFields(key).commit();
        } else {
            transaction
                    .updateProperties()
                    .set(KEY_PROPERTY, String.join(",", key))
                    .commit();
        }
    }

    /** The wanted struct has the stored fields first and in their order, and then the new ones. */
    private static void evolveStruct(
            UpdateSchema update, Schema schema, @Nullable String parent, Types.StructType stored, StructType wanted) {
        for (int i = 0; i < wanted.size(); i++) {
            StructField field = wanted.fields()[i];
            if (i < stored.fields().size()) {
                evolveField(update, schema, stored.fields().get(i), field.dataType());
            } else {
                update.addColumn(parent, field.name(), SparkSchemaUtil.convert(field.dataType()));
            }
        }
    }

    private static void evolveField(UpdateSchema update, Schema schema, Types.NestedField stored, DataType wanted) {
        String name = schema.findColumnName(stored.fieldId());
        if (wanted instanceof StructType struct) {
            evolveStruct(update, schema, name, stored.type().asStructType(), struct);
        } else if (wanted instanceof ArrayType array) {
            evolveField(update, schema, stored.type().asListType().fields().get(0), array.elementType());
        } else if (wanted instanceof MapType map) {
            evolveField(update, schema, stored.type().asMapType().fields().get(1), map.valueType());
        } else if (!SparkSchemaUtil.convert(stored.type()).equals(wanted)) {
            update.updateColumn(name, SparkSchemaUtil.convert(wanted).asPrimitiveType());
        }
    }

    private static void add(PartitionSpec.Builder spec, String column, PartitionConfig.@Nullable Transform transform) {
        if (transform == null) {
            spec.identity(column);
            return;
        }
        switch (transform.kind()) {
            case YEAR -> spec.year(column);
            case MONTH -> spec.month(column);
            case DAY -> spec.day(column);
            case HOUR -> spec.hour(column);
            case BUCKET -> spec.bucket(column, transform.size());
            case TRUNCATE -> spec.truncate(column, transform.size());
        }
    }
}
