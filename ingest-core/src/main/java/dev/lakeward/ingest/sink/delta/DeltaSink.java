package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Widening;
import dev.lakeward.ingest.sink.Access;
import dev.lakeward.ingest.sink.Eraser;
import dev.lakeward.ingest.sink.Rebuilder;
import dev.lakeward.ingest.sink.Removal;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.TableState;
import dev.lakeward.ingest.sink.TypeRules;
import dev.lakeward.ingest.sink.Upkeep;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.delta.files.DeltaColumns;
import dev.lakeward.ingest.sink.delta.files.DeltaFiles;
import dev.lakeward.ingest.sink.delta.log.Definition;
import dev.lakeward.ingest.sink.table.ColumnNames;
import dev.lakeward.ingest.sink.table.FileRows;
import dev.lakeward.ingest.sink.table.FileSink;
import dev.lakeward.ingest.sink.table.FileTypeRules;
import dev.lakeward.ingest.sink.table.RowCut;
import dev.lakeward.ingest.sink.table.TableKey;
import dev.lakeward.ingest.sink.table.task.PartitionLimit;
import dev.lakeward.ingest.util.Log;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/** A Delta Lake table. */
final class DeltaSink extends FileSink {
    private static final String TYPE_WIDENING = "delta.enableTypeWidening";

    private final TableConfig config;
    private final DeltaTable table;
    private final Registration registration;
    private final Blueprint blueprint;
    private final DeltaUpkeep upkeep;
    private final PartitionLimit partitionLimit;
    private final TableState state;
    private final Standing opened;
    private final List<String> defects;

    private DeltaSink(TableConfig config, SinkContext context, Registration registration, DeltaTable table) {
        super(config, table);
        this.config = config;
        this.table = table;
        this.registration = registration;
        Optional<Definition> stored = table.definition();
        Set<String> columns =
                stored.map(found -> Set.of(found.schema().fieldNames())).orElse(Set.of());
        this.blueprint = new Blueprint(config, ColumnNames.of(config, columns), context, registration.root());
        this.upkeep = new DeltaUpkeep(table, blueprint);
        this.partitionLimit = new PartitionLimit(DeltaConfig.of(config).maxNewPartitions());
        this.opened = table.standing();
        this.defects = ListUtils.union(
                stored.map(blueprint::unappliedSettings).orElse(List.of()),
                Stream.ofNullable(opened.note()).toList());
        this.state = new TableState(
                registration.root().toString(),
                "DELTA",
                stored.map(blueprint::layoutOf).orElse(TableLayout.NONE),
                table.position(),
                table.log().hasFiles(),
                opened.valid().map(DeltaCommit::time));
    }

    static Sink open(TableConfig config, SinkContext context, Access access) {
        Registration registration = Registration.of(config, context, access);
        Path root = registration.root();
        DeltaTable table = new DeltaTable(context, root);
        table.definition()
                .ifPresent(found -> new TableRules(found)
                        .requireWritable(
                                root,
                                DeltaConfig.of(config).takesTableAsFound()
                                        ? WriteConfig.APPEND
                                        : config.target().write()));
        context.requireFence(config, root, access);
        if (table.definition().isEmpty()) {
            requireCreatable(config, context, root);
        }
        DeltaSink sink = new DeltaSink(config, context, registration, table);
        if (access == Access.WRITE) {
            sink.defects.forEach(defect -> Log.warn(config.name(), defect));
        }
        return sink;
    }

    @Override
    public TableState state() {
        return state;
    }

    @Override
    public List<String> storedKey() {
        return table.definition().map(blueprint::storedKey).orElse(List.of());
    }

    @Override
    public Optional<Position> undonePosition() {
        return Optional.ofNullable(opened.commit())
                .filter(unused -> opened.isUndone())
                .map(DeltaCommit::position);
    }

    /** Older readers refuse a table whose types were widened in place, so its owner must ask for that. A rewrite would stop the streaming readers of an append table. */
    @Override
    public TypeRules types() {
        boolean widensInPlace = table.definition()
                .map(stored -> stored.supports("typeWidening") && stored.isEnabled(TYPE_WIDENING))
                .orElseGet(() ->
                        Boolean.parseBoolean(DeltaConfig.of(config).newTable().get(TYPE_WIDENING)));
        boolean rewrites = !widensInPlace && config.target().write().replacesRows();
        return new FileTypeRules(
                blueprint.names(),
                (stored, wider) -> widensInPlace && hasMoreDigits(stored, wider),
                (stored, wider) -> rewrites && hasMoreDigits(stored, wider));
    }

    @Override
    public void recover() {
        super.recover();
        if (opened.transaction() > 0) {
            table.folder().removeStarts();
        }
        if (table.definition().isPresent()) {
            registration.ensure();
        }
    }

