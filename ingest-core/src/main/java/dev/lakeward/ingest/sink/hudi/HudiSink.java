package dev.lakeward.ingest.sink.hudi;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Succession;
import dev.lakeward.ingest.sink.Access;
import dev.lakeward.ingest.sink.AuditRules;
import dev.lakeward.ingest.sink.KeyRules;
import dev.lakeward.ingest.sink.Partitioning;
import dev.lakeward.ingest.sink.Removal;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.TableState;
import dev.lakeward.ingest.sink.TypeRules;
import dev.lakeward.ingest.sink.Upkeep;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.storage.NumberedFiles;
import dev.lakeward.ingest.storage.SharedStorage;
import dev.lakeward.ingest.storage.Storage;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A Hudi table. Its rows go through Hudi's own Spark writer, and its position is in each commit's metadata. */
final class HudiSink implements Sink {
    private final TableConfig config;
    private final SinkContext context;
    private final Storage storage;
    private final Supplier<SparkSession> spark;
    private final Supplier<SharedStorage> taskStorage;
    private final Path location;
    private final TableState state;

    /** The table as of the last commit that this sink read or made. */
    private HudiRules rules;

    private HudiSink(SinkContext context, Path location, HudiRules rules) {
        this.config = rules.config();
        this.context = context;
        this.storage = context.storage();
        this.spark = context.session();
        this.taskStorage = context.taskStorage();
        this.location = location;
        this.rules = rules;
        HudiTableFiles stored = rules.stored();
        this.state = new TableState(
                location.toString(),
                "HUDI",
                rules.storedLayout(),
                stored.position(),
                stored.hasCommits(),
                stored.committedAt(storage));
    }

    static Sink open(TableConfig config, SinkContext context, Access access) {
        Path location = context.storage().qualify(requireNonNull(config.target().path()));
        context.requireFence(config, location, access);
        HudiRules rules = new HudiRules(config, HudiTableFiles.read(context.storage(), location));
        if (!rules.stored().exists()) {
            context.requireNoOtherTableAt(location);
            if (!config.target().create()) {
                throw Failure.fault(
                        "the table does not exist, and ingest.table.create is false; create it, or remove the key");
            }
        }
        return new HudiSink(context, location, rules);
    }

    @Override
    public TableState state() {
        return state;
    }

    /** A new table is created by its first rows, and not before, because only an empty table can be loaded in bulk. */
    @Override
    public Capabilities capabilities() {
        return new Capabilities(
                /* stagesInOnePass= */ false,
                /* createsEmptyTables= */ false,
                /* ranksByLogPosition= */ !rules.laterWriteWins());
    }

    @Override
    public TypeRules types() {
        return new HudiTypeRules(rules.keepsRawTypes(), !rules.stored().createdByLakeward());
    }

    /** Hudi stores partition columns in its files, and names the folders itself. */
    @Override
    public Partitioning partitioning() {
        return config.target().partitions()::expressions;
    }

    @Override
    public PendingLetters unpublishedLetters() {
        return lastStaging().isPresent()
                ? requireNonNull(rules.stored().commit()).letters()
                : PendingLetters.NONE;
    }

    @Override
    public void recover() {
        CommitClock.OF_THIS_JVM.claim(config.name(), namesCommitsInUtc(), ZoneId.systemDefault());
        lastStaging().ifPresent(storage::delete);
        HudiSync.run(rules, storage, location);
    }

    @Override
    public RowCheck accept(TableLayout layout) {
        RowCheck fields = new HudiOptions(rules, layout).fields();
        Schema stored = rules.stored().schema();
        RowCheck times = stored == null ? RowCheck.NONE : AvroSchemaPreserver.check(stored, layout.columns());
        return row -> {
            fields.prepare(row);
            times.prepare(row);
        };
    }

    @Override
    public Write begin() {
        return new HudiWrite(null);
    }

    @Override
    public Optional<Position> readPosition() {
        return Optional.ofNullable(HudiTableFiles.read(storage, location).position());
    }

