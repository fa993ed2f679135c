package dev.lakeward.ingest.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.sink.Write;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchLimitTest {
    @ParameterizedTest
    @CsvSource({
        "true, 25, 4000",
        "true, 1, 10000",
        "true, 100, 1000",
        "true, 400, 1000",
        "true, 0, 1000",
        "false, 25, 1000"
    })
    void aBatchGrowsUntilItsFilesAreFull(boolean mayGrow, long bytesOfAFile, long next) {
        BatchLimit limit = new BatchLimit(1000, mayGrow, 100);
        limit.committed(1000, new Write.Written(8, 8 * bytesOfAFile));
        assertThat(limit.records()).isEqualTo(next);
    }

    @Test
    void aShareOfATopicBeginsWithTheLargestBatchUnlessTheUserHasSetALimit() {
        BatchLimit byDefault = new BatchLimit(1000, true, 1);
        BatchLimit chosen = new BatchLimit(1000, false, 1);
        byDefault.growFully();
        chosen.growFully();

        assertThat(List.of(byDefault.records(), chosen.records())).containsExactly(10_000L, 1000L);
    }
}
