package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Child;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/** Whether a batch of Debezium changes costs what it changes, or what its table holds. */
record BigTables(Rig rig, Format format, Shape shape) {
    private static final int SMALL = Sizes.of(200_000, 200);
    private static final int LARGE = Sizes.of(20_000_000, 2000);

    /** A batch has this many inserts, and as many updates. */
    private static final int HALF_BATCH = Sizes.of(500, 1);

    /** With rising keys, updates go to this many of the newest rows. */
    private static final int RECENT = SMALL / 2;

    /** A backlog is written in batches of this many rows, each by two tasks. */
    private static final int BACKLOG_BATCH = 5_000_000;

    enum Format {
        ICEBERG(Sizes.of(10, 1), Sizes.of(20), List.of("ingest.format=iceberg"), Map.of()),
        /** Copy-on-write, or a compaction, would rewrite the whole table for each batch of random keys. */
        HUDI(
                1,
                2,
                List.of("ingest.table.type=MERGE_ON_READ", "ingest.disable.compaction=true"),
                Map.of("hoodie.datasource.write.operation", "bulk_insert", "hoodie.embed.timeline.server", "false"));

        private final int warmUps;
        private final int timed;

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        private final List<String> settings;

        @SuppressWarnings("ImmutableEnumChecker") // Map.of is immutable.
        private final Map<String, String> bulkOptions;

        Format(int warmUps, int timed, List<String> settings, Map<String, String> bulkOptions) {
            this.warmUps = warmUps;
            this.timed = timed;
            this.settings = settings;
            this.bulkOptions = bulkOptions;
        }

        String inSpark() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    void measure() {
        Times small = batches(SMALL);
        Times large = batches(LARGE);
        Rig.report(
                "%,d changes into %s with %s keys: %s at %,d rows, %s at %,d rows, %.2f times the time",
                2 * HALF_BATCH,
                format.inSpark(),
                shape == Shape.CDC ? "rising" : "random UUID",
                small,
                SMALL,
                large,
                LARGE,
                large.median() / small.median());
    }

    /** The times from one commit to the next in a catch-up, which include the maintenance between them. */
    private Times batches(int rows) {
        String name = (format + "_" + shape + "_" + rows + "_").toLowerCase(Locale.ROOT);
        Load load = rig.load(name, shape, 1, 1, 1);
        Path folder = rig.configure(load, format.settings.toArray(String[]::new));
        Rig.seconds(() -> Launch.ingest(folder));
        fill(Rig.table(folder, load.topic()), rows);

        int changes = (format.warmUps + format.timed) * HALF_BATCH;
        long oldestUpdated = shape == Shape.CDC ? rows - RECENT : 0;
        List<Long> updated = new SplittableRandom(0)
                .longs(oldestUpdated, rows)
                .distinct()
                .limit(changes)
                .boxed()
                .toList();
        rig.stage()
                .broker()
                .send(IntStream.range(0, changes)
                        .boxed()
                        .flatMap(i -> Stream.of(
                                load.record(load.topic(), 0, (long) rows + i, 0, 2L * i + 1),
                                load.record(load.topic(), 0, updated.get(i), 1, 2L * i + 2))));
        Times times;
        try (Child job = Launch.ingest(folder, "--source-limit", Integer.toString(2 * HALF_BATCH))) {
            times = Commit.intervals(job.succeed(), format.warmUps, format.timed);
        }
        Set<Long> isUpdated = Set.copyOf(updated);
        rig.checker()
                .check(
                        folder,
                        load.grownTo((long) rows + changes),
                        format.inSpark(),
                        id -> isUpdated.contains(id) ? 1 : 0);

        Rig.report("  %,d rows in %,d MB: %s a batch", rows, Rig.bytes(folder) >> 20, times);
        return times;
    }

    /**
     * Lakeward has made the table, with the row of id 0. Spark appends the others, in the order of their ids and by the
     * table's own properties, in a fraction of the time that they would take through Kafka. Their change columns are that row's.
     */
    private void fill(Path table, int rows) {
        Dataset<Row> seed = rig.reader()
                .read()
                .format(format.inSpark())
                .load(table.toString())
                .drop(
                        "_hoodie_commit_time",
                        "_hoodie_commit_seqno",
                        "_hoodie_record_key",
                        "_hoodie_partition_path",
                        "_hoodie_file_name");
        Row first = seed.first();
        Object[] template =
                IntStream.range(0, first.size()).mapToObj(first::get).toArray();
        int[] places = shape.columns().stream().mapToInt(first::fieldIndex).toArray();
        // A task can be sent the shape, but not this record.
        Shape values = shape;
        JavaRDD<Row> others = rig.reader()
                .range(1, rows, 1, 2 * Math.max(1, rows / BACKLOG_BATCH))
                .javaRDD()
                .map(id -> {
                    @Nullable Object[] cells = template.clone();
                    @Nullable Object[] own = values.values(id, 0);
                    for (int i = 0; i < own.length; i++) {
                        cells[places[i]] = own[i];
                    }
                    return RowFactory.create(cells);
                });
        rig.reader()
                .createDataFrame(others, seed.schema())
                .write()
                .format(format.inSpark())
                .options(format.bulkOptions)
                .mode("append")
                .save(table.toString());
    }
}
