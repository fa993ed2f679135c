package dev.lakeward.ingest.sink.delta.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class LogFileTest {
    @Test
    void aDeletionVectorLeavesEveryDigitOfTheBounds() {
        String bounds = "\"minValues\":{\"a\":0.123456789012345678,\"b\":1.50,\"c\":-0.0}";
        LogFile file = LogFile.of("f", Map.of(), 1, "{\"numRecords\":2," + bounds + ",\"tightBounds\":true}");

        assertThat(file.withDeleted(new DeletionVector("i", "x", null, 1, 1)).stats())
                .isEqualTo("{\"numRecords\":2," + bounds + ",\"tightBounds\":false}");
    }
}
