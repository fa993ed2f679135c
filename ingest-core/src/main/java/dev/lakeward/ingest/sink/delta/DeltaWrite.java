package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.delta.files.DeltaChanges;
import dev.lakeward.ingest.sink.delta.log.Definition;
import dev.lakeward.ingest.sink.delta.log.DeltaLog;
import dev.lakeward.ingest.sink.delta.log.LogFile;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.sink.table.FileChanges;
import dev.lakeward.ingest.sink.table.FileOutput;
import dev.lakeward.ingest.sink.table.FileRewriter;
import dev.lakeward.ingest.sink.table.FileTable;
import dev.lakeward.ingest.sink.table.FileWrite;
import dev.lakeward.ingest.sink.table.task.PartitionLimit;
import java.io.FileNotFoundException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Commits a batch's files, any change of the definition and the position as one version. */
final class DeltaWrite extends FileWrite {
    private final DeltaTable table;
    private final Blueprint blueprint;
    private final Registration registration;
    private final long base;

    /** The table as the commit leaves it; empty while it has no columns. */
    private Optional<Definition> evolved;

    /** The base version's files; null until they are needed. */
    private @Nullable List<LogFile> baseFiles;

    private boolean dependsOnRows;
    private boolean replacesTable;

    DeltaWrite(DeltaTable table, Blueprint blueprint, Registration registration, PartitionLimit partitionLimit) {
        super(blueprint.context().session(), table.folder(), partitionLimit, table.position());
        this.table = table;
        this.blueprint = blueprint;
        this.registration = registration;
        this.base = table.log().version();
        this.evolved = table.definition();
        this.dependsOnRows = blueprint.config().target().write().looksUpKeys();
    }

    @Override
    public void stage(Rows rows) {
        WriteConfig mode = blueprint.config().target().write();
        evolved = Optional.of(blueprint.fitting(table.definition(), rows.layout()));
        if (mode.replacesRows()) {
            upsert(output(), rows, mode);
        } else {
            append(output(), rows.inFewTasks());
        }
    }

    /** Makes this the write of a rewind or an erasure, which was planned on that version. */
    DeltaWrite removing(Function<FileRewriter, FileChanges> removal, long planned) {
        if (planned != base) {
            throw Failure.outage(
                    "another engine changed the table just now. Nothing was changed; give the command again");
        }
        dependsOnRows = true;
        rewrite(output(), removal);
        return this;
    }

    /** Makes this the write that gives the table's columns these names. Its files know them by their physical names, so they stay. */
    DeltaWrite renaming(StructType wanted) {
        evolved = table.definition().map(stored -> blueprint.withColumns(stored, wanted, /* keepsFiles= */ true));
        return this;
    }

    /** Makes this the write that gives the table these columns, and writes all its rows again. */
    DeltaWrite retyping(StructType wanted) {
        evolved = table.definition().map(stored -> blueprint.withColumns(stored, wanted, /* keepsFiles= */ false));
        dependsOnRows = true;
        stored().ifPresent(before -> rewrite(
                output(),
                rewriter -> rewriter.retype(before, blueprint.config().decode().zone())));
        return this;
    }

    /** Makes this the write that gives the table this definition, and these rows in place of all its own, if there are any. */
    DeltaWrite altering(Definition next, Blueprint today, Optional<Rows> rows) {
        evolved = Optional.of(next);
        rows.ifPresent(all -> {
            dependsOnRows = true;
            FileOutput output = today.outputOf(next, table, id());
            stored().ifPresent(before -> rewrite(output, rewriter -> rewriter.removeAll(before)));
            append(output, all.rdd());
        });
        return this;
    }

    /** Makes this the write of a reload, whose rows owe nothing to the table's own. */
    DeltaWrite replacing(Definition next, Blueprint today, Rows rows) {
        replacesTable = true;
        return altering(next, today, Optional.of(rows));
    }

    @Override
    public Written commit(Commit commit) {
        DeltaCommit next = new DeltaCommit(
                commit.position(), id(), commit.letters(), base, Instant.now().truncatedTo(ChronoUnit.MILLIS));
        if (!commit.letters().equals(PendingLetters.NONE)) {
            table.folder().begin(id());
        }
        setMayBeCommitted(true);
        if (evolved.isEmpty()) {
            table.start(next, next.toJson());
            return Written.NOTHING;
        }
        try {
            table.commit(
                    evolved.get(),
                    new DeltaChanges(changes()),
                    next,
                    dependsOnRows ? Optional.of(base) : Optional.empty(),
                    replacesTable);
        } catch (Conflict e) {
            setMayBeCommitted(false);
            throw e;
        }
        return changes().written();
    }

    @Override
    public void publish() {
        super.publish();
        if (evolved.isPresent() && base == DeltaLog.NO_VERSION) {
            table.folder().removeStarts();
            registration.ensure();
        }
    }

    @Override
    protected Optional<FileTable> stored() {
        if (baseFiles == null) {
            baseFiles = table.log().filesAt(base);
        }
        List<LogFile> files = baseFiles;
        return table.definition()
                .filter(unused -> !files.isEmpty())
                .map(stored -> blueprint.filesOf(stored, () -> files));
    }

    /** A file may be gone because another engine has rewritten and vacuumed it. */
    @Override
    protected void blameOtherEngines(Exception failure) {
        if (ExceptionUtils.indexOfType(failure, FileNotFoundException.class) >= 0) {
            table.refresh();
            if (table.log().version() != base) {
                throw new Conflict(failure);
            }
        }
    }

    @Override
    protected void discard(FileChanges uncommitted) {
        new DeltaChanges(uncommitted).discard(table.storage(), table.log().table());
    }

    private FileOutput output() {
        return blueprint.outputOf(evolved.orElseThrow(), table, id());
    }
}
