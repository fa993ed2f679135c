package dev.lakeward.examples.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lakeward.testkit.Records;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The benchmarks' records. Their values follow from their id and version, so what a table must hold is known without reading it. */
enum Shape {
    AVRO,
    /** As {@link #AVRO}, with every record in one partition, as in a table that keeps up with its topic. */
    ONE_DAY,
    /** As {@link #ONE_DAY}, with the text of a random UUID for the id. */
    ONE_DAY_UUID,
    /** As {@link #ONE_DAY}, with one of 50 names of tables for the status. */
    ROUTED,
    JSON,
    /** The same fields and 30 more of mixed types, in about 1,200 bytes. */
    WIDE_JSON,
    /** The same fields and 30 more, in an update's envelope with both images. */
    DEBEZIUM,
    /** The plain fields, in the envelope of an insert or an update. */
    CDC,
    /** As {@link #CDC}, with the text of a random UUID for the id. */
    CDC_UUID;

    static final int KINDS = 50;

    private static final List<String> FIELDS = List.of(
            "id long",
            "customer int",
            "quantity int",
            "amount double",
            "ts long",
            "city string",
            "status string",
            "note string?",
            "day string");
    private static final List<String> STATUSES = List.of("new", "paid", "shipped", "returned");
    private static final int EXTRA = 30;
    private static final Schema PLAIN = Records.schema(FIELDS.toArray(String[]::new));
    private static final List<String> EVENT_FIELDS =
            List.of("count long", "price double", "flag boolean", "label string", "token string", "page string");
    private static final Schema EVENT = Records.schema(Stream.concat(
                    FIELDS.stream(),
                    IntStream.range(0, EXTRA)
                            .mapToObj(i ->
                                    EVENT_FIELDS.get(i % EVENT_FIELDS.size()).replace(" ", "_" + i + " ") + "?"))
            .toArray(String[]::new));
    private static final Schema WIDE = envelope(Stream.concat(
            FIELDS.stream(), IntStream.range(0, EXTRA).mapToObj(i -> "c" + i + (i % 2 == 0 ? " long?" : " string?"))));
    private static final Schema NARROW = envelope(FIELDS.stream());
    private static final Schema PLAIN_UUID = Records.schema(
            Stream.concat(Stream.of("id string"), FIELDS.stream().skip(1)).toArray(String[]::new));
    private static final Schema NARROW_UUID =
            envelope(Stream.concat(Stream.of("id string"), FIELDS.stream().skip(1)));
    private static final long START_MILLIS = 1_700_000_000_000L;
    private static final long MILLIS_A_VERSION = 1_000_000_000L;

    /** The column {@code ts} of a row's first version is below this. */
    static final long SECOND_VERSIONS_MILLIS = START_MILLIS + MILLIS_A_VERSION;

    /** Spark's xxhash64 begins with this. */
    private static final long SEED = 42;

    Schema schema() {
        return switch (this) {
            case AVRO, ONE_DAY, ROUTED, JSON -> PLAIN;
            case ONE_DAY_UUID -> PLAIN_UUID;
            case WIDE_JSON -> EVENT;
            case DEBEZIUM -> WIDE;
            case CDC -> NARROW;
            case CDC_UUID -> NARROW_UUID;
        };
    }

    boolean hasRandomKeys() {
        return this == CDC_UUID || this == ONE_DAY_UUID;
    }

    boolean isJson() {
        return this == JSON || this == WIDE_JSON;
    }

    List<String> columns() {
        return row().getFields().stream().map(Schema.Field::name).toList();
    }

    /** What its tables need. The mirror of a database table has no partitions, and the others have one for each day. */
    List<String> settings() {
        String byDay = "hoodie.datasource.write.partitionpath.field=day";
        return switch (this) {
            case AVRO, ONE_DAY, ONE_DAY_UUID, ROUTED -> List.of(byDay);
            case JSON, WIDE_JSON -> List.of(byDay, "ingest.source=json");
            // The events have no Kafka key, and come by two partitions.
            case DEBEZIUM ->
                List.of(byDay, "ingest.source=debezium", "ingest.op=insert", "ingest.debezium.repeats=keep");
            case CDC, CDC_UUID -> List.of("ingest.source=debezium", "ingest.key=id");
        };
    }

