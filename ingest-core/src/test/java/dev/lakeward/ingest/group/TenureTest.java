package dev.lakeward.ingest.group;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TenureTest {
    private final AtomicLong now = new AtomicLong();
    private final Tenure tenure = new Tenure(Duration.ofSeconds(20), now::get, () -> {});
    private int generation;

    @Test
    void aTableThatMovesMayCommitUntilItIsClosedAndIsThenOffered() {
        join("a", "b");
        join("a");
        tenure.keepOnly(Set.of("a", "b"));
        assertThat(tenure.mayWrite("b")).isTrue();
        assertThat(tenure.needsJoin()).isFalse();

        tenure.keepOnly(Set.of("a"));

        assertThat(tenure.mayWrite("b")).isFalse();
        assertThat(tenure.needsJoin()).isTrue();
    }

    @Test
    void aWokenInstanceWritesNothingUntilItHasANewShare() {
        join("a", "b");
        now.addAndGet(TimeUnit.SECONDS.toNanos(16));
        assertThat(tenure.mayWrite("a")).isFalse();
        tenure.tick(true);
        assertThat(tenure.mayWrite("a")).isFalse();
        assertThat(tenure.needsJoin()).isTrue();
        assertThat(tenure.hasJustWoken()).isTrue();

        join("a");

        assertThat(tenure.mayWrite("a")).isTrue();
        assertThat(tenure.mayWrite("b")).isFalse();
    }

    @Test
    void aShareThatWasAskedForBeforeAFreezeDoesNotCount() {
        join("a");
        tenure.beginJoin();
        now.addAndGet(TimeUnit.SECONDS.toNanos(30));

        tenure.take(new Share(Set.of("a"), 1), "member", 2);

        assertThat(tenure.mayWrite("a")).isFalse();
        assertThat(tenure.needsJoin()).isTrue();
    }

    @Test
    void anInstanceThatIsCutOffStopsBeforeTheTimeout() {
        join("a");
        pass(60, true);
        assertThat(tenure.mayWrite("a")).isTrue();

        pass(16, false);

        assertThat(tenure.mayWrite("a")).isFalse();
        assertThat(tenure.hasJustWoken()).isFalse();
    }

    @Test
    void waitingForADeadInstanceToBeExpelledCostsNoCommit() {
        join("a");
        tenure.beginJoin();

        pass(21, false);

        assertThat(tenure.mayWrite("a")).isTrue();
    }

    private void join(String... tables) {
        tenure.beginJoin();
        tenure.take(new Share(Set.of(tables), 1), "member", ++generation);
    }

    private void pass(int seconds, boolean hears) {
        for (int second = 0; second < seconds; second++) {
            now.addAndGet(TimeUnit.SECONDS.toNanos(1));
            tenure.tick(hears);
        }
    }
}
