package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.commons.lang3.ArrayUtils;

/** Appends to Parquet, ORC and Delta Lake tables, against a hand-written job. */
record FileRaces(Rig rig) {
    static Load large(Rig rig) {
        return rig.load("large", Shape.AVRO, 1, 2, Sizes.of(10_000_000));
    }

    static Load many(Rig rig) {
        return rig.load("small", Shape.AVRO, Sizes.of(100), 2, 2000);
    }

    /** Names a load in a report. */
    static String size(Load load) {
        return String.format(Locale.ROOT, "%d x %,d", load.topics().size(), load.records());
    }

    void oneTopic() {
        Load load = large(rig);
        race("records into Parquet", load, "parquet");
        double floor =
                Rig.seconds(() -> Launch.floor(rig.configure(load), rig.stage().broker(), load));
        Rig.report("  only reading those bytes, by Kafka's consumer: %.1f s", floor);
    }

    void manyTopics() {
        race("records into Parquet", many(rig), "parquet");
    }

    void orc() {
        race("records into ORC", large(rig), "orc");
    }

    void delta(Load load) {
        race("records into Delta Lake", load, "delta");
    }

    void debezium() {
        race(
                "Debezium updates of 39 columns into Parquet",
                rig.load("wide", Shape.DEBEZIUM, 1, 2, Sizes.of(1_000_000)),
                "parquet");
    }

    /** The peer is given the schema, and its runs serve both races. */
    void json() {
        Load load = rig.load("json", Shape.JSON, 1, 2, Sizes.of(4_000_000));
        Path schema = rig.stage().folder().resolve("json.avsc");
        Unchecked.run(() -> Files.writeString(schema, load.shape().schema().toString()));
        Side given = lakeward("Lakeward with the schema", load, "parquet", "ingest.schema.file=" + schema);
        Side inferred = lakeward("Lakeward inferring", load, "parquet");
        Side peer = handWritten(load, "parquet");
        given.reportAgainst(peer, size(load) + " JSON records into Parquet");
        inferred.reportAgainst(peer, size(load) + " JSON records into Parquet");
    }

    /** Lakeward's runs, each into new tables. */
    Side lakeward(String name, Load load, String format, String... settings) {
        return Side.of(name, number -> {
            Path folder = rig.configure(load, ArrayUtils.add(settings, "ingest.format=" + format));
            return rig.run(folder, load, format, () -> Launch.submit(folder, format));
        });
    }

    private void race(String work, Load load, String format) {
        lakeward("Lakeward", load, format).reportAgainst(handWritten(load, format), size(load) + " " + work);
    }

    private Side handWritten(Load load, String format) {
        return Side.of("hand-written", number -> {
            Path folder = rig.configure(load);
            return rig.run(
                    folder,
                    load,
                    format,
                    () -> Launch.peer(
                            folder,
                            HandWritten.class,
                            rig.stage().broker().address(),
                            String.join(",", load.topics()),
                            load.shape().name(),
                            format,
                            folder.toString()));
        });
    }
}
