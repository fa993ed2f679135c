package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.KeyRules;
import dev.lakeward.ingest.sink.Partitioning;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** What the sinks of all formats of immutable files answer alike. */
public abstract class FileSink implements Sink {
    private final TableConfig config;
    private final KnownTable<?> table;

    protected FileSink(TableConfig config, KnownTable<?> table) {
        this.config = config;
        this.table = table;
    }

    /** Refuses to create a table that the user has forbidden, or whose folder holds another. */
    protected static void requireCreatable(TableConfig config, SinkContext context, Path root) {
        context.requireNoOtherTableAt(root);
        if (!config.target().create()) {
            throw Failure.fault(
                    "the table does not exist, and ingest.table.create is false; create it, or remove the key");
        }
    }

    @Override
    public final String workFolder() {
        return table.folder().root().toString();
    }

    @Override
    public final Capabilities capabilities() {
        return new Capabilities(
                /* stagesInOnePass= */ true, /* createsEmptyTables= */ true, /* ranksByLogPosition= */ false);
    }

    @Override
    public final boolean showsProgress() {
        return true;
    }

    /** The table's metadata has each file's partition, so to the pipeline a partition column is like any other. */
    @Override
    public final Partitioning partitioning() {
        return config.target().partitions()::expressions;
    }

    @Override
    public final PendingLetters unpublishedLetters() {
        return table.last()
                .filter(last -> table.folder().isUnpublished(last.staging()))
                .map(KnownTable.Commit::letters)
                .orElse(PendingLetters.NONE);
    }

    @Override
    public void recover() {
        WorkFolder folder = table.folder();
        table.last()
                .map(KnownTable.Commit::staging)
                .filter(folder::isUnpublished)
                .ifPresent(folder::end);
    }

    @Override
    public final Optional<Position> readPosition() {
        table.refresh();
        return table.storedCommit().map(KnownTable.Commit::position);
    }

    @Override
    public final boolean wasAltered() {
        table.refresh();
        return table.wasAltered();
    }

    @Override
    public final KeyRules keyRules(TableLayout layout) {
        return new TableKey(config).rules(layout);
    }
}
