package dev.lakeward.ingest.sink.hive;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.PartitionPath;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.metastore.Metastore;
import dev.lakeward.ingest.sink.table.task.PartitionLimit;
import dev.lakeward.ingest.util.Plugins;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.FileUtils;

/** Finds the folder of each partition that a batch touches, by the table's partition policy. */
final class PartitionFolders {
    /** Short, since someone may drop or move a partition. */
    private static final Duration CACHED_FOR = Duration.ofSeconds(10);

    /** A partition's folder, and whether the batch creates the partition. */
    record Folder(Path path, boolean isNew) {}

    private final TableConfig config;
    private final HiveConfig.Partitions settings;
    private final HiveTableContext table;
    private final PartitionPath policy;
    private final PartitionLimit limit;
    private final Map<List<String>, String> registered = new HashMap<>();

    /** The partition of each folder of the last batch. */
    private final Map<Path, List<String>> lastFolders = new HashMap<>();

    private Instant cachedUntil = Instant.MIN;

    PartitionFolders(HiveTableContext table) {
        this.config = table.config();
        this.settings = table.settings().partitions();
        this.table = table;
        this.limit = new PartitionLimit(settings.maxNew());
        this.policy = switch (settings.path().toLowerCase(Locale.ROOT)) {
            case "hive" ->
                (columns, values) -> IntStream.range(0, columns.size())
                        .mapToObj(i -> columns.get(i) + "=" + values.get(i))
                        .collect(joining("/"));
            case "values" ->
                (columns, values) ->
                        values.stream().map(PartitionFolders::asFolder).collect(joining("/"));
            default -> Plugins.create(settings.path(), PartitionPath.class, "ingest.partition.path");
        };
    }

    /** Whether a file or folder of this name, inside a table, is or holds rows. */
    static boolean holdsData(String name) {
        return !name.startsWith(".")
                && (!name.startsWith("_") || name.contains("=") || name.equals(Metastore.NULL_PARTITION));
    }

    static String escape(String value) {
        return FileUtils.escapePathName(value);
    }

    Map<List<String>, Folder> of(
            List<String> partitionColumns, Set<List<String>> partitions, boolean tableIsRegistered) {
        if (partitionColumns.isEmpty()) {
            return Map.of(List.of(), new Folder(table.location(), false));
        }
        List<String> columns = partitionColumns.stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
        lookUp(columns, partitions, tableIsRegistered);
        Map<List<String>, Path> paths = new LinkedHashMap<>();
        lastFolders.clear();

        for (List<String> values : partitions) {
            String location = registered.get(values);
            if (location == null && settings.policy() == HiveConfig.PartitionPolicy.STRICT) {
                throw Failure.fault(
                        "the partition " + name(columns, values)
                                + " does not exist, and ingest.partition.policy=STRICT creates none; add it with ALTER TABLE, or set DYNAMIC");
            }
            Path path = location == null
                    ? newFolder(columns, values)
                    : table.storage().qualify(location);
            List<String> other = lastFolders.put(path, values);
            if (other != null) {
                throw Failure.fault("the partitions " + name(columns, other) + " and " + name(columns, values)
                        + " would share the folder " + path + "; give each its own");
            }
            paths.put(values, path);
        }
        // Without a metastore, a partition exists if its folder does.
        Set<Path> onStorage = table.metastore() == null ? table.storage().existing(paths.values()) : Set.of();
        Map<List<String>, Folder> folders = new LinkedHashMap<>();
        paths.forEach((values, path) ->
                folders.put(values, new Folder(path, !registered.containsKey(values) && !onStorage.contains(path))));
        limit.requireFew(
                columns,
                folders.entrySet().stream()
                        .filter(entry -> entry.getValue().isNew())
                        .map(Map.Entry::getKey)
                        .toList());
        return folders;
    }

    /** How many partitions each of so many tasks may write before the driver has counted the new ones. */
    int mostOfOneTask(int tasks) {
        return limit.ofOneTask(tasks);
    }

    /** Fails if too many of these partitions are new. Otherwise tasks may write as many from now on, and some more. */
    void allowMany(List<String> partitionColumns, Set<List<String>> partitions, boolean tableIsRegistered) {
        // Each partition may cost a request to storage, and a part of them is enough to refuse an id.
        of(
                partitionColumns,
                partitions.stream().limit(2L * settings.maxNew() + 1).collect(toSet()),
                tableIsRegistered);
        limit.allow(partitions.size());
    }

