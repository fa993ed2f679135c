package dev.lakeward.ingest.mode;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeward.ingest.config.DebeziumConfig;
import dev.lakeward.ingest.position.LogPosition;
import dev.lakeward.ingest.position.Truncation;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.sink.KeyRules;
import dev.lakeward.ingest.source.Doubts;
import dev.lakeward.ingest.source.debezium.merge.ChangeSequencer;
import dev.lakeward.ingest.source.debezium.merge.MergeMode;
import dev.lakeward.ingest.source.debezium.merge.MergeRules;
import dev.lakeward.ingest.source.debezium.merge.Precedence;
import dev.lakeward.ingest.source.debezium.merge.SourceEvents;
import dev.lakeward.ingest.source.plain.RowSequencer;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** However a table's changes are spread over Kafka partitions, sent again, read out of step, rewound and cut into batches, its versions are those of the source. */
class VersionProperties {
    private static final String TOAST = "__debezium_unavailable_value";
    private static final StructType PLAIN = StructType.fromDDL("id int, body string, seen bigint");
    private static final StructType CHANGES = PLAIN.add(ChangeColumns.OPERATION, "string")
            .add(ChangeColumns.LSN, "bigint")
            .add(ChangeColumns.MADE_AT, "bigint");

    /** A tombstone has the operation x. */
    private record Event(char operation, int id, String body, long time, int partition, long offset) {}

    private final SourceTable source = new SourceTable();
    private final List<Event> topic = new ArrayList<>();
    private final Map<Integer, Long> awaited = new HashMap<>();
    private List<Truncation> truncations = List.of();
    private VersionedTable history;
    private VersionedTable soft;

    @Property(tries = 300, seed = "1")
    void debeziumsChangesInTheirOrder(@ForAll long seed) {
        Random random = new Random(seed);
        VersionProperties run = start(CHANGES);
        run.play(random, true, true);
        int sentOnce = run.topic.size();
        run.sendSomeAgain(random);
        run.read(run.topic, random, run::applyChanges);
        run.source.assertIsIn(run.history, run.soft);
        run.read(
                run.topic.stream()
                        .skip(random.nextInt(sentOnce))
                        .dropWhile(event -> event.operation() == 'x')
                        .toList(),
                random,
                run::applyChanges);
        run.source.assertIsIn(run.history, run.soft);
    }

    @Property(tries = 300, seed = "2")
    void debeziumsChangesOutOfStep(@ForAll long seed) {
        Random random = new Random(seed);
        VersionProperties run = start(CHANGES);
        run.play(random, true, false);
        run.read(outOfStep(run.topic, random), random, run::applyChanges);
        run.source.assertIsIn(run.history, run.soft);
    }

    @Property(tries = 300, seed = "3")
    void plainRowsOutOfStepAndRewound(@ForAll long seed) {
        Random random = new Random(seed);
        VersionProperties run = start(PLAIN);
        run.play(random, false, false);
        for (int pass = 0; pass < 2; pass++) {
            run.read(outOfStep(run.topic, random), random, batch -> run.applyRows(batch, new StructType()));
            run.source.assertIsIn(run.history, run.soft);
        }
    }

    @Property(tries = 100, seed = "4")
    void rankedRowsInAnyOrder(@ForAll long seed) {
        Random random = new Random(seed);
        VersionProperties run = start(PLAIN);
        List<Long> times = LongStream.rangeClosed(1, 40).boxed().collect(toCollection(ArrayList::new));
        times.forEach(time -> run.source.put((int) (time % 3), "v" + time, time));
        Collections.shuffle(times, random);
        times.forEach(time -> run.send('u', (int) (time % 3), "v" + time, time, 0));
        run.read(run.topic, random, batch -> run.applyRows(batch, StructType.fromDDL("at timestamp")));
        run.source.assertIsIn(run.history, run.soft);
    }

    @Property(tries = 200, seed = "5")
    void rankedRowsThatOftenChangeNothing(@ForAll long seed) {
        Random random = new Random(seed);
        VersionProperties run = start(PLAIN);
        List<String> bodies =
                random.ints(30, 0, 4).mapToObj(dice -> dice == 0 ? "a" : "b").toList();
        List<Integer> times = IntStream.range(0, 30).boxed().collect(toCollection(ArrayList::new));
        Collections.shuffle(times, random);
        times.forEach(time -> run.send('u', 1, bodies.get(time), time + 1, 0));

        run.read(run.topic, random, batch -> run.applyRows(batch, StructType.fromDDL("at timestamp")));
        List<String> versions = IntStream.range(0, 30)
                .filter(time -> time == 0 || !bodies.get(time).equals(bodies.get(time - 1)))
                .mapToObj(time -> bodies.get(time) + "|" + (time + 1) * 1000)
                .toList();
        assertThat(run.history.select(List.of("body", "_valid_from"))).containsExactlyInAnyOrderElementsOf(versions);
    }

    @Example
    void aLateChangeAmongForgottenEventsStopsTheTable() {
        VersionProperties run = start(PLAIN);
        StructType rank = StructType.fromDDL("at timestamp");
        LongStream.rangeClosed(1, 100).forEach(time -> run.send('u', 1, "same", time * 10, 0));
        run.applyRows(run.topic, rank);
        run.applyRows(run.topic, rank);
        run.applyRows(List.of(new Event('u', 1, "early", 5, 0, 100), new Event('u', 1, "late", 985, 0, 101)), rank);
        assertThat(run.history.select(List.of("body", "_valid_from")))
                .containsExactlyInAnyOrder("early|5000", "same|10000", "late|985000", "same|990000");

        run.applyRows(List.of(new Event('u', 1, "second", 15, 0, 102)), rank);
        assertThatThrownBy(() -> run.applyRows(List.of(new Event('u', 1, "later", 55, 0, 103)), rank))
                .hasMessageContainingAll("offset 103", "changed nothing");
    }

