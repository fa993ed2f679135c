package dev.lakeward.ingest.job;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.group.Tenure;
import dev.lakeward.ingest.schedule.TableSupervisor;
import dev.lakeward.ingest.util.Log;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.apache.commons.collections4.SetUtils;

/** The tables of a job's configuration, and the supervisors of those that this instance runs. It is changed only on the clock's thread. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks only notify.
final class Roster {
    /** What the job does as tables come and go. */
    interface Listener {
        TableSupervisor start(TableSetup setup);

        void removed(TableName table);
    }

    private final Listener listener;
    private final Executor clock;
    private final Optional<Tenure> tenure;
    private final Map<TableName, TableSetup> configured = new ConcurrentSkipListMap<>();
    private final Map<TableName, TableSupervisor> running = new ConcurrentSkipListMap<>();
    private final Map<TableName, CompletableFuture<?>> stopping = new HashMap<>();

    /** Each table's name in the group, for as long as it is configured or open. */
    private final Map<TableName, String> homes = new HashMap<>();

    private boolean isClosed;
    private boolean isReconcileDue;

    /** @param tenure empty if the job runs all its tables itself */
    Roster(Listener listener, Executor clock, Optional<Tenure> tenure) {
        this.listener = listener;
        this.clock = clock;
        this.tenure = tenure;
    }

    /** By their folded names. Any thread may read it. */
    Map<TableName, TableSetup> configured() {
        return Collections.unmodifiableMap(configured);
    }

    /** By their folded names. Any thread may read it. */
    Map<TableName, TableSupervisor> running() {
        return Collections.unmodifiableMap(running);
    }

    void replaceAll(List<TableSetup> setups) {
        configured
                .keySet()
                .retainAll(setups.stream().map(setup -> setup.name().folded()).collect(toSet()));
        addAll(setups);
    }

    void addAll(List<TableSetup> setups) {
        for (TableSetup setup : setups) {
            TableName name = setup.name().folded();
            configured.put(name, setup);
            homes.put(name, setup.home().folded().toString());
            Optional.ofNullable(running.get(name)).ifPresent(table -> table.follow(setup));
        }
        tenure.ifPresent(this::offer);
        reconcile();
    }

    /** Starts and stops tables, until this instance runs those of its configuration that are its share. */
    void reconcile() {
        if (isClosed) {
            return;
        }
        Optional<Set<String>> share = tenure.map(Tenure::share);
        Predicate<TableName> isOwn = name -> configured.containsKey(name)
                && share.map(own -> own.contains(homeOf(name))).orElse(true);
        running.keySet().stream().filter(isOwn.negate()).toList().forEach(this::remove);
        configured.forEach((name, setup) -> {
            if (isOwn.test(name) && !running.containsKey(name) && !stopping.containsKey(name)) {
                running.put(name, listener.start(setup));
            }
        });
        Set<TableName> open = SetUtils.union(running.keySet(), stopping.keySet());
        tenure.ifPresent(own -> own.keepOnly(open.stream().map(this::homeOf).collect(toSet())));
        homes.keySet().removeIf(name -> !configured.containsKey(name) && !open.contains(name));
    }

    /** Stops all tables for good. They stay among the running ones, for the job's last report. */
    List<CompletableFuture<?>> close() {
        isClosed = true;
        List<CompletableFuture<?>> ends = new ArrayList<>(stopping.values());
        running.values().forEach(table -> ends.add(stop(table)));
        return ends;
    }

    private void offer(Tenure own) {
        Set<String> all = configured.keySet().stream().map(this::homeOf).collect(toSet());
        Set<String> broken = configured.values().stream()
                .filter(setup -> setup.config() == null)
                .map(setup -> setup.name().folded().toString())
                .filter(all::contains)
                .collect(toSet());
        own.offer(SetUtils.difference(all, broken), broken);
    }

    private void remove(TableName name) {
        TableSupervisor table = requireNonNull(running.remove(name));
        String why =
                configured.containsKey(name) ? "goes to another instance" : "is no longer configured, and has stopped";
        CompletableFuture<Boolean> stopped = stop(table);
        stopping.put(name, stopped);
        listener.removed(name);
        stopped.thenRunAsync(
                () -> {
                    Log.info(table.stats().name(), why);
                    stopping.remove(name);
                    reconcileSoon();
                },
                clock);
    }

    /** Hundreds of tables may stop together, and one pass serves them all. */
    private void reconcileSoon() {
        if (!isReconcileDue) {
            isReconcileDue = true;
            clock.execute(() -> {
                isReconcileDue = false;
                reconcile();
            });
        }
    }

    private CompletableFuture<Boolean> stop(TableSupervisor table) {
        return tenure.isPresent() ? table.handOver() : table.stop();
    }

    private String homeOf(TableName name) {
        return homes.getOrDefault(name, name.toString());
    }
}
