package dev.lakeward.ingest.source.plain;

import dev.lakeward.ingest.mode.Changes;
import dev.lakeward.ingest.order.Stamp;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.plan.RowProjector;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.KeyRules;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.source.KeyReport;
import dev.lakeward.ingest.source.RecordReader;
import dev.lakeward.ingest.source.SourceBatch;
import dev.lakeward.ingest.source.Workspace;
import dev.lakeward.ingest.util.Json;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** One batch of plain rows. */
final class PlainBatch implements SourceBatch {
    private final List<String> ordering;
    private final boolean followsKeys;
    private Position position;
    private KeyReport keys = KeyReport.NONE;

    PlainBatch(Position position, List<String> ordering, boolean followsKeys) {
        this.ordering = ordering;
        this.position = position;
        this.followsKeys = followsKeys;
    }

    @Override
    public RecordReader.Factory readers(BatchPlan plan) {
        boolean hasOtherKafkaKeys = position.facts().hasOtherKafkaKeys();
        List<String> shared = ordering;
        return (decoder, out) -> new PlainReader(decoder, plan, shared, hasOtherKafkaKeys, out);
    }

    @Override
    public boolean accept(List<String> reports) {
        keys = reports.stream().map(json -> Json.read(json, KeyReport.class)).reduce(KeyReport.NONE, KeyReport::plus);
        if (keys.sawOtherKafkaKey()) {
            position = position.withFacts(position.facts().withOtherKafkaKeys());
        }
        return !keys.sawOtherKafkaKey();
    }

    @Override
    public boolean mustFoldNewKeys(BatchPlan plan, StructType stored) {
        // The rank of a row that deletes its key must be remembered, and a row that a filter leaves out is such a row.
        return Names.indexOf(plan.decoded().layout().columns(), KeyRules.HUDI_MARKER) >= 0
                || (!ordering.isEmpty() && !plan.config().rules().filters().isEmpty());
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
                return latest(decoded, workspace);
            }

            @Override
            public Rows foldEachKey(Column isCurrent, Folds folds) {
                LatestRows keys = new LatestRows(
                        workspace.sink().keyRules(decoded.layout()),
                        workspace.stored(),
                        workspace.plan().requireTable().converter(),
                        workspace.doubts());
                return workspace
                        .keyed()
                        .keep(
                                decoded,
                                Long.MIN_VALUE,
                                memory -> keys.foldEachKey(decoded, folds, Stamp.erasOf(position), memory));
            }
        };
    }

    @Override
    public Rows evidence(Rows decoded, Workspace workspace) {
        if (!followsKeys || workspace.transform().isEmpty()) {
            return workspace.transformedInPlace(decoded);
        }
        return workspace.uncached(withOrigins(decoded, workspace), decoded);
    }

    @Override
    public Conclusion conclude(BatchPlan plan, StructType stored) {
        return new Conclusion(position, List.of(), List.of(), /* settlesDoubts= */ false, 0);
    }

    private Rows latest(Rows decoded, Workspace workspace) {
        RowProjector table = workspace.plan().requireTable();
        Rows rows = workspace.transform().isEmpty()
                ? decoded
                : workspace.cache().keep(withOrigins(decoded, workspace), table.layout(), List.of());
        KeyRules rules = workspace.sink().keyRules(rows.layout());
        // A rank counts however old its row is.
        long earliest = rules.ordering().isEmpty() ? keys.earliest() : Long.MIN_VALUE;
        return workspace
                .keyed()
                .keep(
                        rows,
                        earliest,
                        memory -> new LatestRows(rules, workspace.stored(), table.converter(), workspace.doubts())
                                .reduce(rows, memory));
    }

    private static JavaRDD<InternalRow> withOrigins(Rows decoded, Workspace workspace) {
        return workspace.transform().withOrigins(decoded, workspace.plan().requireTable(), workspace.tasks());
    }
}
