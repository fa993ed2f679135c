package dev.lakeward.ingest.job;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.compat.SparkFolders;
import dev.lakeward.ingest.config.ConfigException;
import dev.lakeward.ingest.config.JobConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.KafkaClusters;
import dev.lakeward.ingest.monitor.Metrics;
import dev.lakeward.ingest.monitor.TableReport;
import dev.lakeward.ingest.monitor.TableReport.State;
import dev.lakeward.ingest.monitor.TableStats;
import dev.lakeward.ingest.schedule.ExpiringLock;
import dev.lakeward.ingest.schedule.JobParts;
import dev.lakeward.ingest.schedule.TableSupervisor;
import dev.lakeward.ingest.schedule.Watchdog;
import dev.lakeward.ingest.schedule.Workers;
import dev.lakeward.ingest.spark.SparkHost;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.collections4.SetUtils;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;

/** Runs every table side by side, until all have ended or it is stopped. Its tables come and go on the clock's thread. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks only notify.
public final class Job {
    private static final Duration SPARK_IS_WATCHED_EVERY = Duration.ofSeconds(5);

    private final JobConfig initial;
    private final Supplier<JobConfig> loader;
    private final SparkHost spark;
    private final KafkaClusters kafka;
    private final Workers workers;
    private final Watchdog watchdog;
    private final JobParts parts;
    private final Metrics metrics;
    private final ControlChannels channels;
    private final Map<TableName, TableSupervisor> tables = new ConcurrentSkipListMap<>();
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();

    /** The warnings of the last reading of the configuration. A warning is logged again only if it had gone away. */
    private Set<Warning> warned = Set.of();

    /** Whether an edit has taken away the last running table. That may be a typo, so the job waits for the next edit. */
    private boolean awaitsEdit;

    private record Warning(Object subject, String text) {}

    Job(
            JobConfig initial,
            Supplier<JobConfig> loader,
            SparkHost spark,
            KafkaClusters kafka,
            TableOpener opener,
            Storage storage) {
        this.initial = initial;
        this.loader = loader;
        this.spark = spark;
        this.kafka = kafka;
        this.workers = new Workers(initial);
        this.watchdog = new Watchdog(workers);
        this.parts = new JobParts(
                initial.continuous(), storage, kafka, opener, workers, watchdog, tables::size, new ExpiringLock());
        this.metrics = new Metrics(spark, kafka);
        this.channels = new ControlChannels(initial.continuous(), storage, workers, tables, this::reloadNow);
    }

    public List<TableReport> run() {
        try (workers;
                watchdog;
                metrics;
                channels) {
            spark.whenUp().thenAccept(started -> watchdog.follow(started.spark().sparkContext()));
            watchdog.start(spark::isStarting);
            spark.prepare();
            CompletableFuture.runAsync(() -> apply(initial), workers.clock()).join();
            spark.whenUp().whenComplete((started, thrown) -> watchSpark(started));
            if (reloads()) {
                workers.after(
                        initial.reloadInterval(),
                        () -> workers.repeat(initial.reloadInterval(), workers.background(), this::reload));
            }
            over.join();
            shutDown();
            return reports();
        }
    }

    /** Makes {@link #run} finish or abandon the batches that are being written, and return. */
    public void stop() {
        over.complete(true);
    }

    public List<TableReport> reports() {
        return tables.values().stream().map(table -> table.stats().report()).toList();
    }

    /** Starts more tables. They join before the caller's step ends, so a one-off run does not end without them. */
    synchronized void add(Supplier<List<TableSetup>> more) {
        List<TableSetup> added = more.get();
        workers.clock().execute(() -> {
            if (!over.isDone()) {
                start(added);
            }
        });
    }

    private void start(List<TableSetup> setups) {
        setups.forEach(this::follow);
        setups.forEach(table -> Optional.ofNullable(table.config()).ifPresent(channels::cover));
    }

    private void watchSpark(SparkHost.@Nullable Started started) {
        if (started == null) {
            workers.clock().execute(() -> fail(spark.failure()));
            return;
        }
        SparkContext context = started.spark().sparkContext();
        workers.repeat(SPARK_IS_WATCHED_EVERY, workers.clock(), () -> {
            if (context.isStopped()) {
                fail("Spark has stopped; see its log, and start the job again");
            } else if (initial.maxWriters() == null) {
                workers.growFor(context.defaultParallelism());
            }
        });
        workers.repeat(SPARK_IS_WATCHED_EVERY, workers.background(), () -> {
            if (!context.isStopped() && SparkFolders.restore(context)) {
                Log.warn(
                        "spark",
                        "its scratch folder was removed, and is made again; point spark.local.dir at a folder that nothing cleans");
            }
        });
    }

    private void fail(String cause) {
        tables.values().stream()
                .filter(table -> !table.isOver())
                .forEach(table -> table.stats().recordStop(cause));
        stop();
    }

    private boolean reloads() {
        return initial.continuous() && !initial.reloadInterval().isZero();
    }

    /** A change applies once two readings agree on it. */
    private void reloadNow() {
        if (reloads()) {
            reload();
            reload();
        }
    }

    private synchronized void reload() {
        try {
            JobConfig job = loader.get();
            workers.clock().execute(() -> apply(job));
            kafka.retain(Stream.concat(
                            job.tables().stream().flatMap(table -> Stream.ofNullable(table.config())),
                            tables.values().stream().flatMap(table -> table.config().stream()))
                    .map(table -> table.source().kafka())
                    .collect(toSet()));
        } catch (RuntimeException e) {
            String problem = e instanceof ConfigException
                    ? e.getMessage()
                    : Failure.of(e).getMessage();
            workers.clock()
                    .execute(() -> warnOnce(Stream.of(new Warning(
                            "configuration", "cannot be read again, so the tables go on as they are: " + problem))));
        }
    }

    private void apply(JobConfig job) {
        if (over.isDone()) {
            return;
        }
        warnOnce(Stream.concat(
                job.warnings().stream().map(warning -> new Warning("configuration", warning)),
                job.tables().stream()
                        .flatMap(table -> table.warnings().stream()
                                .filter(warning -> !job.warnings().contains(warning))
                                .map(warning -> new Warning(table.name(), warning)))));
        Set<TableName> wanted =
                job.tables().stream().map(table -> table.name().folded()).collect(toSet());
        SetUtils.difference(tables.keySet(), wanted).toSet().forEach(this::remove);
        start(job.tables());
        awaitsEdit = awaitsEdit
                && tables.values().stream()
                        .allMatch(table ->
                                table.isOver() || !table.stats().report().succeeded());
        endIfAllOver();
    }

    private void warnOnce(Stream<Warning> found) {
        Set<Warning> before = warned;
        warned = found.collect(toCollection(LinkedHashSet::new));
        SetUtils.difference(warned, before).forEach(warning -> Log.warn(warning.subject(), warning.text()));
    }

    private void follow(TableSetup setup) {
        TableName name = setup.name().folded();
        TableSupervisor known = tables.get(name);
        if (known != null) {
            known.follow(setup);
            return;
        }
        TableStats stats = new TableStats(setup.name(), channels::markChanged);
        tables.put(name, parts.supervise(setup, stats, () -> workers.clock().execute(this::endIfAllOver)));
        metrics.add(name, stats);
        channels.markChanged();
    }

    private void remove(TableName name) {
        TableSupervisor table = requireNonNull(tables.remove(name));
        table.stop().thenRun(() -> Log.info(table.stats().name(), "is no longer configured, and has stopped"));
        awaitsEdit = true;
        metrics.remove(name);
        channels.markChanged();
    }

    private void endIfAllOver() {
        boolean awaitsTopics = initial.continuous() && initial.discoversTopics();
        if (!awaitsTopics && !awaitsEdit && tables.values().stream().allMatch(TableSupervisor::isOver)) {
            stop();
        }
    }

    private void shutDown() {
        CompletableFuture.supplyAsync(
                        () -> tables.values().stream()
                                .map(TableSupervisor::stop)
                                .toList(),
                        workers.clock())
                .join()
                .forEach(CompletableFuture::join);
        if (!initial.continuous()) {
            tables.values().stream()
                    .map(TableSupervisor::stats)
                    .filter(stats -> stats.report().succeeded()
                            && !Set.of(State.DONE, State.PAUSED)
                                    .contains(stats.report().state()))
                    .forEach(stats -> stats.recordStop("it was stopped before it had caught up; run again"));
        }
    }
}
