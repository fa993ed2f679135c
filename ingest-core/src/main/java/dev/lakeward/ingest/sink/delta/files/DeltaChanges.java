package dev.lakeward.ingest.sink.delta.files;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.sink.delta.log.LogFile;
import dev.lakeward.ingest.sink.table.FileChanges;
import dev.lakeward.ingest.storage.Storage;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/** What a write's tasks made, as the log takes it. */
public record DeltaChanges(FileChanges changes) {
    record NewDataFile(LogFile logged) implements FileChanges.NewFile {
        @Override
        public long bytes() {
            return logged.size();
        }
    }

    /** Some files as they were, and with their new deletion vectors. */
    record Marked(List<LogFile> before, List<LogFile> after) implements FileChanges.Deletes {}

    public List<LogFile> added() {
        return Stream.concat(newFiles(), marked().flatMap(files -> files.after().stream()))
                .toList();
    }

    public List<LogFile> removed() {
        return Stream.concat(
                        changes.removed().stream().map(DeltaFile::loggedOf),
                        marked().flatMap(files -> files.before().stream()))
                .toList();
    }

    /** Deletes the new data files and vectors. */
    public void discard(Storage storage, Path table) {
        newFiles().forEach(file -> storage.delete(file.in(table)));
        marked().flatMap(files -> files.after().stream())
                .flatMap(file -> requireNonNull(file.deletionVector()).ownFile(table).stream())
                .forEach(storage::delete);
    }

    private Stream<LogFile> newFiles() {
        return changes.added().stream().map(file -> ((NewDataFile) file).logged());
    }

    private Stream<Marked> marked() {
        return changes.deletes().stream().map(Marked.class::cast);
    }
}
