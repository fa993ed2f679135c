package dev.lakeward.ingest.decode;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.decode.avro.AvroInput;
import dev.lakeward.ingest.decode.common.Limits;
import dev.lakeward.ingest.decode.common.Payload;
import dev.lakeward.ingest.decode.common.SchemaRef;
import dev.lakeward.ingest.decode.common.UnknownSchema;
import dev.lakeward.ingest.decode.common.WriterSchema;
import dev.lakeward.ingest.decode.json.JsonText;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RecordMark;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaText;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds each record's own schema, by Confluent's wire format or the schema embedded in it, and reads the record. Each
 * task has its own decoder.
 */
public final class RecordDecoder {
    private static final int ID_FRAME = 5;
    private static final int GUID_FRAME = 17;
    private static final Pattern NULL_PAYLOAD = Pattern.compile("\"payload\"\\s*:\\s*null\\s*}\\s*$");
    private static final Pattern CONNECT_TYPE =
            Pattern.compile("int(8|16|32|64)|float|double|boolean|string|bytes|array|map");

    /** A row in its writer's columns. */
    @SuppressWarnings("ArrayRecordComponent") // Handed on to the next stage, not shared.
    public record Decoded(WriterSchema schema, Object[] values) {}

    /**
     * A Kafka key.
     *
     * @param isTyped whether it named its schema. If not, every field is text.
     */
    @SuppressWarnings("ArrayRecordComponent") // Handed on to the next stage, not shared.
    public record Key(WriterSchema schema, Object[] values, boolean isTyped) {
        /** The name of the only field of a key that is a lone value. */
        public static final String BARE = "value";
    }

    private final KnownSchemas known;
    private final DecodeConfig config;
    private final Map<SchemaRef, WriterSchema> compiled = new HashMap<>();
    private final Map<JsonNode, SchemaRef> embedded = new HashMap<>();
    private @Nullable WriterSchema configured;
    private @Nullable WriterSchema loaded;
    private int lastId;
    private @Nullable WriterSchema lastSchema;

    public RecordDecoder(KnownSchemas known) {
        this.known = known;
        this.config = known.config();
    }

    /**
     * Reads the value, which must not be null.
     *
     * @throws UnknownSchema where the driver must look its schema up first
     * @throws BadValue where it can never be read
     */
    public Decoded value(KafkaRecord record) {
        if (record.mark() instanceof RecordMark.Loaded row) {
            loaded = loaded != null ? loaded : schema(SchemaRef.LOADED);
            return read(loaded, Payload.ofLoaded(row.values()));
        }
        byte[] bytes = requireNonNull(record.value());
        Optional<SchemaRef> named = inApicurioHeaders(record, false);
        if (named.isPresent()) {
            return readApicurio(named.get(), bytes, 0);
        }
        try {
            return decode(bytes, record.lastHeader("__value_schema_id"), false);
        } catch (BadValue e) {
            throw ForeignFrames.explain(bytes, e);
        }
    }

    /** Whether the record has a value. Connect's JSON converter writes a null that has a schema as a null payload. */
    public boolean hasValue(KafkaRecord record) {
        byte[] bytes = record.value();
        if (bytes == null) {
            return record.mark() instanceof RecordMark.Loaded;
        }
        boolean mayBeJson = config.source() == DecodeConfig.Source.JSON || config.isDebezium();
        int tail = Math.min(bytes.length, 40);
        // The converter writes the payload last, so a look at the end spares other records a second parse.
        if (!mayBeJson
                || bytes.length > config.maxRecordSize()
                || frameLength(bytes) > 0
                || !endsLikeNull(bytes)
                || !NULL_PAYLOAD
                        .matcher(new String(bytes, bytes.length - tail, tail, StandardCharsets.ISO_8859_1))
                        .find()) {
            return true;
        }
        JsonNode json = JsonText.parse(bytes, 0);
        return !((embedsSchema(json) || embedsNoSchema(json))
                && json.get("payload").isNull());
    }

    /** Whether the last byte before any closing braces and white space is the last letter of null. */
    private static boolean endsLikeNull(byte[] bytes) {
        int last = bytes.length - 1;
        while (last >= 0 && (bytes[last] == '}' || Character.isWhitespace(bytes[last]))) {
            last--;
        }
        return last >= 0 && bytes[last] == 'l';
    }

    /** Connect's JSON converter wraps a value that has no schema all the same. */
    private static boolean embedsNoSchema(JsonNode json) {
        return json.size() == 2 && json.has("payload") && json.path("schema").isNull();
    }

