package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.Child;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class JsonLogIT {
    @Test
    void aMistakeIsLoggedAsALineOfJson() {
        Lake lake = new Lake().table("t").common("ingest.max.writers=a \"quoted\" word");

        try (Child job = lake.launch("--json-log")) {
            assertThat(job.exit()).isEqualTo(2);
            assertThat(job.err().lines().map(line -> Json.read(line, JsonNode.class)))
                    .isNotEmpty()
                    .allSatisfy(line -> {
                        assertThat(line.get("level").asText()).isEqualTo("ERROR");
                        assertThat(line.get("subject").asText()).isEqualTo("job");
                        assertThat(line.get("message").asText()).contains("a \"quoted\" word");
                        assertThat(Instant.parse(line.get("time").asText())).isBeforeOrEqualTo(Instant.now());
                    });
        }
    }
}
