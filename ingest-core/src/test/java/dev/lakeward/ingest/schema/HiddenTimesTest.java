package dev.lakeward.ingest.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeward.ingest.error.BadValue;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.junit.jupiter.api.Test;

class HiddenTimesTest {
    @Test
    void aTimeThatIsRefusedCanBeLeftOutOfItsMessage() {
        long skipped = DateTimeUtils.localDateTimeToMicros(LocalDateTime.parse("2026-03-29T02:30"));

        assertThatThrownBy(() -> Times.fromWallClock(skipped, ZoneId.of("Europe/Berlin")))
                .isInstanceOfSatisfying(
                        BadValue.class,
                        refusal -> assertThat(refusal.withoutValues().getMessage())
                                .contains("never happened")
                                .doesNotContain("2026"));
    }
}
