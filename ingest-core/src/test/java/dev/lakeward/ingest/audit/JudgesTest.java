package dev.lakeward.ingest.audit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JudgesTest {
    /** A letter is a row. Each case has the topic's rows, then the table's. */
    @ParameterizedTest
    @CsvSource({
        "aab, baa, PROVED=3",
        "aab, ab, MISSING=1 PROVED=2",
        "ab, aab, PROVED=2 REPEATED=1",
        "ab, ac, MISSING=1 PROVED=1 UNEXPLAINED=1",
        "ab, Ab, ALIKE=1 PROVED=1"
    })
    void anAppendTableHasEachRowAsOftenAsItsTopic(String topic, String table, String outcomes) {
        Iterator<RowDigest> digests = Stream.concat(appended(topic, 0), appended(table, RowDigest.NO_PARTITION))
                .sorted(Comparator.comparingLong(RowDigest::group))
                .iterator();
        assertThat(outcomes(new AppendJudge().judge(digests))).isEqualTo(outcomes);
    }

    /**
     * The digests of one key. Each has its Kafka partition or T for the table, its row or - for a delete or ! for a
     * tombstone, its rank, and its scope if that is not the first.
     */
    @ParameterizedTest
    @CsvSource({
        "0a0 0b0 Tb0, PROVED=1",
        "0a0 0b0 Ta0, CHANGED=1",
        "0a0 0b0, MISSING=1",
        "0a0 0-0, ''",
        "0a0 0-0 Ta0, EXTRA=1",
        "0a5 0!0 Ta5, EXTRA=1",
        "0a0 Tb0 Ta0, EXTRA=1 PROVED=1",
        "Ta0, UNEXPLAINED=1",
        "Ta0 Ta0, EXTRA=1 UNEXPLAINED=1",
        "0a0 TA0, ALIKE=1",
        "0a2 0b1 Ta2, PROVED=1",
        "0a2 0b1 Tb1, CHANGED=1",
        "0a2 0-1, MISSING=1",
        "0a2 0-3 0b1 Tb1, EXTRA=1",
        "0a2 0!0 0b1, MISSING=1",
        "0b1 Ta2, UNEXPLAINED=1",
        "0a0 1b0 Ta0, CHANGED=1",
        "0a0 1b0 Tb0, PROVED=1",
        "0a2 1b1 Tb1, CHANGED=1",
        "0a0 1!0, ''",
        "0a0 0b0x Ta0 Tb0x, PROVED=2",
        "0a0 0b0x 0!0 Tb0x, EXTRA=1"
    })
    void anUpsertTableHasWhatTheRecordsOfEachKeyLeave(String digests, String outcomes) {
        Judge judge = new UpsertJudge(Comparator.comparing(Character.class::cast));
        assertThat(outcomes(judge.judge(
                        Arrays.stream(digests.split(" ")).map(JudgesTest::keyed).iterator())))
                .isEqualTo(outcomes);
    }

    @Test
    void theFirstCasesInKafkasOrderAreNamed() {
        Findings findings = new AppendJudge()
                .judge(LongStream.range(0, 100)
                        .mapToObj(row -> RowDigest.appended(row, row, 0, 99 - row, false))
                        .iterator());
        assertThat(findings.count(Findings.Outcome.MISSING)).isEqualTo(100);
        assertThat(findings.cases(Findings.Outcome.MISSING))
                .map(Findings.Case::offset)
                .isEqualTo(LongStream.range(0, Findings.MOST_NAMED).boxed().toList());
    }

    private static Stream<RowDigest> appended(String rows, int partition) {
        return rows.chars().mapToObj(row -> RowDigest.appended(Character.toLowerCase(row), row, partition, 0, false));
    }

    private static RowDigest keyed(String text) {
        boolean isStored = text.charAt(0) == 'T';
        char row = text.charAt(1);
        RowDigest.Kind kind = Map.of('-', RowDigest.Kind.DELETE, '!', RowDigest.Kind.TOMBSTONE)
                .getOrDefault(row, isStored ? RowDigest.Kind.STORED : RowDigest.Kind.ROW);
        int partition = isStored ? RowDigest.NO_PARTITION : text.charAt(0) - '0';
        return new RowDigest(
                1, row, partition, 0, kind, text.length(), Character.toLowerCase(row), text.charAt(2), 0, false);
    }

    private static String outcomes(Findings findings) {
        return findings.counts().entrySet().stream()
                .filter(count -> count.getValue() > 0)
                .map(Object::toString)
                .sorted()
                .collect(joining(" "));
    }
}