    /** Reads such a value by the configured schema, or else as JSON text. A schema may also describe the wrapper itself. */
    private Decoded schemaless(byte[] bytes, JsonNode json) {
        boolean isConfigured = config.isDebezium() || known.texts().containsKey(SchemaRef.CONFIGURED);
        WriterSchema schema = schema(isConfigured ? SchemaRef.CONFIGURED : SchemaRef.SCHEMALESS);
        boolean listsWrapper =
                Names.indexOf(schema.type(), "schema") >= 0 && Names.indexOf(schema.type(), "payload") >= 0;
        return read(schema, new Payload(bytes, 0, listsWrapper ? json : json.get("payload")));
    }

    private static boolean embedsSchema(JsonNode json) {
        JsonNode schema = json.path("schema");
        String type = schema.path("type").asText();
        return json.size() == 2
                && json.has("payload")
                && (type.equals("struct")
                        || (schema.path("optional").isBoolean()
                                && CONNECT_TYPE.matcher(type).matches()));
    }

    /**
     * Reads the key, if there is one.
     *
     * @throws UnknownSchema where the driver must look its schema up first
     * @throws BadValue where it can never be read
     */
    public Optional<Key> key(KafkaRecord record) {
        byte[] bytes = record.key();
        if (bytes == null) {
            return Optional.empty();
        }
        Optional<SchemaRef> named = inApicurioHeaders(record, true);
        if (named.isPresent()) {
            Decoded key = readApicurio(named.get(), bytes, 0);
            return Optional.of(new Key(key.schema(), key.values(), true));
        }
        byte[] header = record.lastHeader("__key_schema_id");
        boolean isFramed = header != null || frameLength(bytes) > 0;
        Optional<byte[]> plain = isFramed ? Optional.empty() : PlainKeys.withSchema(bytes);
        Decoded key = plain.isPresent()
                ? readEmbedded(plain.get(), JsonText.parse(plain.get(), 0), true)
                : decode(bytes, header, true);
        return Optional.of(new Key(key.schema(), key.values(), plain.isEmpty()));
    }

    /** Plain JSON needs no id to be read, and is read with the configured schema whatever its headers say. */
    private Optional<SchemaRef> inApicurioHeaders(KafkaRecord record, boolean key) {
        boolean needsId = config.framed() && config.source() != DecodeConfig.Source.JSON;
        return needsId ? ForeignFrames.inHeaders(record, key) : Optional.empty();
    }

    private Decoded readApicurio(SchemaRef ref, byte[] bytes, int from) {
        requireAllowedSize(bytes);
        if (config.source() == DecodeConfig.Source.PROTOBUF || text(ref).language() == SchemaText.Language.PROTOBUF) {
            throw new BadValue(
                    "it is Protobuf in Apicurio's framing, which Lakeward reads only for Avro and JSON (have the producer use Confluent's serializer)");
        }
        return read(schema(ref), new Payload(bytes, from, null));
    }

    /** A frame that starts with five zero bytes is Apicurio's, unless the registry has a schema with the id 0. */
    private Optional<SchemaRef> inLongFrame(byte[] bytes, boolean key) {
        return ForeignFrames.inLongFrame(bytes, key).filter(ref -> {
            SchemaRef zero = new SchemaRef(SchemaRef.Kind.ID, "0", key, List.of());
            return known.texts().containsKey(ref) || known.unusable().containsKey(zero);
        });
    }

    private void requireAllowedSize(byte[] bytes) {
        if (bytes.length > config.maxRecordSize()) {
            throw new BadValue(
                    "its " + bytes.length + " bytes pass ingest.max.record.size, which is " + config.maxRecordSize());
        }
    }

    private Decoded decode(byte[] bytes, byte @Nullable [] header, boolean key) {
        requireAllowedSize(bytes);
        boolean mayBeJson = config.source() == DecodeConfig.Source.JSON || config.isDebezium();
        if (header != null && (config.framed() || mayBeJson)) {
            return framed(header, bytes, key);
        }
        // JSON text never starts with a magic byte, so each JSON record shows whether it has a frame.
        boolean startsWithFrame = mayBeJson ? frameLength(bytes) > 0 : config.framed();
        if (startsWithFrame) {
            Optional<SchemaRef> named = inLongFrame(bytes, key);
            return named.isPresent()
                    ? readApicurio(named.get(), bytes, ForeignFrames.LONG_FRAME)
                    : framed(bytes, bytes, key);
        }
        JsonNode json =
                mayBeJson && (key || config.isDebezium() || mayBeWrapped(bytes)) ? JsonText.parse(bytes, 0) : null;
        if (json != null && embedsSchema(json)) {
            return readEmbedded(bytes, json, key);
        }
        if (key) {
            throw new BadValue("the key names no schema");
        }
        if (json != null && embedsNoSchema(json)) {
            return schemaless(bytes, json);
        }
        if (configured == null) {
            configured = schema(SchemaRef.CONFIGURED);
        }
        return read(configured, new Payload(bytes, 0, json));
    }

