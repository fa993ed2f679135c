package dev.lakeward.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeward.testkit.Capture;
import dev.lakeward.testkit.Records;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The topics that the examples read: invented clicks, payments and JSON events, and the captured changes of a MySQL database. */
record Shop(Stage stage) {
    static final int CLICKS = 3000;
    static final int PAYMENTS = 600;
    static final int EVENTS = 300;
    static final int VISITS = 400;
    static final Capture MYSQL = new Capture("mysql");

    private static final long START = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
    private static final String TIME = "ts {'type':'long','logicalType':'timestamp-millis'}";

    /** Clicks gain a field halfway, and one of them is garbage. */
    void fill() {
        Schema click = Records.schema("id long", TIME, "page string");
        Schema referred = Records.schema("id long", TIME, "page string", "referrer string?");
        Schema payment = Records.schema(
                "id long",
                TIME,
                "amount {'type':'bytes','logicalType':'decimal','precision':9,'scale':2}",
                "country string");
        stage.broker().create("clicks", 2);
        stage.broker().create("payments", 1);
        send(
                "clicks",
                2,
                click,
                IntStream.range(0, CLICKS / 2),
                id -> Records.record(click, (long) id, START + id * 86_400L, "/item/" + id % 40));
        stage.broker().send(Stream.of(new ProducerRecord<>("clicks", "not Avro".getBytes(UTF_8))));
        send(
                "clicks",
                2,
                referred,
                IntStream.range(CLICKS / 2, CLICKS),
                id -> Records.record(referred, (long) id, START + id * 86_400L, "/item/" + id % 40, "search"));
        send(
                "payments",
                1,
                payment,
                IntStream.range(0, PAYMENTS),
                id -> Records.record(
                        payment,
                        (long) id,
                        START + id * 60_000L,
                        ByteBuffer.wrap(BigInteger.valueOf(499 + id * 25L).toByteArray()),
                        List.of("DE", "JP", "US").get(id % 3)));
        stage.broker().create("app-events", 1);
        stage.broker()
                .send(IntStream.range(0, EVENTS)
                        .mapToObj(id ->
                                new ProducerRecord<>("app-events", event(id).getBytes(UTF_8))));
        stage.broker().create("site-events", 1);
        stage.broker()
                .send(IntStream.range(0, VISITS)
                        .flatMap(id -> id % 7 == 0 ? IntStream.of(id, id) : IntStream.of(id))
                        .mapToObj(id ->
                                new ProducerRecord<>("site-events", visit(id).getBytes(UTF_8))));

        MYSQL.register(stage.registry(), "");
        MYSQL.tables().forEach(table -> stage.broker().create(table.topic(), 1));
        stage.broker().send(MYSQL.records("", false).stream());
    }

    /** Later events gain a field, one has a word for its number, and the keys of {@code cart} are product ids. */
    private static String event(int id) {
        return "{'id':%d,'at':'%s','user':{'name':'u%d'%s},'qty':%s,'cart':{'%d':1}}"
                .formatted(
                        id,
                        Instant.ofEpochMilli(START + id * 600_000L),
                        id % 7,
                        id < EVENTS / 2 ? "" : ",'plan':'pro'",
                        id == 200 ? "'many'" : "1",
                        70_000 + id)
                .replace('\'', '"');
    }

    /** Of ten events, one is a purchase, two are searches, and the rest are views. */
    private static String visit(int id) {
        String fields =
                switch (id % 10) {
                    case 0 -> "'type':'Purchase','total':%d.5".formatted(id);
                    case 1, 2 -> "'type':'Search','query':'item %d'".formatted(id % 40);
                    default -> "'type':'Page-View','url':'/item/%d'".formatted(id % 40);
                };
        return "{'id':%d,'at':'%s',%s}"
                .formatted(id, Instant.ofEpochMilli(START + id * 30_000L), fields)
                .replace('\'', '"');
    }

    /** What the examples' files and scripts read. */
    Map<String, String> environment(Path lake) {
        return new HashMap<>(Map.of(
                "BROKERS",
                stage.broker().address(),
                "REGISTRY",
                stage.registry().url(),
                "LAKE",
                lake.toString()));
    }

    private void send(String topic, int partitions, Schema schema, IntStream ids, IntFunction<GenericRecord> record) {
        int schemaId = stage.registry().register(topic + "-value", schema);
        stage.broker()
                .send(ids.mapToObj(id -> new ProducerRecord<>(
                        topic, id % partitions, null, Records.framed(schemaId, record.apply(id)))));
    }

    /** Sends the database's orders again for each of these shards, so that all shards have the same keys. */
    void fillShards(List<String> shards) {
        for (String shard : shards) {
            String topic = shard + "." + MYSQL.tables().get(0).topic();
            stage.broker().create(topic, 1);
            stage.broker()
                    .send(MYSQL.records(shard + ".", false).stream()
                            .filter(record -> record.topic().equals(topic)));
        }
    }
}
