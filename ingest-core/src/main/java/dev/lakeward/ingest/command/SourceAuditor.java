package dev.lakeward.ingest.command;

import dev.lakeward.ingest.audit.AuditReport;
import dev.lakeward.ingest.audit.SourceAudit;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.load.LoadedRows;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.state.Request;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.OpenTable;
import dev.lakeward.ingest.table.TableOpener;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Audits tables against their topics and against the sources of their first loads. One that agrees is rid of its doubts. */
public record SourceAuditor(TableOpener tables, Storage storage) {
    /** A connector that has sent nothing for this long is taken to have sent all. */
    private static final Duration QUIET = Duration.ofSeconds(5);

    private static final int MOST_WAITS = 12;

    public AuditReport audit(TableConfig config) {
        if (config.life().initial() == null) {
            throw Failure.fault(
                    "--source needs the table's source; set ingest.initial.format and its options, which load nothing into a table that has begun");
        }
        if (!config.target().write().replacesRows()) {
            throw Failure.fault("--source compares rows by their key, and the table has none; leave it out");
        }
        Auditor auditor = new Auditor(tables, storage);
        AuditReport ofTopic = auditor.audit(config);
        try (OpenTable table = tables.read(config)) {
            Position position = table.state().position();
            if (position == null
                    || position.life().isLoading()
                    || table.state().columns().isEmpty()) {
                throw Failure.fault("it has not been loaded yet; run the job first");
            }
            LoadedRows source = table.loadedRows(Purges.none(), Optional.empty());
            if (!source.distinctKeys().areUniqueInSource()) {
                source.distinctKeys().requireSameRowsUnderEach(table.sink());
            }
            AuditReport report = new SourceAudit(auditor.audited(table), table.session())
                    .run(source.read(0, source.parts()).records(), source.fields(), new Arrivals(table, position))
                    .and(ofTopic);
            table.plans().requireRulesFit();
            if (report.result() == AuditReport.Result.OK
                    && !position.facts().doubts().isEmpty()) {
                clear(config, position.facts().doubts());
            }
            return report;
        } catch (Exception e) {
            Log.trace(config.name(), e);
            throw TableFormats.classify(config, e);
        }
    }

    private void clear(TableConfig config, List<String> doubts) {
        Reply reply = new Commands(tables, storage)
                .send(
                        config,
                        Request.of(
                                Request.Kind.TRUST, config.name(), Map.of(Request.DOUBTS, String.join("\n", doubts))));
        if (!reply.succeeded()) {
            throw Failure.fault("it agrees with its source, but its doubts could not be cleared: " + reply.message());
        }
        Log.info(config.name(), "agrees with its source, and has " + reply.message());
    }

    private static final class Arrivals implements SourceAudit.Changes {
        private final OpenTable table;
        private final Position position;
        private int waits;
        private boolean wasQuiet;

        Arrivals(OpenTable table, Position position) {
            this.table = table;
            this.position = position;
        }

        @Override
        public List<OffsetRange> await() {
            Map<Integer, Long> before = table.lookAtTopics().latest();
            TopicState after = CompletableFuture.supplyAsync(
                            table::lookAtTopics,
                            CompletableFuture.delayedExecutor(QUIET.toMillis(), TimeUnit.MILLISECONDS))
                    .join();
            waits++;
            wasQuiet = after.latest().equals(before);
            return TopicState.pending(position, after.latest());
        }

        @Override
        public boolean wasQuiet() {
            return wasQuiet;
        }

        @Override
        public boolean mayWaitAgain() {
            return waits < MOST_WAITS;
        }
    }
}
