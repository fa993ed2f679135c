package dev.lakeward.ingest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** One table of {@link ChaosTraffic}: its settings, the records that it is sent, and a plain map of the rows that they leave. */
final class ChaosTable {
    enum Source {
        /** Each record has an id of its own. */
        EVENTS,
        /** Rows and tombstones of a few keys. */
        KEYED_ROWS,
        /** Debezium's inserts, updates and deletes of a few keys. */
        CHANGES
    }

    /** @param takesPoison whether bad records are sent, and set aside. Other tables have the default error policy. */
    record Kind(Source source, boolean takesPoison, String settings) {
        boolean has(String setting) {
            return settings.contains(setting);
        }
    }

    /** Two of the three parts get a table of their own. A row moves between them when its part changes. */
    static final String ROUTING = "ingest.route.by=nullif(part, 'p2')";

    /** A first load of rows that no record changes, of which retention removes every second. */
    static final String LOADING = "ingest.retention=30d\ningest.retention.time=at";

    private static final int KEYS = 40;
    private static final int LOADED_KEYS = 200;

    final String name;
    private final Lake lake;
    private final Kind kind;
    private final String firstLoad;
    private final @Nullable Changes changes;
    private final @Nullable ChaosSource database;
    private final Map<Integer, String> rows = new HashMap<>();

    /** The rows that were replaced or deleted, oldest first. */
    private final List<String> ended = new ArrayList<>();

    private final List<String> poison = new ArrayList<>();

    /** The names that {@link Lake} takes. */
    private final List<String> topics = new CopyOnWriteArrayList<>();

    private long lastTimestamp;
    private int alterations;
    private @Nullable Runnable sendLastAgain;

    ChaosTable(Lake lake, String name, Kind kind) {
        this.lake = lake;
        this.name = name;
        this.kind = kind;
        topics.add(name);
        this.firstLoad = kind.has(LOADING)
                ? Exports.parquet(
                        lake,
                        "SELECT int(id) AS id, 'p0' AS part, 'loaded' AS f0, now() - make_interval(0, 0, 0, id % 2 * 60) AS at FROM range("
                                + KEYS + ", " + LOADED_KEYS + ")",
                        8)
                : "";
        IntStream.range(KEYS, firstLoad.isEmpty() ? 0 : LOADED_KEYS)
                .filter(id -> id % 2 == 0)
                .forEach(id -> rows.put(id, id + "|p0|loaded"));
        lake.partitions(name, 2).table(name, settings(topics));
        database = mayBeHeldAgainstItsSource() ? new ChaosSource(lake, name) : null;
        if (kind.source() == Source.CHANGES) {
            changes = new Changes(lake, name, fields(1));
        } else {
            changes = null;
            lake.id(name, Records.schema(fields(1)));
        }
    }

    /** The table itself, and those that its records are routed to. */
    List<String> names() {
        return kind.has(ROUTING) ? List.of(name, name + "_p0", name + "_p1") : List.of(name);
    }

    boolean isIceberg() {
        return kind.has("iceberg");
    }

    boolean isDelta() {
        return kind.has("delta");
    }

    /** A second topic of Debezium's would be another shard, whose ids are other keys. */
    boolean mayHaveMoreTopics() {
        return kind.source() != Source.CHANGES;
    }

    void joinTopic() {
        String topic = name + "_" + topics.size();
        lake.partitions(topic, 2)
                .write(lake.db + "_" + name + "_config.properties", settings(ListUtils.union(topics, List.of(topic))));
        topics.add(topic);
    }

    /** No later record has the id of an event, so it is plain what a purge leaves. */
    boolean mayBePurged() {
        return kind.source() == Source.EVENTS && !kind.has("hudi");
    }

    /** Returns its id. */
    synchronized int forgetOldestRow() {
        int id = Collections.min(rows.keySet());
        rows.remove(id);
        return id;
    }

    boolean mayBeHeldAgainstItsSource() {
        return kind.source() == Source.CHANGES && !kind.has("hudi") && !kind.has(ROUTING);
    }

    void auditAgainstSource() {
        database.assertAuditFindsOnlyTheUntoldRow();
    }

    void changeProperty() {
        alterations++;
        lake.write(lake.db + "_" + name + "_config.properties", settings(topics));
    }

    /** Sends the record of this number, when the newest schema has so many further fields. */
    synchronized void send(int number, int fields, Random random) {
        int id = kind.source() == Source.EVENTS ? number : random.nextInt(KEYS);
        String topic = topics.get(random.nextInt(topics.size()));
        int partition = random.nextInt(2);
        if (kind.takesPoison() && random.nextInt(50) == 0) {
            poison.add("junk " + number);
            lake.sendText(topic, "junk " + number);
            return;
        }

        if (kind.has("dedup") && sendLastAgain != null && random.nextInt(4) == 0) {
            sendLastAgain.run();
            return;
        }

        // Some producers lag one schema behind, which a database cannot.
        int width = changes == null ? Math.max(1, fields - random.nextInt(2)) : fields;
        List<String> extra =
                IntStream.range(0, width).mapToObj(i -> "v" + number + "." + i).toList();
        String part = "p" + random.nextInt(3);
        Object[] row = Stream.concat(Stream.of(id, part), extra.stream()).toArray();
        boolean existed = rows.containsKey(id);
        boolean deletes = existed && random.nextInt(4) == 0;
        if (database != null) {
            changes.toNow();
            if (deletes) {
                database.delete(id);
            } else {
                database.put(id, part, extra.get(0));
            }
        }
        if (changes == null) {
            byte[] value = deletes ? null : lake.avro(name, Records.schema(fields(width)), row);
            sendPlain(topic, partition, id, value);
            sendLastAgain = () -> sendPlain(topic, random.nextInt(2), id, value);
        } else if (deletes) {
            changes.alter(fields(width))
                    .toPartition(partition)
                    .delete(id, rows.get(id).split("\\|")[1])
                    .send();
        } else {
            changes.alter(fields(width))
                    .toPartition(partition)
                    .event(existed ? "u" : "c", null, row)
                    .send();
        }
        if (existed) {
            ended.add(rows.get(id));
        }
        rows.compute(id, (key, old) -> deletes ? null : id + "|" + part + "|" + String.join("+", extra));
    }

