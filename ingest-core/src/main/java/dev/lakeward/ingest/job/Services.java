package dev.lakeward.ingest.job;

import dev.lakeward.ingest.command.Auditor;
import dev.lakeward.ingest.command.Commands;
import dev.lakeward.ingest.command.Inspector;
import dev.lakeward.ingest.command.LetterCauses;
import dev.lakeward.ingest.command.SourceAuditor;
import dev.lakeward.ingest.command.TableDetails;
import dev.lakeward.ingest.config.ConfigException;
import dev.lakeward.ingest.config.Invocation;
import dev.lakeward.ingest.config.JobConfig;
import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.config.load.ConfigLoader;
import dev.lakeward.ingest.config.load.Reloads;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.GroupClients;
import dev.lakeward.ingest.kafka.KafkaClusters;
import dev.lakeward.ingest.monitor.HealthReader;
import dev.lakeward.ingest.monitor.TableStats;
import dev.lakeward.ingest.route.Routers;
import dev.lakeward.ingest.spark.SparkHost;
import dev.lakeward.ingest.storage.CallLimit;
import dev.lakeward.ingest.storage.NamelessUser;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.util.Log;
import dev.lakeward.ingest.util.Threads;
import dev.lakeward.ingest.web.StatusServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Loads the configuration, puts the job's parts together, and closes the clients that they share. */
public final class Services implements AutoCloseable {
    private static final Duration TO_CLOSE = Duration.ofSeconds(10);

    private final KafkaClusters kafka = new KafkaClusters();
    private final Storage storage;
    private final Reloads reloads;
    private final JobConfig job;
    private final String props;
    private final SparkHost spark;
    private final TableOpener tables;
    private volatile @Nullable Job running;

    /**
     * Loads the configuration. If no session is given, Spark is started when it is first needed.
     *
     * @throws ConfigException if the common configuration is wrong
     */
    public Services(Invocation invocation, @Nullable SparkSession session) {
        props = invocation.props();
        if (session == null) {
            NamelessUser.logIn();
        }
        storage = new Storage(
                session != null
                        ? session.sessionState().newHadoopConf()
                        : SparkHadoopUtil.get().newConfiguration(new SparkConf()));

        CallLimit.addTo(storage.conf());
        try {
            reloads = new Reloads(new ConfigLoader(invocation, storage, kafka::listTopics));
            job = reloads.initial();
        } catch (RuntimeException e) {
            kafka.close();
            throw e;
        }
        job.spark().forEach((key, value) -> {
            if (key.startsWith("spark.hadoop.")) {
                storage.conf().set(StringUtils.removeStart(key, "spark.hadoop."), value);
            }
        });
        spark = new SparkHost(job, storage, session);
        tables = new TableOpener(
                storage,
                kafka,
                spark,
                () -> new ConfigLoader(invocation.forAllTables(), storage, kafka::listTopics)
                        .load().tables().stream()
                                .map(TableSetup::config)
                                .filter(Objects::nonNull)
                                .toList(),
                new Routers.Job() {
                    @Override
                    public boolean claim(TableName name, TableName home) {
                        return reloads.claim(name, home);
                    }

                    @Override
                    public TableSetup foresee(TableName home, Route route) {
                        return reloads.foresee(home, route);
                    }

                    @Override
                    public void startRoutedTables(TableName home) {
                        Optional.ofNullable(running)
                                .ifPresent(started -> started.add(() -> reloads.addRoutedTables(home)));
                    }
                });
    }

    /** The configuration as it was at the start. */
    public JobConfig job() {
        return job;
    }

    /** The job's tables, and after each home table those that its next records would make. */
    public List<TableSetup> withComingTables() {
        List<TableSetup> all = new ArrayList<>();
        for (TableSetup setup : job.tables()) {
            all.add(setup);
            TableConfig config = setup.config();
            if (config != null && config.isHomeTable()) {
                try {
                    inspector().comingRoutes(config).forEach(route -> all.add(reloads.foresee(setup.name(), route)));
                } catch (RuntimeException e) {
                    // Whoever looks at the home table next meets this too, and reports it.
                    Log.trace(setup.name(), e);
                }
            }
        }
        return all;
    }

    /** The tables that values have made since the start, or since the last call. */
    public List<TableSetup> newRoutedTables() {
        return job.tables().stream()
                .flatMap(setup -> reloads.addRoutedTables(setup.name()).stream())
                .toList();
    }

    public Job newJob() {
        GoneTopics goneTopics = new GoneTopics(job, kafka);
        Job made = new Job(
                job,
                () -> goneTopics.apply(reloads.next()),
                spark,
                kafka,
                tables,
                storage,
                reloads::kafkaOfGroup,
                (address, view) -> new StatusServer(address, view, storage, this::detailsOf, props));
        running = made;
        return made;
    }

    /** Why the job could not join its group of instances; empty if it could, or has none. */
    public Optional<String> problemOfGroup() {
        try {
            Optional.ofNullable(job.service().group()).ifPresent(GroupClients::requireRight);
            return Optional.empty();
        } catch (Failure e) {
            return Optional.of(e.getMessage());
        }
    }

    public Inspector inspector() {
        return new Inspector(tables, kafka, storage);
    }

    public Auditor auditor() {
        return new Auditor(tables, storage);
    }

    public SourceAuditor sourceAuditor() {
        return new SourceAuditor(tables, storage);
    }

    public HealthReader healthReader() {
        return new HealthReader(storage);
    }

    public Commands commands() {
        return new Commands(tables, storage);
    }

    public LetterCauses letterCauses() {
        return new LetterCauses(tables, storage, spark);
    }

    /** Closes the clients. It does not wait long for a metastore that hangs, or for a Spark that is still queued. */
    @Override
    public void close() {
        kafka.close();
        Executor background = Threads.background("close");
        CompletableFuture.allOf(
                        CompletableFuture.runAsync(tables::close, background),
                        CompletableFuture.runAsync(spark::close, background))
                .thenApply(done -> true)
                .completeOnTimeout(false, TO_CLOSE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    private TableDetails detailsOf(TableConfig table) {
        return new TableDetails(
                inspector().history(table, TableStats.RECENT_COMMITS),
                letterCauses().of(table));
    }
}
