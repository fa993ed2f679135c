package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The same events, spread over partitions by chance, sent late and twice, cut into batches in several ways and rewound, give one
 * table in every format, and what a plain model says in every other mode. {@code bin/trial cuts} tries more seeds.
 */
class BatchCutsIT {
    private static final int KEYS = 6;
    private static final int PARTITIONS = 3;

    private final Lake lake = new Lake();
    private final KeyedTopic plain = new KeyedTopic(lake, "plain", PARTITIONS);
    private final KeyedTopic changes = new KeyedTopic(lake, "changes", PARTITIONS);
    private final Map<Integer, String> database = new HashMap<>();
    private final List<String> tables = new ArrayList<>();

    /** The value is null for a delete. */
    private record Event(int number, int partition, int id, String value) {}

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("cuts.seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyTableEqualsTheDatabase(long seed) {
        Random random = new Random(seed);
        for (String format : List.of("iceberg", "hudi")) {
            int limit = format.equals("hudi") ? 1000 : 5 + random.nextInt(10);
            table(format + "_plain", plain, "ingest.format=" + format, "ingest.key=id", "ingest.source.limit=" + limit);
            table(
                    format + "_changes",
                    changes,
                    "ingest.format=" + format,
                    "ingest.source=debezium",
                    "ingest.source.limit=" + limit);
        }
        table("history", changes, "ingest.format=iceberg", "ingest.source=debezium", "ingest.op=history");
        table("soft", plain, "ingest.format=iceberg", "ingest.key=id", "ingest.deletes=soft");
        table(
                "dedup",
                plain,
                "ingest.format=iceberg",
                "ingest.key=id",
                "ingest.op=dedup",
                "ingest.source.limit=" + (5 + random.nextInt(10)));
        table(
                "routed",
                changes,
                "ingest.format=iceberg",
                "ingest.source=debezium",
                "ingest.route.by=int(substr(v, 2)) % 2");
        tables.removeAll(List.of("history", "soft", "dedup", "routed"));

        // One partition at a time is sent and loaded, so that most records come later than newer ones.
        List<Event> history = history(random);
        for (int partition = 0; partition < PARTITIONS; partition++) {
            int only = partition;
            send(history.stream().filter(event -> event.partition() == only).toList(), random);
            lake.run().succeeds();
        }
        assertTablesEqualTheDatabase();

        String point = "," + random.nextInt(PARTITIONS) + ":" + random.nextInt(3);
        lake.run(
                        "rewind",
                        "--tables",
                        lake.name("iceberg_plain") + "," + lake.name("hudi_plain"),
                        "--to",
                        lake.topic("plain") + point)
                .succeeds();
        lake.run(
                        "rewind",
                        "--tables",
                        lake.name("iceberg_changes") + "," + lake.name("hudi_changes"),
                        "--to",
                        lake.topic("changes") + point)
                .succeeds();
        table("plain_at_once", plain, "ingest.format=iceberg", "ingest.key=id");
        table("changes_at_once", changes, "ingest.format=iceberg", "ingest.source=debezium");
        lake.run().succeeds();
        assertTablesEqualTheDatabase();
        assertOtherModesFollow(history);
        assertThat(lake.run("audit", "--json").succeeds().out()).doesNotContainIgnoringCase("partial");
    }

    private void table(String name, KeyedTopic topic, String... settings) {
        tables.add(name);
        lake.table(name, ArrayUtils.add(settings, topic.setting()));
    }

    private List<Event> history(Random random) {
        List<Event> events = new ArrayList<>();
        for (int number = 1; number <= 45; number++) {
            int id = random.nextInt(KEYS);
            boolean deletes = database.containsKey(id) && random.nextInt(3) == 0;
            String value = deletes ? null : "v" + number;
            database.compute(id, (key, old) -> value);
            events.add(new Event(number, random.nextInt(PARTITIONS), id, value));
        }
        return events;
    }

    /** The connector then restarts, and has sent only some of its events again. */
    private void send(List<Event> events, Random random) {
        for (Event event : events) {
            plain.at(event.partition(), 10L * event.number());
            if (event.value() == null) {
                plain.tombstone(event.id());
            } else {
                plain.row(event.id(), event.value());
            }
            sendChange(event, 10L * event.number());
        }
        int first = random.nextInt(events.size());
        events.subList(first, (first + events.size()) / 2).forEach(event -> sendChange(event, 1000L + event.number()));
        plain.send();
        changes.send();
    }

    private void sendChange(Event event, long time) {
        changes.at(event.partition(), time)
                .change(event.value() == null ? 'd' : 'u', event.id(), event.value(), event.number());
    }

    private void assertTablesEqualTheDatabase() {
        List<String> rows = database.entrySet().stream()
                .map(row -> row.getKey() + "|" + row.getValue())
                .toList();
        tables.forEach(
                table -> assertThat(lake.read(table, "id, v")).as(table).containsExactlyInAnyOrderElementsOf(rows));
    }

    private void assertOtherModesFollow(List<Event> history) {
        List<Event> rows =
                history.stream().filter(event -> event.value() != null).toList();
        Function<Event, String> text = event -> event.id() + "|" + event.value();
        Function<Event, String> withEnd =
                event -> text.apply(event) + "|" + event.value().equals(database.get(event.id()));
        Map<Integer, String> last = new HashMap<>();
        rows.forEach(event -> last.put(event.id(), withEnd.apply(event)));
        Map<Integer, String> firstSent = new HashMap<>();
        rows.stream()
                .sorted(Comparator.comparing(Event::partition))
                .forEach(event -> firstSent.putIfAbsent(event.id(), text.apply(event)));

        assertThat(lake.read("history", "id, v, _valid_to IS NULL"))
                .containsExactlyInAnyOrderElementsOf(rows.stream().map(withEnd).toList());
        assertThat(lake.read("soft", "id, v, _deleted_at IS NULL")).containsExactlyInAnyOrderElementsOf(last.values());
        assertThat(lake.read("dedup", "id, v")).containsExactlyInAnyOrderElementsOf(firstSent.values());
        for (int value : List.of(0, 1)) {
            assertThat(lake.read("routed_" + value, "id, v"))
                    .containsExactlyInAnyOrderElementsOf(rows.stream()
                            .filter(event ->
                                    event.number() % 2 == value && event.value().equals(database.get(event.id())))
                            .map(text)
                            .toList());
        }
    }
}
