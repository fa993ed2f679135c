package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/** The probes, the metrics and the page of a running job. {@link PageTrial} looks at the page in a browser. */
class StatusServerIT {
    private static final String VALUE = "private-value";

    private final Lake lake =
            new Lake().common("ingest.http.port=0", "ingest.source=json", "ingest.columns.type=n:int");

    @Test
    void aStoppedTableFailsNoProbeAndIsShownFirstWithoutItsValues() {
        String bad = "{\"n\": \"" + VALUE + "\"}";
        lake.table("a_well")
                .table("letters", "ingest.error.policy=NOOP")
                .table("stopped")
                .table("wrong", "ingest.format=<img src=x>");
        lake.sendText("a_well", "{\"n\": 1}", "{\"n\": 2}")
                .sendText("letters", "{\"n\": 1}", bad)
                .sendText("stopped", bad);
        try (Running job = lake.start("--continuous")) {
            Site site = Site.of(job);
            job.awaitThat(() -> site.get("metrics")
                    .lines()
                    .toList()
                    .containsAll(List.of(
                            metric("rows_total", "a_well", 2),
                            metric("dead_letters_waiting", "letters", 1),
                            metric("state", "stopped", 4))));

            assertThat(List.of(site.get("health"), site.get("ready"))).containsOnly("ok\n");
            assertThat(site.url()).startsWith("http://127.0.0.1:");
            assertThat(site.get(""))
                    .containsSubsequence(
                            lake.name("stopped"),
                            "bad record",
                            "ingest check --props",
                            lake.name("letters"),
                            lake.name("a_well"))
                    .contains("&lt;img src=x&gt;")
                    .doesNotContain("<img", VALUE);
            assertThat(site.get("?q=WELL&sort=lag"))
                    .contains(lake.name("a_well"))
                    .doesNotContain(lake.name("stopped"));
            assertThat(site.get("status.json"))
                    .contains("\"state\":\"stopped\"")
                    .doesNotContain(VALUE);
            JsonNode wrong = Json.read(site.get("status.json"), JsonNode.class).get(3);
            assertThat(List.of(wrong.get("lag"), wrong.get("completeThrough"))).allMatch(JsonNode::isNull);
            job.awaitThat(() -> site.get("?table=" + lake.name("letters")).contains("<svg"));
            assertThat(site.get("?table=" + lake.name("letters")))
                    .contains("field n", lake.topic("letters") + ",0:1")
                    .doesNotContain(VALUE);
            assertThat(site.send("POST", "").statusCode()).isEqualTo(405);
            assertThat(site.send("GET", "?table=none").statusCode()).isEqualTo(404);

            String port = StringUtils.substringBetween(site.url(), "1:", "/");
            lake.run("--continuous", "--hoodie-conf", "ingest.http.port=" + port)
                    .exits(2, "correct ingest.http.port");
        }
    }

    private String metric(String name, String table, long value) {
        return "lakeward_" + name + "{table=\"" + lake.name(table) + "\"} " + value;
    }
}
