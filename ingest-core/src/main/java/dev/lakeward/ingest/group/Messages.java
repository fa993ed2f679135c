package dev.lakeward.ingest.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.lakeward.ingest.util.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * The form in which offers and shares pass through Kafka: a byte for the version, and compressed JSON. Instances of two releases meet
 * in a deployment, so a later release may only add fields. The broker keeps all of a group's messages in one record of at most 1 MB.
 */
final class Messages {
    private static final byte VERSION = 1;

    private Messages() {}

    static ByteBuffer write(Object message) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(VERSION);
        try (OutputStream packed = new GZIPOutputStream(bytes)) {
            packed.write(Json.write(message).getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    /** Empty if the message is of another version. */
    static <T> Optional<T> read(@Nullable ByteBuffer message, Class<T> type) {
        byte[] bytes = message == null ? new byte[0] : Utils.toArray(message);
        if (bytes.length == 0 || bytes[0] != VERSION) {
            return Optional.empty();
        }
        try (InputStream json = new GZIPInputStream(new ByteArrayInputStream(bytes, 1, bytes.length - 1))) {
            return Optional.of(Json.MAPPER
                    .readerFor(type)
                    .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .readValue(json));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