    @Nullable
    Object[] values(long id, int version) {
        SplittableRandom random = new SplittableRandom(id * 2 + version);
        @Nullable
        Object[] values = {
            hasRandomKeys() ? uuid(id) : id,
            random.nextInt(1_000_000),
            random.nextInt(100),
            random.nextInt(1_000_000) / 100.0,
            START_MILLIS + id + version * MILLIS_A_VERSION,
            "city-" + random.nextInt(5000),
            this == ROUTED ? "bench.kind" + random.nextInt(KINDS) : STATUSES.get(random.nextInt(4)),
            random.nextInt(5) == 0 ? null : Long.toHexString(random.nextLong()),
            "2024-03-0" + (this == ONE_DAY || this == ONE_DAY_UUID || this == ROUTED ? 1 : 1 + id / 2 % 8)
        };
        if (this != DEBEZIUM && this != WIDE_JSON) {
            return values;
        }
        @Nullable Object[] wide = Arrays.copyOf(values, values.length + EXTRA);
        for (int i = 0; i < EXTRA; i++) {
            wide[values.length + i] = this == DEBEZIUM ? columnValue(i, random) : eventValue(i, random);
        }
        return wide;
    }

    byte[] encode(int schemaId, long id, int version, long logPosition) {
        GenericRecord row = Records.record(row(), values(id, version));
        return switch (this) {
            case AVRO, ONE_DAY, ONE_DAY_UUID, ROUTED -> Records.framed(schemaId, row);
            case JSON, WIDE_JSON -> row.toString().getBytes(UTF_8);
            case DEBEZIUM -> event(schemaId, Records.record(row(), values(id, version + 1)), row, logPosition);
            case CDC, CDC_UUID ->
                event(schemaId, version == 0 ? null : Records.record(row(), values(id, version - 1)), row, logPosition);
        };
    }

    /** A hash of the row's cells. It has 32 bits, so that a table's sum does not overflow. */
    long checksum(long id, int version) {
        long hash = SEED;
        for (Object cell : values(id, version)) {
            if (cell instanceof String text) {
                hash = XXH64.hashUTF8String(UTF8String.fromString(text), hash);
            } else if (cell instanceof Double fraction) {
                hash = XXH64.hashLong(Double.doubleToLongBits(fraction), hash);
            } else if (cell instanceof Boolean flag) {
                hash = XXH64.hashInt(flag ? 1 : 0, hash);
            } else if (cell instanceof Number whole) {
                hash = XXH64.hashLong(whole.longValue(), hash);
            }
        }
        return hash >> 32;
    }

    /** The same for a table's row. Inferred whole numbers are all of one type, so an int is hashed as a long. */
    String checksumInSql() {
        return row().getFields().stream()
                .map(field ->
                        field.schema().getType() == Schema.Type.INT ? "bigint(" + field.name() + ")" : field.name())
                .collect(joining(", ", "shiftright(xxhash64(", "), 32)"));
    }

    /** The schema of a table's row, which in a change event lies within the envelope. */
    Schema row() {
        Schema.Field after = schema().getField("after");
        return after == null ? schema() : after.schema().getTypes().get(1);
    }

    private byte[] event(int schemaId, @Nullable GenericRecord before, GenericRecord after, long logPosition) {
        long millis = START_MILLIS + logPosition;
        GenericRecord source = Records.record(
                schema().getField("source").schema(), "3.7.1", "shop", millis, "shop", "bin.000001", logPosition, 0);
        return Records.framed(
                schemaId, Records.record(schema(), before, after, source, before == null ? "c" : "u", millis));
    }

    private static Schema envelope(Stream<String> fields) {
        String value = Records.schema(fields.toArray(String[]::new)).toString().replace("Row", "Value");
        String source = Records.schema(
                        "version string",
                        "name string",
                        "ts_ms long",
                        "db string",
                        "file string",
                        "pos long",
                        "row int")
                .toString()
                .replace("Row", "Source");
        return Records.schema("before " + value + "?", "after Value?", "source " + source, "op string", "ts_ms long");
    }

    private static Object columnValue(int column, SplittableRandom random) {
        if (column % 2 == 0) {
            return random.nextLong(1L << (column + 4));
        }
        return "text-" + random.nextInt(1 << (column / 2));
    }

    /** The cases follow {@link #EVENT_FIELDS}. */
    private static Object eventValue(int field, SplittableRandom random) {
        return switch (field % EVENT_FIELDS.size()) {
            case 0 -> random.nextLong(1L << (field + 16));
            case 1 -> random.nextInt(1_000_000) / 100.0;
            case 2 -> random.nextBoolean();
            case 3 -> "category-" + random.nextInt(10 * field);
            case 4 -> new UUID(random.nextLong(), random.nextLong()).toString();
            default ->
                "https://www.shop.example/catalog/items/" + random.nextInt(100_000) + "?ref=" + random.nextInt(1000);
        };
    }

    private static Object uuid(long id) {
        SplittableRandom random = new SplittableRandom(~id);
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }
}
