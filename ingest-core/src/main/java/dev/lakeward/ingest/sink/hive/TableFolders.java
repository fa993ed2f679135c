package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.metastore.Metastore;
import dev.lakeward.ingest.sink.TableLayout;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Lists the data files of a table, wherever its partitions are. */
record TableFolders(HiveTableContext table) {
    /** The table's own folder, and those of partitions that the metastore has elsewhere. */
    List<Path> roots(TableLayout layout) {
        Metastore metastore = table.metastore();
        List<String> partitions = metastore == null || layout.partitionColumns().isEmpty()
                ? List.of()
                : metastore.allLocations(table.config().name());
        return Stream.concat(
                        Stream.of(table.location()),
                        partitions.stream()
                                .map(table.storage()::qualify)
                                .filter(path -> !(path + "/").startsWith(table.location() + "/")))
                .distinct()
                .toList();
    }

    /** The data files and the folders in a folder. */
    List<FileStatus> children(Path folder) {
        return table.storage().list(folder).stream()
                .filter(child -> PartitionFolders.holdsData(child.getPath().getName()))
                .toList();
    }

    List<FileStatus> allFiles(TableLayout layout) {
        return filesUnder(roots(layout));
    }

    List<FileStatus> filesUnder(List<Path> roots) {
        Set<FileStatus> files = new LinkedHashSet<>();
        Deque<Path> folders = new ArrayDeque<>(roots);
        while (!folders.isEmpty()) {
            for (FileStatus child : children(folders.pop())) {
                if (child.isDirectory()) {
                    folders.push(child.getPath());
                } else {
                    files.add(child);
                }
            }
        }
        return List.copyOf(files);
    }
}
