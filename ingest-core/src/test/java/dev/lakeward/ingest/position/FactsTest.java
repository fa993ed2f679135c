package dev.lakeward.ingest.position;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FactsTest {
    @Test
    void aDoubtThatComesAgainIsKeptOnceAndIsNoLongerTheOneThatAnAuditSaw() {
        Facts audited = Facts.NONE.withDoubts(List.of("of an earlier release")).withRaised(List.of("a", "b"), 3);

        Facts later = audited.withRaised(List.of("a", "of an earlier release"), 4);

        assertThat(later.doubts())
                .containsExactly(
                        "a (last in commit 4)", "of an earlier release (last in commit 4)", "b (last in commit 3)");
    }

    @Test
    void aNewDoubtIsKeptHoweverManyThereAre() {
        Facts full = Facts.NONE.withRaised(List.of("a", "b", "c", "d", "e"), 1);

        assertThat(full.withRaised(List.of("f"), 2).doubts()).hasSize(5).contains("f (last in commit 2)");
    }
}
