package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Child;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.apache.commons.lang3.StringUtils;

/** How time grows with records, commits and cores. */
record Growth(Rig rig) {
    private static final int COMMITS = 1000;
    private static final int SAMPLE = 20;

    void tenfold() {
        double small = seconds(rig.load("tenth", Shape.AVRO, 1, 2, 1_000_000));
        double large = seconds(FileRaces.large(rig));
        Rig.report(
                "1,000,000 records %.1f s, 10,000,000 records %.1f s: %.1f times the time",
                small, large, large / small);
    }

    void onePartition() {
        Load load = rig.load("single", Shape.AVRO, 1, 1, 10_000_000);
        double whole = seconds(load, "minPartitions=1");
        double split = seconds(load);
        Rig.report("10,000,000 records in one Kafka partition: %.1f s by default, %.1f s as one task", split, whole);
    }

    /** The log's times tell what the commits took. */
    void commits(String format) {
        Load load = rig.load("drip", Shape.AVRO, 1, 1, COMMITS + 1);
        Path folder = rig.configure(load.topics(), "ingest.format=" + format, "ingest.key=id");
        List<Long> times = new ArrayList<>();
        try (Child job = Rig.ingest(folder, "3g", "--source-limit", "1")) {
            job.succeed();
            job.err()
                    .lines()
                    .filter(line -> line.contains(": committed "))
                    .forEach(line -> times.add(Instant.parse(StringUtils.substringBefore(line, " "))
                            .toEpochMilli()));
        }
        rig.check(folder, load, format);
        IntToDoubleFunction around =
                commit -> (times.get(commit + SAMPLE / 2) - times.get(commit - SAMPLE / 2)) / (double) SAMPLE;
        Rig.report(
                "A %s commit takes %.0f ms around the 10th, %.0f ms around the 500th and %.0f ms up to the 1,000th",
                format,
                around.applyAsDouble(10),
                around.applyAsDouble(500),
                around.applyAsDouble(COMMITS - SAMPLE / 2));
    }

    private double seconds(Load load, String... settings) {
        Path folder = rig.configure(load.topics(), settings);
        double seconds = Rig.seconds(() -> Rig.ingest(folder, "3g"));
        rig.check(folder, load, "parquet");
        return seconds;
    }
}
