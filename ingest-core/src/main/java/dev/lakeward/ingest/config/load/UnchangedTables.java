package dev.lakeward.ingest.config.load;

import static java.util.stream.Collectors.groupingBy;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.spec.Entry;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Spares a running job the reading of table files that have not changed, by one listing of their folder. With thousands of tables that is
 * most of an idle job's work. It keeps only tables that are right, and that depend on no further file.
 */
final class UnchangedTables {
    /** A file that was written so lately may be written again with the same time. */
    private static final Duration COARSEST_TIME = Duration.ofSeconds(5);

    /** A copy may keep a file's time and size, so every file is read again this often. */
    private static final Duration KEPT = Duration.ofMinutes(5);

    /** All that decides a table, beside the common settings. The file is told by its name, time and size. */
    private record Origin(TableName name, List<String> topics, boolean isListed, List<String> file) {}

    private final Map<Origin, LoadedTable> tables = new HashMap<>();
    private List<Entry> common = List.of();
    private Instant expiry = Instant.MIN;
    private boolean hasRead;

    /** By their names in lower case; null if this reading keeps nothing. */
    private @Nullable Map<String, List<FileStatus>> files;

    private Path folder = new Path("/");

    /** Begins a reading. The first keeps nothing, since most commands make no second. */
    void begin(List<Entry> commonEntries, TableFiles tableFiles) {
        if (!commonEntries.equals(common) || Instant.now().isAfter(expiry)) {
            tables.clear();
            common = List.copyOf(commonEntries);
            expiry = Instant.now().plus(KEPT);
        }
        folder = tableFiles.folder();
        try {
            files = hasRead
                    ? tableFiles.statuses().stream()
                            .collect(groupingBy(file -> folded(file.getPath().getName())))
                    : null;
        } catch (Failure e) {
            Log.trace("configuration", e);
            files = null;
        }
        hasRead = true;
    }

    LoadedTable get(TableName name, List<String> topics, boolean isListed, Supplier<LoadedTable> reader) {
        if (files == null) {
            return reader.get();
        }
        String fileName = TableFiles.nameOf(name);
        List<FileStatus> own = files.getOrDefault(folded(fileName), List.of());
        Origin origin = new Origin(
                name,
                topics,
                isListed,
                own.stream()
                        .map(file -> file.getPath().getName() + " " + file.getModificationTime() + " " + file.getLen())
                        .toList());
        LoadedTable known = tables.get(origin);
        if (known != null) {
            return known;
        }
        long settled = Instant.now().minus(COARSEST_TIME).toEpochMilli();
        LoadedTable read = reader.get();
        if (own.stream().allMatch(file -> file.getModificationTime() < settled)
                && dependsOnlyOn(read, new Path(folder, fileName), own.isEmpty())) {
            tables.put(origin, read);
        }
        return read;
    }

    private static boolean dependsOnlyOn(LoadedTable table, Path file, boolean isAbsent) {
        TableConfig config = table.setup().config();
        return config != null
                && table.routed() == null
                && config.referencedFiles().isEmpty()
                && table.lookups().size() == 1
                && table.lookups().get(0).file().equalsIgnoreCase(PropertiesFile.shown(file))
                && table.lacksFile() == isAbsent;
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
