package dev.lakeward.ingest.sink.delta.files;

import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.delta.log.DeletionVector;
import dev.lakeward.ingest.sink.delta.log.LogFile;
import java.util.List;

/** A live data file. */
record DeltaFile(LogFile logged, String location, List<String> partition, long rows) implements RowFiles.FileRef {
    static LogFile loggedOf(RowFiles.FileRef file) {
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
