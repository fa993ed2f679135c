package dev.lakeward.examples.bench;

import static java.util.stream.Collectors.joining;

import dev.lakeward.examples.Stage;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.DuckDb;
import dev.lakeward.testkit.ReaderSpark;
import dev.lakeward.testkit.Unchecked;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** What the works share: the topics, the folders of runs, and results that several races need. */
final class Rig {
    private static final String TABLE_FILE = "bench_(\\w+)_config.properties";

    private final Stage stage;
    private final Map<String, Load> loads = new HashMap<>();
    private final Map<String, Side> sides = new HashMap<>();
    private final SparkSession reader;
    private final Checker checker;
    private int folders;
    private boolean classesAreArchived;

    Rig(Stage stage) {
        this.stage = stage;
        this.reader = ReaderSpark.start(
                stage.folder(), "", Map.of("spark.sql.sources.parallelPartitionDiscovery.threshold", "100000"));
        this.checker = new Checker(reader);
        // No installation may fall into a run's time.
        Launch.spark();
    }

    Stage stage() {
        return stage;
    }

    SparkSession reader() {
        return reader;
    }

    Checker checker() {
        return checker;
    }

    /** Creates and fills the topics, unless an earlier work has. */
    Load load(String name, Shape shape, int topics, int partitions, long records) {
        return loads.computeIfAbsent(name, unused -> {
            Load load = new Load(
                    IntStream.range(0, topics).mapToObj(i -> name + i).toList(),
                    shape,
                    records,
                    stage.registry().register(name, shape.schema()));
            List<NewTopic> wanted = load.topics().stream()
                    .map(topic -> new NewTopic(topic, partitions, (short) 1))
                    .toList();
            Unchecked.run(
                    () -> stage.broker().admin().createTopics(wanted).all().get());
            // A producer whose first batch is refused and whose second is taken retries the first for ever.
            load.topics().forEach(topic -> stage.broker().awaitPartitions(topic, partitions));
            // JSON has no subject, so that the same topic can be read with a schema file and with none.
            if (!shape.isJson()) {
                load.topics()
                        .forEach(topic -> stage.registry()
                                .put(
                                        load.schemaId(),
                                        topic + "-value",
                                        "AVRO",
                                        shape.schema().toString()));
            }
            stage.broker()
                    .send(load.topics().stream()
                            .flatMap(topic -> LongStream.range(0, records)
                                    .mapToObj(id -> load.record(topic, (int) (id % partitions), id, 0, id))));
            return load;
        });
    }

    /** After a build, bin/ingest lists its classes in one run and archives them before the next. Neither may be timed. */
    void archiveClasses() {
        if (!classesAreArchived) {
            Path folder = configure(load("once", Shape.AVRO, 1, 1, 1));
            // The archive has only the classes that the first run loads, so that run writes both formats.
            addTables(folder, load("once_iceberg", Shape.AVRO, 1, 1, 1), "ingest.format=iceberg");
            seconds(() -> Launch.ingest(folder));
            seconds(() -> Launch.ingest(folder));
            Unchecked.until(
                    "the classes are archived",
                    () -> FileUtils.listFiles(Launch.classData(folder).toFile(), new String[] {"jsa"}, false).stream()
                            .anyMatch(archive -> archive.length() > 0));
            classesAreArchived = true;
        }
    }

    /** Measures a side, unless an earlier work has. */
    Side once(String name, Supplier<Side> side) {
        return sides.computeIfAbsent(name, unused -> side.get());
    }

    /** A new folder with configuration that both Lakeward and Hudi's streamer read. */
    Path configure(Load load, String... settings) {
        Path folder = stage.folder().resolve("run" + folders++);
        addTables(folder, load, settings);
        return folder;
    }

    void addTables(Path folder, Load load, String... settings) {
        Unchecked.run(() -> {
            Files.createDirectories(folder);
            for (String topic : load.topics()) {
                List<String> lines = new ArrayList<>(load.shape().settings());
                lines.add("hoodie.streamer.source.kafka.topic=" + topic);
                lines.addAll(List.of(settings));
                Files.write(folder.resolve("bench_" + topic + "_config.properties"), lines);
            }
            String tables = Arrays.stream(folder.toFile().list())
                    .filter(name -> name.matches(TABLE_FILE))
                    .map(name -> name.replaceFirst(TABLE_FILE, "bench.$1"))
                    .sorted()
                    .collect(joining(","));
            Files.write(
                    folder.resolve("common.properties"),
                    List.of(
                            "hoodie.streamer.ingestion.tablesToBeIngested=" + tables,
                            "bootstrap.servers=" + stage.broker().address(),
                            "schema.registry.url=" + stage.registry().url(),
                            "auto.offset.reset=earliest"));
        });
    }

    /** Times a process that loads new tables in the folder, and checks them. */
    Side.Run run(Path folder, Load load, String format, Supplier<Child> process) {
        double seconds = seconds(process);
        checker.check(folder, load, format);
        return new Side.Run(seconds, bytes(folder));
    }

    Dataset<Row> icebergRows(Path folder, String table) {
        return reader.read().format("iceberg").load(table(folder, table).toString());
    }

    static Path table(Path folder, String topic) {
        return folder.resolve("lake/bench").resolve(topic);
    }

    static double seconds(Supplier<Child> process) {
        long start = System.nanoTime();
        try (Child child = process.get()) {
            child.succeed();
            return secondsSince(start);
        }
    }

    static double secondsSince(long nanoTime) {
        return (System.nanoTime() - nanoTime) / 1e9;
    }

    /** Lets time pass, where time itself is a part of the measurement. */
    static void pass(Duration time) {
        Unchecked.run(() -> TimeUnit.NANOSECONDS.sleep(time.toNanos()));
    }

    /** The size of the files that readers see, and of Hudi's log files, which are hidden. */
    static long bytes(Path folder) {
        Path tables = folder.resolve("lake/bench");
        Stream<File> logs = FileUtils.listFiles(tables.toFile(), null, true).stream()
                .filter(file -> file.getParentFile().getName().contains("2024-")
                        && file.getName().matches("\\..*\\.log\\.[\\d_-]+"));
        return Stream.concat(DuckDb.files(tables).stream().map(Path::toFile), logs)
                .mapToLong(File::length)
                .sum();
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    static void report(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
