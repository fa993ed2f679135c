package dev.lakeward.ingest.cli;

import dev.lakeward.testkit.Records;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.avro.Schema;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Sends Debezium's MySQL events for one table, whose first column is its key. */
final class Changes {
    private static final Schema SOURCE =
            Records.parse(Records.schema("name string", "ts_ms long", "file string", "pos long", "row int")
                    .toString()
                    .replace("Row", "Source"));

    private final Lake lake;
    private final String table;
    private final List<ProducerRecord<byte[], byte[]>> unsent = new ArrayList<>();
    private final Schema key;
    private final int keyId;
    private Schema row;
    private int file = 7;
    private long position;
    private long clock = 1_700_000_000_000L;
    private @Nullable Integer partition;

    Changes(Lake lake, String table, String... fields) {
        this.lake = lake;
        this.table = table;
        this.row = Records.schema(fields);
        this.key = Records.schema(fields[0]);
        this.keyId = Stack.REGISTRY.register(lake.topic(table) + "-key", key);
    }

    Changes alter(String... fields) {
        row = Records.schema(fields);
        return this;
    }

    /** The next event has this place in the binlog. */
    Changes at(int nextFile, long nextPosition) {
        clock += nextFile == file ? 0 : 1000;
        file = nextFile;
        position = nextPosition - 1;
        return this;
    }

    Changes after(Duration time) {
        clock += time.toMillis();
        return this;
    }

    /** Sets the source's clock to the real time. */
    Changes toNow() {
        clock = System.currentTimeMillis();
        return this;
    }

    Changes toPartition(int number) {
        partition = number;
        return this;
    }

    /** The last column declares this default. */
    Changes withDefault(int value) {
        row = Records.parse(row.toString().replaceFirst("(,\"default\":\\d+)?}]}$", ",\"default\":" + value + "}]}"));
        return this;
    }

    Changes create(Object... values) {
        return event("c", null, values);
    }

    Changes update(Object... values) {
        return event("u", null, values);
    }

    Changes delete(Object... values) {
        return event("d", values, null).tombstone(values[0]);
    }

    Changes truncate() {
        return event("t", null, null);
    }

    Changes tombstone(Object id) {
        return add(id, null);
    }

    Changes event(String operation, Object[] before, Object[] after) {
        Schema envelope = Records.parse(Records.schema(
                        "before " + row.toString().replace("\"Row\"", "\"Value\"") + "?",
                        "after Value?",
                        "source " + SOURCE,
                        "op string",
                        "ts_ms long")
                .toString());
        Schema image = envelope.getField("after").schema().getTypes().get(1);
        return add(
                after != null ? after[0] : before != null ? before[0] : null,
                lake.avro(
                        table,
                        envelope,
                        before == null ? null : Records.record(image, before),
                        after == null ? null : Records.record(image, after),
                        Records.record(
                                SOURCE, "server", clock, String.format(Locale.ROOT, "bin.%06d", file), ++position, 0),
                        operation,
                        clock));
    }

    Changes add(Object id, byte[] value) {
        unsent.add(new ProducerRecord<>(
                lake.topic(table),
                partition,
                id == null ? null : Records.framed(keyId, Records.record(key, id)),
                value));
        return this;
    }

    Changes send() {
        Stack.BROKER.send(unsent.stream());
        unsent.clear();
        return this;
    }

    /** Sends what is waiting, and runs the job as one batch. */
    Changes load() {
        send();
        lake.run().succeeds();
        return this;
    }
}
