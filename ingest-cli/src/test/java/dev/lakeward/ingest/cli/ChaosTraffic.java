package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.cli.ChaosTable.Kind;
import dev.lakeward.ingest.cli.ChaosTable.Source;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Steady traffic into tables of every kind, with updates, deletes, poison, new fields and new topics. */
final class ChaosTraffic implements AutoCloseable {
    private static final List<Kind> KINDS = List.of(
            new Kind(Source.EVENTS, true, "ingest.format=parquet"),
            new Kind(Source.KEYED_ROWS, true, "ingest.format=iceberg\ningest.key=id"),
            new Kind(Source.CHANGES, false, "ingest.format=iceberg\ningest.source=debezium"),
            new Kind(Source.KEYED_ROWS, true, "ingest.table.type=MERGE_ON_READ\ningest.key=id\ningest.sync=true"),
            new Kind(Source.EVENTS, false, "ingest.format=orc"),
            new Kind(Source.EVENTS, true, "ingest.format=hudi\ningest.op=INSERT"),
            new Kind(Source.EVENTS, true, "ingest.format=iceberg\ningest.kafka.columns=partition,offset"),
            new Kind(Source.KEYED_ROWS, false, "ingest.format=iceberg\ningest.key=id\niceberg.table.format-version=3"),
            new Kind(Source.CHANGES, true, "ingest.format=hudi\ningest.source=debezium"),
            new Kind(Source.CHANGES, true, "ingest.format=iceberg\ningest.source=debezium\ningest.op=history"),
            new Kind(Source.KEYED_ROWS, false, "ingest.format=iceberg\ningest.key=id\ningest.deletes=soft"),
            new Kind(
                    Source.EVENTS,
                    false,
                    "ingest.format=iceberg\ningest.key=id\ningest.op=dedup\ningest.kafka.columns=partition,offset"),
            new Kind(Source.EVENTS, true, "ingest.format=parquet\n" + ChaosTable.ROUTING),
            new Kind(Source.CHANGES, false, "ingest.format=iceberg\ningest.source=debezium\n" + ChaosTable.ROUTING),
            new Kind(Source.EVENTS, true, "ingest.format=delta\ningest.kafka.columns=partition,offset"),
            new Kind(Source.CHANGES, true, "ingest.format=delta\ningest.source=debezium"),
            new Kind(Source.KEYED_ROWS, false, "ingest.format=delta\ningest.key=id\n" + ChaosTable.LOADING));
    static final int KINDS_OF_TABLE = KINDS.size();

    final Lake lake = new Lake()
            .common(
                    "ingest.partition.by=part",
                    "default.api.timeout.ms=3000",
                    "max.retries=0",
                    "ingest.reload.interval=500ms");
    final List<ChaosTable> tables;

    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger fields = new AtomicInteger(1);
    private final ScheduledExecutorService producer = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> sending;

    /** There is a table for each of so many kinds. */
    ChaosTraffic(int kinds, long seed) {
        // Two cores cannot commit many tables every second, and the slowest would hold up the trial.
        lake.common("ingest.min.sync.interval.seconds=" + (kinds == KINDS_OF_TABLE ? 10 : 1));
        tables = IntStream.range(0, kinds)
                .mapToObj(i -> new ChaosTable(lake, "t" + i, KINDS.get(i)))
                .toList();
        Random random = new Random(seed);
        sending = producer.scheduleWithFixedDelay(
                () -> tables.get(random.nextInt(kinds)).send(sent.incrementAndGet(), fields.get(), random),
                0,
                10,
                TimeUnit.MILLISECONDS);
    }

    int sent() {
        return sent.get();
    }

    /** A new schema makes the job call both the registry and the metastore. */
    void addField() {
        fields.incrementAndGet();
    }

    /** Ends the traffic, catches the tables up, and demands of each the rows and the dead letters that its records leave. */
    void finishAndCheck() throws InterruptedException {
        assertThat(sending).isNotDone();
        close();
        assertThat(producer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        lake.run().succeeds();
        tables.forEach(ChaosTable::assertIsRight);
        String report = lake.run("audit").succeeds().out();
        tables.forEach(table -> table.assertIsProvedBy(report));
        System.out.println(fields + " schemas and " + sent + " records:\n" + report);
    }

    @Override
    public void close() {
        producer.shutdown();
    }
}