    /** Hudi compacts and cleans within its own commits, so there are no steps. */
    @Override
    public Upkeep upkeep() {
        return this::compact;
    }

    private String compact() {
        Position position = rules.stored().position();
        if (position == null || !rules.stored().property("hoodie.table.type").equals(Optional.of("MERGE_ON_READ"))) {
            return "has nothing to do: Hudi fills up small files as it writes, except with BULK_INSERT, and only a MERGE_ON_READ table has logs to compact";
        }
        if (!rules.settings().compacts()) {
            return "has nothing to do: ingest.disable.compaction leaves its logs to another job";
        }
        if (!HudiTableFiles.timeline(storage, location).endsWithCompaction()) {
            // Hudi compacts after a commit, so it gets one with no rows and the same position.
            HudiRules eager = new HudiRules(config.withFormat(rules.settings().compactingAtOnce()), rules.stored());
            try (Write write = new HudiSink(context, location, eager).begin()) {
                write.commit(Write.Commit.of(position));
                write.publish();
            }
            if (HudiTableFiles.timeline(storage, location).endsWithCompaction()) {
                HudiSync.run(rules, storage, location);
                return "compacted its logs";
            }
        }
        return "has no logs to compact";
    }

    @Override
    public Removal planRemoval(Position now, Position target) {
        if (rules.stored().columns().isEmpty()) {
            return new Removal(target.offsets(), 0, this::begin);
        }
        DoomedRows doomed = DoomedRows.find(spark.get(), rules, storage, location, now, target);
        return new Removal(
                doomed.offsets(),
                doomed.count(),
                doomed.count() == 0
                        ? this::begin
                        : () -> new HudiWrite((commit, guard) -> doomed.delete(rules, commit, guard, location)));
    }

    @Override
    public Write beginRetyping(StructType columns) {
        return new HudiWrite(new HudiRetyping(spark.get(), rules, location, columns)::write);
    }

    @Override
    public Dataset<Row> readRows() {
        return spark.get()
                .read()
                .format("hudi")
                .option("as.of.instant", rules.stored().lastInstant())
                .load(location.toString());
    }

    @Override
    public KeyRules keyRules(TableLayout layout) {
        return rules.keyRules(new HudiOptions(rules, layout));
    }

    @Override
    public AuditRules auditRules() {
        return new HudiAudit(rules).describe();
    }

    private boolean namesCommitsInUtc() {
        String key = "hoodie.table.timeline.timezone";
        Map<String, String> decides = rules.stored().exists()
                ? rules.stored().properties()
                : rules.settings().properties();
        return "UTC".equalsIgnoreCase(decides.get(key));
    }

    /** The folder in which the last commit staged its dead letters, if it is still there. */
    private Optional<Path> lastStaging() {
        return Optional.ofNullable(rules.stored().commit())
                .map(HudiCommit::staging)
                .map(staging -> FileMove.resolve(location, staging))
                .filter(storage::exists);
    }

    /** Hudi writes and commits in one call, so this write only keeps the rows until its commit. */
    private final class HudiWrite implements Write {
        private final Path staging = new Path(location, "_ingest/staging/" + UUID.randomUUID());
        private final @Nullable BiConsumer<HudiCommit, CommitGuard> rewrite;
        private @Nullable Rows rows;
        private @Nullable Lease lease;
        private boolean commitTried;
        private boolean indexComparesRanks;

        /** A rewind or a change of types takes no rows, and brings its own way to make the commit. */
        HudiWrite(@Nullable BiConsumer<HudiCommit, CommitGuard> rewrite) {
            this.rewrite = rewrite;
        }

        @Override
        public Path staging() {
            return staging;
        }

        @Override
        public Optional<Dataset<Row>> currentRows() {
            if (rules.stored().columns().isEmpty()) {
                return Optional.empty();
            }
            return Optional.of(spark.get().read().format("hudi").load(location.toString()));
        }