    /** The partitions that have these folders. Only after a crash, when the last batch is unknown, does this list all partitions. */
    List<List<String>> partitionsAt(Set<Path> paths) {
        Metastore metastore = table.metastore();
        if (metastore == null || lastFolders.keySet().containsAll(paths)) {
            return paths.stream().map(lastFolders::get).filter(Objects::nonNull).toList();
        }
        return metastore.locations(config.name()).entrySet().stream()
                .filter(partition -> paths.contains(table.storage().qualify(partition.getValue())))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The partitions that the table's folders spell. This lists the table, so it is only for a metastore that has never seen them. */
    Map<List<String>, String> onStorage(List<String> partitionColumns) {
        List<String> columns = partitionColumns.stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
        Map<List<String>, Path> level = Map.of(List.of(), table.location());
        for (String column : columns) {
            Map<List<String>, Path> deeper = new HashMap<>();
            level.forEach((values, parent) -> table.storage().list(parent).stream()
                    .filter(FileStatus::isDirectory)
                    .map(FileStatus::getPath)
                    .filter(child -> holdsData(child.getName()))
                    .forEach(child -> {
                        String value = FileUtils.unescapePathName(withoutColumn(child.getName(), column));
                        deeper.put(
                                Stream.concat(values.stream(), Stream.of(value)).toList(), child);
                    }));
            level = deeper;
        }
        return level.entrySet().stream()
                .filter(entry -> newFolder(columns, entry.getKey())
                        .toString()
                        .equalsIgnoreCase(entry.getValue().toString()))
                .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().toString()));
    }

    private void lookUp(List<String> columns, Set<List<String>> partitions, boolean tableIsRegistered) {
        Metastore metastore = table.metastore();
        if (metastore == null) {
            return;
        }
        if (Instant.now().isAfter(cachedUntil)) {
            registered.clear();
            cachedUntil = Instant.now().plus(CACHED_FOR);
        }
        if (tableIsRegistered) {
            registered.putAll(metastore.locations(
                    config.name(),
                    table.format(),
                    columns,
                    partitions.stream()
                            .filter(values -> !registered.containsKey(values))
                            .toList()));
        }
        // The databases under metastores ignore spaces at the end of a name, and would register only one of the two.
        Map<String, List<String>> byTrimmedName = new HashMap<>();
        Stream.concat(registered.keySet().stream(), partitions.stream()).forEach(values -> {
            List<String> other = byTrimmedName.put(StringUtils.stripEnd(name(columns, values), " "), values);
            if (other != null && !other.equals(values)) {
                throw Failure.fault("a metastore cannot tell the partitions '" + name(columns, other) + "' and '"
                        + name(columns, values) + "' apart; partition by an expression such as part:trim("
                        + columns.get(columns.size() - 1) + ")");
            }
        });
    }

    private Path newFolder(List<String> columns, List<String> values) {
        String folder = StringUtils.removeEnd(
                String.valueOf(policy.folder(
                        columns, values.stream().map(PartitionFolders::escape).toList())),
                "/");
        if (Arrays.stream(folder.split("/", -1))
                .anyMatch(part -> part.isEmpty() || part.startsWith(".") || part.equals("_ingest"))) {
            throw Failure.fault("ingest.partition.path gives the partition " + name(columns, values) + " the folder "
                    + BadValue.quote(folder) + ", which is hidden or outside the table; correct the class");
        }
        Path plain = new Path(table.location() + "/" + folder);
        Path visible = new Path(table.location() + "/" + folder.replaceAll("(^|/)_", "$1%5F"));
        if (visible.equals(plain) || table.storage().exists(visible)) {
            return visible;
        }
        // Hive skips a folder that starts with an underscore. But a partition keeps the folder that it has, and without
        // a metastore the folder's name is all that tells a reader the column.
        return table.metastore() == null || table.storage().exists(plain) ? plain : visible;
    }

    /** Spark spells the column in a folder's name in the letter case in which it was declared. */
    private static String withoutColumn(String folder, String column) {
        return StringUtils.removeStartIgnoreCase(folder.replaceFirst("^%5F(?=[^=]*=)", "_"), column + "=");
    }

    /** Readers skip folders that start with a dot or an underscore. */
    private static String asFolder(String value) {
        return value.equals(Metastore.NULL_PARTITION)
                ? value
                : value.replaceFirst("^\\.", "%2E").replaceFirst("^_", "%5F");
    }

    private static String name(List<String> columns, List<String> values) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i) + "=" + values.get(i))
                .collect(joining("/"));
    }

    /** Asks the metastore again, since some partitions have been dropped. */
    void forgetRegistered() {
        registered.clear();
    }
}
