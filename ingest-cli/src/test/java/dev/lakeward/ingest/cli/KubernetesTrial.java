package dev.lakeward.ingest.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Ports;
import dev.lakeward.testkit.ReaderSpark;
import dev.lakeward.testkit.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/**
 * Helm installs the chart in a real API server. The trial then plays the kubelet: it lays the ConfigMap out as that does, and has podman
 * run the image {@code lakeward} with the Deployment's arguments, a read-only root, a memory limit, and a user that the image does not know.
 */
class KubernetesTrial {
    private static final String NAME = "lakeward";
    private static final long MEMORY_LIMIT = 2L << 30;
    private static final String COMMON = """
            ingest.tables=%s
            bootstrap.servers=${env:BROKERS}
            ingest.base.path.prefix=/data
            ingest.source=json
            ingest.format=iceberg
            ingest.sync=false
            ingest.min.sync.interval.seconds=1
            """;

    private final Lake lake = new Lake();
    private final Path mounted = lake.folder.resolve("mounted");
    private final Path data = lake.folder.resolve("lake");
    private final List<String> containers = new ArrayList<>();

    @Test
    void podsOfTheChartShareTheTablesFollowAnEditAndHandOver() throws Exception {
        List<String> tables = List.of("a", "b", "c");
        tables.forEach(table -> lake.partitions(table, 1).sendText(table, "{'id': 1}"));
        Files.setPosixFilePermissions(Files.createDirectories(data), PosixFilePermissions.fromString("rwxrwxrwx"));
        try (ApiServer cluster = new ApiServer(lake.folder.resolve("cluster"))) {
            assertThat(deploy(cluster, tables.subList(0, 2)).err()).doesNotContainIgnoringCase("PodSecurity");
            JsonNode pod = cluster.get("deployment", NAME).at("/spec/template");
            int port = Ports.free();
            Child first = run(pod, Ports.free());
            Child second = run(pod, port);
            List.of(first, second)
                    .forEach(instance -> instance.awaitThat(
                            "it has its share", () -> instance.err().contains("has 1 of 2 tables, among 2")));
            assertIsWell(new Site("http://127.0.0.1:" + port), pod.at("/spec/containers/0"));

            deploy(cluster, tables);
            assertThat(cluster.get("deployment", NAME).at("/spec/template")).isEqualTo(pod);
            first.awaitThat(
                    "the new table is written",
                    () -> (first.err() + second.err()).contains(lake.name("c") + ": committed"));
            podman("stop", "--time=45", containers.get(0)).succeed();
            first.succeed();
            tables.forEach(table -> lake.sendText(table, "{'id': 2}"));
            tables.forEach(table ->
                    second.awaitThat(table + " commits", () -> second.err().contains(lake.topic(table) + ",0:2")));

            tables.forEach(table -> assertThat(idsOf(table)).containsExactlyInAnyOrder("1", "2"));
            assertThat((first.err() + first.out())
                            .lines()
                            .map(line ->
                                    Json.read(line, JsonNode.class).get("level").asText()))
                    .containsOnly("INFO");
            assertThat(cluster.helm(
                                    "upgrade",
                                    NAME,
                                    chart(),
                                    "--reuse-values",
                                    "--set",
                                    "podSecurityContext.runAsUser=0")
                            .succeed()
                            .err())
                    .contains("PodSecurity");
        } finally {
            containers.forEach(name -> podman("rm", "--force", "--time=0", name).exit());
        }
    }

    private static void assertIsWell(Site site, JsonNode container) {
        assertThat(site.get(container.at("/readinessProbe/httpGet/path").asText()))
                .isEqualTo("ok\n");
        assertThat(site.get(container.at("/livenessProbe/httpGet/path").asText()))
                .isEqualTo("ok\n");
        assertThat(Long.parseLong(
                        StringUtils.substringBetween(site.get("/metrics"), "\nlakeward_heap_max_bytes ", "\n")))
                .isBetween(MEMORY_LIMIT / 2, MEMORY_LIMIT * 65 / 100);
        Unchecked.until(
                "the page knows the other instance's table",
                () -> Set.copyOf(Json.read(site.get("/status.json"), JsonNode.class)
                                .findValuesAsText("instance"))
                        .equals(Set.of("pod0:1", "pod1:1")));
    }

