package dev.lakeward.ingest.command;

import dev.lakeward.ingest.audit.DueRows;
import dev.lakeward.ingest.audit.TopicRecords;
import dev.lakeward.ingest.batch.task.DecodeSpec;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.Alterations;
import dev.lakeward.ingest.table.OpenTable;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.table.TableWriter;
import dev.lakeward.ingest.util.Log;
import java.util.List;

/** Applies today's settings to an existing table. */
record Alter(TableOpener tables, Storage storage) {
    private static final Reply NOTHING_TO_DO = Reply.done("fits its settings already");

    Reply preview(TableConfig config) {
        try (OpenTable table = tables.read(config.asFound())) {
            if (table.state().columns().isEmpty()) {
                return NOTHING_TO_DO;
            }
            Alterations needed = alterationsOf(table);
            return needed.words().isEmpty() ? NOTHING_TO_DO : Reply.done("would change " + describe(needed));
        }
    }

    Reply run(TableConfig config, Runnable beforeCommit) {
        Reply reply = NOTHING_TO_DO;
        List<String> before = List.of();
        while (true) {
            try (TableWriter writer = tables.write(config.asFound(), beforeCommit)) {
                if (writer.table().state().columns().isEmpty()) {
                    return reply;
                }
                if (writer.lastCommitted().isEmpty()) {
                    writer.storeStartingPosition();
                }
                Alterations needed = alterationsOf(writer.table());
                if (needed.words().isEmpty()) {
                    return reply;
                }
                if (needed.words().equals(before)) {
                    throw Failure.fault("its format cannot make this change of " + describe(needed) + "; run reload");
                }
                if (before.isEmpty()) {
                    reply = Reply.done("changed " + describe(needed));
                }
                before = needed.words();
                if (needed.commitNext(writer)) {
                    return reply;
                }
            }
        }
    }

    private static String describe(Alterations needed) {
        return String.join("; ", needed.words()) + (needed.rewritesRows() ? ", by writing all rows again" : "");
    }

    /** The record that has stopped the table may be anywhere among those that wait, and only a pass over them finds its schema. */
    private Alterations alterationsOf(OpenTable table) {
        Position position = table.pastLoss(table.startingPosition());
        List<OffsetRange> waiting = TopicState.pending(position, table.topic().latest());
        table.discoverSchemas(waiting);
        table.discoverNewest();
        table.discoverNamedFields();
        if (!waiting.isEmpty() && table.route().isEmpty()) {
            TopicRecords records =
                    TopicRecords.of(new Auditor(tables, storage).audited(table), table.session(), waiting);
            try (DueRows due = new DueRows(table.config(), table.sink(), table.plans(), table.session())) {
                due.readEach(
                        records,
                        position,
                        new DecodeSpec.Skip(),
                        rows -> rows.rdd().count());
            } catch (Exception e) {
                // That is the stop which is to be mended. Any other shows when the table is planned, or when it runs.
                Log.trace(table.config().name(), e);
            }
        }
        return new Alterations(table);
    }
}
