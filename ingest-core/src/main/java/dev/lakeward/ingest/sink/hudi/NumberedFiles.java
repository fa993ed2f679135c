package dev.lakeward.ingest.sink.hudi;

import dev.lakeward.ingest.storage.Storage;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;

/** A folder in which only the file with the highest number counts, and each number can be taken once. */
record NumberedFiles(Storage storage, Path folder) {
    /** -1 where there is none. */
    long newest() {
        return numbers().max().orElse(-1);
    }

    Path path(long number) {
        return new Path(folder, number + ".json");
    }

    boolean take(long number, String content) {
        if (!storage.createOnce(path(number), content) || newest() != number) {
            return false;
        }
        numbers().filter(old -> old < number - 1).forEach(old -> storage.delete(path(old)));
        return true;
    }

    private LongStream numbers() {
        return storage.list(folder).stream()
                .map(file -> file.getPath().getName())
                .filter(name -> name.matches("\\d{1,18}\\.json"))
                .mapToLong(name -> Long.parseLong(StringUtils.removeEnd(name, ".json")));
    }
}