    /** Connect's wrapper has only the keys schema and payload, so most records show by their first key that they are none. */
    private static boolean mayBeWrapped(byte[] json) {
        int at = 0;
        while (at < json.length && (json[at] == '{' || Character.isWhitespace(json[at]))) {
            at++;
        }
        String start =
                new String(json, at, Math.min("\"payload\"".length(), json.length - at), StandardCharsets.ISO_8859_1);
        return !start.startsWith("\"")
                || start.contains("\\")
                || start.startsWith("\"schema\"")
                || start.equals("\"payload\"");
    }

    private Decoded readEmbedded(byte[] bytes, JsonNode json, boolean key) {
        if (embedded.size() > 1000) {
            embedded.clear();
        }
        SchemaRef ref = embedded.computeIfAbsent(
                json.get("schema"),
                schema -> new SchemaRef(SchemaRef.Kind.EMBEDDED, schema.toString(), key, List.of()));
        return read(schema(ref), new Payload(bytes, 0, json.get("payload")));
    }

    /** Returns the length of the magic byte and the schema's id or GUID, or 0 if the bytes start with neither. */
    private static int frameLength(byte[] frame) {
        if (frame.length >= ID_FRAME && frame[0] == 0) {
            return ID_FRAME;
        }
        if (frame.length >= GUID_FRAME && frame[0] == 1) {
            return GUID_FRAME;
        }
        return 0;
    }

    /**
     * Reads a record whose frame names its schema. The frame is either a Kafka header's value or the same array as
     * {@code bytes}, in which case the payload follows it.
     */
    private Decoded framed(byte[] frame, byte[] bytes, boolean key) {
        int length = frameLength(frame);
        if (length == 0) {
            throw new BadValue(
                    "it does not start with the registry's frame, a zero byte and a schema id (if all records are like it, check ingest.source and ingest.source.framing)");
        }
        ByteBuffer id = ByteBuffer.wrap(frame);
        boolean plainId = length == ID_FRAME && !key;
        if (plainId && lastSchema != null && id.getInt(1) == lastId) {
            return read(lastSchema, new Payload(bytes, frame == bytes ? length : 0, null));
        }
        SchemaRef ref = length == ID_FRAME
                ? new SchemaRef(SchemaRef.Kind.ID, Integer.toString(id.getInt(1)), key, List.of())
                : new SchemaRef(SchemaRef.Kind.GUID, new UUID(id.getLong(1), id.getLong(9)).toString(), key, List.of());
        if (text(ref).language() == SchemaText.Language.PROTOBUF) {
            AvroInput indexes = new AvroInput(frame, length);
            ref = ref.withMessage(messageIndexes(indexes));
            length = indexes.position();
        } else if (!key && SchemaCompiler.splitsUnion(text(ref), config)) {
            AvroInput branch = new AvroInput(bytes, frame == bytes ? length : 0);
            SchemaRef ofBranch = ref.withMessage(List.of(branch.readInt()));
            return read(schema(ofBranch), new Payload(bytes, branch.position(), null));
        } else if (plainId) {
            lastSchema = schema(ref);
            lastId = id.getInt(1);
        }
        return read(schema(ref), new Payload(bytes, frame == bytes ? length : 0, null));
    }

    /**
     * Reads the indexes that pick a Protobuf message. They are zigzag varints, as Avro's numbers are, and an empty list
     * means the first message.
     */
    private static List<Integer> messageIndexes(AvroInput in) {
        int count = in.readChoice(Limits.NESTING);
        return count == 0
                ? List.of(0)
                : IntStream.range(0, count).mapToObj(unused -> in.readInt()).toList();
    }

    private static Decoded read(WriterSchema schema, Payload payload) {
        return new Decoded(schema, schema.reader().read(payload));
    }

    private WriterSchema schema(SchemaRef ref) {
        return compiled.computeIfAbsent(ref, unused -> known.compile(ref, text(ref)));
    }

    private SchemaText text(SchemaRef ref) {
        SchemaText text = known.texts().get(ref);
        if (text == null) {
            String problem = known.unusable().get(ref);
            throw problem == null ? new UnknownSchema(ref) : new BadValue(problem);
        }
        return text;
    }
}
