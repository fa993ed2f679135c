package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.storage.NumberedFiles;
import dev.lakeward.ingest.storage.Storage;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/**
 * The files that the numbers of Lakeward's transactions name. A file is written before its commit, and counts only through that. A
 * transaction needs no table feature and outlasts checkpoints, and VACUUM skips folders that begin with an underscore.
 */
record PositionFiles(Storage storage, Path table) {
    private static final int MOST_DELETED_IN_A_STEP = 1000;

    /** Returns the file's number, which is above this one. A writer that died or lost a race may have taken the next. */
    long add(DeltaCommit commit, long above) {
        // A log that has lost its transaction may still have older ones, and cleaning goes by their numbers.
        long number = (above > 0 ? above : Math.max(0, files().newest())) + 1;
        while (!storage.createOnce(files().path(number), commit.toJson())) {
            number++;
        }
        return number;
    }

    Optional<DeltaCommit> read(long number) {
        return storage.readText(pathOf(number)).map(json -> DeltaCommit.read(json, pathOf(number)));
    }

    Path pathOf(long number) {
        return files().path(number);
    }

    /** Deletes some of the files below this number. Returns whether it has left others. */
    boolean deleteBelow(long number) {
        List<Long> old =
                files().numbers().filter(found -> found < number).boxed().toList();
        old.stream().limit(MOST_DELETED_IN_A_STEP).forEach(found -> storage.delete(pathOf(found)));
        return old.size() > MOST_DELETED_IN_A_STEP;
    }

    private NumberedFiles files() {
        return new NumberedFiles(storage, new Path(table, "_ingest/position"));
    }
}
