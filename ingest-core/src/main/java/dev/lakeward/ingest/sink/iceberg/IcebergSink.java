package dev.lakeward.ingest.sink.iceberg;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Position;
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
import dev.lakeward.ingest.sink.iceberg.files.IcebergFiles;
import dev.lakeward.ingest.sink.table.FileSink;
import dev.lakeward.ingest.sink.table.FileTypeRules;
import dev.lakeward.ingest.sink.table.RowCut;
import dev.lakeward.ingest.sink.table.TableKey;
import dev.lakeward.ingest.sink.table.WorkFolder;
import dev.lakeward.ingest.sink.table.task.PartitionLimit;
import dev.lakeward.ingest.util.Log;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.SparkTableCache;
import org.apache.iceberg.types.TypeUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** An Iceberg table. Each commit is one snapshot, which holds the position beside the rows. */
final class IcebergSink extends FileSink {
    private final TableConfig config;
    private final Supplier<SparkSession> spark;
    private final OpenedTable opened;
    private final TableDefinition definition;
    private final Maintenance maintenance;
    private final TableState state;
    private final @Nullable Snapshot firstSnapshot;
    private final PartitionLimit partitionLimit;
    private final List<String> unappliedSettings;

    private IcebergSink(TableConfig config, SinkContext context, OpenedTable opened) {
        super(config, opened);
        this.config = config;
        this.spark = context.session();
        this.opened = opened;
        this.partitionLimit = new PartitionLimit(IcebergConfig.of(config).maxNewPartitions());
        Optional<Table> table = opened.table();
        this.firstSnapshot = table.map(Table::currentSnapshot).orElse(null);
        this.definition = new TableDefinition(config, ReservedNames.namesOf(config, table));
        this.unappliedSettings = table.map(found -> Contradictions.refuseOrList(definition, found))
                .orElse(List.of());
        this.maintenance = new Maintenance(definition, opened, spark);
        this.state = new TableState(
                table.map(Table::location).orElseGet(this::placeOfNewTable),
                "ICEBERG",
                table.map(definition::layoutOf).orElse(TableLayout.NONE),
                opened.position(),
                table.filter(IcebergSink::hasRows).isPresent(),
                table.flatMap(StoredCommits::read).map(StoredCommits.Last::time));
        table.ifPresent(TypeChange::requireNotRolledBack);
    }

    static Sink open(TableConfig config, SinkContext context, Access access) {
        TableHome home = TableHome.of(config, context, access);
        try {
            IcebergSink sink = open(home, config, context, access);
            if (access == Access.WRITE) {
                sink.defects().forEach(defect -> Log.warn(config.name(), defect));
            }
            return sink;
        } catch (RuntimeException e) {
            home.close();
            throw e;
        }
    }

    private static IcebergSink open(TableHome home, TableConfig config, SinkContext context, Access access) {
        Optional<Table> table = home.load();
        home.commitFolder().ifPresent(folder -> context.requireFence(config, folder, access));
        home.requireLocks(
                table.map(Table::properties).orElse(IcebergConfig.of(config).newTable()));
        Path root = context.storage().qualify(workFolderOf(config, table));
        if (table.isEmpty()) {
            requireCreatable(config, context, root);
        }
        return new IcebergSink(
                config, context, new OpenedTable(home, new WorkFolder(context, root), table.orElse(null)));
    }

    @Override
    public TableState state() {
        return state;
    }

    @Override
    public List<String> storedKey() {
        return opened.table().map(TableDefinition::storedKey).orElse(List.of()).stream()
                .map(definition.names()::inPipeline)
                .toList();
    }

    @Override
    public Optional<Position> undonePosition() {
        return opened.table()
                .flatMap(StoredCommits::read)
                .filter(StoredCommits.Last::isUndone)
                .map(last -> last.commit().position());
    }

    /** Iceberg takes int to long, float to double, and a decimal to more digits at the same scale. */
    @Override
    public TypeRules types() {
        return new FileTypeRules(
                definition.names(),
                (stored, wider) -> TypeUtil.isPromotionAllowed(
                        SparkSchemaUtil.convert(stored),
                        SparkSchemaUtil.convert(wider).asPrimitiveType()),
                Widening.NONE);
    }

    @Override
    public void recover() {
        super.recover();
        if (opened.table().flatMap(StoredCommits::read).isPresent()) {
            opened.folder().removeStarts();
        }
        if (opened.table().orElse(null) instanceof BaseTable table
                && table.operations() instanceof FolderOperations operations) {
            operations.mendHint();
        }
    }

