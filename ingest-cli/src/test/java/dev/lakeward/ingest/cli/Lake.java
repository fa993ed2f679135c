package dev.lakeward.ingest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.DuckDb;
import dev.lakeward.testkit.ReaderSpark;
import dev.lakeward.testkit.Records;
import dev.lakeward.testkit.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** One test's database: its configuration folder, topics and tables. */
final class Lake {
    /** The format of the CDC tests that hold for any. {@code bin/trial cdc-hudi} chooses the other one. */
    static final String CDC_FORMAT = System.getProperty("cdc.format", "iceberg");

    private static final AtomicInteger COUNT = new AtomicInteger();

    final String db;
    final Path folder;
    final Map<String, String> environment = new HashMap<>();
    private final Set<String> tables = new LinkedHashSet<>();
    private final List<String> common = new ArrayList<>();
    private final Map<List<Object>, Integer> ids = new HashMap<>();
    private final Set<String> topics = new HashSet<>();

    Lake() {
        this("db" + COUNT.incrementAndGet(), Stack.ROOT);
    }

    Lake(String db, Path parent) {
        this.db = db;
        this.folder = parent.resolve(db);
        common(
                "bootstrap.servers=" + Stack.BROKER.address(),
                "schema.registry.url=" + Stack.REGISTRY.url(),
                "hive.metastore.uris=" + Stack.METASTORE.uri(),
                "ingest.base.path.prefix=" + folder.resolve("lake"),
                "ingest.error.retries=0",
                "ingest.error.retry.interval=200ms",
                "ingest.min.sync.interval.seconds=1");
    }

    Lake common(String... lines) {
        for (String line : lines) {
            // A test's line replaces the default of its key, which the job would otherwise warn of.
            common.removeIf(earlier -> !line.startsWith("include")
                    && !earlier.contains("\n")
                    && earlier.startsWith(StringUtils.substringBefore(line, "=") + "="));
            common.add(line);
        }
        write(
                "common.properties",
                "ingest.tables=" + tables.stream().map(this::name).collect(joining(",")) + "\n"
                        + String.join("\n", common));
        return this;
    }

    /** Writes the table's file, and gives it a topic of one partition unless it has one. */
    Lake table(String table, String... lines) {
        partitions(table, 1);
        tables.add(table);
        write(
                db + "_" + table + "_config.properties",
                "ingest.topic=" + topic(table) + "\n" + String.join("\n", lines));
        return common();
    }

    Lake drop(String table) {
        tables.remove(table);
        return common();
    }

    Lake partitions(String table, int count) {
        if (topics.add(table)) {
            Stack.BROKER.create(topic(table), count);
        }
        return this;
    }

    /** Tells the lake that the broker has the table's topic already. */
    Lake existingTopic(String table) {
        topics.add(table);
        return this;
    }

    Path write(String file, String text) {
        return Unchecked.get(() -> Files.move(
                Files.writeString(Files.createDirectories(folder).resolve("draft"), text),
                folder.resolve(file),
                StandardCopyOption.ATOMIC_MOVE));
    }

    String name(String table) {
        return db + "." + table;
    }

    String topic(String table) {
        return name(table);
    }

    /** Makes the tables Delta Lake tables on the faulty file system, so that a test can cut a run off. */
    Lake deltaOnFaultyStorage() {
        return common(
                "ingest.base.path.prefix=afs://" + folder.resolve("lake"),
                "ingest.single.writer=true",
                "ingest.format=delta",
                "ingest.sync=false");
    }

    Path path(String table) {
        return folder.resolve("lake").resolve(db).resolve(table);
    }

    int id(String table, Schema schema) {
        return ids.computeIfAbsent(
                List.of(table, schema.toString()), unused -> Stack.REGISTRY.register(topic(table) + "-value", schema));
    }

    byte[] avro(String table, Schema schema, Object... values) {
        return Records.framed(id(table, schema), Records.record(schema, values));
    }

    /** Sends one record to the first partition. */
    Lake send(String table, Schema schema, Object... values) {
        return sendBytes(table, 0, avro(table, schema, values));
    }