    private static VersionProperties start(StructType fields) {
        VersionProperties run = new VersionProperties();
        run.history = new VersionedTable(new History(List.of("seen")), fields);
        run.soft = new VersionedTable(new SoftDeletes(), fields);
        return run;
    }

    /** Halfway the topic gains partitions, so that keys move. What leans on the change before it needs a topic that is read in order. */
    private void play(Random random, boolean isDebezium, boolean isReadInOrder) {
        for (long time = 1; time <= 60; time++) {
            int id = random.nextInt(6);
            int partition = id % (time > 30 ? 3 : 2);
            int dice = random.nextInt(30);
            String body = source.bodyOf(id);
            if (dice == 0 && isReadInOrder) {
                source.truncate(time);
                send('t', -1, null, time, 0);
            } else if (body != null && dice < 8) {
                source.delete(id, time);
                if (isDebezium) {
                    send('d', id, null, time, partition);
                }
                send('x', id, null, time, partition);
            } else if (body != null && dice < 16 && isReadInOrder) {
                source.put(id, body, time);
                send('u', id, dice < 12 ? TOAST : body, time, partition);
            } else {
                source.put(id, "v" + time, time);
                send(body == null ? 'c' : 'u', id, "v" + time, time, partition);
            }
        }
    }

    /** The connector restarts, and has sent only some of the events since the topic grew again. */
    private void sendSomeAgain(Random random) {
        List<Event> late = topic.stream().filter(event -> event.time() > 30).toList();
        int first = random.nextInt(late.size());
        late.subList(first, first + random.nextInt(late.size() - first)).stream()
                .dropWhile(event -> event.operation() == 'x')
                .forEach(event -> send(event.operation(), event.id(), event.body(), event.time(), event.partition()));
    }

    private void send(char operation, int id, String body, long time, int partition) {
        topic.add(new Event(
                operation,
                id,
                body,
                time,
                partition,
                topic.stream().filter(event -> event.partition() == partition).count()));
    }

    private static List<Event> outOfStep(List<Event> topic, Random random) {
        List<Deque<Event>> partitions = new ArrayList<>(topic.stream()
                .collect(groupingBy(Event::partition, TreeMap::new, toCollection(ArrayDeque::new)))
                .values());
        List<Event> events = new ArrayList<>();
        while (!partitions.isEmpty()) {
            Deque<Event> next = partitions.get(random.nextInt(partitions.size()));
            for (int count = 1 + random.nextInt(20); count > 0 && !next.isEmpty(); count--) {
                events.add(next.remove());
            }
            partitions.removeIf(Deque::isEmpty);
        }
        return events;
    }

    private void read(List<Event> events, Random random, Consumer<List<Event>> apply) {
        ListUtils.partition(events, 1 + random.nextInt(25)).forEach(apply);
    }

    private void applyChanges(List<Event> batch) {
        List<Truncation> fresh = batch.stream()
                .filter(event -> event.operation() == 't')
                .map(event -> new Truncation(
                        "t",
                        event.partition(),
                        event.offset(),
                        new LogPosition(0, event.time(), 0, event.time()),
                        false,
                        event.time()))
                .toList();
        SourceEvents events = new SourceEvents(
                        truncations, List.of(), List.of(), false, false, Map.copyOf(awaited), Set.of())
                .with(fresh);
        for (VersionedTable table : List.of(history, soft)) {
            MergeRules rules = new MergeRules(
                    table.columns,
                    List.of("id"),
                    List.of("id"),
                    DebeziumConfig.DEFAULT,
                    events,
                    MergeMode.WITH_CHANGED_ROWS,
                    Precedence.OFFSET,
                    Doubts.IGNORED);
            table.apply(
                    batch.stream()
                            .filter(event -> event.operation() != 't')
                            .map(event -> changeOf(event, table))
                            .toList(),
                    new ChangeSequencer(rules, Map.of()),
                    events.truncates());
        }
        truncations = Truncation.lastOfEach(truncations, fresh);
        batch.stream()
                .filter(event -> event.operation() == 'd')
                .forEach(event -> awaited.put(event.partition(), event.offset() + 1));
    }

    private static Object[] changeOf(Event event, VersionedTable table) {
        Long position = event.operation() == 'x' ? null : event.time();
        return table.rowOf(
                event.partition(),
                event.offset(),
                event.time(),
                event.id(),
                UTF8String.fromString(event.body()),
                event.time(),
                UTF8String.fromString(position == null ? "d" : "" + event.operation()),
                position,
                position);
    }

    private void applyRows(List<Event> batch, StructType rank) {
        for (VersionedTable table : List.of(history, soft)) {
            List<Object[]> rows = new ArrayList<>();
            for (Event event : batch) {
                Object[] row = table.rowOf(
                        event.partition(),
                        event.offset(),
                        rank.isEmpty() ? event.time() : 0,
                        event.id(),
                        UTF8String.fromString(event.body()),
                        event.time());
                row[row.length - 1] = new GenericInternalRow(new Object[] {event.time() * 1000});
                if (event.operation() == 'x') {
                    RowLayout.of(table.columns).setRemoval(row, RowLayout.Removal.TOMBSTONE);
                }
                rows.add(row);
            }
            table.apply(
                    rows,
                    new RowSequencer(table.columns, rank, KeyRules.rankedBy(List.of()), Map.of(), ZoneOffset.UTC),
                    false);
        }
    }
}
