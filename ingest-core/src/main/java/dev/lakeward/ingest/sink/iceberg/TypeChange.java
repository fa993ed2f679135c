package dev.lakeward.ingest.sink.iceberg;

import static java.util.stream.Collectors.toCollection;

import dev.lakeward.ingest.error.Failure;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Gives columns types that Iceberg cannot promote them to. Such a column is replaced by a new one of the same name and
 * place, which has a new id. So it is NULL in every earlier file, and the same transaction must write all rows again.
 */
final class TypeChange {
    /** The ids of the columns that were replaced so. */
    static final String REPLACED_IDS = "lakeward.retyped-ids";

    private final Table table;
    private final Schema schema;
    private final UpdateSchema update;
    private final Set<Integer> replaced;

    private TypeChange(Transaction transaction) {
        this.table = transaction.table();
        this.schema = table.schema();
        this.update = transaction.updateSchema().allowIncompatibleChanges();
        this.replaced = replacedIds(table);
    }

    /** The wanted columns are the stored ones in their order. */
    static void apply(Transaction transaction, StructType wanted) {
        Map<String, String> before = transaction.table().properties();
        TypeChange change = new TypeChange(transaction);
        change.changeFields(null, change.schema.asStruct(), wanted);
        change.update.commit();

        // Iceberg drops the properties of a dropped column, such as those of its statistics.
        UpdateProperties properties = transaction.updateProperties();
        before.forEach((key, value) -> {
            if (!transaction.table().properties().containsKey(key)) {
                properties.set(key, value);
            }
        });
        properties.set(REPLACED_IDS, StringUtils.join(change.replaced, ',')).commit();
    }

    /** A column whose values the snapshot's files hold under an id that the table has replaced since. */
    static Optional<String> columnRetypedSince(Snapshot snapshot, Table table) {
        Schema then = snapshot.schemaId() == null ? null : table.schemas().get(snapshot.schemaId());
        if (then == null) {
            return Optional.empty();
        }
        return replacedIds(table).stream()
                .filter(id -> table.schema().findField(id) == null)
                .map(then::findColumnName)
                .filter(Objects::nonNull)
                .findFirst();
    }

    /** A rollback brings back a snapshot's files, and not its schema. */
    static void requireNotRolledBack(Table table) {
        if (!table.properties().containsKey(REPLACED_IDS)) {
            return;
        }
        StoredCommits.newest(table)
                .flatMap(snapshot -> columnRetypedSince(snapshot, table))
                .ifPresent(column -> {
                    throw Failure.fault(
                            "the table was rolled back to before its column " + column
                                    + " got a new type, so that column is NULL in every row; return to a later snapshot by Iceberg's set_current_snapshot, or load a new table");
                });
    }

    private static Set<Integer> replacedIds(Table table) {
        return Arrays.stream(StringUtils.split(table.properties().getOrDefault(REPLACED_IDS, ""), ','))
                .map(Integer::valueOf)
                .collect(toCollection(TreeSet::new));
    }

    private void changeFields(@Nullable String parent, Types.StructType stored, StructType wanted) {
        for (int i = 0; i < stored.fields().size(); i++) {
            Types.NestedField field = stored.fields().get(i);
            DataType type = wanted.fields()[i].dataType();
            if (changeInPlace(field, type)) {
                continue;
            }
            String name = nameOf(field);
            requireArrangesNoRows(field);
            replaced.add(field.fieldId());
            update.deleteColumn(name);
            if (field.isRequired()) {
                update.addRequiredColumn(parent, field.name(), retyped(field.type(), type), field.doc());
            } else {
                update.addColumn(parent, field.name(), retyped(field.type(), type), field.doc());
            }
            if (i == 0) {
                update.moveFirst(name);
            } else {
                update.moveAfter(name, nameOf(stored.fields().get(i - 1)));
            }
        }
    }

    /** Returns false if the field must be replaced. Only a struct's field can be, so a list goes with its elements. */
    private boolean changeInPlace(Types.NestedField field, DataType wanted) {
        Type stored = field.type();
        if (stored.isStructType() && wanted instanceof StructType struct) {
            changeFields(nameOf(field), stored.asStructType(), struct);
            return true;
        }
        if (stored.isListType() && wanted instanceof ArrayType array) {
            return changeInPlace(stored.asListType().fields().get(0), array.elementType());
        }
        if (stored.isMapType() && wanted instanceof MapType map) {
            if (!isSame(stored.asMapType().keyType(), map.keyType())) {
                throw Failure.fault("the keys of the map " + nameOf(field) + " cannot get another type; run reload");
            }
            return changeInPlace(stored.asMapType().fields().get(1), map.valueType());
        }
        if (isSame(stored, wanted)) {
            return true;
        }
        Type type = SparkSchemaUtil.convert(wanted);
        if (type.isPrimitiveType() && TypeUtil.isPromotionAllowed(stored, type.asPrimitiveType())) {
            update.updateColumn(nameOf(field), type.asPrimitiveType());
            return true;
        }
        return false;
    }

    /** Keeps what Spark's types cannot say of a list or a map, such as that its elements are required. */
    private static Type retyped(Type stored, DataType wanted) {
        if (stored instanceof Types.ListType list && wanted instanceof ArrayType array) {
            Type element = retyped(list.elementType(), array.elementType());
            return list.isElementRequired()
                    ? Types.ListType.ofRequired(list.elementId(), element)
                    : Types.ListType.ofOptional(list.elementId(), element);
        }
        if (stored instanceof Types.MapType map && wanted instanceof MapType wantedMap) {
            Type value = retyped(map.valueType(), wantedMap.valueType());
            return map.isValueRequired()
                    ? Types.MapType.ofRequired(map.keyId(), map.valueId(), map.keyType(), value)
                    : Types.MapType.ofOptional(map.keyId(), map.valueId(), map.keyType(), value);
        }
        return SparkSchemaUtil.convert(wanted);
    }

    /** Iceberg keeps a table's earlier partition specs, and needs their columns too. */
    private void requireArrangesNoRows(Types.NestedField field) {
        String name = nameOf(field);
        String refusal = ", so it cannot change from "
                + SparkSchemaUtil.convert(field.type()).catalogString()
                + " to a type that Iceberg does not promote it to; ";
        String remedy = "convert the new values by ingest.columns.set, or run reload";
        if (TableDefinition.storedKey(table).contains(name)) {
            throw Failure.fault("the column " + name + " is part of the table's key" + refusal + remedy);
        }
        if (table.specs().values().stream()
                .flatMap(spec -> spec.fields().stream())
                .anyMatch(partition -> partition.sourceId() == field.fieldId())) {
            throw Failure.fault("the table is or was partitioned by the column " + name + refusal + remedy);
        }
        if (table.sortOrder().fields().stream().anyMatch(sorted -> sorted.sourceId() == field.fieldId())) {
            throw Failure.fault("the table is sorted by the column " + name + refusal
                    + "name only other columns in ingest.sort.by and run alter, or " + remedy);
        }
    }

    private static boolean isSame(Type stored, DataType wanted) {
        return DataType.equalsIgnoreNullability(SparkSchemaUtil.convert(stored), wanted);
    }

    private String nameOf(Types.NestedField field) {
        return schema.findColumnName(field.fieldId());
    }
}
