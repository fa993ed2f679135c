package dev.lakeward.ingest.table;

import dev.lakeward.ingest.config.LifeConfig;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.purge.OldRows;
import dev.lakeward.ingest.schema.RowTime;
import dev.lakeward.ingest.sink.Eraser;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.Upkeep;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;

/**
 * Removes an open table's old rows, in commits of their own. Rows get old all the time, so a file that also has young ones is written
 * again only once in a while.
 */
final class Retention {
    private static final Duration LONGEST_INTERVAL = Duration.ofHours(1);
    private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(1);
    private static final int INTERVALS_IN_THE_RETENTION = 100;
    /** A look lists all files, so a table with more than this is not looked at after every commit. */
    private static final int FILES_FOR_EACH_COMMIT_BETWEEN_LOOKS = 1000;

    private final LifeConfig.Retention setting;
    private final Duration interval;
    private final OldRows oldRows = new OldRows();
    private volatile Instant nextLook = Instant.EPOCH;
    private long lookedAtCommit;
    private long commitsBetweenLooks;

    Retention(LifeConfig.Retention setting) {
        this.setting = setting;
        this.interval = ObjectUtils.max(
                SHORTEST_INTERVAL,
                ObjectUtils.min(LONGEST_INTERVAL, setting.age().dividedBy(INTERVALS_IN_THE_RETENTION)));
    }

    /** When rows may be due even if nothing is committed until then. */
    Instant nextLook() {
        return nextLook;
    }

    /** Looks for old rows if the time has come, or if a commit may have brought some. */
    void step(TableWriter writer) {
        Instant now = Instant.now();
        boolean isTime = !now.isBefore(nextLook);
        long commits = writer.position().accounts().commits();
        if (!isTime && commits <= lookedAtCommit + commitsBetweenLooks) {
            return;
        }
        nextLook = isTime ? now.plus(interval) : nextLook;
        lookedAtCommit = commits;
        OpenTable table = writer.table();
        if (table.plans().storedColumns().isEmpty()) {
            return;
        }
        Eraser eraser = table.sink().eraser("ingest.retention");
        RowFiles stored = eraser.files();
        RowTime time = RowTime.of(
                stored.columns(), setting.column(), table.config().decode().zone());
        List<RowFiles.FileRef> files = stored.files(List.of(time.column().name()));
        commitsBetweenLooks = files.size() / FILES_FOR_EACH_COMMIT_BETWEEN_LOOKS;
        Instant before = now.minus(setting.age());
        long due = DateTimeUtils.instantToMicros(isTime ? before : before.minus(interval));
        List<FoundRows> old =
                oldRows.find(table.session(), stored, files, time, due, DateTimeUtils.instantToMicros(before));
        if (!old.isEmpty()) {
            remove(writer, eraser, old, time, before);
        }
    }

    private void remove(TableWriter writer, Eraser eraser, List<FoundRows> old, RowTime time, Instant before) {
        Life life = writer.position().life();
        long reached = DateTimeUtils.instantToMicros(before);
        if (life.expiry() != null && life.expiry().column().equals(time.column().name())) {
            reached = Math.max(reached, life.expiry().before());
        }
        Position next = writer.position()
                .withLife(life.with(new Life.Expiry(time.column().name(), reached)));
        Write.Commit commit =
                new Write.Commit(next, PendingLetters.NONE, writer.table().partitionsBehind(next));
        long rows = old.stream()
                .mapToLong(found -> found.positions().getLongCardinality())
                .sum();
        try (Write write = eraser.begin(old)) {
            try {
                writer.change(committer -> committer.commit(write, commit, Accounts.Account.ofErasure(rows, 0)));
            } catch (Write.Conflict e) {
                throw e;
            } catch (RuntimeException e) {
                throw new Upkeep.Unfinished(e);
            }
        }
        lookedAtCommit = writer.position().accounts().commits();
        Log.info(
                writer.table().config().name(),
                "removed " + rows + " rows from before " + before.truncatedTo(ChronoUnit.SECONDS)
                        + ", as ingest.retention says");
    }
}
