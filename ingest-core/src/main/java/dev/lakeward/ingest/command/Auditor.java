package dev.lakeward.ingest.command;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lakeward.ingest.audit.AuditReport;
import dev.lakeward.ingest.audit.AuditedTable;
import dev.lakeward.ingest.audit.TableAudit;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.OpenTable;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;

/** Audits tables, also while a job writes them. */
public final class Auditor {
    private static final int MOST_ATTEMPTS = 3;
    private static final Duration TO_PUBLISH = Duration.ofSeconds(20);

    private final TableOpener tables;
    private final Storage storage;

    public Auditor(TableOpener tables, Storage storage) {
        this.tables = tables;
        this.storage = storage;
    }

    /** A merge of files, a rewind, a replay or Kafka's retention can spoil an attempt, so a bad result must stand still or come again. */
    public AuditReport audit(TableConfig config) {
        for (int attempt = 1; ; attempt++) {
            try (OpenTable table = tables.read(config)) {
                // This refuses a table that has lost its position, or that holds another topic.
                table.startingPosition();
                try {
                    AuditReport report = TableAudit.run(audited(table), table::session);
                    // Its report shows values, which a misspelled rule would not hide.
                    table.plans().requireRulesFit();
                    if (report.result() != AuditReport.Result.DIFFERS || attempt == MOST_ATTEMPTS || !hasMoved(table)) {
                        return report;
                    }
                } catch (Exception e) {
                    Log.trace(config.name(), e);
                    String problem = TableFormats.classify(config, e).getMessage();
                    if (!hasMoved(table)) {
                        throw Failure.fault("cannot audit the table: " + problem);
                    }
                    if (attempt == MOST_ATTEMPTS) {
                        throw Failure.outage("the table or its topic changed under each of " + MOST_ATTEMPTS
                                + " attempts, so pause the table for the audit; the last met this: " + problem);
                    }
                }
            }
        }
    }

    boolean hasMoved(OpenTable table) {
        try (Sink now = tables.readSink(table.config())) {
            return !now.state().equals(table.state())
                    || !table.lookAtTopics().earliest().equals(table.topic().earliest());
        }
    }

    /** The table as a pass over its topic needs it, once its last commit is all in place. */
    AuditedTable audited(OpenTable table) {
        awaitPublished(table.sink());
        return new AuditedTable(
                table.config(),
                table.sink(),
                table.plans(),
                table.kafka(),
                table.topic(),
                DeadLetters.of(table.config(), table.sink().workFolder()).files(storage),
                table.purges(),
                table::discoverSchemas,
                ranges -> tables.passedShare(table, table.startingPosition(), ranges));
    }

    private static void awaitPublished(Sink sink) {
        boolean isPublished = Failsafe.with(RetryPolicy.<Boolean>builder()
                        .handleResult(false)
                        .abortOn(Failure.class)
                        .withDelay(Duration.ofMillis(100))
                        .withMaxRetries(-1)
                        .withMaxDuration(TO_PUBLISH)
                        .build())
                .get(sink::isPublished);
        if (!isPublished) {
            throw Failure.fault(
                    "its last commit was cut off before all its files were in place. Nothing is lost; run the job, which finishes it");
        }
    }
}
