package dev.lakeward.ingest.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No row counts as older than it may be. */
class RowTimeTest {
    @ParameterizedTest
    @CsvSource({
        "2025-03-01, 2025-03-01T22:59:59.999999Z",
        "2025-03-01 10:00:00, 2025-03-01T09:00:00Z",
        "2025-03-01T10:00:00Z, 2025-03-01T10:00:00Z",
        "2025-03,",
        "2025,",
        "10:00,",
        "2025-13-01,"
    })
    void aTextTellsItsLatestMomentOrNone(String text, Instant expected) {
        RowTime time = RowTime.of(StructType.fromDDL("At string"), "at", ZoneId.of("Europe/Berlin"));
        assertThat(time.of(UTF8String.fromString(text)))
                .isEqualTo(expected == null ? Long.MAX_VALUE : DateTimeUtils.instantToMicros(expected));
    }

    @ParameterizedTest
    @CsvSource({"2026-03-29T02:30, 2026-03-29T01:30:00Z", "2026-10-25T02:30, 2026-10-25T01:30:00Z"})
    void aWallClockThatSummerTimeSkipsOrRepeatsTellsItsLatestMoment(LocalDateTime clock, Instant expected) {
        RowTime time = RowTime.of(StructType.fromDDL("at timestamp_ntz"), "at", ZoneId.of("Europe/Berlin"));

        assertThat(time.of(DateTimeUtils.localDateTimeToMicros(clock)))
                .isEqualTo(DateTimeUtils.instantToMicros(expected));
    }
}
