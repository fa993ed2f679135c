package dev.lakeward.ingest.batch.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeward.ingest.error.Failure;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TaskReportTest {
    private static final TaskReport FIVE_RECORDS = new TaskReport(
            new RecordCounts(5, 50, 5, 0, 0, 0, 0, 0, 0), List.of(), List.of(), null, List.of(), Map.of(), Map.of());

    @Test
    void aTaskThatRanTwiceCountsOnce() {
        List<String> messages =
                List.of(FIVE_RECORDS.toMessage(0), FIVE_RECORDS.toMessage(1), FIVE_RECORDS.toMessage(0));
        assertThat(TaskReport.sum(messages, 2).counts().records()).isEqualTo(10);
    }

    @Test
    void aMissingReportCallsTheCommitOff() {
        assertThatThrownBy(() -> TaskReport.sum(List.of(FIVE_RECORDS.toMessage(0), FIVE_RECORDS.toMessage(0)), 2))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.OUTAGE));
    }
}
