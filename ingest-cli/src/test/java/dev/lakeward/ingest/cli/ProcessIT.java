package dev.lakeward.ingest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Ports;
import dev.lakeward.testkit.Records;
import dev.lakeward.testkit.ThriftMetastore;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;

/** The real launcher and jar, in processes of their own. */
class ProcessIT {
    private final Lake lake = new Lake();

    @Test
    void sigkillThenSigtermLeaveEachRecordOnceAndMetricsAreServed() throws IOException {
        lake.partitions("t", 2).table("t", "ingest.partition.by=day").events("t", 0, 3000);
        try (Child job = lake.launch("--source-limit", "20")) {
            job.awaitThat("it commits", () -> job.err().contains("committed"));
        }
        int port = Ports.free();
        lake.common(Files.readAllLines(Child.home().resolve("docs/operating.md")).stream()
                        .filter(line -> line.startsWith("spark.metrics."))
                        .toArray(String[]::new))
                .common("spark.ui.enabled=true", "spark.ui.port=" + port);
        try (Child job = lake.launch("--continuous", "--source-limit", "20")) {
            job.awaitThat("it commits", () -> job.err().contains("committed"));
            assertThat(IOUtils.toString(URI.create("http://127.0.0.1:" + port + "/metrics/prometheus/"), UTF_8))
                    .containsPattern("metrics_ingest_driver_lakeward_" + lake.db + "_t_rows_Value\\S* [1-9]");
            assertThat(job.terminate()).as(job.err()).isZero();
            assertThat(job.out().lines())
                    .hasSize(2)
                    .last()
                    .asString()
                    .startsWith(lake.name("t"))
                    .endsWith("ok");
            // Whether the kill came in mid-batch is a matter of chance.
            assertThat(job.err().lines())
                    .allMatch(line -> line.matches("\\S+Z (INFO|WARN .* when the last process died,) .*"));
        }
        lake.run().succeeds();
        Events.assertRows(lake.select("t", Events.COLUMNS), 0, 3000);
    }

    @Test
    void sparkSubmitNeedsOnlyTheJarAndNamesTheMissingJarsOfFormats() throws IOException {
        Path spark = Files.createDirectories(lake.folder.resolve("spark"));
        Files.createSymbolicLink(spark.resolve("jars"), Child.home().resolve("local-spark/target/jars"));
        Files.writeString(
                spark.resolve("hive-site.xml"),
                ThriftMetastore.siteXml(Map.of("hive.metastore.uris", Stack.METASTORE.uri())));
        int id = Stack.REGISTRY.register(
                lake.topic("proto") + "-value", "PROTOBUF", "syntax = \"proto3\"; message M { int64 id = 1; }");
        lake.common("hive.metastore.uris=")
                .table("t", "ingest.format=orc", "ingest.partition.by=n:id % 40")
                .events("t", 0, 100)
                .table("h", "ingest.format=hudi")
                .table("i", "ingest.format=iceberg")
                .table(
                        "d",
                        "ingest.format=delta",
                        "ingest.key=id",
                        "delta.table.delta.checkpointInterval=1",
                        "ingest.source.limit=4")
                .events("d", 0, 4)
                .events("d", 3, 6)
                .table("proto", "ingest.source=protobuf")
                .sendBytes("proto", 0, Records.framed(id, new byte[] {0, 8, 7}));
        List<String> submit = Child.javaOn(
                spark + File.pathSeparator + spark.resolve("jars") + "/*",
                "org.apache.spark.deploy.SparkSubmit",
                "--master",
                "local-cluster[1,2,1024]",
                "--conf",
                "spark.ui.enabled=false",
                Child.home().resolve("ingest-cli/target/ingest-cli.jar").toUri().toString());
        try (Child job = Child.start(
                lake.folder,
                Map.of(
                        "SPARK_HOME",
                        spark.toString(),
                        "SPARK_SCALA_VERSION",
                        scala.util.Properties.versionNumberString().substring(0, 4)),
                Stream.concat(submit.stream(), lake.arguments().stream()).toList())) {
            new Outcome(job.exit(), job.out(), job.err())
                    .fails(
                            "--packages org.apache.hudi:hudi-spark",
                            "--packages org.apache.iceberg:iceberg-spark-runtime");
        }
        Events.assertRows(lake.select("t", Events.COLUMNS), 0, 100);
        Events.assertRows(lake.read("d", Events.COLUMNS), 0, 6);
        assertThat(lake.path("d").resolve("_delta_log/_last_checkpoint")).exists();
        assertThat(lake.select("proto", "id")).containsExactly("7");
    }
}
