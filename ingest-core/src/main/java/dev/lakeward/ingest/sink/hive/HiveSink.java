package dev.lakeward.ingest.sink.hive;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.metastore.HiveTable;
import dev.lakeward.ingest.metastore.Metastore;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.schema.EvolutionPolicy;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.schema.SchemaEvolution;
import dev.lakeward.ingest.schema.Widening;
import dev.lakeward.ingest.sink.Access;
import dev.lakeward.ingest.sink.AuditRules;
import dev.lakeward.ingest.sink.Eraser;
import dev.lakeward.ingest.sink.Partitioning;
import dev.lakeward.ingest.sink.Removal;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.TableState;
import dev.lakeward.ingest.sink.TypeRules;
import dev.lakeward.ingest.sink.Upkeep;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.file.FileFormat;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table of Parquet or ORC files. Its commits are the records of a {@link CommitLog} in the table's folder. */
final class HiveSink implements Sink {
    private static final Capabilities CAPABILITIES = new Capabilities(
            /* stagesInOnePass= */ true, /* createsEmptyTables= */ true, /* ranksByLogPosition= */ false);

    private final HiveTableContext table;
    private final SinkContext context;
    private final CommitLog log;
    private final PartitionFolders folders;
    private final Publisher publisher;
    private final Upkeep upkeep;

    /** The table as the metastore had it when the sink was opened. */
    private final @Nullable HiveTable registered;

    private final TableState state;

    private HiveSink(HiveTableContext table, SinkContext context, CommitLog log, @Nullable HiveTable registered) {
        this.table = table;
        this.context = context;
        this.log = log;
        this.folders = new PartitionFolders(table);
        this.publisher = new Publisher(table, log, folders);
        this.registered = registered;
        Duration quiet = table.settings().compactAfter();
        Compactor compactor = newCompactor(quiet == null ? Duration.ZERO : quiet);
        // Without the setting, files are merged only on command, so the compactor's steps are left out.
        this.upkeep = quiet == null ? () -> compactor.compact() : compactor;
        TableLayout layout = storedLayout();
        this.state = log.head().map(head -> stateAfter(head, layout)).orElseGet(() -> stateWithoutLog(layout));
    }

    /** Reads the table's state. The metastore is null if sync is off. */
    static HiveSink open(TableConfig config, SinkContext context, @Nullable Metastore metastore, Access access) {
        HiveTable registered =
                metastore == null ? null : metastore.table(config.name()).orElse(null);
        String path =
                registered != null ? registered.location() : config.target().path();
        if (path == null) {
            throw Failure.fault(
                    "the table is not in the metastore and has no location; give --base-path-prefix, or set ingest.path in its file");
        }
        Path location = context.storage().qualify(path);
        context.requireFence(config, location, access);
        CommitLog log = CommitLog.read(context.storage(), location);
        Optional<CommitRecord.Definition> logged = log.head().map(CommitRecord::table);
        Optional<FileFormat> storedFormat = Optional.ofNullable(registered)
                .map(HiveTable::format)
                .or(() -> logged.filter(CommitRecord.Definition::hasColumns).map(CommitRecord.Definition::format));
        FileFormat format = chooseFormat(storedFormat, HiveConfig.of(config).fileFormat());
        if (logged.isEmpty()) {
            context.requireNoOtherTableAt(location);
        }
        boolean exists = metastore != null ? registered != null : storedFormat.isPresent();
        if (!exists && !config.target().create()) {
            throw Failure.fault(
                    "the table does not exist, and ingest.table.create is false; create it, or remove the key");
        }
        boolean createdByLakeward = registered != null
                ? registered.createdByLakeward()
                : logged.map(CommitRecord.Definition::createdByLakeward).orElse(true);
        HiveTableContext table =
                new HiveTableContext(config, context.storage(), location, format, metastore, createdByLakeward);
        return new HiveSink(table, context, log, registered);
    }

    @Override
    public TableState state() {
        return state;
    }

    @Override
    public Capabilities capabilities() {
        return CAPABILITIES;
    }

    @Override
    public TypeRules types() {
        return new HiveTypeRules(table.widening());
    }

    @Override
    public Partitioning partitioning() {
        return new HivePartitioning(table.config(), state.layout());
    }

    @Override
    public PendingLetters unpublishedLetters() {
        return log.unpublished().map(record -> record.changes().letters()).orElse(PendingLetters.NONE);
    }

