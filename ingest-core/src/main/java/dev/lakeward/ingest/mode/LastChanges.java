package dev.lakeward.ingest.mode;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.order.Stamp;
import dev.lakeward.ingest.order.Version;
import dev.lakeward.ingest.order.VersionBytes;
import java.io.DataInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.io.WritableUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a table with versions remembers of a key beside its rows. This is a stored format.
 *
 * @param repeats the changes that no row tells of, because they changed nothing
 * @param deletes its last delete, and each with which a Kafka partition begins. No stored row has one that came before the row that it ends.
 * @param gap two changes between which all forgotten repeats stand; empty if none is forgotten
 */
record LastChanges(List<Repeat> repeats, List<Stamp> deletes, List<Stamp> gap) {
    static final int MOST_REPEATS = 32;

    private static final char FORMAT = 'r';

    /** A change that had the values of an earlier version. If a late change comes between the two, it begins a version after all. */
    record Repeat(Stamp version, Stamp stamp) {}

    static LastChanges of(byte @Nullable [] bytes) {
        return requireNonNullElse(
                VersionBytes.unpack(FORMAT, bytes, LastChanges::read),
                new LastChanges(List.of(), List.of(), List.of()));
    }

    /** What is to be remembered once these changes, which include the remembered ones, have made these rows. */
    LastChanges after(List<Version> oldestFirst, List<VersionedMode.Span> kept) {
        List<Repeat> all = repeatsAmong(oldestFirst, kept);
        if (all.size() <= MOST_REPEATS) {
            return new LastChanges(all, deletesAmong(oldestFirst), gap);
        }
        List<Repeat> last = all.subList(all.size() - MOST_REPEATS + 1, all.size());
        Set<List<Long>> ends = Stream.concat(
                        gap.stream(), Stream.of(all.get(0).stamp(), last.get(0).stamp()))
                .map(Stamp::record)
                .collect(toSet());
        List<Stamp> inOrder = oldestFirst.stream()
                .map(Version::stamp)
                .filter(stamp -> ends.contains(stamp.record()))
                .toList();
        return new LastChanges(
                ListUtils.union(all.subList(0, 1), last),
                deletesAmong(oldestFirst),
                List.of(inOrder.get(0), inOrder.get(inOrder.size() - 1)));
    }

    /** The changes among which forgotten repeats may stand. */
    List<Version> inGap(List<Version> oldestFirst) {
        if (gap.isEmpty()) {
            return List.of();
        }
        return oldestFirst.stream()
                .dropWhile(change -> !change.stamp().record().equals(gap.get(0).record()))
                .takeWhile(change -> !change.stamp().record().equals(gap.get(1).record()))
                .toList();
    }

    byte[] toBytes() {
        return VersionBytes.pack(FORMAT, out -> {
            WritableUtils.writeVInt(out, repeats.size());
            for (Repeat repeat : repeats) {
                repeat.version().write(out);
                repeat.stamp().write(out);
            }
            for (List<Stamp> stamps : List.of(deletes, gap)) {
                WritableUtils.writeVInt(out, stamps.size());
                for (Stamp stamp : stamps) {
                    stamp.write(out);
                }
            }
        });
    }

    private static LastChanges read(DataInput in) throws IOException {
        List<Repeat> repeats = new ArrayList<>();
        for (int left = WritableUtils.readVInt(in); left > 0; left--) {
            repeats.add(new Repeat(Stamp.read(in), Stamp.read(in)));
        }
        return new LastChanges(repeats, readStamps(in), readStamps(in));
    }

    private static List<Stamp> readStamps(DataInput in) throws IOException {
        List<Stamp> stamps = new ArrayList<>();
        for (int left = WritableUtils.readVInt(in); left > 0; left--) {
            stamps.add(Stamp.read(in));
        }
        return stamps;
    }

    private static List<Repeat> repeatsAmong(List<Version> oldestFirst, List<VersionedMode.Span> kept) {
        List<Repeat> repeats = new ArrayList<>();
        int begun = 0;
        for (Version change : oldestFirst) {
            if (begun < kept.size() && kept.get(begun).stamp().equals(change.stamp())) {
                begun++;
            } else if (begun > 0 && !change.isDelete()) {
                repeats.add(new Repeat(kept.get(begun - 1).stamp(), change.stamp()));
            }
        }
        return repeats;
    }

    private static List<Stamp> deletesAmong(List<Version> oldestFirst) {
        Stamp lastDelete = null;
        List<Stamp> deletes = new ArrayList<>();
        Set<Integer> partitions = new HashSet<>();
        for (Version change : oldestFirst) {
            boolean beginsPartition = partitions.add(change.stamp().partition());
            if (change.isDelete() && beginsPartition) {
                deletes.add(change.stamp());
            } else if (change.isDelete()) {
                lastDelete = change.stamp();
            }
        }
        Optional.ofNullable(lastDelete).ifPresent(deletes::add);
        return deletes;
    }
}
