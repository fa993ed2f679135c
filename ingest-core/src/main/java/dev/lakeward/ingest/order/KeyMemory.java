package dev.lakeward.ingest.order;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.storage.SharedStorage;
import dev.lakeward.ingest.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * What a table remembers of each key that it has seen: where its last version came from, also if that was a delete.
 *
 * <p>Each batch adds sorted files to a folder beside the table, just before its commit. They are named for that commit, so those of
 * a commit that failed or was rolled back can be told and removed. An entry holds a hash of its key and none of the row's values,
 * but for its ordering fields. If the folder is lost, the record that is read last wins.
 */
public final class KeyMemory {
    private static final int FEWEST_FILES_TO_MERGE = 8;
    private static final long SMALL_FILE = 1 << 20;

    private final Storage storage;
    private final Path folder;

    /** Oldest first; null until the folder has been listed. */
    private @Nullable List<KeyFile> files;

    public KeyMemory(Storage storage, Path workFolder) {
        this.storage = storage;
        this.folder = new Path(workFolder, "_ingest/keys");
    }

    /**
     * Gives a batch the files that it needs.
     *
     * @param commits how many commits the table has had
     * @param earliest the earliest time among the batch's changes
     * @param staging where the batch writes its own files
     */
    public BatchMemory forBatch(
            long commits, long earliest, Path staging, SharedStorage taskStorage, SparkSession spark) {
        List<KeyFile> known = upTo(commits);
        // A later file may replace the entry of an earlier one by an entry with an earlier time, so none is left out
        // between.
        List<KeyFile> needed =
                known.stream().dropWhile(file -> file.latest() < earliest).toList();
        return new BatchMemory(
                taskStorage,
                folder.toString(),
                needed,
                staging.toString(),
                commits + 1,
                spark.sparkContext().collectionAccumulator());
    }

    /** Takes the files that a batch has written. It must be called before the batch's commit. */
    public void keep(BatchMemory batch) {
        List<KeyFile> written = batch.written();
        storage.sync(written.stream().map(batch::stagedPath).toList());
        for (KeyFile file : written) {
            storage.move(batch.stagedPath(file), file.in(folder));
            requireNonNull(files).add(file);
        }
    }

    /** Merges files of about one size, once there are enough of them. It must be called only after a commit. */
    public void mergeFiles() {
        List<KeyFile> chosen = toMerge(ListUtils.emptyIfNull(files));
        if (chosen.size() < FEWEST_FILES_TO_MERGE) {
            return;
        }
        files = null;
        Path draft = new Path(folder, "draft");
        storage.delete(draft);
        KeyFile merged = new KeyFile(
                chosen.stream().mapToLong(KeyFile::firstCommit).min().orElseThrow(),
                chosen.get(chosen.size() - 1).lastCommit(),
                chosen.stream().mapToLong(KeyFile::latest).max().orElseThrow(),
                UUID.randomUUID().toString(),
                0);
        try (KeyCursor all = new KeyCursor(storage, folder, chosen);
                KeyFile.Writer writer = new KeyFile.Writer(storage, draft)) {
            all.copyTo(writer);
            writer.finish();
        } catch (IOException e) {
            throw Failure.outage("cannot merge the files in " + folder, e);
        }
        storage.sync(List.of(draft));
        storage.move(draft, merged.in(folder));
        chosen.forEach(file -> storage.delete(file.in(folder)));
    }

    /** Removes the entries of these keys, whose rows have a key's columns and no others. No batch may be under way. */
    public void forget(Dataset<Row> keys) {
        SortedSet<KeyHash> forgotten = new TreeSet<>(KeyGroups.hashesOf(keys));
        Path draft = new Path(folder, "draft");
        files = null;
        storage.delete(draft);
        for (KeyFile file : storage.list(folder).stream()
                .flatMap(found -> KeyFile.of(found).stream())
                .toList()) {
            try {
                if (hasAny(file, forgotten)) {
                    copyWithout(file, forgotten, draft);
                    storage.sync(List.of(draft));
                    storage.move(
                            draft,
                            new KeyFile(
                                            file.firstCommit(),
                                            file.lastCommit(),
                                            file.latest(),
                                            UUID.randomUUID().toString(),
                                            0)
                                    .in(folder));
                    storage.delete(file.in(folder));
                }
            } catch (IOException e) {
                throw Failure.outage("cannot write the files in " + folder + " again", e);
            }
        }
    }

    /** Takes the files of a draft whose commits are numbered on from this table's last. They count once the table has caught up in number. */
    public void adopt(KeyMemory draft, long commits) {
        upTo(commits);
        files = null;
        draft.upTo(Long.MAX_VALUE).forEach(file -> storage.move(file.in(draft.folder), file.in(folder)));
    }

    /** Removes what failed commits, or an earlier table in this folder, have left. A batch that asks for no memory must call it. */
    public void forgetAfter(long commits) {
        upTo(commits);
    }

    /** Removes what the commits up to this one have remembered. */
    public void forgetUpTo(long commits) {
        upTo(Long.MAX_VALUE).stream()
                .filter(file -> file.lastCommit() <= commits)
                .forEach(file -> storage.delete(file.in(folder)));
        files = null;
    }

    private boolean hasAny(KeyFile file, SortedSet<KeyHash> keys) throws IOException {
        try (KeyFile.Reader reader = new KeyFile.Reader(storage, folder, file)) {
            for (KeyHash key : keys) {
                if (reader.seek(key)) {
                    return true;
                }
            }
            return false;
        }
    }

    private void copyWithout(KeyFile file, Set<KeyHash> keys, Path copy) throws IOException {
        try (KeyFile.Reader reader = new KeyFile.Reader(storage, folder, file);
                KeyFile.Writer writer = new KeyFile.Writer(storage, copy)) {
            while (reader.next()) {
                KeyHash key = requireNonNull(reader.key());
                if (!keys.contains(key)) {
                    writer.add(key, reader.version());
                }
            }
            writer.finish();
        }
    }

    /** The newest files, back to one that is larger than all after it. Those of the last commit stay, since the next batch reads them. */
    static List<KeyFile> toMerge(List<KeyFile> files) {
        int until = files.size();
        while (until > 0
                && files.get(until - 1).lastCommit()
                        == files.get(files.size() - 1).lastCommit()) {
            until--;
        }
        int from = until;
        long bytes = SMALL_FILE;
        while (from > 0 && (from == until || files.get(from - 1).bytes() <= 2 * bytes)) {
            bytes += files.get(--from).bytes();
        }
        return List.copyOf(files.subList(from, until));
    }

    /** Forgets the commits after this one. A merged file cannot forget them, but its later entries are of records that come again. */
    private List<KeyFile> upTo(long commits) {
        List<KeyFile> all = files != null
                ? files
                : storage.list(folder).stream()
                        .flatMap(file -> KeyFile.of(file).stream())
                        .sorted(Comparator.comparingLong(KeyFile::lastCommit))
                        .toList();
        List<KeyFile> kept = new ArrayList<>();
        for (KeyFile file : all) {
            if (file.firstCommit() > commits) {
                storage.delete(file.in(folder));
            } else if (file.lastCommit() > commits) {
                KeyFile renamed = new KeyFile(file.firstCommit(), commits, file.latest(), file.id(), file.bytes());
                storage.move(file.in(folder), renamed.in(folder));
                kept.add(renamed);
            } else {
                kept.add(file);
            }
        }
        files = kept;
        return kept;
    }
}
