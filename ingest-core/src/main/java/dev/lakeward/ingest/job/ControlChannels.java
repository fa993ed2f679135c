package dev.lakeward.ingest.job;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.schedule.Scheduler;
import dev.lakeward.ingest.schedule.TableSupervisor;
import dev.lakeward.ingest.state.JobRecord;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.state.Request;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.storage.Storage;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A job's channels, one for each state folder of its tables. Most jobs have one. */
final class ControlChannels implements ControlChannel.Owner, AutoCloseable {
    private static final Duration TO_END = Duration.ofSeconds(5);

    private final boolean continuous;
    private final Storage storage;
    private final Scheduler scheduler;
    private final Map<TableName, TableSupervisor> tables;
    private final Runnable reloadNow;
    private final BooleanSupplier isCutOff;
    private final Map<StateFolder, ControlChannel> channels = new ConcurrentHashMap<>();

    /** The tables are the job's own, by their folded names. */
    ControlChannels(
            boolean continuous,
            Storage storage,
            Scheduler scheduler,
            Map<TableName, TableSupervisor> tables,
            Runnable reloadNow,
            BooleanSupplier isCutOff) {
        this.isCutOff = isCutOff;
        this.continuous = continuous;
        this.storage = storage;
        this.scheduler = scheduler;
        this.tables = tables;
        this.reloadNow = reloadNow;
    }

    /** Makes sure that the table's folder has a channel. */
    void cover(TableConfig table) {
        StateFolder.of(table)
                .ifPresent(folder -> channels.computeIfAbsent(
                        folder, unused -> new ControlChannel(storage, folder, this, scheduler)));
    }

    void markChanged() {
        channels.values().forEach(ControlChannel::markChanged);
    }

    @Override
    public boolean isCutOff() {
        return isCutOff.getAsBoolean();
    }

    @Override
    public boolean isContinuous() {
        return continuous;
    }

    @Override
    public Map<String, JobRecord.TableNote> notes(StateFolder folder) {
        Map<String, JobRecord.TableNote> notes = new TreeMap<>();
        tables.forEach((name, table) -> {
            if (table.config().flatMap(StateFolder::of).equals(Optional.of(folder))) {
                notes.put(name.toString(), table.stats().note());
            }
        });
        return notes;
    }

    @Override
    public void afterSilence() {
        scheduler.clock().execute(() -> tables.values().forEach(TableSupervisor::wake));
    }

    @Override
    public void beforeRequests() {
        reloadNow.run();
    }

    @Override
    public CompletableFuture<Reply> carryOut(Request request) {
        return CompletableFuture.completedFuture(
                        TableName.parse(request.table()).folded())
                .thenComposeAsync(
                        name -> {
                            TableSupervisor table = tables.get(name);
                            return table == null
                                    ? CompletableFuture.completedFuture(Reply.TABLE_REMOVED)
                                    : table.carryOut(request);
                        },
                        scheduler.clock());
    }

    @Override
    public void close() {
        CompletableFuture.allOf(
                        channels.values().stream().map(ControlChannel::end).toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> true)
                .completeOnTimeout(false, TO_END.toSeconds(), TimeUnit.SECONDS)
                .join();
    }
}
