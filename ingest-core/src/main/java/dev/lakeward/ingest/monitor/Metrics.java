package dev.lakeward.ingest.monitor;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.kafka.ConsumerPool;
import dev.lakeward.ingest.kafka.KafkaClusters;
import dev.lakeward.ingest.spark.SparkHost;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.apache.spark.metrics.source.Source;

/** The job's and each table's gauges, in Spark's metrics system, so that its sinks serve them. */
@SuppressWarnings("FutureReturnValueIgnored") // Without Spark there is nowhere to register.
public final class Metrics implements AutoCloseable {
    private record Gauges(String sourceName, MetricRegistry metricRegistry) implements Source {}

    private final SparkHost spark;
    private final KafkaClusters kafka;
    private final Map<String, Gauges> sources = new ConcurrentHashMap<>();

    public Metrics(SparkHost spark, KafkaClusters kafka) {
        this.spark = spark;
        this.kafka = kafka;
    }

    public void add(TableName name, TableStats stats) {
        register(
                "lakeward_job",
                Map.of(
                        "threads",
                        () -> ManagementFactory.getThreadMXBean().getThreadCount(),
                        "admin_connections",
                        kafka::connections,
                        "consumers",
                        ConsumerPool::open,
                        "queries",
                        () -> spark.get().queries().active()));
        Map<String, LongSupplier> gauges = new HashMap<>();
        Arrays.stream(TableGauge.values()).forEach(gauge -> gauges.put(gauge.word(), () -> gauge.of(stats)));
        register("lakeward." + name, gauges);
    }

    public void remove(TableName name) {
        unregister("lakeward." + name);
    }

    @Override
    public void close() {
        List.copyOf(sources.keySet()).forEach(this::unregister);
    }

    private void register(String name, Map<String, LongSupplier> values) {
        Gauges source = new Gauges(name, new MetricRegistry());
        if (sources.putIfAbsent(name, source) == null) {
            values.forEach((metric, value) -> source.metricRegistry().register(metric, (Gauge<Long>) value::getAsLong));
            spark.whenUp()
                    .thenAccept(started ->
                            started.spark().sparkContext().env().metricsSystem().registerSource(source));
        }
    }

    private void unregister(String name) {
        Gauges source = sources.remove(name);
        if (source != null) {
            spark.whenUp()
                    .thenAccept(started ->
                            started.spark().sparkContext().env().metricsSystem().removeSource(source));
        }
    }
}
