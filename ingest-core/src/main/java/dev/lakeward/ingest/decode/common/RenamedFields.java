package dev.lakeward.ingest.decode.common;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.Names;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Gives the fields of {@code ingest.columns.rename} their columns' names as soon as a schema is read, so that nothing later knows two. */
public record RenamedFields(Map<String, String> renames, boolean isDebezium) {

    public WriterSchema in(WriterSchema schema) {
        if (renames.isEmpty() || schema.skippedType().isPresent()) {
            return schema;
        }
        StructType type = schema.type();
        if (!isDebezium || !EnvelopeFields.areIn(type)) {
            return new WriterSchema(in(type), in(schema.defaults()), schema.reader());
        }
        StructField[] fields = type.fields().clone();
        Map<String, Defaults> nested = new HashMap<>(schema.defaults().nested());
        for (int i = 0; i < fields.length; i++) {
            if (EnvelopeFields.IMAGES.contains(fields[i].name()) && fields[i].dataType() instanceof StructType image) {
                fields[i] = Names.field(fields[i].name(), in(image));
                nested.computeIfPresent(fields[i].name(), (name, defaults) -> in(defaults));
            }
        }
        return new WriterSchema(
                new StructType(fields), new Defaults(schema.defaults().values(), nested), schema.reader());
    }

    /** Renames the keys of a record that has no schema. */
    public void in(ObjectNode record) {
        renames.forEach((field, column) -> {
            for (String key : IteratorUtils.toList(record.fieldNames())) {
                if (Names.fold(key).equals(Names.fold(field)) && !key.equals(column)) {
                    if (record.has(column)) {
                        throw new BadValue(clash(field, column)).asTableFault("Remove the rename, or drop one of them");
                    }
                    record.set(column, record.remove(key));
                }
            }
        });
    }

    private StructType in(StructType fields) {
        renames.forEach((field, column) -> {
            if (Names.indexOf(fields, field) >= 0
                    && Names.indexOf(fields, column) >= 0
                    && Names.indexOf(fields, field) != Names.indexOf(fields, column)) {
                throw Failure.fault(clash(field, column) + "; remove the rename, or drop one of them");
            }
        });
        return ColumnPaths.renamed(fields, renames);
    }

    private Defaults in(Defaults defaults) {
        return new Defaults(
                byColumn(defaults.values()),
                byColumn(defaults.nested()),
                defaults.required().stream().map(this::columnOf).collect(toSet()));
    }

    private <T> Map<String, T> byColumn(Map<String, T> byField) {
        Map<String, T> byColumn = new HashMap<>();
        byField.forEach((field, value) -> byColumn.put(columnOf(field), value));
        return byColumn;
    }

    private String columnOf(String folded) {
        return Names.fold(ColumnRules.columnOf(renames, folded));
    }

    private static String clash(String field, String column) {
        return "ingest.columns.rename makes one column of " + field + " and " + column + ", and a record has both";
    }
}
