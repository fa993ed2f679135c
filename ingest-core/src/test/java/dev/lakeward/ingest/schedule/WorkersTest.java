package dev.lakeward.ingest.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.config.JobConfig;
import dev.lakeward.ingest.config.ServiceConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkersTest {
    private final Workers workers = new Workers(new JobConfig(
            true, Duration.ZERO, 1L, "local", Map.of(), Map.of(), false, ServiceConfig.NONE, List.of(), List.of()));

    /** Stands for a streaming query that is slow to stop. */
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

    @AfterEach
    void close() {
        stopped.complete(true);
        workers.close();
    }

    @Test
    void workThatHangsHoldsUpNeitherTheClockNorOtherBackgroundWork() {
        workers.writers().execute(stopped::join);
        workers.background().execute(stopped::join);
        assertThat(runOn(workers.clock())).succeedsWithin(Duration.ofSeconds(30));
        assertThat(runOn(workers.background())).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void aStepThatWaitsIsMadeUpForByAnotherWriter() {
        workers.writers().execute(stopped::join);
        CompletableFuture<Boolean> next = runOn(workers.writers());
        assertThat(next).isNotDone();
        workers.makeUpFor(1);
        assertThat(next).succeedsWithin(Duration.ofSeconds(30));
    }

    private static CompletableFuture<Boolean> runOn(Executor threads) {
        return CompletableFuture.supplyAsync(() -> true, threads);
    }
}
