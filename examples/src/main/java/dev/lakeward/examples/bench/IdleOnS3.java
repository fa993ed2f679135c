package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.SeaweedFs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The requests that one idle instance makes to S3, with tables of three formats. */
record IdleOnS3(Rig rig) {
    private static final int TABLES_OF_A_FORMAT = 2;

    /** The tables share one look at storage every five minutes, so each has its own once in this time. */
    private static final Duration WATCHED = Duration.ofSeconds(Sizes.of(3 * TABLES_OF_A_FORMAT * 300));

    void measure() {
        try (SeaweedFs s3 = new SeaweedFs(rig.stage().folder().resolve("idle-s3"));
                SlowProxy proxy = new SlowProxy(s3.port(), Duration.ZERO)) {
            Load parquet = rig.load("idle", Shape.AVRO, TABLES_OF_A_FORMAT, 1, 1);
            Path folder = rig.configure(parquet);
            List<String> tables = new ArrayList<>(parquet.topics());
            for (String format : List.of("iceberg", "delta")) {
                Load load = rig.load("idle_" + format, Shape.AVRO, TABLES_OF_A_FORMAT, 1, 1);
                rig.addTables(folder, load, "ingest.format=" + format);
                tables.addAll(load.topics());
            }
            List<String> flags = new ArrayList<>(List.of(
                    "--continuous", "--base-path-prefix", s3.root(), "--hoodie-conf", "ingest.instances.group=idle"));
            SeaweedFs.settings(proxy.port())
                    .forEach((key, value) -> flags.addAll(List.of("--hoodie-conf", key + "=" + value)));
            try (Child job = Launch.ingest(folder, flags.toArray(String[]::new))) {
                Commit.await(job, tables, 1);
                Rig.pass(Duration.ofSeconds(Sizes.of(90)));
                int before = proxy.requests().size();
                Rig.pass(WATCHED);
                int made = proxy.requests().size() - before;
                job.terminate();
                job.succeed();
                Rig.report(
                        "An idle instance of %d tables makes %,d requests in %d s, or %,d a day",
                        tables.size(),
                        made,
                        WATCHED.toSeconds(),
                        made * Duration.ofDays(1).toSeconds() / WATCHED.toSeconds());
            }
        }
    }
}
