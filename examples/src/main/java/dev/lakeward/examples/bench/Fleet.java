package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Unchecked;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;

/** 500 tables in one continuous job: idle, and then for half an hour with a fifth of them fed each minute. It reads Linux's /proc. */
record Fleet(Rig rig) {
    private static final int TABLES = 500;
    private static final int IDLE_MINUTES = 3;
    private static final int ROUNDS = 6;
    private static final int GROUPS = 5;

    void measure() {
        Load load = rig.load("fleet", Shape.AVRO, TABLES, 1, 1);
        Path folder = rig.configure(load.topics());
        try (Child job = Rig.ingest(folder, "4g", "--continuous", "--min-sync-interval-seconds", "60")) {
            awaitCommits(job, TABLES);
            pass(1);
            List<String> before = files(folder);
            Duration cpu = cpu(job);
            pass(IDLE_MINUTES);
            Rig.report(
                    "500 idle tables use %.1f%% of a core, and %s",
                    100.0
                            * cpu(job).minus(cpu).toMillis()
                            / Duration.ofMinutes(IDLE_MINUTES).toMillis(),
                    before.equals(files(folder)) ? "write nothing" : "CHANGE FILES");
            footprint(job, 0);
            for (int minute = 0; minute < ROUNDS * GROUPS; minute++) {
                long id = 1L + minute / GROUPS;
                rig.stage()
                        .broker()
                        .send(load.topics().stream()
                                .skip((long) minute % GROUPS * TABLES / GROUPS)
                                .limit(TABLES / GROUPS)
                                .map(topic -> Rig.record(load, topic, 0, id, 0)));
                pass(1);
                if ((minute + 1) % GROUPS == 0) {
                    footprint(job, minute + 1);
                }
            }
            awaitCommits(job, TABLES * (1 + ROUNDS));
            job.terminate();
            job.succeed();
        }
        rig.check(folder, new Load(load.topics(), Shape.AVRO, 1 + ROUNDS, 0), "parquet");
    }

    private static void awaitCommits(Child job, int count) {
        job.awaitThat("all have committed", () -> StringUtils.countMatches(job.err(), ": committed ") == count);
    }

    /** Time itself is what is measured over. */
    private static void pass(int minutes) {
        new CompletableFuture<Boolean>()
                .completeOnTimeout(true, minutes, TimeUnit.MINUTES)
                .join();
    }

    private static Duration cpu(Child job) {
        return job.handle().info().totalCpuDuration().orElseThrow();
    }

    private static List<String> files(Path folder) {
        return FileUtils.listFiles(folder.resolve("lake").toFile(), null, true).stream()
                .map(file -> file + " " + file.lastModified())
                .sorted()
                .toList();
    }

    private void footprint(Child job, int minute) {
        String pid = Long.toString(job.handle().pid());
        // The histogram follows a full collection, and ends with the total of bytes.
        String histogram = Child.start(
                        rig.stage().folder(),
                        Map.of(),
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "jcmd")
                                        .toString(),
                                pid,
                                "GC.class_histogram"))
                .succeed()
                .out();
        long sockets = Arrays.stream(new File("/proc/" + pid + "/fd").listFiles())
                .filter(link -> link.exists()
                        && Unchecked.get(() -> Files.readSymbolicLink(link.toPath()))
                                .toString()
                                .startsWith("socket:"))
                .count();
        Rig.report(
                "  minute %d: %d MB of live heap, %d threads, %d sockets",
                minute,
                Long.parseLong(StringUtils.substringAfterLast(histogram.strip(), " ")) >> 20,
                new File("/proc/" + pid + "/task").list().length,
                sockets);
    }
}
