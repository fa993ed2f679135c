package dev.lakeward.ingest.web;

import dev.lakeward.ingest.command.TableDetails;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.monitor.Health;
import dev.lakeward.ingest.monitor.TableStats;
import dev.lakeward.ingest.state.JobProcess;
import dev.lakeward.ingest.state.JobRecord;
import dev.lakeward.ingest.state.JobRecords;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.collections4.map.LRUMap;

/** Knows how all tables stand: this instance's from memory, and those of the others from their heartbeats. */
final class Overview {
    private static final Duration HEARTBEATS_KEPT = Duration.ofSeconds(10);
    private static final Duration DETAILS_KEPT = Duration.ofSeconds(30);
    private static final int TABLES_WITH_DETAILS = 50;

    /** Counting dead letters takes Spark's cores from the tables. */
    private final Executor oneAtATime =
            new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.named("page"));

    private final JobView job;
    private final Function<TableConfig, TableDetails> reader;
    private final Cached<List<JobRecord>> heartbeats;
    private final Map<TableConfig, Cached<TableDetails>> details =
            Collections.synchronizedMap(new LRUMap<>(TABLES_WITH_DETAILS));

    Overview(JobView job, Storage storage, Function<TableConfig, TableDetails> reader) {
        this.job = job;
        this.reader = reader;
        this.heartbeats = new Cached<>(HEARTBEATS_KEPT, Threads.background("page"), () -> livingJobs(job, storage));
    }

    JobView job() {
        return job;
    }

    /** In the order of their names. */
    List<TableLine> tables() {
        SortedMap<TableName, TableLine> lines = new TreeMap<>();
        job.own()
                .forEach(table ->
                        lines.put(table.name().folded(), TableLine.of(table.name(), table.note(), JobProcess.CURRENT)));
        Optional<List<JobRecord>> others = job.isInGroup() ? heartbeats.get() : Optional.empty();
        job.configured().forEach((name, setup) -> lines.computeIfAbsent(name, unused -> ofAnother(setup, others)));
        return List.copyOf(lines.values());
    }

    Optional<Cached<TableDetails>> detailsOf(TableName table) {
        return Optional.ofNullable(job.configured().get(table.folded()))
                .map(TableSetup::config)
                .map(config -> details.computeIfAbsent(
                        config, unused -> new Cached<>(DETAILS_KEPT, oneAtATime, () -> readIfWanted(config))));
    }

    /** A crawler may have asked for many more tables since. */
    private TableDetails readIfWanted(TableConfig table) {
        return details.containsKey(table) ? reader.apply(table) : new TableDetails(List.of(), List.of());
    }

    /** Only the instance that made a commit knows the lag that it left. */
    Map<Long, Long> lagAfterCommitsOf(TableName table) {
        return job.own().stream()
                .filter(stats -> stats.name().equals(table))
                .findFirst()
                .map(TableStats::lagAfterCommits)
                .orElse(Map.of());
    }

    private TableLine ofAnother(TableSetup setup, Optional<List<JobRecord>> others) {
        TableName name = setup.name();
        Optional<JobRecord> owner = others.flatMap(living -> JobRecords.ofTable(living, name));
        if (owner.isPresent()) {
            return TableLine.of(
                    name, owner.get().noteOf(name).orElseThrow(), owner.get().process());
        }
        if (others.isEmpty()) {
            return new TableLine(
                    name,
                    Health.UNKNOWN.state(),
                    null,
                    heartbeats.problem().map(Shown::of).orElse(null),
                    Instant.now(),
                    null);
        }
        return new TableLine(
                name,
                "down",
                null,
                "no instance tells of it; unless it is just moving, see the instances' logs",
                Instant.now(),
                null);
    }

    private static List<JobRecord> livingJobs(JobView job, Storage storage) {
        Instant now = Instant.now();
        return job.configured().values().stream()
                .flatMap(setup -> Stream.ofNullable(setup.config()))
                .flatMap(config -> StateFolder.of(config).stream())
                .distinct()
                .flatMap(folder -> new JobRecords(storage, folder).readAll(now).stream())
                .filter(record -> record.livesAt(now))
                .toList();
    }
}
