package dev.lakeward.ingest.decode.json;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.decode.common.EnvelopeFields;
import dev.lakeward.ingest.decode.common.TypeMapping;
import dev.lakeward.ingest.decode.common.WriterSchema;
import dev.lakeward.ingest.infer.InferredSchema;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Applies {@code ingest.columns.json} as soon as a schema is read, so that all later steps see only the parsed columns. */
public final class ParsedColumns {
    private ParsedColumns() {}

    /** The schema with the types that the mapping has inferred for those columns. */
    public static WriterSchema in(WriterSchema schema, DecodeConfig config, TypeMapping mapping) {
        SchemaText inferred = mapping.parsedColumns();
        if (inferred == null || schema.skippedType().isPresent()) {
            return schema;
        }
        InferredRows rows = new InferredRows(
                InferredSchema.parse(inferred), config.withRules(config.rules().withinJson()), mapping, List.of());
        if (config.isDebezium() && EnvelopeFields.areIn(schema.type())) {
            return inImages(schema, rows, config);
        }
        ParsedRow row = new ParsedRow(schema.type(), rows, config);
        return new WriterSchema(
                row.type(),
                row.defaults(schema.defaults()),
                payload -> row.read(schema.reader().read(payload)));
    }

    private static WriterSchema inImages(WriterSchema schema, InferredRows rows, DecodeConfig config) {
        DataType after = schema.type().apply("after").dataType();
        if (!(after instanceof StructType) && !(after instanceof StringType)) {
            return schema;
        }
        ParsedRow image = new ParsedRow(
                after instanceof StructType struct ? struct : new StructType().add(EnvelopeFields.DOCUMENT, after),
                rows,
                config);
        StructField[] fields = schema.type().fields().clone();
        Map<String, Defaults> nested = new HashMap<>(schema.defaults().nested());
        int[] places = IntStream.range(0, fields.length)
                .filter(i -> EnvelopeFields.IMAGES.contains(fields[i].name())
                        && fields[i].dataType().equals(after))
                .toArray();
        for (int place : places) {
            fields[place] = Names.field(fields[place].name(), image.type());
            nested.computeIfPresent(fields[place].name(), (name, defaults) -> image.defaults(defaults));
        }
        return new WriterSchema(
                new StructType(fields), new Defaults(schema.defaults().values(), nested), payload -> {
                    Object[] event = schema.reader().read(payload);
                    for (int place : places) {
                        if (event[place] != null) {
                            Object[] cells = event[place] instanceof GenericInternalRow row
                                    ? row.values()
                                    : new Object[] {event[place]};
                            event[place] = new GenericInternalRow(image.read(cells));
                        }
                    }
                    return event;
                });
    }
}
