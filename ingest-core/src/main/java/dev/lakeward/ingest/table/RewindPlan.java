package dev.lakeward.ingest.table;

import dev.lakeward.ingest.batch.Committer;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.mode.WriteMode;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Removal;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.Write;

/**
 * What one commit must do to take a table back. Making it changes nothing.
 *
 * @param position where the table then stands. It is below the target if rows cannot be told apart just there.
 */
public record RewindPlan(Position position, Removal removal, LetterCut letters) {
    public static RewindPlan of(TableConfig config, Sink sink, SinkContext context, Position now, Position target) {
        Removal removal = WriteModes.of(config).rewinding() == WriteMode.Rewinding.KEEPS_ROWS
                ? new Removal(target.offsets(), 0, sink::begin)
                : sink.planRemoval(now, target);
        Position position = now.rewoundTo(removal.offsets());
        return new RewindPlan(
                position,
                removal,
                LetterCut.ofRanges(config, sink.workFolder(), context, now, position.rangesUpTo(now)));
    }

    public void commit(Committer committer) {
        try (Write write = removal.write().get()) {
            committer.commit(
                    write,
                    new Write.Commit(
                            position,
                            letters.stage(write.staging()),
                            position.offsets().keySet()),
                    Accounts.Account.ofRewind(removal.rows(), letters.count()));
        }
    }
}
