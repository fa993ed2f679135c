package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Child;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Whether a warm batch into a history, or into a table without copies, costs more when the table has ten times the rows. */
record KeptRows(Rig rig, Mode mode, Shape shape) {
    private static final int SMALL = Sizes.of(200_000, 200);
    private static final int WARM_UPS = Sizes.of(10, 1);
    private static final int TIMED = Sizes.of(20);

    /** A batch has this many new keys, and as many updates or copies of stored rows. */
    private static final int HALF_BATCH = Sizes.of(500, 1);

    enum Mode {
        HISTORY,
        DEDUP
    }

    void measure() {
        Times small = batches(SMALL);
        Times large = batches(10 * SMALL);
        Rig.report(
                "%,d records into %s with %s keys: %s at %,d rows, %s at ten times as many, %.2f times the time",
                2 * HALF_BATCH,
                mode,
                shape.hasRandomKeys() ? "random UUID" : "rising",
                small,
                SMALL,
                large,
                large.median() / small.median());
    }

    /** The times from one commit to the next in a catch-up, which include the maintenance between them. */
    private Times batches(int rows) {
        Load load = rig.load((mode + "_" + shape + "_" + rows + "_").toLowerCase(Locale.ROOT), shape, 1, 1, rows);
        Path folder = rig.configure(load, "ingest.format=iceberg", "ingest.key=id", "ingest.op=" + mode);
        Rig.seconds(() -> Launch.ingest(folder));

        int added = (WARM_UPS + TIMED) * HALF_BATCH;
        List<Long> again = new SplittableRandom(0)
                .longs(shape.hasRandomKeys() ? 0 : rows - SMALL / 2, rows)
                .distinct()
                .limit(added)
                .boxed()
                .toList();
        rig.stage()
                .broker()
                .send(IntStream.range(0, added)
                        .boxed()
                        .flatMap(i -> Stream.of(
                                load.record(load.topic(), 0, (long) rows + i, 0, rows + 2L * i),
                                load.record(load.topic(), 0, again.get(i), 1, rows + 2L * i + 1))));
        Times times;
        try (Child job = Launch.ingest(folder, "--source-limit", Integer.toString(2 * HALF_BATCH))) {
            times = Commit.intervals(job.succeed(), WARM_UPS, TIMED);
        }

        Dataset<Row> table = rig.icebergRows(folder, load.topic());
        Set<Long> updated = Set.copyOf(again);
        if (mode == Mode.HISTORY) {
            rig.checker().checkHistory(table, load.grownTo((long) rows + added), id -> updated.contains(id) ? 1 : 0);
        } else {
            rig.checker().check(table, load.grownTo((long) rows + added));
        }
        return times;
    }
}