    void assertIsRight() {
        for (String table : names()) {
            List<String> own = rows.values().stream()
                    .filter(row -> tableOf(row).equals(table))
                    .toList();
            assertThat(read(table, isCurrent()))
                    .as(table)
                    .isEqualTo(own.stream().sorted().toList());
            assertThat(lake.letters(table, "decode(value)"))
                    .as(table)
                    .containsExactlyInAnyOrderElementsOf(table.equals(name) ? poison : List.of());
        }
        assertThat(read(name, "NOT " + isCurrent()))
                .as(name)
                .isEqualTo(endedRowsThatStay().stream().sorted().toList());
    }

    /** Rows from before a second topic joined do not name their topic. Audit says so, and must prove all else. */
    void assertIsProvedBy(String audit) {
        for (String table : names()) {
            assertThat(audit)
                    .containsPattern(
                            "\\." + table + (topics.size() == 1 && firstLoad.isEmpty() ? " +ok " : " +(ok|partial) "));
            assertThat(audit.lines().filter(line -> topics.size() > 1 && line.startsWith(lake.name(table) + ": ")))
                    .allMatch(line -> line.contains("only if NULL may stand for a default, a topic's name")
                            || line.contains("began with a first load"));
        }
    }

    private String tableOf(String row) {
        String routed = name + "_" + row.split("\\|")[1];
        return names().contains(routed) ? routed : name;
    }

    /** The SQL that tells a row which the source still has. */
    private String isCurrent() {
        if (kind.has("history")) {
            return "_valid_to IS NULL";
        }
        return kind.has("soft") ? "_deleted_at IS NULL" : "true";
    }

    private Collection<String> endedRowsThatStay() {
        if (!kind.has("soft")) {
            return kind.has("history") ? ended : List.of();
        }
        Map<Integer, String> last = new HashMap<>();
        ended.forEach(row -> last.put(Integer.valueOf(StringUtils.substringBefore(row, "|")), row));
        last.keySet().removeAll(rows.keySet());
        return last.values();
    }

    /** The rows that meet the condition, sorted. The columns that the second engine has added must be NULL, so they add nothing to a row's text. */
    private List<String> read(String table, String condition) {
        String extra = Arrays.stream(columns(table))
                .filter(column -> column.matches("f\\d+|" + SecondEngine.COLUMN + "\\d+"))
                .sorted(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
                .collect(joining(","));
        return lake.read(table, "id, part, concat_ws('+'," + extra + "), " + condition).stream()
                .filter(row -> row.endsWith("|true"))
                .map(row -> StringUtils.substringBeforeLast(row, "|"))
                .sorted()
                .toList();
    }

    /** Only their timestamps order the records of two partitions, so no two have the same. */
    private void sendPlain(String topic, int partition, int id, byte[] value) {
        lastTimestamp = Math.max(lastTimestamp + 1, System.currentTimeMillis());
        Stack.BROKER.send(Stream.of(new ProducerRecord<>(
                lake.topic(topic),
                partition,
                lastTimestamp,
                Integer.toString(id).getBytes(UTF_8),
                value)));
    }

    private String settings(List<String> names) {
        return String.join(
                "\n",
                kind.settings(),
                firstLoad,
                alterations == 0 ? "" : (isDelta() ? "delta" : "iceberg") + ".table.round=" + alterations,
                "ingest.topic.merge=" + mayHaveMoreTopics(),
                kind.takesPoison() ? "ingest.error.policy=NOOP" : "ingest.error.retries=",
                "ingest.topic=" + names.stream().map(lake::topic).collect(joining(",")));
    }

    private String[] columns(String table) {
        if (Files.exists(lake.path(table).resolve(".hoodie"))) {
            return lake.hudi(table).columns();
        }
        if (isDelta()) {
            return DeltaTables.sql(lake, "SHOW COLUMNS IN <" + table + ">").toArray(String[]::new);
        }
        SparkSession session = isIceberg() ? IcebergTables.HIVE.session(lake) : Stack.SPARK.newSession();
        return session.sql("SELECT * FROM " + lake.name(table)).columns();
    }

    private static String[] fields(int extra) {
        return Stream.concat(
                        Stream.of("id int", "part string"),
                        IntStream.range(0, extra).mapToObj(i -> "f" + i + " string?"))
                .toArray(String[]::new);
    }
}
