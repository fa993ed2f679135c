package dev.lakeward.ingest.schedule;

import dev.lakeward.ingest.command.Commands;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.kafka.KafkaClusters;
import dev.lakeward.ingest.monitor.TableStats;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.state.Request;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.TableOpener;
import java.time.Duration;
import java.util.function.IntSupplier;
import org.apache.commons.lang3.ObjectUtils;

/** What all tables of a job share. Those that {@link CrashGuard} suspects hold the lock while they write. */
public record JobParts(
        boolean continuous,
        Storage storage,
        KafkaClusters kafka,
        TableOpener tables,
        Scheduler scheduler,
        Watchdog watchdog,
        IntSupplier tableCount,
        ExpiringLock suspects,
        Ownership ownership)
        implements TableSupervisor.Host {
    private static final int RETRY_INTERVALS_BETWEEN_IDLE_LOOKS = 5;

    public TableSupervisor supervise(TableSetup setup, TableStats stats, Runnable onEnd) {
        return new TableSupervisor(setup, this, stats, onEnd);
    }

    /** How often an idle or paused table reads its storage. An object store bills each request, so there the tables share the looks. */
    Duration idleInterval(TableConfig table) {
        boolean isShared =
                StateFolder.of(table).filter(StateFolder::isInObjectStore).isPresent();
        return ObjectUtils.max(
                        Duration.ofSeconds(1),
                        table.errors().retryInterval().multipliedBy(RETRY_INTERVALS_BETWEEN_IDLE_LOOKS))
                .multipliedBy(isShared ? Math.max(1, tableCount.getAsInt()) : 1);
    }

    @Override
    public Ingestion ingestion(TableConfig config, TableStats stats, boolean isEdited) {
        return new TableIngestion(config, this, stats, isEdited);
    }

    @Override
    public Reply carryOut(TableConfig config, Request request) {
        return new Commands(tables, storage).carryOut(config, request);
    }
}
