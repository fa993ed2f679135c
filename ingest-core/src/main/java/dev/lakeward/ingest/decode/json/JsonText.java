package dev.lakeward.ingest.decode.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.decode.common.Limits;
import dev.lakeward.ingest.decode.common.Payload;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Parses JSON records without rounding a number, replacing a character or picking between two values of one key. */
public final class JsonText {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Limits.NESTING)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            // Python writes NaN and Infinity without quotes.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    /** A number that keeps its spelling, since a BigDecimal has no -0.0 and prints 0.0000001 as 1E-7. */
    private static final class SpelledNumber extends DecimalNode {
        private final String spelling;

        SpelledNumber(BigDecimal value, String spelling) {
            super(value);
            this.spelling = spelling;
        }

        @Override
        public String asText() {
            return spelling;
        }
    }

    private final JsonParser parser;
    private int elements;

    private JsonText(JsonParser parser) {
        this.parser = parser;
    }

    public static JsonNode parse(Payload payload) {
        return payload.parsed() != null ? payload.parsed() : parse(payload.bytes(), payload.from());
    }

    public static JsonNode parse(byte[] bytes, int from) {
        CharBuffer text = decode(bytes, from);
        int start = text.hasRemaining() && text.get(0) == '\uFEFF' ? 1 : 0;
        try (JsonParser parser = FACTORY.createParser(text.array(), start, text.limit() - start)) {
            if (parser.nextToken() == null) {
                throw new BadValue("it is empty, and JSON was expected");
            }
            JsonNode tree = new JsonText(parser).value();
            if (parser.nextToken() != null) {
                throw new BadValue("it is not JSON: more follows its first value");
            }
            return tree;
        } catch (JsonProcessingException e) {
            // ASCII text in a wider encoding is valid UTF-8, with zeros between its characters.
            throw text.chars().anyMatch(unit -> unit == 0) ? notUtf8() : new BadValue("it is not JSON: " + reason(e));
        } catch (IOException | NumberFormatException e) {
            throw new BadValue("it is not JSON: " + Failure.reason(e));
        }
    }

    /** The first of an object's values whose key is wanted, or null. It reads no further, so the rest need not be JSON. */
    public static @Nullable JsonNode firstValue(Payload payload, Predicate<String> isWanted) {
        byte[] bytes = payload.bytes();
        try (JsonParser parser = FACTORY.createParser(bytes, payload.from(), bytes.length - payload.from())) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return null;
            }
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                if (isWanted.test(key)) {
                    return new JsonText(parser).value();
                }
                parser.skipChildren();
            }
            return null;
        } catch (IOException | NumberFormatException e) {
            throw new BadValue("it is not JSON");
        }
    }

    /** Writes a value as compact JSON, with its numbers as they were sent. */
    static String write(JsonNode value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = FACTORY.createGenerator(text)) {
            write(value, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void write(JsonNode value, JsonGenerator out) throws IOException {
        if (value.isObject()) {
            out.writeStartObject();
            for (Map.Entry<String, JsonNode> entry : value.properties()) {
                out.writeFieldName(entry.getKey());
                write(entry.getValue(), out);
            }
            out.writeEndObject();
        } else if (value.isArray()) {
            out.writeStartArray();
            for (JsonNode element : value) {
                write(element, out);
            }
            out.writeEndArray();
        } else if (value.isTextual()) {
            out.writeString(value.textValue());
        } else {
            out.writeRawValue(value.asText());
        }
    }

    /** Jackson's own decoder takes overlong UTF-8, which text in GBK can be by chance, so the JDK's is used. */
    private static CharBuffer decode(byte[] bytes, int from) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, from, bytes.length - from));
        } catch (CharacterCodingException e) {
            throw notUtf8();
        }
    }

    private static BadValue notUtf8() {
        return new BadValue("it is not JSON: the text is not UTF-8 (have its producer write UTF-8)");
    }

    private JsonNode value() throws IOException {
        // A tree takes many times the room of its text.
        if (++elements > Limits.ELEMENTS) {
            throw new BadValue("it has more than the limit of " + Limits.ELEMENTS + " elements");
        }
        return switch (parser.currentToken()) {
            case START_OBJECT -> object();
            case START_ARRAY -> array();
            case VALUE_STRING -> NODES.textNode(parser.getText());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            case VALUE_NUMBER_INT ->
                parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? NODES.numberNode(parser.getBigIntegerValue())
                        : NODES.numberNode(parser.getLongValue());
            case VALUE_NUMBER_FLOAT -> fraction(parser.getText());
            default -> NODES.nullNode();
        };
    }

    private static JsonNode fraction(String spelling) {
        boolean isFinite = Character.isDigit(spelling.charAt(spelling.length() - 1));
        return isFinite ? new SpelledNumber(new BigDecimal(spelling), spelling) : NODES.textNode(spelling);
    }

    private JsonNode object() throws IOException {
        ObjectNode object = NODES.objectNode();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            elements++;
            parser.nextToken();
            if (object.replace(key, value()) != null) {
                throw new BadValue("it is not JSON: Duplicate field " + BadValue.quote(key));
            }
        }
        return object;
    }

    private JsonNode array() throws IOException {
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            array.add(value());
        }
        return array;
    }

    /** Shortens Jackson's message to one line, and drops its advice, which names switches that a user cannot reach. */
    private static String reason(JsonProcessingException e) {
        String line = e.getOriginalMessage().lines().findFirst().orElse("");
        return StringUtils.abbreviate(line.replaceFirst("(: enable `| \\(not recognized).*", ""), 160)
                .replaceAll("\\p{Cntrl}", "?");
    }
}