    @Override
    public void recover() {
        String configured = table.config().target().path();
        if (configured != null && !table.storage().qualify(configured).equals(table.location())) {
            Log.info(table.config().name(), "the metastore has it at " + table.location() + ", so it is written there");
        }
        log.unpublished().ifPresent(publisher::recover);
        if (metastoreIsBehind()) {
            publisher.registerWithAllPartitions(state.layout());
            if (table.metastore() != null
                    && registered == null
                    && log.head().orElseThrow().table().synced()) {
                warnOfDrop();
            }
        }
        if (registered != null) {
            publisher.keepReadable();
        }
    }

    @Override
    public RowCheck accept(TableLayout wanted) {
        for (StructField column : wanted.select(wanted.partitionColumns()).fields()) {
            if (Primitives.isNested(column.dataType()) || column.dataType() instanceof BinaryType) {
                throw Failure.fault("the partition column " + column.name() + " is "
                        + column.dataType().catalogString()
                        + "; partition by an expression that gives text, a number or a date");
            }
        }
        if (wanted.dataColumns().isEmpty()) {
            throw Failure.fault(
                    "the table would have no columns beside its partition columns; partition by fewer, or add ingest.kafka.columns");
        }
        return new HiveRowCheck(
                wanted, table.format(), table.settings().partitions().emptyIsNull());
    }

    @Override
    public Write begin() {
        return new HiveWrite(table, log, folders, publisher, context.taskStorage(), currentLayout());
    }

    /** A table that has no log yet has the position that another tool's file names gave. */
    @Override
    public Optional<Position> readPosition() {
        Optional<Position> logged = log.readNewest().map(CommitRecord::position);
        return logged.isEmpty() && log.head().isEmpty() ? Optional.ofNullable(state.position()) : logged;
    }

