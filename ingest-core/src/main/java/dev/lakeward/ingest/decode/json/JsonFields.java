package dev.lakeward.ingest.decode.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.schema.Names;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Parses the text of the fields that {@code ingest.columns.json} names. */
record JsonFields(DecodeConfig config) {
    /** Replaces each such text in the record. Empty text is NULL, because a delete has that in a column that may not be null. */
    void parseIn(ObjectNode record) {
        List<String> columns = config.rules().columns().json();
        for (Map.Entry<String, JsonNode> field : record.properties()) {
            if (field.getValue().isTextual()
                    && columns.stream().map(Names::fold).anyMatch(Names.fold(field.getKey())::equals)) {
                field.setValue(
                        parse(field.getKey(), field.getValue().textValue().getBytes(UTF_8)));
            }
        }
    }

    JsonNode parse(String column, byte[] text) {
        if (text.length == 0) {
            return NullNode.getInstance();
        }
        if (config.isDebezium() && Arrays.equals(text, config.placeholder().getBytes(UTF_8))) {
            throw new BadValue("ingest.columns.json parses " + column
                            + ", a large (TOAST) value that this update left out")
                    .asTableFault(
                            "Set REPLICA IDENTITY FULL on the source table and snapshot it into a new topic, or load a new table that keeps the column as text");
        }
        try {
            return JsonText.parse(text, 0);
        } catch (BadValue e) {
            throw e.in(column);
        }
    }
}
