package dev.lakeward.ingest.job;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.compat.SparkFolders;
import dev.lakeward.ingest.config.ConfigException;
import dev.lakeward.ingest.config.JobConfig;
import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.config.ServiceConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.group.Membership;
import dev.lakeward.ingest.kafka.KafkaClusters;
import dev.lakeward.ingest.monitor.Metrics;
import dev.lakeward.ingest.monitor.TableReport;
import dev.lakeward.ingest.monitor.TableReport.State;
import dev.lakeward.ingest.monitor.TableStats;
import dev.lakeward.ingest.schedule.ExpiringLock;
import dev.lakeward.ingest.schedule.JobParts;
import dev.lakeward.ingest.schedule.Ownership;
import dev.lakeward.ingest.schedule.TableSupervisor;
import dev.lakeward.ingest.schedule.Watchdog;
import dev.lakeward.ingest.schedule.Workers;
import dev.lakeward.ingest.spark.SparkHost;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.util.Log;
import dev.lakeward.ingest.web.JobView;
import dev.lakeward.ingest.web.StatusServer;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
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
    private final Optional<Instance> instance;
    private final Roster roster;
    private final BiFunction<ServiceConfig.Http, JobView, StatusServer> servers;
    private final Map<TableName, TableSupervisor> tables;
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
            Storage storage,
            Supplier<Optional<KafkaConfig>> kafkaOfGroup,
            BiFunction<ServiceConfig.Http, JobView, StatusServer> servers) {
        this.initial = initial;
        this.servers = servers;
        this.loader = loader;
        this.spark = spark;
        this.kafka = kafka;
        this.workers = new Workers(initial);
        this.watchdog = new Watchdog(workers);
        this.instance = Optional.ofNullable(initial.service().group())
                .filter(group -> initial.continuous())
                .map(group -> new Instance(
                        new Membership(group, () -> kafkaOfGroup.get().orElse(group.kafka()), this::takeShare)));
        this.roster = new Roster(new Comings(), workers.clock(), instance.map(Instance::tenure));
        this.tables = roster.running();
        this.parts = new JobParts(
                initial.continuous(),
                storage,
                kafka,
                opener,
                workers,
                watchdog,
                tables::size,
                new ExpiringLock(),
                instance.<Ownership>map(own -> own).orElse(Ownership.SOLE));
        this.metrics = new Metrics(spark, kafka);
        this.channels = new ControlChannels(
                initial.continuous(),
                storage,
                workers,
                tables,
                this::reloadNow,
                () -> instance.filter(own -> !own.tenure().isValid()).isPresent());
    }

    @SuppressWarnings("try") // The server answers by itself.
    public List<TableReport> run() {
        try (workers;
                watchdog;
                metrics;
                channels;
                StatusServer server = serve()) {
            spark.whenUp().thenAccept(started -> watchdog.follow(started.spark().sparkContext()));
            watchdog.start(spark::isStarting);
            spark.prepare();
            CompletableFuture.runAsync(() -> apply(initial), workers.clock()).join();
            spark.whenUp().whenComplete((started, thrown) -> watchSpark(started));
            // Other instances would give up tables that this one could not write yet.
            spark.whenUp()
                    .thenRun(() -> instance.ifPresent(own -> own.membership().join()));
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
                roster.addAll(added);
            }
        });
    }

    /** A catch-up may run beside the continuous job whose files it reads, and which has the port. */
    private @Nullable StatusServer serve() {
        ServiceConfig.Http address = initial.service().http();
        if (address == null) {
            return null;
        }
        try {
            return servers.apply(address, new Vitals(roster, spark, instance, workers, () -> over.isDone()));
        } catch (Failure e) {
            if (initial.continuous()) {
                throw new ConfigException(List.of(e.getMessage()));
            }
            Log.warn("job", e.getMessage());
            return null;
        }
    }

    private void takeShare() {
        workers.clock().execute(() -> {
            roster.reconcile();
            channels.markChanged();
            Log.info(
                    "job",
                    "has " + tables.size() + " of " + roster.configured().size() + " tables, among "
                            + instance.orElseThrow().tenure().instances() + " instances");
        });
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
        roster.replaceAll(job.tables());
        job.tables().forEach(table -> Optional.ofNullable(table.config()).ifPresent(channels::cover));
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

    private final class Comings implements Roster.Listener {
        @Override
        public TableSupervisor start(TableSetup setup) {
            TableStats stats = new TableStats(setup.name(), channels::markChanged);
            metrics.add(setup.name().folded(), stats);
            // The channel's first record must have the table, which joins the roster after this call.
            workers.clock().execute(() -> {
                Optional.ofNullable(setup.config()).ifPresent(channels::cover);
                channels.markChanged();
            });
            return parts.supervise(setup, stats, () -> workers.clock().execute(Job.this::endIfAllOver));
        }

        @Override
        public void removed(TableName table) {
            awaitsEdit = true;
            metrics.remove(table);
            channels.markChanged();
        }
    }

    private void endIfAllOver() {
        boolean awaitsTopics = initial.continuous() && initial.discoversTopics();
        // A service stays up with all its tables stopped, to say why, and to take those of other instances.
        boolean isService = initial.continuous() && !initial.service().equals(ServiceConfig.NONE);
        if (!awaitsTopics
                && !awaitsEdit
                && !isService
                && tables.values().stream().allMatch(TableSupervisor::isOver)) {
            stop();
        }
    }

    private void shutDown() {
        CompletableFuture.supplyAsync(roster::close, workers.clock()).join().forEach(CompletableFuture::join);
        instance.ifPresent(Instance::close);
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
