package dev.lakeward.examples.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lakeward.testkit.Records;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The benchmarks' records. Their values follow from their id and version, so what a table must hold is known without reading it. */
enum Shape {
    AVRO,
    JSON,
    /** The same fields and 30 more, in an update's envelope with both images. */
    DEBEZIUM;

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
    private static final Schema WIDE = Records.parse(Records.schema(Stream.concat(
                            FIELDS.stream(),
                            IntStream.range(0, EXTRA).mapToObj(i -> "c" + i + (i % 2 == 0 ? " long?" : " string?")))
                    .toArray(String[]::new))
            .toString()
            .replace("Row", "Value"));
    private static final Schema SOURCE = Records.parse(Records.schema(
                    "version string", "name string", "ts_ms long", "db string", "file string", "pos long", "row int")
            .toString()
            .replace("Row", "Source"));
    private static final Schema ENVELOPE =
            Records.schema("before " + WIDE + "?", "after Value?", "source " + SOURCE, "op string", "ts_ms long");

    Schema schema() {
        return this == DEBEZIUM ? ENVELOPE : PLAIN;
    }

    List<String> columns() {
        return (this == DEBEZIUM ? WIDE : PLAIN)
                .getFields().stream().map(Schema.Field::name).toList();
    }

    @Nullable
    Object[] values(long id, int version) {
        SplittableRandom random = new SplittableRandom(id * 2 + version);
        @Nullable
        Object[] values = {
            id,
            random.nextInt(1_000_000),
            random.nextInt(100),
            random.nextInt(1_000_000) / 100.0,
            1_700_000_000_000L + id + version * 1_000_000_000L,
            "city-" + random.nextInt(5000),
            STATUSES.get(random.nextInt(4)),
            random.nextInt(5) == 0 ? null : Long.toHexString(random.nextLong()),
            "2024-03-0" + (1 + id / 2 % 8)
        };
        return this != DEBEZIUM
                ? values
                : Stream.concat(
                                Arrays.stream(values),
                                IntStream.range(0, EXTRA)
                                        .mapToObj(i -> i % 2 == 0
                                                ? (Object) random.nextLong(1L << (i + 4))
                                                : "text-" + random.nextInt(1 << (i / 2))))
                        .toArray();
    }

    byte[] encode(int schemaId, long id, int version) {
        return switch (this) {
            case AVRO -> Records.framed(schemaId, Records.record(PLAIN, values(id, version)));
            case JSON -> Records.record(PLAIN, values(id, version)).toString().getBytes(UTF_8);
            case DEBEZIUM ->
                Records.framed(
                        schemaId,
                        Records.record(
                                ENVELOPE,
                                Records.record(WIDE, values(id, version + 1)),
                                Records.record(WIDE, values(id, version)),
                                Records.record(SOURCE, "3.7.1", "shop", id, "shop", "bin.000001", id, 0),
                                "u",
                                id));
        };
    }

    /** The CRC-32 of the row's cells that are not null, joined by |. */
    long checksum(long id, int version) {
        CRC32 crc = new CRC32();
        crc.update(Arrays.stream(values(id, version))
                .filter(Objects::nonNull)
                .map(String::valueOf)
                .collect(joining("|"))
                .getBytes(UTF_8));
        return crc.getValue();
    }
}