    Lake sendBytes(String table, int partition, byte[]... values) {
        Stack.BROKER.send(
                Arrays.stream(values).map(value -> new ProducerRecord<>(topic(table), partition, null, value)));
        return this;
    }

    Lake sendText(String table, String... json) {
        return sendBytes(
                table,
                0,
                Arrays.stream(json)
                        .map(text -> text.replace('\'', '"').getBytes(UTF_8))
                        .toArray(byte[][]::new));
    }

    /** Sends the {@link Events} of these ids, to the partitions in turn. */
    Lake events(String table, int from, int until) {
        int partitions = Unchecked.get(() -> Stack.BROKER
                        .admin()
                        .describeTopics(List.of(topic(table)))
                        .allTopicNames()
                        .get())
                .get(topic(table))
                .partitions()
                .size();
        int id = id(table, Events.SCHEMA);
        Stack.BROKER.send(IntStream.range(from, until)
                .mapToObj(n -> new ProducerRecord<>(
                        topic(table), n % partitions, null, Records.framed(id, Events.record(n)))));
        return this;
    }

    List<String> arguments(String... more) {
        return Stream.concat(
                        Stream.of("--props", folder.resolve("common.properties").toString()), Arrays.stream(more))
                .toList();
    }

    Outcome run(String... more) {
        return start(more).finish();
    }

    Running start(String... more) {
        return new Running(arguments(more), environment);
    }

    /** Runs the real launcher. */
    Child launch(String... more) {
        // With only the quick compiler, the JVM would have a cache for code that a job fills within a minute.
        environment.putIfAbsent(
                "LAKEWARD_JAVA_OPTS",
                "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -Dspark.ui.enabled=false");
        return Child.start(
                folder,
                environment,
                Stream.concat(Stream.of(Child.home().resolve("bin/ingest").toString()), arguments(more).stream())
                        .toList());
    }

    List<String> duck(String table, String columns) {
        return DuckDb.query(path(table), "SELECT " + columns + " FROM t");
    }

    List<String> letters(String table, String columns) {
        return DuckDb.query(
                folder.resolve("lake/_dead_letters").resolve(db).resolve(table), "SELECT " + columns + " FROM t");
    }

    List<String> select(String table, String columns) {
        return Stack.sql("SELECT " + columns + " FROM " + name(table));
    }

    Dataset<Row> hudi(String table) {
        return Stack.SPARK.newSession().read().format("hudi").load(path(table).toString());
    }

    List<String> hudi(String table, String columns) {
        return ReaderSpark.rows(hudi(table).selectExpr(columns.split(", ")));
    }

    /** Reads by the reader that fits the table. */
    List<String> read(String table, String columns) {
        if (Files.exists(path(table).resolve("metadata"))) {
            return IcebergTables.HIVE.rows(this, table, columns);
        }
        if (Files.exists(path(table).resolve("_delta_log"))) {
            return DeltaTables.rows(this, table, columns);
        }
        return Files.exists(path(table).resolve(".hoodie")) ? hudi(table, columns) : select(table, columns);
    }

    List<String> files(String table) {
        return DuckDb.files(path(table)).stream()
                .map(file -> path(table).relativize(file).toString())
                .toList();
    }

    void create(String table, String definition) {
        Stack.sql("CREATE DATABASE IF NOT EXISTS " + db);
        Stack.sql("CREATE TABLE " + name(table) + " " + definition);
    }

    boolean hasGauges(String table) {
        return Stack.SPARK
                .sparkContext()
                .env()
                .metricsSystem()
                .getSourcesByName("lakeward." + name(table))
                .nonEmpty();
    }

    /** The value of one of a running table's gauges. */
    long gauge(String table, String name) {
        return (Long) Stack.SPARK
                .sparkContext()
                .env()
                .metricsSystem()
                .getSourcesByName("lakeward." + name(table))
                .head()
                .metricRegistry()
                .getGauges()
                .get(name)
                .getValue();
    }
}
