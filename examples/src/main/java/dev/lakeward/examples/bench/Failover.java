package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Unchecked;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The time from the end of one of two instances until the other has committed to every table. */
record Failover(Rig rig) {
    private static final int TABLES = 10;
    private static final String[] FLAGS = {
        "--continuous", "--min-sync-interval-seconds", "5", "--hoodie-conf", "ingest.instances.group=failover"
    };

    void measure() {
        Load load = rig.load("moving", Shape.ONE_DAY, TABLES, 1, 1);
        Path folder = rig.configure(load, "ingest.format=iceberg");
        AtomicLong sent = new AtomicLong(1);
        ScheduledExecutorService producer = Executors.newSingleThreadScheduledExecutor();
        Future<?> sending = producer.scheduleWithFixedDelay(
                () -> {
                    long id = sent.getAndIncrement();
                    rig.stage().broker().send(load.topics().stream().map(topic -> load.record(topic, 0, id, 0, id)));
                },
                0,
                200,
                TimeUnit.MILLISECONDS);
        try (Child heir = Launch.ingest(folder, FLAGS)) {
            Commit.await(heir, load.topics(), 1);
            time("SIGTERM", folder, load, heir, other -> other.handle().destroy());
            time("SIGKILL", folder, load, heir, Child::close);
            time("SIGSTOP", folder, load, heir, Child::freeze);
            sending.cancel(false);
            producer.shutdown();
            Unchecked.until("the producer ends", producer::isTerminated);
            Commit.await(heir, load.topics(), sent.get());
        } finally {
            producer.shutdown();
        }
        rig.checker().check(folder, load.grownTo(sent.get()), "iceberg");
    }

    private static void time(String signal, Path folder, Load load, Child heir, Consumer<Child> end) {
        List<Double> seconds = new ArrayList<>();
        for (int run = 0; run < Sizes.RUNS; run++) {
            try (Child other = Launch.ingest(folder, FLAGS)) {
                other.awaitThat("it has its share", () -> committedSince(other, 0) == TABLES / 2);
                long began = System.currentTimeMillis();
                end.accept(other);
                heir.awaitThat(
                        "it takes over",
                        () -> committedSince(heir, began) == load.topics().size());
                seconds.add((System.currentTimeMillis() - began) / 1000.0);
            }
        }
        Rig.report("After %s, every table is written again in %s", signal, new Times(seconds));
    }

    private static long committedSince(Child job, long millis) {
        return Commit.allOf(job).stream()
                .filter(commit -> commit.millis() > millis)
                .map(Commit::table)
                .distinct()
                .count();
    }
}
