package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One commit of an append table whose format can tell the rows of each commit apart.
 *
 * @param id how the format knows it
 */
public record PastCommit<T>(T id, Position position, PendingLetters letters) {
    /**
     * The latest commit to which the table can go back so that it has no row from the target on. Reading on from that commit's
     * position gives each later row again.
     *
     * @param commits oldest first, up to the table's last, with no other writer's change between them
     */
    public static <T> Optional<PastCommit<T>> latestBefore(Position target, List<PastCommit<T>> commits) {
        NavigableSet<Integer> usable = new TreeSet<>();
        Map<String, Integer> commitOfLetters = new HashMap<>();
        Map<Integer, Long> reached = new HashMap<>();
        for (int i = 0; i < commits.size(); i++) {
            PastCommit<T> commit = commits.get(i);
            // Going back past a replay takes its rows out. They come again only if their records are read again too.
            commit.letters()
                    .replayed()
                    .forEach(file -> usable.tailSet(commitOfLetters.getOrDefault(file, 0))
                            .clear());
            for (FileMove letters : commit.letters().moves()) {
                commitOfLetters.putIfAbsent(letters.to(), i);
            }
            Position position = commit.position();
            noteRows(position, reached);
            if (!position.withOffsets(reached).isAheadAnywhereOf(position)
                    && !position.isAheadAnywhereOf(target)
                    && isOfSameTopics(position, target)
                    && position.life().rebuiltAt() == target.life().rebuiltAt()
                    && Objects.equals(purgeOf(position), purgeOf(target))) {
                usable.add(i);
            }
        }
        return usable.isEmpty() ? Optional.empty() : Optional.of(commits.get(usable.last()));
    }

    /** The rows that the table was given after this commit, by its accounts. */
    public long rowsUpTo(Position now) {
        return now.accounts().total().rows() - position.accounts().total().rows();
    }

    /** Its offsets, with those of the partitions that the table has gained since. */
    public SortedMap<Integer, Long> offsetsOfAll(Position target) {
        SortedMap<Integer, Long> offsets = new TreeMap<>(target.offsets());
        offsets.replaceAll((partition, unused) -> position.next(partition));
        return offsets;
    }

    /** Notes how far the table's rows reach. A rewind lowers that, whereas a checkpoint takes only the position back. */
    private static void noteRows(Position position, Map<Integer, Long> reached) {
        if (position.accounts().last().records() < 0) {
            position.rangesUpTo(position.withOffsets(position.accounts().from()))
                    .forEach(range -> reached.remove(range.partition()));
        }
        position.offsets().forEach((partition, offset) -> reached.merge(partition, offset, Math::max));
    }

    /** A tag may keep a version from before a purge. */
    private static @Nullable String purgeOf(Position position) {
        Life.Purge last = position.life().purge();
        return last == null ? null : last.file();
    }

    private static boolean isOfSameTopics(Position earlier, Position later) {
        return Collections.indexOfSubList(
                        later.topics().names(), earlier.topics().names())
                == 0;
    }
}
