package dev.lakeward.testkit;

import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Makes records in Confluent's wire format, with Avro's own encoder. */
public final class Records {
    private Records() {}

    /** A record schema from fields such as {@code "id long"} and {@code "note string?"}. A type may be JSON, with ' for ". */
    public static Schema schema(String... fields) {
        return parse(Arrays.stream(fields)
                .map(field -> {
                    String type = StringUtils.removeEnd(StringUtils.substringAfter(field, " "), "?");
                    String json = type.matches("\\w+") ? "'" + type + "'" : type;
                    return "{'name':'" + StringUtils.substringBefore(field, " ") + "','type':"
                            + (field.endsWith("?") ? "['null'," + json + "],'default':null" : json) + "}";
                })
                .collect(joining(",", "{'type':'record','name':'Row','fields':[", "]}")));
    }

    @SuppressWarnings("deprecation") // Avro 1.11 and 1.12 share no other way to take any name.
    public static Schema parse(String json) {
        return Schema.parse(json.replace('\'', '"'), false);
    }

    public static GenericRecord record(Schema schema, @Nullable Object... values) {
        GenericRecord record = new GenericData.Record(schema);
        for (int i = 0; i < values.length; i++) {
            record.put(i, values[i]);
        }
        return record;
    }

    public static byte[] bare(Schema schema, Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Unchecked.run(() -> new GenericDatumWriter<>(schema)
                .write(value, EncoderFactory.get().directBinaryEncoder(bytes, null)));
        return bytes.toByteArray();
    }

    public static byte[] framed(int id, GenericRecord record) {
        return framed(id, bare(record.getSchema(), record));
    }

    public static byte[] framed(int id, byte[] payload) {
        return ByteBuffer.allocate(5 + payload.length)
                .put((byte) 0)
                .putInt(id)
                .put(payload)
                .array();
    }
}
