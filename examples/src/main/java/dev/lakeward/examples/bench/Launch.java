package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Broker;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.StockSpark;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/** Starts the processes that are measured. Each works in a folder that {@link Rig#configure} has made. */
final class Launch {
    private static final String SPARK = "3.5.5";

    private Launch() {}

    /** Lakeward under a stock spark-submit, with the jar of its table format if that needs one. */
    static Child submit(Path folder, String format, String... flags) {
        File[] jars = Child.home()
                .resolve("local-spark/target")
                .resolve(format)
                .toFile()
                .listFiles();
        List<String> arguments = new ArrayList<>();
        if (jars != null) {
            arguments.addAll(List.of("--jars", StringUtils.join(jars, ",")));
        }
        arguments.addAll(List.of(ourJar(), "--hoodie-conf", "ingest.sync=false"));
        arguments.addAll(arguments(folder, flags));
        return spark().submit(folder, extraOptions(), List.of(), arguments);
    }

    /** A hand-written job under the same spark-submit. Like Lakeward, it is spared Spark's log. */
    static Child peer(Path folder, Class<?> main, String... arguments) {
        List<String> libraries = new ArrayList<>(
                ownClassPath(
                        "classes|(ingest-testkit|spark-avro|spark-sql-kafka|spark-token-provider|kafka-clients|commons-pool2).*"));
        if (main == HandWrittenDeltaMerge.class || List.of(arguments).contains("delta")) {
            libraries.addAll(ownClassPath("delta-(spark|storage).*"));
        } else if (main != HandWritten.class) {
            libraries.addAll(ownClassPath("iceberg-spark-runtime.*"));
        }
        // With this name in place of a jar, spark-submit finds the class on the class path.
        List<String> all = new ArrayList<>(List.of("--class", main.getName(), "spark-internal"));
        all.addAll(List.of(arguments));
        return spark().submit(folder, "-Dlakeward.log=error", libraries, all);
    }

    /** Kafka's consumer alone. */
    static Child floor(Path folder, Broker broker, Load load) {
        return Child.start(folder, Map.of(), Child.java(Floor.class.getName(), broker.address(), load.topic()));
    }

    /** Lakeward under bin/ingest, with a 3 GB heap. */
    static Child ingest(Path folder, String... flags) {
        return ingestWithHeap(folder, "3g", "run", flags);
    }

    static Child ingestWithHeap(Path folder, String heap, String command, String... flags) {
        List<String> all = new ArrayList<>(List.of(
                Child.home().resolve("bin/ingest").toString(),
                command,
                "--spark-master",
                "local[2]",
                "--hoodie-conf",
                "ingest.sync=false"));
        all.addAll(arguments(folder, flags));
        return Child.start(
                folder,
                Map.of(
                        "SPARK_HOME",
                        "",
                        "LAKEWARD_JAVA_OPTS",
                        "-Xmx" + heap + " " + extraOptions(),
                        "LAKEWARD_CACHE",
                        classData(folder).toString()),
                all);
    }

    /** Where bin/ingest keeps its archive of classes, for all works alike. */
    static Path classData(Path folder) {
        return folder.resolveSibling("class-data");
    }

    /** The flags that both Lakeward and Hudi's streamer take. */
    static List<String> arguments(Path folder, String... more) {
        List<String> arguments = new ArrayList<>(List.of(
                "--props", "file://" + folder.resolve("common.properties"),
                "--config-folder", "file://" + folder,
                "--base-path-prefix", "file://" + folder.resolve("lake")));
        arguments.addAll(List.of(more));
        return arguments;
    }

    /** The entries of this JVM's class path whose file names match. */
    private static List<String> ownClassPath(String names) {
        return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> new File(entry).getName().matches(names))
                .toList();
    }

    /** Installs it the first time. */
    static StockSpark spark() {
        return StockSpark.install(SPARK);
    }

    private static String ourJar() {
        return Child.home().resolve("ingest-cli/target/ingest-cli.jar").toString();
    }

    /** For a profiler, say. */
    private static String extraOptions() {
        return System.getenv().getOrDefault("LAKEWARD_JAVA_OPTS", "");
    }
}
