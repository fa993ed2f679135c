package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.delta.files.DeltaFiles;
import dev.lakeward.ingest.sink.delta.log.DeltaLog;
import dev.lakeward.ingest.sink.delta.log.LogEntry;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.sink.table.PastCommit;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The versions to which a rewind can take an append table whose rows do not tell their offsets. */
final class PastVersions {
    private PastVersions() {}

    /** Lakeward's commits since another engine last changed rows, oldest first, after the empty table if they reach it. */
    static List<PastCommit<Supplier<List<RowFiles.FileRef>>>> of(DeltaTable table, DeltaFiles files) {
        DeltaLog log = table.log();
        Instant vacuumedBefore =
                Instant.now().minus(table.definition().orElseThrow().fileRetention());
        Deque<PastCommit<Supplier<List<RowFiles.FileRef>>>> commits = new ArrayDeque<>();
        for (long next = log.version(); next >= 0; next--) {
            long version = next;
            LogEntry entry = log.entry(version).orElse(null);
            if (entry == null) {
                return List.copyOf(commits);
            }
            Optional<DeltaCommit> own = Optional.ofNullable(entry.transaction()).flatMap(table.positions()::read);
            own.ifPresent(commit -> commits.push(
                    new PastCommit<>(() -> files.describe(log.filesAt(version)), commit.position(), commit.letters())));
            // The files that this version removed have older types, or may be gone.
            boolean hidesEarlier = !entry.removed().isEmpty()
                    && (entry.changesDefinition()
                            || log.timeOf(version).orElse(Instant.MIN).isBefore(vacuumedBefore));
            if (hidesEarlier || (own.isEmpty() && entry.changesRows())) {
                return List.copyOf(commits);
            }
        }
        if (!commits.isEmpty()) {
            Position first = commits.getFirst().position();
            commits.push(new PastCommit<>(
                    List::of, Position.of(first.topics(), first.accounts().from()), PendingLetters.NONE));
        }
        return List.copyOf(commits);
    }
}
