package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.HudiStreamer;
import dev.lakeward.testkit.StockSpark;
import dev.lakeward.testkit.Unchecked;
import java.io.File;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.LongToIntFunction;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;

/** Upserts, against the real HoodieMultiTableStreamer and a hand-written MERGE INTO. For Hudi, both sides get the same files and flags. */
record UpsertRaces(Rig rig) {
    private static final int ROWS = Sizes.of(1_000_000, 160);
    private static final String UPDATES =
            String.format(Locale.ROOT, "%,d updates spread over %,d rows of ", ROWS / 10, ROWS);

    /** Fails unless the table in the folder has each row of the load at its version. */
    @FunctionalInterface
    private interface Check {
        void require(Path folder, Load load, LongToIntFunction version);
    }

    void iceberg() {
        Side ours = updates(
                "Lakeward",
                "ours_iceberg",
                "iceberg",
                (folder, load) -> Launch.submit(folder, "iceberg"),
                "ingest.format=iceberg",
                "ingest.key=id");
        Side merge = updates(
                "MERGE INTO",
                "merge",
                "iceberg",
                (folder, load) -> Launch.peer(
                        folder,
                        HandWrittenMerge.class,
                        rig.stage().broker().address(),
                        load.topic(),
                        folder.toString()));
        ours.reportAgainst(merge, UPDATES + "Iceberg");
        ours.reportAgainst(streamerUpdates("COPY_ON_WRITE"), UPDATES + "Iceberg");
    }

    void delta() {
        Side ours = updates(
                "Lakeward",
                "ours_delta",
                "delta",
                (folder, load) -> Launch.submit(folder, "delta"),
                "ingest.format=delta",
                "ingest.key=id");
        Side merge = updates(
                "MERGE INTO",
                "merge_delta",
                "delta",
                (folder, load) -> Launch.peer(
                        folder,
                        HandWrittenDeltaMerge.class,
                        rig.stage().broker().address(),
                        load.topic(),
                        folder.toString()));
        ours.reportAgainst(merge, UPDATES + "Delta Lake");
    }

    void history() {
        Side ours = updates(
                "Lakeward",
                rig.load("ours_history", Shape.CDC, 1, 2, ROWS),
                this::checkHistory,
                (folder, load) -> Launch.submit(folder, "iceberg"),
                "ingest.format=iceberg",
                "ingest.op=history");
        Side merge = updates(
                "MERGE INTO",
                rig.load("merge_history", Shape.CDC, 1, 2, ROWS),
                this::checkHistory,
                (folder, load) -> Launch.peer(
                        folder,
                        HandWrittenHistory.class,
                        rig.stage().broker().address(),
                        load.topic(),
                        folder.toString()));
        ours.reportAgainst(merge, UPDATES + "a history");
    }

    void hudi(String type) {
        Side ours = updates(
                "Lakeward",
                "ours_" + type,
                "hudi",
                (folder, load) -> Launch.submit(folder, "hudi", flags(type)),
                hudiSettings());
        ours.reportAgainst(streamerUpdates(type), UPDATES + "Hudi");
    }

    void manyHudiTables() {
        HudiStreamer streamer = HudiStreamer.install();
        StockSpark spark = HudiStreamer.spark();
        Load load = rig.load("few", Shape.AVRO, Sizes.of(20), 2, 2000);
        String[] flags = flags("COPY_ON_WRITE");
        Side ours = Side.of("Lakeward", number -> {
            Path folder = rig.configure(load, hudiSettings());
            return rig.run(folder, load, "hudi", () -> Launch.submit(folder, "hudi", flags));
        });
        Side theirs = Side.of("Hudi's streamer", number -> {
            Path folder = rig.configure(load, hudiSettings());
            return rig.run(folder, load, "hudi", () -> streamer.submit(spark, folder, Launch.arguments(folder, flags)));
        });
        ours.reportAgainst(theirs, FileRaces.size(load) + " upserts into empty Hudi tables");
    }

    private Side streamerUpdates(String type) {
        HudiStreamer streamer = HudiStreamer.install();
        StockSpark spark = HudiStreamer.spark();
        String name = "Hudi's streamer on " + type;
        return rig.once(
                name,
                () -> updates(
                        name,
                        "streamer_" + type,
                        "hudi",
                        (folder, load) -> streamer.submit(spark, folder, Launch.arguments(folder, flags(type))),
                        hudiSettings()));
    }

    private Side updates(
            String name, String topic, String format, BiFunction<Path, Load, Child> process, String... settings) {
        Load load = rig.load(topic.toLowerCase(Locale.ROOT), Shape.AVRO, 1, 2, ROWS);
        return updates(
                name,
                load,
                (folder, unused, version) -> rig.checker().check(folder, load, format, version),
                process,
                settings);
    }

    /**
     * A side fills its table once, and each timed run begins from a copy of that. It has a topic of its own, because a
     * first run would read any updates that are there.
     */
    private Side updates(
            String name, Load load, Check check, BiFunction<Path, Load, Child> process, String... settings) {
        Path folder = rig.configure(load, settings);
        Side.Run filling = new Side.Run(Rig.seconds(() -> process.apply(folder, load)), Rig.bytes(folder));
        check.require(folder, load, id -> 0);
        Rig.report(
                "  %s, %,d upserts into the empty table: %.2f s, %,d kB",
                name, ROWS, filling.seconds(), filling.bytes() / 1000);
        File filled = new File(folder + "-filled");
        Unchecked.run(() -> FileUtils.copyDirectory(folder.toFile(), filled));
        rig.stage()
                .broker()
                .send(LongStream.range(0, ROWS)
                        .filter(id -> version(id) == 1)
                        .mapToObj(id -> load.record(load.topic(), (int) (id % 2), id, 1, ROWS + id)));
        return Side.of(name, number -> {
            // Tables and checkpoints hold absolute paths, so the copy goes back to the same place.
            Unchecked.run(() -> {
                FileUtils.deleteDirectory(folder.toFile());
                FileUtils.copyDirectory(filled, folder.toFile());
            });
            double seconds = Rig.seconds(() -> process.apply(folder, load));
            check.require(folder, load, UpsertRaces::version);
            return new Side.Run(seconds, Rig.bytes(folder));
        });
    }

    private void checkHistory(Path folder, Load load, LongToIntFunction version) {
        rig.checker().checkHistory(rig.icebergRows(folder, load.topic()), load, version);
    }

    /** A tenth of the rows are updated. Sixteen ids in a row reach all the days. */
    private static int version(long id) {
        return id / 16 % 10 == 0 ? 1 : 0;
    }

    private String[] hudiSettings() {
        return new String[] {
            "hoodie.datasource.write.recordkey.field=id",
            HudiStreamer.settings(rig.stage().registry())
        };
    }

    private static String[] flags(String type) {
        return new String[] {
            "--table-type", type,
            "--op", "UPSERT",
            "--source-ordering-field", "ts",
            "--source-class", "org.apache.hudi.utilities.sources.AvroKafkaSource",
            "--schemaprovider-class", "org.apache.hudi.utilities.schema.SchemaRegistryProvider"
        };
    }
}
