package dev.lakeward.examples.bench;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Unchecked;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.spark.sql.Dataset;

/** One topic into many Iceberg tables, against the same records into one table, and against the routing of Iceberg's Connect sink. */
record RoutingRace(Rig rig) {
    private static final int COMMIT_SECONDS = 10;
    private static final List<String> KINDS =
            IntStream.range(0, Shape.KINDS).mapToObj(kind -> "kind" + kind).toList();

    void measure() {
        ConnectSink sink = ConnectSink.install();
        Load load = rig.load("mixed", Shape.ROUTED, 1, 2, Sizes.of(10_000_000, 2000));
        Side routed = Side.of("Lakeward into " + Shape.KINDS + " tables", number -> {
            Path folder = rig.configure(
                    load, "ingest.format=iceberg", "ingest.route.by=status", "ingest.route.table={value}");
            return checked(folder, load, "bench_", ours(folder, load));
        });
        Side single = Side.of("Lakeward into one table", number -> {
            Path folder = rig.configure(load, "ingest.format=iceberg");
            double seconds = ours(folder, load);
            rig.checker().check(folder, load, "iceberg");
            return new Side.Run(seconds, IcebergState.liveBytes(folder, load));
        });
        routed.reportAgainst(single, FileRaces.size(load) + " records");
        routed.reportAgainst(
                Side.of(ConnectSink.NAME, number -> theirs(sink, load)), FileRaces.size(load) + " records");
    }

    private double ours(Path folder, Load load) {
        long before = topicBytes("BytesOutPerSec", load);
        double seconds = Rig.seconds(() -> Launch.submit(folder, "iceberg"));
        Rig.report(
                "  the broker has sent the topic %.2f times",
                (topicBytes("BytesOutPerSec", load) - before) / (double) topicBytes("BytesInPerSec", load));
        return seconds;
    }

    /** The sink never exits, so its time ends when the last row is committed. */
    private Side.Run theirs(ConnectSink sink, Load load) {
        Path folder = PeerTables.create(rig, new Load(KINDS, load.shape(), 0, load.schemaId()));
        long whole = rowsOfFirstKind(load);
        long start = System.nanoTime();
        double seconds;
        try (Child worker = sink.start(folder, rig.stage().broker(), load, COMMIT_SECONDS)) {
            // A look at one table takes little from the sink, so all are read only once that one is whole.
            Path watched = Rig.table(folder, KINDS.get(0));

            for (long seen = 0; seen < whole; seen = IcebergState.of(watched).rows()) {
                long before = seen;
                worker.awaitThat(
                        "more rows are committed",
                        () -> IcebergState.of(watched).rows() > before);
            }
            worker.awaitThat("all rows are committed", () -> sum(folder, "", IcebergState::rows) >= load.records());
            seconds = Rig.secondsSince(start);
        }
        return checked(folder, load, "", seconds);
    }

    /** A row in a wrong table is left out of the checksum, and a surplus one shows in the count. */
    private Side.Run checked(Path folder, Load load, String prefix, double seconds) {
        rig.checker()
                .check(
                        KINDS.stream()
                                .map(kind ->
                                        rig.icebergRows(folder, prefix + kind).where("status = 'bench." + kind + "'"))
                                .reduce(Dataset::unionByName)
                                .orElseThrow(),
                        load);
        if (sum(folder, prefix, IcebergState::rows) != load.records()) {
            throw new IllegalStateException("some tables have rows of other values");
        }
        return new Side.Run(seconds, sum(folder, prefix, IcebergState::liveBytes));
    }

    private static long rowsOfFirstKind(Load load) {
        int status = load.shape().columns().indexOf("status");
        return LongStream.range(0, load.records())
                .parallel()
                .filter(id -> ("bench." + KINDS.get(0)).equals(load.shape().values(id, 0)[status]))
                .count();
    }

    private static long sum(Path folder, String prefix, ToLongFunction<IcebergState> figure) {
        return KINDS.stream()
                .map(kind -> IcebergState.of(Rig.table(folder, prefix + kind)))
                .mapToLong(figure)
                .sum();
    }

    /** One of the broker's own counts. The broker runs in this JVM, and has no count until its first byte. */
    private static long topicBytes(String meter, Load load) {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        return Unchecked.get(() -> {
            ObjectName name =
                    new ObjectName("kafka.server:type=BrokerTopicMetrics,name=" + meter + ",topic=" + load.topic());
            return server.isRegistered(name) ? (Long) server.getAttribute(name, "Count") : 0L;
        });
    }
}
