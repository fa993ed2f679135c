package dev.lakeward.ingest.command;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.purge.PurgePlan;
import dev.lakeward.ingest.purge.Receipt;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.OpenTable;
import dev.lakeward.ingest.table.PurgeCommits;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.table.TableWriter;
import java.time.Instant;

/** Erases the rows that meet a condition, for good. */
record Purge(TableOpener tables, Storage storage, String condition) {
    private static final int MOST_PREVIEWS = 3;

    /** A job may be writing the table, and its maintenance may take a file away from under the search. */
    Receipt preview(TableConfig config) {
        Auditor auditor = new Auditor(tables, storage);
        for (int attempt = 1; ; attempt++) {
            try (OpenTable table = tables.read(config)) {
                try {
                    return plan(table, table.startingPosition()).receipt();
                } catch (Exception e) {
                    if (attempt == MOST_PREVIEWS || !auditor.hasMoved(table)) {
                        throw TableFormats.classify(config, e);
                    }
                }
            }
        }
    }

    Receipt run(TableConfig config, Runnable beforeCommit) {
        Instant began = Instant.now();
        try (TableWriter writer = tables.write(config, beforeCommit)) {
            if (writer.table().state().position() != null) {
                PurgePlan plan = plan(
                        writer.table(), requireNonNull(writer.table().state().position()));
                PurgeCommits.commit(writer, plan, began);
                return plan.receipt();
            }
            // Only a commit can hold the purge, and records that wait in Kafka may need one.
            writer.storeStartingPosition();
        } catch (Exception e) {
            throw TableFormats.classify(config, e);
        }
        return run(config, beforeCommit);
    }

    private PurgePlan plan(OpenTable table, Position position) {
        if (position.life().isLoading()) {
            throw Failure.fault(
                    "its first load has yet to end, and may bring more such rows. Nothing was changed; purge again after that");
        }
        // The home table would judge the records of coming tables by its own key, and so mix up their rows.
        boolean awaitsKeys = tables.comingTables(table, position).stream()
                .map(TableSetup::config)
                .anyMatch(coming -> coming == null || hasKey(coming) || hasKey(table.config()));
        if (awaitsKeys) {
            throw Failure.fault(
                    "Kafka has unread records whose value of ingest.route.by has no table yet. Nothing was changed; run the job, which makes those tables, and purge again");
        }
        return PurgePlan.of(new Auditor(tables, storage).audited(table), table.session(), position, condition);
    }

    private static boolean hasKey(TableConfig table) {
        return table.target().write().looksUpKeys();
    }
}
