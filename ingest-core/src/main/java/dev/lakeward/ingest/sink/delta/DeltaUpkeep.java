package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Upkeep;
import dev.lakeward.ingest.sink.delta.files.DeltaChanges;
import dev.lakeward.ingest.sink.delta.log.Definition;
import dev.lakeward.ingest.sink.delta.log.DeltaLog;
import dev.lakeward.ingest.sink.table.FileMerger;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a table quick to read. It works in bounded steps between the table's batches, so it never conflicts with the writer. */
final class DeltaUpkeep implements Upkeep {
    private static final String CHECKPOINT_INTERVAL = "delta.checkpointInterval";
    private static final int FEWEST_COMMITS_FOR_A_CHECKPOINT = 10;
    private static final int MOST_COMMITS_FOR_A_CHECKPOINT = 100;

    /** A checkpoint has all of a table's files, so a large table gets one less often. */
    private static final int FILES_FOR_EACH_COMMIT = 100;

    /** Cleaning lists the whole log. */
    private static final Duration BETWEEN_CLEANINGS = Duration.ofHours(1);

    private final DeltaTable table;
    private final Blueprint blueprint;
    private final TableName name;
    private final boolean maintains;
    private final FileMerger betweenBatches;
    private final DeadFiles deadFiles;
    private Instant nextCleaning = Instant.MIN;

    DeltaUpkeep(DeltaTable table, Blueprint blueprint) {
        this.table = table;
        this.blueprint = blueprint;
        this.name = blueprint.config().name();
        this.maintains = DeltaConfig.of(blueprint.config()).maintains();
        this.betweenBatches =
                new FileMerger(name, blueprint.context().session(), table.folder(), /* isThorough= */ false);
        this.deadFiles = new DeadFiles(table.storage(), table.log());
    }

    @Override
    public String compact() {
        FileMerger merger = new FileMerger(name, blueprint.context().session(), table.folder(), /* isThorough= */ true);
        boolean hasMore = true;
        while (hasMore) {
            hasMore = step(merger);
        }
        return table.definition()
                .flatMap(stored -> new TableRules(stored).whyNotMerged())
                .orElse(merger.merged().toString());
    }

    @Override
    public boolean step() {
        return step(maintains ? betweenBatches : null);
    }

    private boolean step(@Nullable FileMerger merger) {
        table.requireUnchanged();
        Position position = table.position();
        Definition definition = table.definition().orElse(null);
        if (position == null || definition == null) {
            return false;
        }
        // Readers need checkpoints whoever merges the files, so a failing merge must not keep them from being written.
        if (isCheckpointDue(definition)) {
            table.log().checkpoint();
        }
        table.folder().removeDeadWrites(name, position, writeIds -> {
            if (maintains) {
                deadFiles.removeThoseOf(writeIds);
            }
        });
        boolean hasMoreToClean = maintains && clean(definition);
        boolean hasMoreToMerge = merger != null
                && new TableRules(definition).whyNotMerged().isEmpty()
                && merger.step(
                        position,
                        writeId -> blueprint.outputOf(definition, table, writeId),
                        changes -> table.commit(
                                definition,
                                new DeltaChanges(changes),
                                null,
                                Optional.empty(),
                                /* replacesTable= */ false));
        return hasMoreToClean || hasMoreToMerge;
    }

    private boolean isCheckpointDue(Definition definition) {
        long commits = table.log().commitsSinceCheckpoint();
        String interval = definition.properties().get(CHECKPOINT_INTERVAL);
        if (interval != null) {
            return commits >= Long.parseLong(interval);
        }
        return commits >= FEWEST_COMMITS_FOR_A_CHECKPOINT
                && commits
                        >= Math.min(
                                MOST_COMMITS_FOR_A_CHECKPOINT,
                                table.log().files().size() / FILES_FOR_EACH_COMMIT);
    }

    /** Returns whether there is more to do. A RESTORE must stay in the log until one of Lakeward's commits has followed it. */
    private boolean clean(Definition definition) {
        DeltaLog log = table.log();
        boolean isNew = log.version() == 0;
        if (isNew || Instant.now().isBefore(nextCleaning) || table.standing().isRestored()) {
            return false;
        }
        nextCleaning = Instant.now().plus(BETWEEN_CLEANINGS);
        DeadFiles.Vacuumed vacuumed = deadFiles.vacuum(definition.fileRetention());
        boolean hasMore = vacuumed.hasMore();
        if (new TableRules(definition).mayCleanLog()) {
            hasMore |= log.clean(
                    Math.min(vacuumed.next(), table.last().orElseThrow().follows()));
        }
        long oldest = log.oldestVersion();
        if (oldest > 0) {
            hasMore |= log.transactionAt(oldest)
                    .map(table.positions()::deleteBelow)
                    .orElse(false);
        }
        if (hasMore) {
            nextCleaning = Instant.MIN;
        }
        return hasMore;
    }
}
