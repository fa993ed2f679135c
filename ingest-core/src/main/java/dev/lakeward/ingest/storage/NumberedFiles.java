package dev.lakeward.ingest.storage;

import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;

/** A folder in which only the file with the highest number counts, and each number can be taken once. */
public record NumberedFiles(Storage storage, Path folder) {
    /** The highest number, or -1 if there is no file. */
    public long newest() {
        return numbers().max().orElse(-1);
    }

    /** The text of the file with the highest number. A file that is pruned while it is read has a successor. */
    public Optional<String> readNewest() {
        for (long number = newest(); number >= 0; number = newest()) {
            Optional<String> text = storage.readText(path(number));
            if (text.isPresent()) {
                return text;
            }
        }
        return Optional.empty();
    }

    public Path path(long number) {
        return new Path(folder, number + ".json");
    }

    public boolean take(long number, String content) {
        if (!storage.createOnce(path(number), content) || newest() != number) {
            return false;
        }
        numbers().filter(old -> old < number - 1).forEach(old -> storage.delete(path(old)));
        return true;
    }

    public LongStream numbers() {
        return storage.list(folder).stream()
                .map(file -> file.getPath().getName())
                .filter(name -> name.matches("\\d{1,18}\\.json"))
                .mapToLong(name -> Long.parseLong(StringUtils.removeEnd(name, ".json")));
    }
}
