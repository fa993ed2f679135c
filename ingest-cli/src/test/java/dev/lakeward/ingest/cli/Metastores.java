package dev.lakeward.ingest.cli;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.MetastoreServer;
import dev.lakeward.testkit.Programs;
import dev.lakeward.testkit.ThriftMetastore;
import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;

/** Starts a real Thrift metastore of each version. */
final class Metastores {
    static final List<String> VERSIONS = List.of("1.2", "2.3", "3.1", "4.0");

    private Metastores() {}

    static ThriftMetastore start(String version, Path folder, Map<String, String> settings, String... javaOptions) {
        Map<String, String> site = new HashMap<>(settings);
        if (version.equals("2.3")) {
            return new ThriftMetastore(folder, Child.java(MetastoreServer.class.getName()), site);
        }
        String jars = Programs.classPath("metastore-" + version);
        // Without Hive's query engine, which the standalone servers would look for.
        site.put("metastore.expression.proxy", "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy");
        site.put("metastore.task.threads.always", "org.apache.hadoop.hive.metastore.events.EventCleanerTask");
        if (version.equals("4.0")) {
            return new ThriftMetastore(
                    folder,
                    Child.javaOn(jars, ArrayUtils.add(javaOptions, "org.apache.hadoop.hive.metastore.HiveMetaStore")),
                    site);
        }
        String classes = folder.resolve("classes").toString();
        Child.start(
                        folder,
                        Map.of(),
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "javac")
                                        .toString(),
                                "--release",
                                "8",
                                "-proc:none",
                                "-cp",
                                jars,
                                "-d",
                                classes,
                                Child.home()
                                        .resolve(
                                                "ingest-testkit/src/main/java/dev/lakeward/testkit/MetastoreServer.java")
                                        .toString()))
                .succeed();
        String classPath = classes + File.pathSeparator + jars;
        return new ThriftMetastore(
                folder,
                version.equals("1.2")
                        ? List.of(
                                Programs.conda("openjdk=8").resolve("bin/java").toString(),
                                "-cp",
                                classPath,
                                MetastoreServer.class.getName())
                        : Child.javaOn(classPath, MetastoreServer.class.getName()),
                site);
    }
}
