package dev.lakeward.examples.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Unchecked;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/** 2,000 tables in one continuous job, a tenth of them Iceberg CDC: idle, and then with a fifth of them fed each minute. It reads Linux's /proc. */
record Fleet(Rig rig) {
    private static final int TABLES = Sizes.of(2000, 10);
    private static final Duration MINUTE = Duration.ofSeconds(Sizes.of(60, 1));
    private static final int GROUPS = 5;

    /** A round feeds each table once. */
    private static final int ROUNDS = Math.max(1, Sizes.of(Sizes.FLEET_MINUTES) / GROUPS);

    void measure() {
        Load plain = rig.load("fleet", Shape.AVRO, TABLES - TABLES / 10, 1, 1);
        Load cdc = rig.load("mirror", Shape.CDC, TABLES / 10, 1, 1);
        List<String> all =
                Stream.concat(plain.topics().stream(), cdc.topics().stream()).toList();
        Path folder = rig.configure(plain);
        rig.addTables(folder, cdc, "ingest.format=iceberg");
        long start = System.nanoTime();
        try (Child job = Launch.ingestWithHeap(
                folder,
                "4g",
                "run",
                "--continuous",
                "--hoodie-conf",
                "ingest.instances.group=fleet",
                "--hoodie-conf",
                "ingest.http.port=0",
                "--min-sync-interval-seconds",
                Long.toString(MINUTE.toSeconds()))) {
            Commit.await(job, all, 1);
            Rig.report("  all %,d tables have committed after %.0f s", TABLES, Rig.secondsSince(start));
            Rig.pass(MINUTE.dividedBy(2));
            idle(job, folder);
            status(folder);
            pages(job);
            footprint(job, 0);
            for (int minute = 0; minute < ROUNDS * GROUPS; minute++) {
                feed(plain, cdc, minute % GROUPS, 1L + minute / GROUPS);
                Rig.pass(MINUTE);
                if ((minute + 1) % GROUPS == 0) {
                    footprint(job, minute + 1);
                }
            }
            Commit.await(job, plain.topics(), 1L + ROUNDS);
            Commit.await(job, cdc.topics(), 1L + 2L * ROUNDS);
            job.terminate();
            job.succeed();
        }
        rig.checker().check(folder, plain.grownTo(1L + ROUNDS), "parquet");
        rig.checker().check(folder, cdc.grownTo(1L + ROUNDS), "iceberg", id -> id < ROUNDS ? 1 : 0);
    }

    /** Each table of the group gets a new row, and a CDC table also an update of the row before. */
    private void feed(Load plain, Load cdc, int group, long id) {
        rig.stage()
                .broker()
                .send(Stream.concat(
                        group(plain, group).map(topic -> plain.record(topic, 0, id, 0, id)),
                        group(cdc, group)
                                .flatMap(topic -> Stream.of(
                                        cdc.record(topic, 0, id, 0, 2 * id - 1),
                                        cdc.record(topic, 0, id - 1, 1, 2 * id)))));
    }

    private static Stream<String> group(Load load, int group) {
        return IntStream.range(0, load.topics().size())
                .filter(i -> i % GROUPS == group)
                .mapToObj(load.topics()::get);
    }

    private static void idle(Child job, Path folder) {
        Duration watched = MINUTE.multipliedBy(2);
        List<String> before = files(folder);
        Duration cpu = cpu(job);
        Rig.pass(watched);
        Rig.report(
                "%,d idle tables use %.1f%% of a core, and %s",
                TABLES,
                100.0 * cpu(job).minus(cpu).toMillis() / watched.toMillis(),
                before.equals(files(folder)) ? "write nothing" : "CHANGE FILES");
    }

    private static void status(Path folder) {
        List<Double> seconds = new ArrayList<>();
        for (int run = 0; run < Sizes.RUNS; run++) {
            long start = System.nanoTime();
            try (Child status = Launch.ingestWithHeap(folder, "3g", "status")) {
                status.succeed();
                seconds.add(Rig.secondsSince(start));
                if (status.out()
                                .lines()
                                .filter(line -> line.matches("bench\\S+ +running .*"))
                                .count()
                        != TABLES) {
                    throw new IllegalStateException("status does not show every table as running: " + status.out());
                }
            }
        }
        Rig.report("status answers for %,d tables in %s", TABLES, new Times(seconds));
    }

    private static void pages(Child job) {
        String site = StringUtils.substringBetween(job.err(), "shows its status at ", "\n");
        for (String path : List.of("", "metrics", "status.json")) {
            List<Double> seconds = new ArrayList<>();
            for (int request = 0; request < 10; request++) {
                long start = System.nanoTime();
                String answer = Unchecked.get(() -> IOUtils.toString(URI.create(site + path), UTF_8));
                seconds.add(Rig.secondsSince(start));
                if (StringUtils.countMatches(answer, "bench.") < TABLES) {
                    throw new IllegalStateException("/" + path + " does not show every table");
                }
            }
            Rig.report("/%s answers for %,d tables in %s", path, TABLES, new Times(seconds));
        }
    }

    private static Duration cpu(Child job) {
        return job.handle().info().totalCpuDuration().orElseThrow();
    }

    private static List<String> files(Path folder) {
        return FileUtils.listFiles(folder.resolve("lake/bench").toFile(), null, true).stream()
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
