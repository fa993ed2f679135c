package dev.lakeward.ingest.sink.table;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.storage.NumberedFiles;
import dev.lakeward.ingest.storage.SharedStorage;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Log;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Lakeward's own files beside a table, under {@code _ingest}.
 *
 * <p>Each write has a folder in {@code staging} from before its first file until it is published. The folder is named for
 * the commit that the write would be, and so are the write's files. One that is left over marks a write that died.
 */
public final class WorkFolder {
    private static final String REPEATED = ".repeated";
    private static final Pattern WRITE_ID = Pattern.compile("lakeward-(\\d{1,18})-.*");
    private static final Duration WAIT_AFTER_FAILED_SEARCH = Duration.ofHours(1);

    /** Travels to the tasks of a write, which run it before they make files. */
    @FunctionalInterface
    public interface Marker extends Runnable, Serializable {}

    private final Storage storage;
    private final Supplier<SharedStorage> taskStorage;
    private final Path root;
    private Instant nextSearch = Instant.MIN;

    public WorkFolder(SinkContext context, Path root) {
        this.storage = context.storage();
        this.taskStorage = context.taskStorage();
        this.root = root;
    }

    /** A name for the write that would follow this position. */
    static String newWriteId(@Nullable Position position) {
        return "lakeward-" + (position == null ? 1 : position.accounts().commits() + 1) + "-" + UUID.randomUUID();
    }

    /** Whether a file's name begins with the id of a write. */
    public static boolean isOfWrite(String fileName) {
        return WRITE_ID.matcher(fileName).matches();
    }

    /** Whether a file is of one of Lakeward's writes that was committed, or never can be, once the table has this position. */
    public static boolean isOfEndedWrite(String fileName, Position position) {
        Matcher id = WRITE_ID.matcher(fileName);
        return id.find() && Long.parseLong(id.group(1)) <= position.accounts().commits();
    }

    public Path root() {
        return root;
    }

    Path staging(String writeId) {
        return new Path(root, "_ingest/staging/" + writeId);
    }

    public void begin(String writeId) {
        storage.createFolder(staging(writeId));
    }

    public boolean isUnpublished(String writeId) {
        return storage.exists(staging(writeId));
    }

    public void end(String writeId) {
        storage.delete(staging(writeId));
    }

    /** Nobody knows the files of a task's first attempt. So a second one marks the write as one that may have left files, even if it is committed. */
    public Marker markerOfRepeats(String writeId) {
        SharedStorage shared = taskStorage.get();
        String marker = staging(writeId + REPEATED).toString();
        return () -> {
            if (TaskContext.get().attemptNumber() > 0 || TaskContext.get().stageAttemptNumber() > 0) {
                shared.open().createFolder(new Path(marker));
            }
        };
    }

    /**
     * Cleans up after the writes that were never published or had a task repeated, and that can no longer be committed
     * because the table has reached this position.
     *
     * @param removeFiles is given their ids, and deletes the files that have one in their names and that no commit has
     */
    public void removeDeadWrites(TableName table, Position position, Consumer<List<String>> removeFiles) {
        List<String> dead = storage.list(new Path(root, "_ingest/staging")).stream()
                .map(folder -> WRITE_ID.matcher(folder.getPath().getName()))
                .filter(name -> name.matches()
                        && Long.parseLong(name.group(1)) <= position.accounts().commits())
                .map(Matcher::group)
                .toList();
        if (dead.isEmpty() || Instant.now().isBefore(nextSearch)) {
            return;
        }
        try {
            removeFiles.accept(dead.stream()
                    .map(name -> StringUtils.removeEnd(name, REPEATED))
                    .toList());
        } catch (RuntimeException e) {
            // Some stores refuse to be listed. The rest of the upkeep matters more than these files, so it goes on.
            nextSearch = Instant.now().plus(WAIT_AFTER_FAILED_SEARCH);
            Log.warn(table, "cannot look for the files of failed writes, which only take space: " + Failure.reason(e));
            return;
        }
        dead.forEach(this::end);
    }

    /** Removes the staging folders of all writes that have ended, with any dead letters that were never committed. */
    public void removeEndedWrites(Position position) {
        storage.list(new Path(root, "_ingest/staging")).stream()
                .map(FileStatus::getPath)
                .filter(folder -> isOfEndedWrite(folder.getName(), position))
                .forEach(storage::delete);
    }

    /** Removes the folders of partitions that have no file left, since their names hold values. An object store has none. */
    public void removeEmptyPartitions(String location) {
        if (Set.of("file", "hdfs", "viewfs")
                .contains(requireNonNullElse(new Path(location).toUri().getScheme(), "file"))) {
            removeIfEmpty(storage.qualify(location));
        }
    }

    private boolean removeIfEmpty(Path folder) {
        boolean isEmpty = true;
        for (FileStatus child : storage.list(folder)) {
            isEmpty &= child.isDirectory() && removeIfEmpty(child.getPath());
        }
        return isEmpty && folder.getName().contains("=") && storage.deleteIfEmpty(folder);
    }

    /** A table that has no columns yet cannot be created, so until then its commits are kept here. */
    public NumberedFiles starts() {
        return new NumberedFiles(storage, new Path(root, "_ingest/start"));
    }

    public void removeStarts() {
        if (storage.exists(starts().folder())) {
            storage.delete(starts().folder());
        }
    }
}
