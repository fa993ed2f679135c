package dev.lakeward.ingest.batch;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class BadRecordLimitTest {
    private final BadRecordLimit tenPercent = new BadRecordLimit(0.1);

    @Test
    void aLoneBadRecordIsJudgedWithTheBatchesBeforeIt() {
        tenPercent.check(500, 0, null);
        assertThatCode(() -> tenPercent.check(1, 1, "offset 500")).doesNotThrowAnyException();
        assertThatThrownBy(() -> new BadRecordLimit(0.1).check(1, 1, "offset 0"))
                .hasMessageContainingAll("1 of the batch's 1", "offset 0");
    }

    @Test
    void aLargeBatchIsJudgedAlone() {
        tenPercent.check(1_000_000, 0, null);
        tenPercent.check(1000, 100, "offset 1");
        assertThatThrownBy(() -> tenPercent.check(1000, 101, "offset 2")).hasMessageContaining("a share of 0.101");
    }

    @Test
    void byDefaultOnlyATopicThatIsPlainlyMisreadStopsItsTable() {
        assertThatCode(() -> new BadRecordLimit(null).check(99, 99, "offset 0")).doesNotThrowAnyException();
        assertThatCode(() -> new BadRecordLimit(null).check(1000, 900, "offset 0"))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> new BadRecordLimit(null).check(100, 100, "offset 0"))
                .hasMessageContaining("100 of the batch's 100");
    }
}
