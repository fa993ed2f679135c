package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles.FileRef;
import dev.lakeward.ingest.sink.Write;
import java.io.Serializable;
import java.util.List;
import org.apache.commons.collections4.ListUtils;

/** What one commit does to a table's files. The format has made each part, and knows its class. */
public record FileChanges(List<NewFile> added, List<FileRef> removed, List<Deletes> deletes) {
    public static final FileChanges NONE = adding(List.of());

    public interface NewFile extends Serializable {
        long bytes();
    }

    /** Marks some rows of files that stay as deleted. */
    public interface Deletes extends Serializable {}

    static FileChanges adding(List<NewFile> files) {
        return new FileChanges(files, List.of(), List.of());
    }

    static FileChanges removing(List<FoundRows> files) {
        return new FileChanges(List.of(), files.stream().map(FoundRows::file).toList(), List.of());
    }

    FileChanges plus(FileChanges other) {
        return new FileChanges(
                ListUtils.union(added, other.added),
                ListUtils.union(removed, other.removed),
                ListUtils.union(deletes, other.deletes));
    }

    public Write.Written written() {
        return new Write.Written(
                added.size(), added.stream().mapToLong(NewFile::bytes).sum());
    }
}
