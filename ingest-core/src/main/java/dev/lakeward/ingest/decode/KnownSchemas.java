package dev.lakeward.ingest.decode;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.decode.common.SchemaRef;
import dev.lakeward.ingest.decode.common.TypeMapping;
import dev.lakeward.ingest.decode.common.WriterSchema;
import dev.lakeward.ingest.decode.json.InferredJson;
import dev.lakeward.ingest.infer.Condition;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.SchemaText;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructType;

/**
 * The schemas that the driver has fetched. They are sent to the tasks, which never call the registry themselves.
 *
 * @param unusable why records that name these schemas are bad
 * @param filter the conditions of the table's filter, if its columns are inferred
 */
public record KnownSchemas(
        Map<SchemaRef, SchemaText> texts,
        Map<SchemaRef, String> unusable,
        DecodeConfig config,
        TypeMapping mapping,
        List<Condition> filter)
        implements Serializable {
    /** Stands for JSON that is not read into columns. Its only cell is the record's {@link Payload}. */
    public static final SchemaText UNREAD = new SchemaText(SchemaText.Language.INFERRED, "", List.of());

    public KnownSchemas {
        texts = Map.copyOf(texts);
        unusable = Map.copyOf(unusable);
    }

    public KnownSchemas(
            Map<SchemaRef, SchemaText> texts,
            Map<SchemaRef, String> unusable,
            DecodeConfig config,
            TypeMapping mapping) {
        this(texts, unusable, config, mapping, List.of());
    }

    WriterSchema compile(SchemaRef ref, SchemaText text) {
        if (text.equals(UNREAD)) {
            return new WriterSchema(new StructType(), Defaults.NONE, payload -> new Object[] {payload});
        }
        if (text.language() == SchemaText.Language.INFERRED) {
            return InferredJson.compile(text, config, mapping, filter);
        }
        return SchemaCompiler.compile(ref, text, config, mapping);
    }
}
