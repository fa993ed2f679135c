package dev.lakeward.examples.bench;

import static java.util.Objects.requireNonNull;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.DuckDb;
import dev.lakeward.testkit.Unchecked;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Row;

/** How soon the records of 20 active tables can be read, alone and then beside a table with a backlog. */
@SuppressWarnings("FutureReturnValueIgnored") // A task that dies leaves rows out, which the check names.
record Latency(Rig rig) {
    private static final int TICKS_PER_SECOND = 10;

    void measure() {
        Load active = rig.load("live", Shape.AVRO, 20, 1, 1);
        Load backlog = FileRaces.large(rig);
        Path folder = rig.configure(active.topics(), "ingest.reload.interval=1s");
        List<Long> sentAt = new CopyOnWriteArrayList<>(List.of(0L));
        Map<String, Long> seenAt = new ConcurrentHashMap<>();
        ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
        try (Child job = Rig.ingest(folder, "3g", "--continuous", "--min-sync-interval-seconds", "1")) {
            job.awaitThat(
                    "all have started",
                    () -> StringUtils.countMatches(job.err(), ": committed ")
                            == active.topics().size());
            timer.scheduleWithFixedDelay(
                    () -> active.topics()
                            .forEach(topic -> DuckDb.files(Rig.table(folder, topic))
                                    .forEach(file -> seenAt.putIfAbsent(
                                            file.getFileName().toString(), System.currentTimeMillis()))),
                    0,
                    250,
                    TimeUnit.MILLISECONDS);
            Future<?> traffic = timer.scheduleAtFixedRate(
                    () -> {
                        long id = sentAt.size();
                        sentAt.add(System.currentTimeMillis());
                        rig.stage()
                                .broker()
                                .send(active.topics().stream().map(topic -> Rig.record(active, topic, 0, id, 0)));
                    },
                    0,
                    1000 / TICKS_PER_SECOND,
                    TimeUnit.MILLISECONDS);
            job.awaitThat("a minute has passed", () -> sentAt.size() > 60 * TICKS_PER_SECOND);
            int alone = sentAt.size();
            Path more = rig.configure(Stream.concat(active.topics().stream(), backlog.topics().stream())
                    .toList());
            Unchecked.run(() -> FileUtils.copyDirectory(more.toFile(), folder.toFile()));
            job.awaitThat("the backlog is written", () -> job.err().contains("0:5000000,1:5000000"));
            traffic.cancel(false);
            job.awaitThat(
                    "all is written",
                    () -> active.topics().stream().allMatch(topic -> job.err().contains(topic + ",0:" + sentAt.size()))
                            && seenAt.size()
                                    == active.topics().stream()
                                            .mapToInt(topic -> DuckDb.files(Rig.table(folder, topic))
                                                    .size())
                                            .sum());
            job.terminate();
            rig.check(folder, new Load(active.topics(), Shape.AVRO, sentAt.size(), 0), "parquet");
            rig.check(folder, backlog, "parquet");
            List<Row> rows = idsAndFiles(folder, active);
            ToDoubleFunction<Row> delay =
                    row -> (requireNonNull(seenAt.get(row.getString(1))) - sentAt.get((int) row.getLong(0))) / 1000.0;
            report(
                    "20 tables at a 1 s interval",
                    rows.stream()
                            .filter(row -> row.getLong(0) > 0 && row.getLong(0) < alone)
                            .mapToDouble(delay));
            report(
                    "  beside a backlog of 10,000,000",
                    rows.stream().filter(row -> row.getLong(0) >= alone).mapToDouble(delay));
        } finally {
            timer.shutdownNow();
        }
    }

    private List<Row> idsAndFiles(Path folder, Load load) {
        return load.topics().stream()
                .flatMap(topic -> rig
                        .reader()
                        .read()
                        .parquet(Rig.table(folder, topic).toString())
                        .selectExpr("id", "_metadata.file_name")
                        .collectAsList()
                        .stream())
                .toList();
    }

    private static void report(String work, DoubleStream delays) {
        double[] sorted = delays.sorted().toArray();
        Rig.report(
                "%s: half of the records are readable in %.1f s, 95%% in %.1f s, all in %.1f s",
                work, sorted[sorted.length / 2], sorted[sorted.length * 95 / 100], sorted[sorted.length - 1]);
    }
}
