package dev.lakeward.ingest.decode;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.compat.AvroParsers;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.decode.avro.AvroSchemas;
import dev.lakeward.ingest.decode.common.RenamedFields;
import dev.lakeward.ingest.decode.common.SchemaRef;
import dev.lakeward.ingest.decode.common.TypeMapping;
import dev.lakeward.ingest.decode.common.WriterSchema;
import dev.lakeward.ingest.decode.json.InferredJson;
import dev.lakeward.ingest.decode.json.JsonRecords;
import dev.lakeward.ingest.decode.json.JsonToAvro;
import dev.lakeward.ingest.decode.json.ParsedColumns;
import dev.lakeward.ingest.decode.protobuf.ProtobufCompiler;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.SchemaText;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Compiles a schema with the compiler of its language. */
public final class SchemaCompiler {
    private SchemaCompiler() {}

    /**
     * Compiles a schema.
     *
     * @throws BadValue where the text is not a usable schema
     */
    public static WriterSchema compile(SchemaRef ref, SchemaText text, DecodeConfig ofTable, TypeMapping mapping) {
        if (text.language() == SchemaText.Language.INFERRED) {
            return InferredJson.compile(text, ofTable, mapping, List.of());
        }
        WriterSchema renamed = new RenamedFields(ofTable.rules().columns().renames(), ofTable.isDebezium())
                .in(asWritten(ref, text, ref.key() ? ofTable.forKeys() : ofTable, mapping));
        return ref.key() ? renamed : ParsedColumns.in(renamed, ofTable, mapping);
    }

    /** Whether a registered schema holds several, of which each record names one. */
    public static boolean holdsSeveral(SchemaRef ref, SchemaText text, DecodeConfig config) {
        boolean hasChoices = text.language() == SchemaText.Language.PROTOBUF
                || (!ref.key() && ref.kind() != SchemaRef.Kind.GLOBAL_ID && splitsUnion(text, config));
        return hasChoices
                && ref.kind() != SchemaRef.Kind.CONFIGURED
                && ref.message().isEmpty();
    }

    /** A routed table has only the columns of its own records, so each branch of a union is a schema of its own. */
    static boolean splitsUnion(SchemaText text, DecodeConfig config) {
        return config.origin().isRouted()
                && text.language() == SchemaText.Language.AVRO
                && text.text().stripLeading().startsWith("[");
    }

    private static WriterSchema asWritten(SchemaRef ref, SchemaText text, DecodeConfig config, TypeMapping mapping) {
        if (text.language() == SchemaText.Language.LOADED) {
            return new WriterSchema(
                    (StructType) DataType.fromJson(text.text()),
                    Defaults.NONE,
                    payload -> requireNonNull(payload.loaded()));
        }
        try {
            if (text.language() == SchemaText.Language.PROTOBUF) {
                return ProtobufCompiler.compile(text, ref.message(), config, mapping);
            }
            boolean bareJson = ref.kind() == SchemaRef.Kind.CONFIGURED
                    && (config.source() == DecodeConfig.Source.JSON || config.isDebezium());
            if (text.language() != SchemaText.Language.AVRO || bareJson) {
                return JsonRecords.compile(ref, text, config, mapping);
            }
            Schema schema = AvroParsers.parse(text);
            if (!ref.message().isEmpty()) {
                return AvroSchemas.compile(
                        schema.getTypes().get(ref.message().get(0)), config, mapping, JsonToAvro::encodedDefault);
            }
            WriterSchema binary = AvroSchemas.compile(schema, config, mapping, JsonToAvro::encodedDefault);
            return schema.getType() == Schema.Type.BYTES && binary.skippedType().isEmpty() ? wholePayload() : binary;
        } catch (Failure e) {
            throw e;
        } catch (RuntimeException | StackOverflowError e) {
            throw new BadValue(ref + " is not a usable " + text.language() + " schema: "
                    + StringUtils.abbreviate(Failure.reason(e), 300));
        }
    }

    /** Confluent's serializer writes top-level bytes without Avro's length, so the whole payload is the value. */
    private static WriterSchema wholePayload() {
        return new WriterSchema(new StructType().add("value", DataTypes.BinaryType), Defaults.NONE, payload ->
                new Object[] {Arrays.copyOfRange(payload.bytes(), payload.from(), payload.bytes().length)});
    }
}
