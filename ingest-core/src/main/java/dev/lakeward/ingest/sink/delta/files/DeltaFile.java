package dev.lakeward.ingest.sink.delta.files;

import dev.lakeward.ingest.sink.delta.log.DeletionVector;
import dev.lakeward.ingest.sink.delta.log.LogFile;
import dev.lakeward.ingest.sink.table.FileTable;
import java.util.List;

/** A live data file. */
record DeltaFile(LogFile logged, String location, List<String> partition, long rows) implements FileTable.FileRef {
    static LogFile loggedOf(FileTable.FileRef file) {
        return ((DeltaFile) file).logged();
    }

    @Override
    public long bytes() {
        return logged.size();
    }

    @Override
    public long deletedRows() {
        DeletionVector vector = logged.deletionVector();
        return vector == null ? 0 : vector.cardinality();
    }
}
