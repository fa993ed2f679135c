package dev.lakeward.ingest.job;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.monitor.TableStats;
import dev.lakeward.ingest.schedule.Scheduler;
import dev.lakeward.ingest.schedule.TableSupervisor;
import dev.lakeward.ingest.spark.SparkHost;
import dev.lakeward.ingest.web.JobView;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Tells the server how a job stands. */
final class Vitals implements JobView {
    /** The clock does no I/O, so only a deadlock or a heap that is all but full holds it up for so long. */
    private static final Duration LONGEST_STANDSTILL = Duration.ofSeconds(60);

    private final Roster roster;
    private final SparkHost spark;
    private final Optional<Instance> instance;
    private final BooleanSupplier isStopping;
    private volatile long lastTick = System.nanoTime();

    Vitals(
            Roster roster,
            SparkHost spark,
            Optional<Instance> instance,
            Scheduler scheduler,
            BooleanSupplier isStopping) {
        this.roster = roster;
        this.spark = spark;
        this.instance = instance;
        this.isStopping = isStopping;
        scheduler.repeat(Duration.ofSeconds(1), scheduler.clock(), () -> lastTick = System.nanoTime());
    }

    @Override
    public Optional<String> whyUnhealthy() {
        if (System.nanoTime() - lastTick > LONGEST_STANDSTILL.toNanos()) {
            return Optional.of("the job's clock has stood still for a minute");
        }
        if (spark.whenUp().isDone()
                && (spark.whenUp().isCompletedExceptionally()
                        || spark.get().spark().sparkContext().isStopped())) {
            return Optional.of("Spark has stopped");
        }
        return instance.filter(own -> own.membership().hasDied())
                .map(own -> "the thread that keeps it in its group has died");
    }

    @Override
    public Optional<String> whyNotReady() {
        if (isStopping.getAsBoolean()) {
            return Optional.of("it is stopping");
        }
        if (spark.isStarting()) {
            return Optional.of("Spark is starting");
        }
        return whyUnhealthy().or(() -> instance.flatMap(own -> own.membership().problem()));
    }

    @Override
    public Map<TableName, TableSetup> configured() {
        return roster.configured();
    }

    @Override
    public List<TableStats> own() {
        return roster.running().values().stream().map(TableSupervisor::stats).toList();
    }

    @Override
    public int instances() {
        return instance.map(own -> own.tenure().instances()).orElse(1);
    }

    @Override
    public boolean isInGroup() {
        return instance.isPresent();
    }
}