    @Override
    public RowCheck accept(TableLayout layout) {
        definition.names().requireDistinct(layout.columns());
        opened.table()
                .ifPresent(table -> FormerNames.refuseAmong(definition.names().inTable(layout.columns()), table));
        new TableKey(config).requireUsableIn(layout);
        boolean takesNullParts = config.target().write().replacesRows()
                && TableDefinition.takesNullKeyParts(opened.table(), layout.key());
        Schema schema = opened.table().map(Table::schema).orElseGet(() -> definition.newSchema(layout));
        // This refuses a new table's partitions and order if they do not fit the columns, so that check can tell of it.
        PartitionSpec spec = opened.table().map(Table::spec).orElseGet(() -> definition.newSpec(schema));
        if (opened.table().isEmpty()) {
            definition.newOrder(schema);
        }
        return new IcebergRowCheck(
                        takesNullParts ? withOptional(schema, definition.names().inTable(layout.key())) : schema,
                        spec,
                        layout)
                .andThen(new TableKey(config).rowCheck(layout));
    }

    @Override
    public IcebergWrite begin() {
        opened.requireUnchanged();
        return new IcebergWrite(opened, definition, spark, partitionLimit);
    }

    @Override
    public Write beginRetyping(StructType columns) {
        return begin().retyping(definition.names().inTable(columns));
    }

    @Override
    public Optional<Write> beginRenaming(StructType columns) {
        return Optional.of(begin().renaming(definition.names().inTable(columns)));
    }

    @Override
    public Optional<Rebuilder> rebuilder() {
        return Optional.of(new IcebergRebuilder(opened, definition, firstSnapshot, () -> {
            opened.requireUnchanged();
            return new IcebergWrite(opened, definition, spark, PartitionLimit.none());
        }));
    }

    @Override
    public Upkeep upkeep() {
        return maintenance;
    }

    @Override
    public Eraser eraser(String cause) {
        return new IcebergEraser(
                opened, definition, new BaseVersion(opened.table().orElseThrow()).table(), this::begin);
    }

    @Override
    public Removal planRemoval(Position now, Position target) {
        Optional<Table> table = opened.table().filter(found -> found.currentSnapshot() != null);
        if (table.isEmpty()) {
            return new Removal(target.offsets(), 0, this::begin);
        }
        Snapshot planned = table.get().currentSnapshot();
        IcebergFiles files = definition.filesOf(table.get());
        RowCut cut = RowCut.plan(spark.get(), files, now, target, () -> StoredCommits.history(table.get(), files));
        return new Removal(cut.offsets(), cut.rows(), () -> begin().removing(cut, planned));
    }

    /** Iceberg's own actions hand Spark a table by this cache too. Its handle stays at the snapshot that was opened. */
    @Override
    public Dataset<Row> readRows() {
        String name = UUID.randomUUID().toString();
        SparkTableCache.get().add(name, opened.table().orElseThrow());
        try {
            Dataset<Row> rows = spark.get()
                    .withActive(() -> spark.get().read().format("iceberg").load(name));
            return rows.toDF(definition.names().inPipeline(rows.schema()).fieldNames());
        } finally {
            SparkTableCache.get().remove(name);
        }
    }

    @Override
    public List<String> defects() {
        return ListUtils.union(
                unappliedSettings,
                ReservedNames.unreadable(definition.names()).stream()
                        .map(
                                name -> "Spark cannot read the column " + name
                                        + ", whose name Iceberg reserves; rename it in the table, and its field by ingest.columns.rename")
                        .toList());
    }

    @Override
    public void close() {
        opened.home().close();
    }

    private String placeOfNewTable() {
        return opened.home()
                .commitFolder()
                .map(Path::toString)
                .orElse(
                        IcebergConfig.of(config).location() == null
                                ? "the place that its catalog chooses"
                                : workFolder());
    }

    private static Schema withOptional(Schema schema, List<String> columns) {
        return new Schema(schema.columns().stream()
                .map(column -> columns.contains(column.name()) ? column.asOptional() : column)
                .toList());
    }

    private static boolean hasRows(Table table) {
        Snapshot current = table.currentSnapshot();
        return current != null
                && (current.summary() == null
                        || !"0".equals(current.summary().get(SnapshotSummary.TOTAL_RECORDS_PROP)));
    }

    /** Lakeward's own files go through Hadoop, which may not reach the place that a catalog has chosen for the table. */
    private static String workFolderOf(TableConfig config, Optional<Table> table) {
        if (config.target().path() != null) {
            return config.target().path();
        }
        String warehouse = IcebergConfig.of(config).catalog().getOrDefault("warehouse", "");
        if (warehouse.startsWith("/") || warehouse.contains(":/")) {
            return warehouse + "/" + config.name().database() + "/"
                    + config.name().table();
        }
        return table.map(Table::location)
                .orElseThrow(
                        () -> Failure.fault(
                                "the table is not in the catalog, and has no folder for its dead letters and its first position; give --base-path-prefix"));
    }
}
