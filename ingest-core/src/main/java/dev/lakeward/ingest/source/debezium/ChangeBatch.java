package dev.lakeward.ingest.source.debezium;

import dev.lakeward.ingest.config.RouteConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.mode.Changes;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.source.RecordReader;
import dev.lakeward.ingest.source.Source;
import dev.lakeward.ingest.source.SourceBatch;
import dev.lakeward.ingest.source.Workspace;
import dev.lakeward.ingest.util.Json;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.StructType;

/** One batch of changes. */
final class ChangeBatch implements SourceBatch {
    private final TableConfig config;
    private final boolean keepsEarlierDefaults;
    private Position position;
    private ChangeReport report = ChangeReport.NONE;

    ChangeBatch(TableConfig config, Source.Start start) {
        this.config = config;
        this.keepsEarlierDefaults = start.keepsEarlierDefaults();
        this.position = start.position();
    }

    @Override
    public RecordReader.Factory readers(BatchPlan plan) {
        RouteConfig routing = config.routing();
        ChangeContext context = new ChangeContext(
                config.target().write().snapshotsRemove(),
                position.facts().hasOtherKafkaKeys(),
                keepsEarlierDefaults,
                routing != null && routing.rule().readsSource());
        return (decoder, out) -> new ChangeReader(decoder, plan, context, out);
    }

    @Override
    public boolean accept(List<String> reports) {
        report = reports.stream()
                .map(json -> Json.read(json, ChangeReport.class))
                .reduce(ChangeReport.NONE, ChangeReport::plus);
        if (report.keys().sawOtherKafkaKey()) {
            position = position.withFacts(position.facts().withOtherKafkaKeys());
        }
        return !report.keys().sawOtherKafkaKey();
    }

    @Override
    public boolean changesOtherRows() {
        return !report.truncations().isEmpty();
    }

    @Override
    public boolean mustFoldNewKeys(BatchPlan plan, StructType stored) {
        // A row that a filter leaves out needs the fold, and to learn that from the reports would cost a pass.
        return !plan.config().rules().filters().isEmpty()
                || report.hints().needsStoredRows()
                || new SourceChanges(plan, stored, position.changes(), report).changesStoredRows();
    }

    @Override
    public Changes changes(Rows decoded, Workspace workspace) {
        return new Changes() {
            @Override
            public Rows all() {
                return workspace.transformed(decoded);
            }

            @Override
            public Rows latestOfEachKey() {
                return evidence(decoded, workspace);
            }

            @Override
            public Rows foldEachKey(Column isCurrent, Folds folds) {
                return new MergeStep(workspace, position).foldEachKey(decoded, report, isCurrent, folds);
            }
        };
    }

    @Override
    public Rows evidence(Rows decoded, Workspace workspace) {
        return new MergeStep(workspace, position).apply(decoded, report);
    }

    @Override
    public Conclusion conclude(BatchPlan plan, StructType stored) {
        SourceChanges changes = new SourceChanges(plan, stored, position.changes(), report);
        List<String> doubts = ListUtils.union(report.doubts(), changes.doubts());
        // A snapshot that is read again is older than the doubts.
        boolean isReadAgain = !position.accounts().coverage().wentBackFrom().isEmpty();
        return new Conclusion(
                position.afterChanges(changes.after()),
                changes.warnings(),
                doubts,
                report.endsSnapshot() && !isReadAgain,
                report.truncations().stream()
                        .filter(truncation -> !truncation.snapshot())
                        .count());
    }
}
