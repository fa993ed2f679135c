package dev.lakeward.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Fetches the programs that only trials and benchmarks need. Each has a POM under {@code ingest-testkit/programs}. */
public final class Programs {
    private Programs() {}

    public static Path folder(String name) {
        return Child.home().resolve("ingest-testkit/programs").resolve(name);
    }

    /** Its jars, which Maven fetches the first time. */
    public static String classPath(String name) {
        Path file = folder(name).resolve("target/classpath");
        if (!Files.exists(file)) {
            Child.start(
                            folder(name).resolve("target"),
                            Map.of(),
                            List.of(
                                    "mvn",
                                    "-q",
                                    "-B",
                                    "-f",
                                    "../pom.xml",
                                    "package",
                                    "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
                                    "-Dmdep.outputFile=" + file))
                    .succeed();
        }
        return Unchecked.get(() -> Files.readString(file));
    }

    /** The folder of a conda-forge package, which micromamba installs the first time. */
    public static Path conda(String spec, String... options) {
        Path prefix = Child.home().resolve("target/conda").resolve(spec.replace('=', '-'));
        if (!Files.exists(prefix.resolve("installed"))) {
            Child.start(
                            prefix.resolveSibling("logs"),
                            Map.of(),
                            Stream.concat(
                                            Stream.of(
                                                    "micromamba",
                                                    "create",
                                                    "-y",
                                                    "-p",
                                                    prefix.toString(),
                                                    "--override-channels",
                                                    "-c",
                                                    "conda-forge",
                                                    spec),
                                            Arrays.stream(options))
                                    .toList())
                    .succeed();
            Unchecked.run(() -> Files.createFile(prefix.resolve("installed")));
        }
        return prefix;
    }
}