    @Override
    public boolean wasAltered() {
        Metastore metastore = table.metastore();
        if (metastore == null) {
            return false;
        }
        try {
            Optional<HiveTable> now = metastore.table(table.config().name());
            if (now.isEmpty()) {
                return registerIfDropped();
            }
            publisher.withdrawStatistics();
            return differsFromWhatIsWritten(now.get());
        } catch (Failure e) {
            // A batch that needs nothing else from the metastore can go on during its outage.
            if (e.kind() == Failure.Kind.OUTAGE) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public Upkeep upkeep() {
        return upkeep;
    }

    @Override
    public Eraser eraser(String cause) {
        TableLayout layout = currentLayout();
        return new HiveEraser(
                new HiveFiles(table, context.taskStorage().get(), layout, () -> partitionFolders(layout)),
                log,
                rows -> new ErasingWrite(table, context, log, publisher, layout, rows));
    }

    @Override
    public Removal planRemoval(Position now, Position target) {
        CommitRecord head = log.head().orElseThrow(() -> Removal.untraceable("another program wrote all its files"));
        FileCut cut = FileCut.plan(table, head, currentLayout(), target);
        return new Removal(
                cut.position().offsets(),
                cut.rows(),
                () -> new RewindWrite(table, context, log, publisher, currentLayout(), cut));
    }

    @Override
    public Write beginRetyping(StructType columns) {
        return new RetypingWrite(table, context, log, publisher, currentLayout(), columns);
    }

    @Override
    public boolean isPublished() {
        return log.unpublished().isEmpty();
    }

    @Override
    public Dataset<Row> readRows() {
        return new CommittedRows(table, state.layout(), log)
                .read(context.session().get(), partitionFolders(state.layout()));
    }

    @Override
    public AuditRules auditRules() {
        return new AuditRules(
                new CommittedRows(table, state.layout(), log)
                        .misread(context.session().get()),
                null);
    }

    @Override
    public List<String> defects() {
        HiveDefects defects = new HiveDefects(table, state.layout());
        if (registered == null) {
            return List.of();
        }
        return Stream.of(defects.hiddenPartitions(), defects.structsThatSparkRefuses())
                .flatMap(Optional::stream)
                .toList();
    }

    /**
     * Returns whether a table that the metastore lacks has been dropped there. It is registered again before it is reopened, because only the metastore knew where a table is that the configuration places elsewhere.
     */
    private boolean registerIfDropped() {
        if (currentLayout().columns().isEmpty()) {
            return false;
        }
        if (table.config().target().create() && table.storage().exists(CommitLog.folder(table.location()))) {
            publisher.registerWithAllPartitions(currentLayout());
            warnOfDrop();
        }
        return true;
    }

    private Compactor newCompactor(Duration quiet) {
        return new Compactor(table, context, log, publisher, this::currentLayout, quiet);
    }

    /** The partitions that a reader finds: those that the metastore has, or else those that the folders spell. */
    private Map<List<String>, String> partitionFolders(TableLayout layout) {
        List<String> columns = layout.partitionColumns();
        if (columns.isEmpty()) {
            return Map.of(List.of(), table.location().toString());
        }
        if (registered != null
                || (table.metastore() != null && log.lastAppended().isPresent())) {
            return requireNonNull(table.metastore()).locations(table.config().name());
        }
        if (!table.settings().partitions().path().matches("(?i)hive|values")) {
            throw Failure.fault(
                    "only a metastore can tell the partitions of the folders that ingest.partition.path has named, and none has the table");
        }
        return folders.onStorage(columns);
    }

    private void warnOfDrop() {
        Log.warn(
                table.config().name(),
                "the metastore no longer had the table, so it is registered again at " + table.location()
                        + ". To drop it for good, take it out of the job first");
    }

    private boolean differsFromWhatIsWritten(HiveTable now) {
        if (now.equals(registered)) {
            return false;
        }
        return !DataType.equalsIgnoreCaseAndNullability(
                        now.columns(), currentLayout().dataColumns())
                || !table.storage().qualify(now.location()).equals(table.location());
    }

    private TableLayout currentLayout() {
        return log.lastAppended().map(record -> record.table().layout()).orElse(state.layout());
    }

    /** The metastore lacks the table or its partitions if it was dropped there, or was written with sync off. */
    private boolean metastoreIsBehind() {
        if (log.head().isEmpty() || state.columns().isEmpty()) {
            return false;
        }
        return registered == null
                || registered.partitionsPending()
                || !log.head().get().table().synced();
    }

    private static FileFormat chooseFormat(Optional<FileFormat> stored, @Nullable FileFormat configured) {
        if (stored.isPresent() && configured != null && stored.get() != configured) {
            throw Failure.fault("the table is stored as " + stored.get() + ", and ingest.format says " + configured
                    + "; remove the key, or load a new table");
        }
        return stored.orElse(requireNonNullElse(configured, FileFormat.PARQUET));
    }

    private TableState stateAfter(CommitRecord head, TableLayout layout) {
        return new TableState(
                table.location().toString(),
                table.format().name(),
                layout,
                head.position(),
                /* hasData= */ true,
                Optional.of(head.time()));
    }

    /** A table with no commit log is new, or was written by another tool, whose file names may tell its position. */
    private TableState stateWithoutLog(TableLayout layout) {
        List<String> partitionLocations = List.of();
        if (registered != null && !registered.partitionColumns().isEmpty()) {
            partitionLocations = requireNonNull(table.metastore())
                    .allLocations(table.config().name());
        }
        ConnectTakeOver found = new ConnectTakeOver(table, partitionLocations);
        return new TableState(
                table.location().toString(),
                table.format().name(),
                layout,
                found.position(),
                found.hasData(),
                Optional.empty());
    }

    /**
     * The metastore decides the table's columns. The log adds the letter case of their names, which a metastore does
     * not keep, and the columns and types that the last commit has yet to register.
     */
    private TableLayout storedLayout() {
        TableLayout logged = log.head().map(head -> head.table().layout()).orElse(TableLayout.NONE);
        if (registered == null) {
            return logged;
        }
        StructType columns = registered.columns();
        boolean unsynced = log.head().filter(head -> !head.table().synced()).isPresent();
        if (unsynced || log.unpublished().isPresent()) {
            if (table.createdByLakeward()) {
                columns = registered.columnsTypedAs(logged.dataColumns());
            }
            columns =
                    SchemaEvolution.evolve(columns, List.of(logged.dataColumns()), EvolutionPolicy.ADD, Widening.NONE);
        }
        StructField[] all = Stream.of(
                        columns.fields(), registered.partitionColumns().fields())
                .flatMap(Arrays::stream)
                .map(column -> spelledAsLogged(column, logged.columns()))
                .toArray(StructField[]::new);
        return new TableLayout(
                new StructType(all), List.of(registered.partitionColumns().fieldNames()), List.of());
    }

    private static StructField spelledAsLogged(StructField column, StructType logged) {
        return Names.find(logged, column.name())
                .filter(known -> DataType.equalsIgnoreCaseAndNullability(known.dataType(), column.dataType()))
                .orElse(column);
    }
}
