package dev.lakeward.ingest.plan;

import dev.lakeward.ingest.config.RouteConfig;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.position.Facts;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.transform.ComputedColumns;
import dev.lakeward.ingest.transform.Transformers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Keeps the plan for a table's next batch, and makes a new one whenever its schemas have changed. */
public final class TablePlans {
    private final TableConfig config;
    private final TableSchemas schemas;
    private final BatchPlanner planner;
    private final PrivateColumns privateColumns;
    private StructType storedColumns;
    private Facts.Fields storedFields;
    private @Nullable BatchPlan plan;
    private int plannedRevision;

    /** The stored columns that the plan began from. */
    private StructType plannedColumns = new StructType();

    public TablePlans(TableConfig config, Sink sink, TableSchemas schemas, SinkContext context, OtherTables others) {
        this.config = config;
        this.schemas = schemas;
        this.planner = new BatchPlanner(
                config,
                sink,
                schemas,
                new TransformStep(new Transformers(config.transformers(), context.storage())),
                context.session());
        this.privateColumns = new PrivateColumns(config, schemas, others);
        this.storedColumns = sink.state().columns();
        Position position = sink.state().position();
        this.storedFields =
                position == null ? Facts.Fields.NONE : position.facts().fields();
    }

    /** The stored columns under the names that {@code ingest.columns.rename} gives them. A transformer names its own. */
    public static StructType renamed(TableConfig config, StructType stored) {
        Map<String, String> renames =
                new HashMap<>(config.decode().rules().columns().renames());
        renames.values()
                .removeIf(column -> Names.indexOf(stored, column) >= 0
                        || !config.transformers().isEmpty());
        return ColumnPaths.renamed(stored, renames);
    }

    public TableSchemas schemas() {
        return schemas;
    }

    public TransformStep transform() {
        return planner.transform();
    }

    public BatchPlan current() {
        if (plan == null || plannedRevision != schemas.revision() || plan.readsClock()) {
            SettledRules.requireNoneStoredAsText(config, storedColumns, storedFields.settled());
            plan = planner.plan(storedColumns);
            plannedColumns = storedColumns;
            plannedRevision = schemas.revision();
        }
        return plan;
    }

    /** The plan by which each of this source's records is a row of its own, as a preview shows them. */
    public BatchPlan ofSingleRows(SourceSchemas source) {
        return planner.plan(storedColumns, source, /* followsKeys= */ false);
    }

    public StructType storedColumns() {
        return storedColumns;
    }

    /** The stored columns with other names or types, if they must get those before a batch is written. */
    public Optional<StructType> changedColumns() {
        return Optional.of(current().stored())
                .filter(wanted -> !DataType.equalsIgnoreNullability(wanted, plannedColumns));
    }

    /**
     * The plan for the table once its columns have the types that {@code ingest.columns.type} gives them, and are wide enough for
     * the records seen so far. No batch may follow it.
     */
    public BatchPlan ofAlteredTable() {
        StructType stored = renamed(config, storedColumns);
        RowRules rules = config.decode().rules();
        Map<String, DataType> chosen = new HashMap<>(config.transformers().isEmpty() ? rules.types() : Map.of());
        // A rule's type is that of the field which the SQL of a computed column reads.
        chosen.keySet()
                .removeIf(path -> !ColumnPaths.has(stored, path)
                        || ColumnPaths.covers(rules.columns().set().keySet(), path));
        planner.rewriteAnyColumn();
        return planner.plan(ColumnPaths.retyped(stored, chosen));
    }

    /** Takes note of what a commit has stored. */
    public void committed(StructType columns, Facts.Fields fields) {
        storedColumns = columns;
        storedFields = fields;
    }

    /** The columns that the records seen so far call for; empty if no schema is known. */
    public Optional<TableLayout> layout() {
        return Optional.ofNullable(current().table()).map(RowProjector::layout);
    }

    /** What the schemas and Kafka keys seen so far give cause to warn of. */
    public List<String> warnings() {
        return layout().map(layout -> planner.keyWarnings(layout.key())).orElse(List.of());
    }

    /**
     * Fails unless the rules for columns fit the records that have been seen. Whatever shows or stores a record's values must ask
     * this first. It returns what the table must store of their fields.
     */
    public Facts.Fields requireRulesFit() {
        Facts.Fields fields = privateColumns.requireFit(current(), storedFields);
        Optional<TableLayout> layout = layout();
        if (layout.isEmpty()) {
            return fields;
        }
        SettledRules rules =
                new SettledRules(config, storedColumns, layout.get().key());
        if (storedColumns.isEmpty() && schemas.source().identifiesRowsByKafkaKey()) {
            rules.requireDistinctKeys();
        }
        Map<String, String> settled = new TreeMap<>(rules.requireSameAs(storedFields.settled()));
        RuleEvaluator evaluator = current().decoded().rules();
        settled.putAll(HashedInputs.requireSameTypes(
                config.decode().rules().columns().set(),
                evaluator == null ? ComputedColumns.NONE : evaluator.set(),
                List.of(schemas.rowType().fieldNames()),
                storedFields.settled()));
        return fields.withSettled(settled);
    }

    /** The paths of the fields that the table's records are known to have. */
    public List<String> fields() {
        return privateColumns.fields(current(), storedFields);
    }

    /** Whether some rule keeps values of the records out of the table. */
    public boolean hideValues() {
        // A routed table that has taken a rule back still meets the records of other tables.
        RouteConfig routing = config.routing();
        if (routing != null && routing.home().decode().rules().columns().hideValues()) {
            return true;
        }
        return config.decode().rules().columns().mayHideValues() && privateColumns.hideValues(fields());
    }
}
