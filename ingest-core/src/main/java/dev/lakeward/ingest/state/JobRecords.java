package dev.lakeward.ingest.state;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;

/** The records of the jobs that write, or last wrote, the tables of one state folder. */
public record JobRecords(Storage storage, StateFolder folder) {
    /** The record of a table that no job has any more is not kept for good. */
    private static final Duration KEPT = Duration.ofDays(30);

    /** The records in the order in which they speak for a table: those of living jobs first, and then the latest. */
    public List<JobRecord> readAll(Instant now) {
        return storage.listReplaced(folder.resolve("jobs")).stream()
                .filter(file -> file.getName().endsWith(".json"))
                .flatMap(file -> read(file).stream())
                .sorted(Comparator.comparing((JobRecord job) -> job.livesAt(now))
                        .thenComparing(job -> !(job.cutOff() && job.livesAt(now)))
                        .thenComparing(JobRecord::beat)
                        .reversed())
                .toList();
    }

    public Optional<JobRecord> read(String id) {
        return read(file(id));
    }

    /** The record that speaks for the table, among those of {@link #readAll}. */
    public static Optional<JobRecord> ofTable(List<JobRecord> all, TableName table) {
        return all.stream().filter(job -> job.noteOf(table).isPresent()).findFirst();
    }

    public void write(JobRecord job) {
        storage.replace(file(job.id()), Json.write(job));
    }

    /** Removes what ended jobs have left, once other records speak for all their tables. */
    public void prune(Instant now) {
        Set<String> covered = new HashSet<>();
        for (JobRecord job : readAll(now)) {
            boolean speaksForSome = covered.addAll(job.tables().keySet());
            if (!job.livesAt(now)
                    && (!speaksForSome || job.beat() < now.minus(KEPT).toEpochMilli())) {
                new Mailbox(storage, folder, job.id()).remove();
                storage.deleteReplaced(file(job.id()));
            }
        }
    }

    /** Takes out what jobs that have ended have said of a table's trouble, since a message may quote a value. */
    public void forgetProblem(TableName table, Instant now) {
        for (JobRecord job : readAll(now)) {
            JobRecord.TableNote note = job.noteOf(table).orElse(null);
            if (note != null && note.problem() != null && !job.livesAt(now)) {
                Map<String, JobRecord.TableNote> notes = new TreeMap<>(job.tables());
                notes.put(
                        table.folded().toString(),
                        new JobRecord.TableNote(
                                note.state(),
                                "it had a problem, whose message a purge has removed; run it again",
                                note.since(),
                                null,
                                null));
                write(job.withTables(notes));
            }
        }
    }

    private Optional<JobRecord> read(Path file) {
        return StateFiles.read(storage, file, JobRecord.VERSION, JobRecord.class);
    }

    private Path file(String id) {
        return folder.resolve("jobs/" + id + ".json");
    }
}