        @Override
        public boolean keepsHigherRanksAgainst(Rows batch) {
            indexComparesRanks =
                    new HudiPlugins(rules, batch, new HudiOptions(rules, batch.layout())).canCompareRanks();
            return indexComparesRanks;
        }

        @Override
        public void stage(Rows staged) {
            rows = staged;
        }

        @Override
        public Written commit(Commit commit) {
            boolean hasLetters = !commit.letters().equals(PendingLetters.NONE);
            HudiCommit next = new HudiCommit(
                    commit.position(),
                    rules.keepsRawTypes(),
                    rules.stored().createdByLakeward(),
                    rules.stored().defaultsToZstd(),
                    rules.hasGlobalKeys(),
                    hasLetters ? FileMove.relative(location, staging) : null,
                    commit.letters());
            lease = Lease.take(storage, location);
            HudiTableFiles now = HudiTableFiles.read(storage, location);
            Succession.require(rules.stored().position(), now.position(), location);
            CommitClock.requirePast(now.lastInstant(), namesCommitsInUtc());
            // Hudi begins by rolling back what is unfinished, which after a freeze may be another writer's commit.
            lease.requireHeld();
            if (!now.exists()) {
                // The table has no commit, and Hudi would trust what a first one left when it ran out of room.
                storage.delete(new Path(location, ".hoodie"));
            }
            if (hasLetters) {
                storage.createFolder(staging);
            }
            commitTried = true;
            store(next);
            rules = new HudiRules(config, HudiTableFiles.read(storage, location));
            if (!next.equals(rules.stored().commit())) {
                throw Failure.fault(
                        "Hudi did not store the position with its commit; remove the hoodie.* keys that change how it commits");
            }
            Optional.ofNullable(rules.stored().found())
                    .ifPresent(found -> storage.sync(
                            ListUtils.union(found.files(), List.of(new Path(location, ".hoodie/hoodie.properties")))));
            return rules.stored().written();
        }

        @Override
        public void publish() {
            // This removes the write's own folder and those of writers that died. The lease keeps live writers out.
            List<FileStatus> folders = storage.list(staging.getParent());
            if (folders.stream().anyMatch(folder -> !folder.getPath().getName().equals(staging.getName()))
                    && !requireNonNull(lease).isHeld()) {
                storage.delete(staging);
            } else {
                folders.forEach(folder -> storage.delete(folder.getPath()));
            }
            releaseLease();
            if (rows != null || rewrite != null) {
                HudiSync.run(rules, storage, location);
            }
        }

        @Override
        public void close() {
            releaseLease();
            if (!commitTried) {
                storage.delete(staging);
            }
        }

        private void releaseLease() {
            if (lease != null) {
                lease.close();
                lease = null;
            }
        }

        private void store(HudiCommit next) {
            if (rows != null) {
                write(rows, next);
            } else if (rewrite != null) {
                rewrite.accept(next, guard());
            } else if (rules.stored().hasCommits()) {
                write(Rows.none(spark.get(), rules.storedLayout()), next);
            } else {
                storeBesideTable(next);
            }
        }

        private void write(Rows batch, HudiCommit next) {
            CommitGuard guard = guard();
            new HudiBatch(rules, guard.checkedInTasks(batch), location, indexComparesRanks).write(next, guard);
        }

        private CommitGuard guard() {
            Lease held = requireNonNull(lease);
            return new CommitGuard(
                    (client, metadata) -> {
                        storage.sync(HudiTimeline.dataFiles(client, metadata));
                        held.requireHeld();
                        Succession.require(
                                rules.stored().position(), readPosition().orElse(null), location);
                    },
                    held.proof(taskStorage));
        }

        /** A table that has no columns yet can have no Hudi commit, so its position is kept in a file. */
        private void storeBesideTable(HudiCommit next) {
            NumberedFiles starts = HudiTableFiles.starts(storage, location);
            if (!starts.take(starts.newest() + 1, HudiCommitFormat.write(next))) {
                throw Failure.fenced(location);
            }
        }
    }
}
