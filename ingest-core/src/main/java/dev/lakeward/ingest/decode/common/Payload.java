package dev.lakeward.ingest.decode.common;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a key or a value, after its frame.
 *
 * @param parsed the JSON in them, where finding the schema took parsing it
 * @param loaded the values of a row of a first load, which has no bytes
 */
@SuppressWarnings("ArrayRecordComponent") // A view of the record's bytes.
public record Payload(byte[] bytes, int from, @Nullable JsonNode parsed, Object @Nullable [] loaded) {
    public Payload(byte[] bytes, int from, @Nullable JsonNode parsed) {
        this(bytes, from, parsed, null);
    }

    public static Payload ofLoaded(Object[] values) {
        return new Payload(ArrayUtils.EMPTY_BYTE_ARRAY, 0, null, values);
    }
}