    private Child deploy(ApiServer cluster, List<String> tables) throws IOException {
        Map<String, String> files = new HashMap<>(Map.of(
                "common.properties",
                COMMON.formatted(tables.stream().map(lake::name).collect(joining(",")))));
        tables.forEach(
                table -> files.put(lake.db + "_" + table + "_config.properties", "ingest.topic=" + lake.topic(table)));
        Path values = lake.write(
                "values.json", Json.write(Map.of("config", files, "secrets", List.of("kafka"), "group", lake.db)));
        Child helm = cluster.helm("upgrade", "--install", NAME, chart(), "--values", values.toString())
                .succeed();
        mount(cluster.get("configmap", NAME).get("data"));
        return helm;
    }

    /** Each file is a link through {@code ..data}, which one rename points at the new version. */
    private void mount(JsonNode files) throws IOException {
        Path version = Files.createDirectories(mounted.resolve(".." + System.nanoTime()));
        for (Map.Entry<String, JsonNode> file : files.properties()) {
            Files.writeString(version.resolve(file.getKey()), file.getValue().asText());
        }
        Files.move(
                Files.createSymbolicLink(mounted.resolve("..data_tmp"), version.getFileName()),
                mounted.resolve("..data"),
                StandardCopyOption.ATOMIC_MOVE);
        for (Map.Entry<String, JsonNode> file : files.properties()) {
            if (!Files.isSymbolicLink(mounted.resolve(file.getKey()))) {
                Files.createSymbolicLink(mounted.resolve(file.getKey()), Path.of("..data", file.getKey()));
            }
        }
    }

    /** It shares this machine's network, to reach the broker, and so listens on a port of loopback. */
    private Child run(JsonNode pod, int port) {
        JsonNode container = pod.at("/spec/containers/0");
        assertThat(container.at("/envFrom/0/secretRef/name").asText()).isEqualTo("kafka");
        String name = "lakeward-trial-" + UUID.randomUUID();
        List<String> command = new ArrayList<>(List.of(
                "run",
                "--name=" + name,
                "--hostname=pod" + containers.size(),
                "--add-host=pod" + containers.size() + ":127.0.0.1",
                "--network=host",
                "--user=54321",
                "--passwd=false",
                "--cap-drop=all",
                "--read-only",
                "--read-only-tmpfs=false",
                "--tmpfs=/tmp:exec,mode=1777",
                "--memory=" + MEMORY_LIMIT,
                "--volume=" + mounted + ":/etc/lakeward:ro",
                "--volume=" + data + ":/data",
                "--env=BROKERS=" + Stack.BROKER.address()));
        container
                .get("env")
                .forEach(variable -> command.add("--env=" + variable.get("name").asText() + "="
                        + variable.get("value").asText()));
        command.add(NAME);
        container
                .get("args")
                .forEach(argument -> command.add(
                        argument.asText().replace("0.0.0.0", "127.0.0.1").replace("port=8080", "port=" + port)));
        containers.add(name);
        return podman(command.toArray(String[]::new));
    }

    private Child podman(String... arguments) {
        return Child.start(lake.folder, Map.of(), List.of(ArrayUtils.insert(0, arguments, "podman")));
    }

    /** Iceberg's metadata has the containers' paths, so the data files are read as they are. */
    private List<String> idsOf(String table) {
        return ReaderSpark.rows(Stack.SPARK
                .read()
                .parquet(lake.path(table).resolve("data").toString())
                .select("id"));
    }

    private static String chart() {
        return Child.home().resolve("helm/lakeward").toString();
    }
}
