package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.DeltaSpark;
import dev.lakeward.testkit.ReaderSpark;
import dev.lakeward.testkit.SeaweedFs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** Instances join, leave, die and freeze under steady traffic, on an S3 where nothing but its conditional write fences a woken one. */
class InstancesTrial {
    private static final Map<String, String> TABLES = Map.of(
            "parquet", "ingest.format=parquet",
            "iceberg", "ingest.format=iceberg",
            "delta", "ingest.format=delta",
            "iceberg_keyed", "ingest.format=iceberg\ningest.key=slot",
            "delta_keyed", "ingest.format=delta\ningest.key=slot");

    private static final int SLOTS = 25;

    private final Lake lake = new Lake();
    private final AtomicInteger sent = new AtomicInteger();
    private final Random dice = new Random(Long.getLong("chaos.seeds", 1));
    private final List<Child> all = new ArrayList<>();

    @Test
    void eachTableHasEveryRecordOnce() throws InterruptedException {
        ScheduledExecutorService producer = Executors.newSingleThreadScheduledExecutor();
        try (SeaweedFs s3 = new SeaweedFs(lake.folder.resolve("s3"))) {
            configure(s3);
            Future<?> sending = producer.scheduleWithFixedDelay(this::send, 0, 20, TimeUnit.MILLISECONDS);
            Child stays = join();
            for (int round = 0; round < Integer.getInteger("chaos.rounds", 2); round++) {
                stays = suffer(stays);
            }
            assertThat(sending).isNotDone();
            producer.shutdown();
            assertThat(producer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
            assertThat(stays.terminate()).isZero();
            lake.launch().succeed();

            all.forEach(instance -> assertThat(instance.err()).doesNotContain(" ERROR "));
            TABLES.keySet()
                    .forEach(table -> assertThat(idsOf(table, s3))
                            .as(table)
                            .containsExactlyInAnyOrderElementsOf(
                                    IntStream.range(table.endsWith("keyed") ? sent.get() - SLOTS : 0, sent.get())
                                            .mapToObj(Integer::toString)
                                            .toList()));
        } finally {
            producer.shutdown();
            all.forEach(Child::close);
        }
    }

    /** Returns the instance that is left. */
    private Child suffer(Child first) {
        Child second = join();
        for (Child frozen : List.of(first, second)) {
            Child other = frozen.equals(first) ? second : first;
            takeOver(other, frozen::freeze);
            int woke = frozen.err().length();
            frozen.thaw();
            frozen.awaitThat("it commits again", () -> frozen.err().indexOf(": committed ", woke) >= 0);
        }
        takeOver(second, first::close);
        Child third = join();
        takeOver(third, () -> assertThat(second.terminate()).isZero());
        return third;
    }

    /** The blow comes at a random moment. */
    private void takeOver(Child heir, Runnable blow) {
        int moment = sent.get() + dice.nextInt(100);
        heir.awaitThat("the moment comes", () -> sent.get() >= moment);
        int logged = heir.err().length();
        blow.run();
        TABLES.keySet()
                .forEach(table -> heir.awaitThat(
                        table + " commits", () -> heir.err().indexOf(lake.name(table) + ": committed ", logged) >= 0));
    }

    private Child join() {
        Child instance = lake.launch("--continuous");
        all.add(instance);
        instance.awaitThat("it commits", () -> instance.err().contains(": committed "));
        return instance;
    }

    private void configure(SeaweedFs s3) {
        SeaweedFs.settings(s3.port()).forEach((key, value) -> lake.common(key + "=" + value));
        lake.common(
                        "ingest.base.path.prefix=" + s3.root(),
                        "ingest.sync=false",
                        "ingest.source=json",
                        "ingest.instances.group=" + lake.db,
                        "ingest.instances.timeout=12s",
                        "ingest.error.retries=")
                .partitions("events", 1);
        TABLES.forEach((table, settings) -> lake.table(table, settings, "ingest.topic=" + lake.topic("events")));
    }

    private void send() {
        lake.sendText("events", "{'id': " + sent.get() + ", 'slot': " + sent.get() % SLOTS + "}");
        sent.incrementAndGet();
    }

    private List<String> idsOf(String table, SeaweedFs s3) {
        SparkSession reader = DeltaSpark.beside(Stack.SPARK);
        SeaweedFs.settings(s3.port()).forEach(reader.sparkContext().hadoopConfiguration()::set);
        String format = StringUtils.substringBefore(table, "_");
        return reader.withActive(() -> ReaderSpark.rows(reader.read()
                .format(format)
                .load(s3.root() + "/" + lake.db + "/" + table)
                .select("id")));
    }
}
