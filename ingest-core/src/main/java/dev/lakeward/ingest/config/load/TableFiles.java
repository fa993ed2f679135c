package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.storage.Storage;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The folder of the table files, as one reading of the configuration finds it. */
final class TableFiles {
    private static final String ENDING = "_config.properties";
    static final int MOST_TYPOS = 2;

    private final Storage storage;
    private final Path folder;
    private @Nullable List<FileStatus> statuses;

    TableFiles(Storage storage, Path folder) {
        this.storage = storage;
        this.folder = folder;
    }

    Path folder() {
        return folder;
    }

    /** Where a table's file is, or would be. Its name may differ from the table's in letter case, as it may on the laptop where it was written. */
    Path of(TableName name) {
        Path exact = new Path(folder, nameOf(name));
        if (storage.exists(exact)) {
            return exact;
        }
        return listing().stream()
                .filter(file -> file.getName().equalsIgnoreCase(exact.getName()))
                .findFirst()
                .orElse(exact);
    }

    List<String> present() {
        return listing().stream()
                .filter(file -> StringUtils.endsWithIgnoreCase(file.getName(), ENDING))
                .map(PropertiesFile::shown)
                .toList();
    }

    /** A file that nothing reads, and whose name suggests that it was meant for this table. */
    Optional<String> misnamed(TableName name, Set<String> read, int mostTypos) {
        String stem = stem(name).toLowerCase(Locale.ROOT);
        LevenshteinDistance distance = new LevenshteinDistance(mostTypos);
        return listing().stream()
                .filter(file -> !read.contains(PropertiesFile.shown(file)))
                .filter(file -> {
                    String found = file.getName().toLowerCase(Locale.ROOT).replaceAll("[.-](?!properties)", "_");
                    // The file of a table whose name goes on from this one's, as events_config_changed does from
                    // events, is no slip.
                    return (found.startsWith(stem + "_config") && (mostTypos > 0 || !found.endsWith(ENDING)))
                            || found.equals(stem + ".properties")
                            || distance.apply(found, stem + ENDING) >= 0;
                })
                .map(PropertiesFile::shown)
                .findFirst();
    }

    static String stem(TableName name) {
        return name.database() + "_" + name.table();
    }

    static String nameOf(TableName table) {
        return stem(table) + ENDING;
    }

    List<FileStatus> statuses() {
        if (statuses == null) {
            statuses = storage.list(folder);
        }
        return statuses;
    }

    private List<Path> listing() {
        return statuses().stream().map(FileStatus::getPath).toList();
    }
}
