package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Prometheus's own promtool checks the metrics, the alert rules and the dashboard's queries. It must be on the path. */
class PrometheusTrial {
    private static final Path EXAMPLES = Child.home().resolve("examples");

    private final Lake lake = new Lake().common("ingest.http.port=0");

    @Test
    void theRulesFireWhenTheyShould() {
        promtool("check rules " + EXAMPLES.resolve("alerts.yml"));
        assertThat(promtool("test rules " + EXAMPLES.resolve("alerts.test.yml")))
                .contains("SUCCESS");
    }

    @Test
    void rulesAndDashboardAskOnlyForMetricsThatAJobHas() throws IOException {
        String metrics;
        try (Running job = lake.table("t").events("t", 0, 1).start("--continuous")) {
            job.awaitLog("committed 1 rows");
            metrics = Site.of(job).get("metrics");
        }
        promtool("check metrics < " + lake.write("metrics.txt", metrics));
        String dashboard = Files.readString(EXAMPLES.resolve("grafana.json"));
        List<Map<String, String>> queries = Json.read(dashboard, JsonNode.class).findValuesAsText("expr").stream()
                .map(query -> Map.of("record", "panel", "expr", query))
                .toList();
        promtool("check rules "
                + lake.write(
                        "queries.yml",
                        Json.write(Map.of("groups", List.of(Map.of("name", "panels", "rules", queries))))));

        assertThat(Pattern.compile("lakeward_\\w+")
                        .matcher(dashboard + Files.readString(EXAMPLES.resolve("alerts.yml")))
                        .results())
                .isNotEmpty()
                .allSatisfy(name -> assertThat(metrics).contains("# TYPE " + name.group() + " "));
    }

    private String promtool(String arguments) {
        return Child.start(lake.folder, Map.of(), List.of("sh", "-c", "promtool " + arguments))
                .succeed()
                .out();
    }
}
