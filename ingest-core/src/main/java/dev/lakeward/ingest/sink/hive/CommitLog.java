package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Succession;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.storage.Storage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The numbered records under {@code _ingest/log}. Only one writer can make each number appear, which fences any other. */
final class CommitLog {
    private static final Pattern ENTRY = Pattern.compile("(\\d{18})\\.(json|published)");
    private static final Pattern STAGING = Pattern.compile("(\\d{1,18})-.*");
    private static final int KEPT = 10;

    private final Storage storage;
    private final Path table;
    private final Path folder;
    private final Path staging;

    private @Nullable CommitRecord head;
    private @Nullable CommitRecord lastAppended;

    private CommitLog(Storage storage, Path table) {
        this.storage = storage;
        this.table = table;
        this.folder = folder(table);
        this.staging = new Path(table, "_ingest/staging");
    }

    static CommitLog read(Storage storage, Path table) {
        CommitLog log = new CommitLog(storage, table);
        log.head = log.readNewest().orElse(null);
        return log;
    }

    static Path folder(Path table) {
        return new Path(table, "_ingest/log");
    }

    /** The newest record that this log has read or appended. */
    Optional<CommitRecord> head() {
        return Optional.ofNullable(head);
    }

    /** The newest record, if it was appended through this object. */
    Optional<CommitRecord> lastAppended() {
        return Optional.ofNullable(lastAppended);
    }

    /** The newest record, if its changes may not all have been made. A writer publishes each record before it appends another. */
    Optional<CommitRecord> unpublished() {
        return head().filter(record -> !storage.exists(marker(record.number())));
    }

    long nextNumber() {
        return head == null ? 0 : head.number() + 1;
    }

    Path newStaging(long number) {
        return new Path(staging, number + "-" + UUID.randomUUID());
    }

    /** The newest record that is on storage now. */
    Optional<CommitRecord> readNewest() {
        return newest().map(this::readRecord);
    }

    /**
     * The data files that others have committed since this log's head.
     *
     * @throws Failure if they have removed any, so that the folders may no longer have the head's rows
     */
    List<Path> filesAfterHead() {
        List<Path> added = new ArrayList<>();
        for (long number = nextNumber(), last = newest().orElse(-1L); number <= last; number++) {
            CommitRecord.Changes changes = readRecord(number).changes();
            if (!changes.removed().isEmpty()) {
                throw Failure.outage("a merge or a rewind replaced files while they were being listed");
            }
            changes.dataFiles().forEach(file -> added.add(FileMove.resolve(table, file.to())));
        }
        return added;
    }

    void append(CommitRecord record) {
        requireHeadIsNewest();
        // A writer that slept for long could take a number that has been pruned since.
        // So the new record must also be the newest.
        if (!storage.createOnce(record(record.number()), CommitRecordFormat.write(record))
                || newest().orElse(-1L) != record.number()) {
            throw Failure.fenced(table);
        }
        head = record;
        lastAppended = record;
    }

    /** Fails if someone else has committed since, or if the log has gone back. */
    void requireHeadIsNewest() {
        Succession.require(
                head().map(CommitRecord::position).orElse(null),
                readNewest().map(CommitRecord::position).orElse(null),
                table);
    }

    void requireNewest(long number) {
        if (newest().orElse(-1L) != number) {
            throw Failure.fenced(table);
        }
    }

    /** Also drops old records, and the staging folders of every write whose number is now taken. */
    void markPublished(long number) {
        storage.touch(marker(number));
        removeUpTo(staging, STAGING, number);
        if (number % KEPT == 0) {
            removeUpTo(folder, ENTRY, number - KEPT);
        }
    }

    void removeAllButHead() {
        removeUpTo(folder, ENTRY, head().orElseThrow().number() - 1);
    }

    private void removeUpTo(Path parent, Pattern names, long last) {
        for (FileStatus file : storage.list(parent)) {
            Matcher name = names.matcher(file.getPath().getName());
            if (name.matches() && Long.parseLong(name.group(1)) <= last) {
                storage.delete(file.getPath());
            }
        }
    }

    private CommitRecord readRecord(long number) {
        // A record that was listed and is gone has been pruned by another writer.
        String json = storage.readText(record(number)).orElseThrow(() -> Failure.fenced(table));
        return CommitRecordFormat.read(json, record(number));
    }

    private Optional<Long> newest() {
        return storage.list(folder).stream()
                .map(file -> ENTRY.matcher(file.getPath().getName()))
                .filter(name -> name.matches() && name.group(2).equals("json"))
                .map(name -> Long.valueOf(name.group(1)))
                .max(Comparator.naturalOrder());
    }

    private Path record(long number) {
        return new Path(folder, String.format(Locale.ROOT, "%018d.json", number));
    }

    private Path marker(long number) {
        return new Path(folder, String.format(Locale.ROOT, "%018d.published", number));
    }
}
