package dev.lakeward.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Stands in for Confluent's deserializer, which Maven Central lacks, when Hudi's streamer is run. Hudi extends it. */
public class RegistryAvroDeserializer implements Deserializer<Object> {
    private final Map<Integer, DatumReader<Object>> readers = new HashMap<>();
    private String registry = "";

    @Override
    public void configure(Map<String, ?> settings, boolean key) {
        registry = String.valueOf(settings.get("schema.registry.url"));
    }

    @Override
    public @Nullable Object deserialize(String topic, byte @Nullable [] record) {
        return record == null
                ? null
                : Unchecked.get(() -> readers.computeIfAbsent(
                                ByteBuffer.wrap(record).getInt(1), this::reader)
                        .read(null, DecoderFactory.get().binaryDecoder(record, 5, record.length - 5, null)));
    }

    private DatumReader<Object> reader(int id) {
        JsonNode answer = Unchecked.get(() -> new ObjectMapper()
                .readTree(URI.create(registry + "/schemas/ids/" + id).toURL()));
        return new GenericDatumReader<>(Records.parse(answer.get("schema").asText()));
    }
}