    @Override
    public RowCheck accept(TableLayout layout) {
        blueprint.names().requireDistinct(layout.columns());
        refuseFormerNames(layout.columns());
        new TableKey(config).requireUsableIn(layout);
        return new DeltaRowCheck(
                        blueprint.columnsOf(blueprint.fitting(table.definition(), layout)),
                        DeltaConfig.of(config).emptyPartitionIsNull())
                .andThen(new TableKey(config).rowCheck(layout));
    }

    @Override
    public DeltaWrite begin() {
        table.requireUnchanged();
        return new DeltaWrite(table, blueprint, registration, partitionLimit);
    }

    @Override
    public Write beginRetyping(StructType columns) {
        table.definition().ifPresent(stored -> {
            new TableRules(stored).requireRemovable("a column's new type");
            requireSameKeys(stored, columns);
        });
        return begin().retyping(columns);
    }

    /** Without column mapping, the files know a column by its name. */
    @Override
    public Optional<Write> beginRenaming(StructType columns) {
        return table.definition()
                .map(blueprint::columnsOf)
                .filter(DeltaColumns::hasMapping)
                .map(unused -> begin().renaming(columns));
    }

    @Override
    public Optional<Rebuilder> rebuilder() {
        return Optional.of(new DeltaRebuilder(table, blueprint, opened.version(), () -> {
            table.requireUnchanged();
            return new DeltaWrite(table, blueprint, registration, PartitionLimit.none());
        }));
    }

    @Override
    public Upkeep upkeep() {
        return upkeep;
    }

    @Override
    public Eraser eraser(String cause) {
        new TableRules(table.definition().orElseThrow()).requireRemovable(cause);
        return new DeltaEraser(table, blueprint, table.log().version(), this::begin);
    }

    @Override
    public Removal planRemoval(Position now, Position target) {
        Optional<Definition> stored = table.definition();
        if (stored.isEmpty()) {
            return new Removal(target.offsets(), 0, this::begin);
        }
        new TableRules(stored.get()).requireRemovable("a rewind");
        long planned = table.log().version();
        DeltaFiles files = blueprint.filesOf(stored.get(), table.log()::files);
        RowCut cut = RowCut.plan(spark(), files, now, target, () -> PastVersions.of(table, files));
        return new Removal(cut.offsets(), cut.rows(), () -> begin().removing(cut::write, planned));
    }

    /** The job needs no delta-spark, so an audit reads the files as the key search does. */
    @Override
    public Dataset<Row> readRows() {
        return new FileRows(
                        spark(),
                        blueprint.filesOf(
                                table.definition().orElseThrow(),
                                () -> table.log().filesAt(opened.version())))
                .all();
    }

    @Override
    public List<String> defects() {
        return defects;
    }

    /** A field with the name that another engine has taken from a column would become a second column, and split its values. */
    private void refuseFormerNames(StructType columns) {
        Optional<Definition> stored =
                table.definition().filter(found -> blueprint.columnsOf(found).hasMapping());
        Optional<Long> lastWritten = table.last()
                .map(last -> last.follows() + 1)
                .filter(version -> version < table.log().version());
        if (stored.isEmpty() || lastWritten.isEmpty()) {
            return;
        }
        table.log()
                .definitionAt(lastWritten.get())
                .map(stored.get()::renamedSince)
                .orElse(Map.of())
                .forEach((former, column) -> {
                    if (Names.indexOf(columns, former) >= 0) {
                        throw Failure.fault("the records have the field " + former
                                + ", which is a former name of the table's column " + column
                                + "; if they are one, set ingest.columns.rename=" + former + ":" + column
                                + ", and if not, add " + former
                                + " to the table by ALTER TABLE");
                    }
                });
    }

    /** What is remembered of a key holds only while its values stay the same. */
    private void requireSameKeys(Definition stored, StructType wanted) {
        StructType columns = blueprint.columnsOf(stored).inPipeline();
        for (String name : blueprint.storedKey(stored)) {
            DataType before = Names.find(columns, name).orElseThrow().dataType();
            DataType after = Names.find(wanted, name).orElseThrow().dataType();
            if (!before.equals(after) && !hasMoreDigits(before, after)) {
                throw Failure.fault("the column " + name + " is part of the table's key, so it cannot change from "
                        + before.catalogString() + " to " + after.catalogString()
                        + "; convert the new values by ingest.columns.set, or run reload");
            }
        }
    }

    /** Whether each value keeps its very text in the wider type. */
    private static boolean hasMoreDigits(DataType stored, DataType wider) {
        boolean isRescaled =
                stored instanceof DecimalType from && wider instanceof DecimalType to && from.scale() != to.scale();
        return !isRescaled && Widening.CONVERTING.allows(stored, wider);
    }

    private SparkSession spark() {
        return blueprint.context().session().get();
    }
}
