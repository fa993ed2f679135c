package dev.lakeward.ingest.config.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.config.ConfigException;
import dev.lakeward.ingest.config.Invocation;
import dev.lakeward.ingest.config.JobConfig;
import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.config.spec.Entry;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.state.Witness;
import dev.lakeward.ingest.storage.Storage;
import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Reads the common file and the table files, and reports all that is wrong with them at once. */
public final class ConfigLoader {
    private static final List<String> HADOOP_PREFIXES = List.of("fs.", "dfs.", "hadoop.");

    private final Invocation invocation;
    private final Storage storage;
    private final UnchangedTables unchanged = new UnchangedTables();
    private final Function<KafkaConfig, Collection<String>> listTopics;

    /** The Hadoop keys of the configuration are set on {@code storage}, since table files may need them. */
    public ConfigLoader(Invocation invocation, Storage storage, Function<KafkaConfig, Collection<String>> listTopics) {
        this.invocation = invocation;
        this.storage = storage;
        this.listTopics = listTopics;
    }

    private record Common(Values values, PropertiesFile file, TableFiles tableFiles) {
        Path folder() {
            return tableFiles.folder();
        }
    }

    /**
     * Loads everything afresh.
     *
     * @throws ConfigException where the common configuration is wrong; a table's own problems are in its setup
     */
    public JobConfig load() {
        return read().job();
    }

    synchronized Reading read() {
        List<String> problems = new ArrayList<>();
        Common common = readCommon(problems);
        unchanged.begin(common.file().entries(), common.tableFiles());
        Values values = common.values();
        Map<TableName, List<String>> topics =
                problems.isEmpty() && values.problems().isEmpty() ? discoverTopics(values) : Map.of();
        Set<TableName> wanted =
                invocation.only().stream().map(TableName::folded).collect(toCollection(HashSet::new));
        List<LoadedTable> loaded = withRoutedTables(refusingMisnamedFiles(common, loadTables(common, topics)), wanted);
        List<TableSetup> tables = loaded.stream().map(LoadedTable::setup).toList();

        JobConfig job = new JobConfig(
                values.get(JobSettings.CONTINUOUS),
                values.get(JobSettings.RELOAD_INTERVAL),
                values.orNull(JobSettings.MAX_WRITERS),
                values.get(JobSettings.SPARK_MASTER),
                values.select(key -> key.startsWith("spark.")),
                values.select(ConfigLoader::isHadoopKey),
                values.isSet(JobSettings.TOPIC_PATTERN),
                ServiceSettings.read(values),
                selectTables(tables, wanted, problems),
                values.warnings());
        problems.addAll(values.problems());
        problems.addAll(JobChecks.problemsOf(tables, values));
        if (!problems.isEmpty()) {
            tables.forEach(table -> table.problems().stream()
                    .filter(problem -> !problems.contains(problem))
                    .toList()
                    .forEach(problem -> problems.add(table.name() + ": " + problem)));
            throw new ConfigException(problems);
        }
        return new Reading(
                job,
                common.file().lookups(),
                loaded.stream().collect(toMap(LoadedTable::foldedName, LoadedTable::lookups)),
                loaded.stream()
                        .filter(table -> table.routed() != null)
                        .collect(toMap(LoadedTable::foldedName, table -> requireNonNull(table.routed()))),
                job.discoversTopics() ? common.tableFiles().present() : List.of());
    }

    /** Loads the listed tables, and then the pattern's. A topic that a listed table reads gets no second table from the pattern, unless that has begun. */
    private List<LoadedTable> loadTables(Common common, Map<TableName, List<String>> topics) {
        Values values = common.values();
        List<TableName> listed = listedTables(values);
        List<LoadedTable> tables = new ArrayList<>();
        listed.forEach(name -> tables.add(table(name, common, topics.getOrDefault(name.folded(), List.of()), true)));
        Map<String, TableName> claimed = new HashMap<>();
        tables.forEach(table -> table.topics()
                .forEach(topic -> claimed.putIfAbsent(topic, table.setup().name())));
        topics.forEach((name, matches) -> {
            if (listed.stream().anyMatch(other -> other.folded().equals(name))) {
                return;
            }
            LoadedTable table = table(name, common, matches, false);
            if (claimed.keySet().containsAll(matches) && !hasBegun(table.setup().config())) {
                values.warn("ingest.topic.pattern: the table " + name + " is not made, because "
                        + claimed.get(matches.get(0)) + " reads its topic " + matches.get(0) + "; to have both, add "
                        + name + " to ingest.tables");
            } else {
                tables.add(table);
            }
        });
        Set<String> read =
                tables.stream().flatMap(table -> table.topics().stream()).collect(toSet());
        topics.forEach((name, matches) -> matches.stream()
                .filter(topic -> !read.contains(topic))
                .forEach(topic -> values.warn("ingest.topic.pattern: no table reads the topic " + topic + ", because "
                        + name + " reads another; list a table of another name for it, or narrow the pattern")));
        return tables;
    }

    private boolean hasBegun(@Nullable TableConfig table) {
        String path = table == null ? null : table.target().path();
        return table != null && path != null && storage.exists(new Witness(storage, table, path).file());
    }

    /** The pattern's tables need no file, so one whose file has a wrong name would run without its rules. */
    private static List<LoadedTable> refusingMisnamedFiles(Common common, List<LoadedTable> tables) {
        Set<String> read = Stream.concat(
                        common.file().lookups().stream(), tables.stream().flatMap(table -> table.lookups().stream()))
                .map(Reading.Lookup::file)
                .collect(toSet());

        return tables.stream()
                .map(table -> table.lacksFile()
                        ? common.tableFiles()
                                .misnamed(table.setup().name(), read, TableFiles.MOST_TYPOS)
                                .map(table::stoppedByMisnamed)
                                .orElse(table)
                        : table)
                .toList();
    }

    /** Adds the tables that values have made, each after its home table. It notes which of them the command line has named through that table. */
    private List<LoadedTable> withRoutedTables(List<LoadedTable> configured, Set<TableName> wanted) {
        Set<TableName> names = configured.stream().map(LoadedTable::foldedName).collect(toSet());
        Map<TableName, LoadedTable> all = new LinkedHashMap<>();
        Map<TableName, TableName> clashes = new HashMap<>();
        for (LoadedTable home : configured) {
            all.put(home.foldedName(), home);
            for (LoadedTable table : routedTablesOf(home, all)) {
                if (names.contains(table.foldedName()) || all.putIfAbsent(table.foldedName(), table) != null) {
                    clashes.put(table.foldedName(), home.setup().name());
                }
                if (wanted.contains(home.foldedName()) && invocation.includesRoutedTables()) {
                    wanted.add(table.foldedName());
                }
            }
        }
        clashes.forEach(
                (name, home) -> all.computeIfPresent(
                        name,
                        (unused, table) -> table.stoppedBy(
                                "records of " + home
                                        + " are routed to a table of this name, which the configuration also gives to another. A routed table needs no entry in ingest.tables; remove it there, or rename the other table")));
        return List.copyOf(all.values());
    }

    /** A log that is damaged stops only its own home table. */
    private static List<LoadedTable> routedTablesOf(LoadedTable home, Map<TableName, LoadedTable> all) {
        try {
            return home.routed() == null ? List.of() : home.routed().load(name -> true);
        } catch (Failure e) {
            if (e.kind() == Failure.Kind.OUTAGE) {
                throw e;
            }
            all.put(home.foldedName(), home.stoppedBy(e.getMessage()));
            return List.of();
        }
    }

    Storage storage() {
        return storage;
    }

    static boolean isHadoopKey(String key) {
        return HADOOP_PREFIXES.stream().anyMatch(key::startsWith);
    }

    private Common readCommon(List<String> problems) {
        PropertiesFile flags = given(invocation.flags(), problems);
        PropertiesFile overrides = given(invocation.overrides(), problems);
        applyHadoopKeys(Values.of(Settings.CATALOG, List.of(overrides.entries())));
        PropertiesFile file = new PropertiesFile(storage, invocation.environment(), Set.of(), problems);
        try {
            Path props = locate(invocation.props());
            file.read(props, "--props");
            if (file.entries().isEmpty() && !problems.isEmpty()) {
                throw new ConfigException(problems);
            }
            List<List<Entry>> layers = List.of(file.entries(), flags.entries(), overrides.entries());
            Values values = Values.of(Settings.CATALOG, layers);
            layers.forEach(values::validate);
            Stream.of(file, flags, overrides).forEach(layer -> {
                layer.warnings().forEach(values::warn);
                layer.misspelledKeys().forEach(values::problem);
            });
            applyHadoopKeys(values);
            Path folder =
                    values.given(JobSettings.CONFIG_FOLDER).map(this::locate).orElse(props.getParent());
            if (values.isSet(JobSettings.TOPIC_PATTERN)
                    && values.isSet(JobSettings.CONFIG_FOLDER)
                    && !storage.exists(folder)) {
                values.refuse(
                        JobSettings.CONFIG_FOLDER,
                        "there is no such folder, so the pattern's tables would run without their files; create it or correct the path");
            }
            return new Common(values, file, new TableFiles(storage, folder));
        } catch (Failure | IllegalArgumentException e) {
            throw new ConfigException(List.of("cannot read the configuration: " + e.getMessage()));
        }
    }

    /**
     * Sets the Hadoop keys on the job's own storage, because reading the next file may need them. A private copy of the
     * configuration would not do: Hadoop caches each file system with the configuration that first opened it, so tables
     * on the same store would go on using the copy.
     */
    private void applyHadoopKeys(Values values) {
        values.select(ConfigLoader::isHadoopKey).forEach(storage.conf()::set);
    }

    /**
     * Resolves a path. One with no scheme is local if it exists on this machine, as it does after {@code --files}.
     * Otherwise it is on the default file system.
     */
    private Path locate(String path) {
        File local = new File(path);
        return storage.qualify(
                new Path(path).toUri().getScheme() == null && local.exists()
                        ? "file:" + local.getAbsolutePath()
                        : path);
    }

    private PropertiesFile given(List<Invocation.Given> settings, List<String> problems) {
        PropertiesFile layer = new PropertiesFile(storage, invocation.environment(), Set.of(), problems);
        settings.forEach(
                setting -> layer.add(setting.key().strip(), setting.value().strip(), setting.flag()));
        return layer;
    }

    private static List<TableName> listedTables(Values values) {
        if (!values.isSet(JobSettings.TABLES) && !values.isSet(JobSettings.TOPIC_PATTERN)) {
            values.refuse(
                    JobSettings.TABLES,
                    "the common file names no tables; set it to db.table,... or set ingest.topic.pattern");
        }
        if (values.given(JobSettings.TABLES).filter(List::isEmpty).isPresent()) {
            values.refuse(JobSettings.TABLES, "expected db.table,...");
        }
        Map<TableName, TableName> byFoldedName = new LinkedHashMap<>();
        values.given(JobSettings.TABLES)
                .orElse(List.of())
                .forEach(name -> byFoldedName.putIfAbsent(name.folded(), name));
        return List.copyOf(byFoldedName.values());
    }

    private Map<TableName, List<String>> discoverTopics(Values values) {
        Map<TableName, List<String>> topics = new TreeMap<>();
        values.given(JobSettings.TOPIC_PATTERN).ifPresent(pattern -> {
            if (!values.isSet(SourceSettings.BROKERS)) {
                values.refuse(SourceSettings.BROKERS, "ingest.topic.pattern needs it in the common file");
                return;
            }
            topics.putAll(TopicChoice.of(pattern, listTopics.apply(SourceReader.kafka(values)), values));
            if (topics.isEmpty()) {
                values.warn(
                        "ingest.topic.pattern matches no topic yet; it must match a whole name, and its backslashes are not doubled");
            }
        });
        return topics;
    }

    private LoadedTable table(TableName name, Common common, List<String> topics, boolean listed) {
        return unchanged.get(name, topics, listed, () -> readTable(name, common, topics, listed));
    }

    private LoadedTable readTable(TableName name, Common common, List<String> topics, boolean listed) {
        List<String> problems = new ArrayList<>();
        PropertiesFile file = tableFile(common, problems);
        if (!topics.isEmpty()) {
            file.add(SourceSettings.TOPIC.key(), String.join(",", topics), JobSettings.TOPIC_PATTERN.key());
        }
        String where = "the table's file";
        try {
            Optional<Entry> chosen = common.values()
                    .entry(List.of(
                            "hoodie.deltastreamer.ingestion." + name + ".configFile",
                            "hoodie.streamer.ingestion." + name + ".configFile"));
            Path path = chosen.isPresent()
                    ? configFile(chosen.get().value(), common.folder())
                    : common.tableFiles().of(name);
            where = PropertiesFile.shown(path);
            if (chosen.isPresent() || (listed && topics.isEmpty())) {
                file.read(path, chosen.map(Entry::origin).orElse(JobSettings.TABLES.key()));
            } else {
                file.readIfPresent(path, JobSettings.TOPIC_PATTERN.key());
            }
        } catch (Failure | IllegalArgumentException e) {
            problems.add(String.valueOf(e.getMessage()));
        }

        if (!problems.isEmpty() && file.entries().isEmpty()) {
            return new LoadedTable(
                    new TableSetup(name, null, problems, List.of(), List.of()), List.of(), file.lookups());
        }
        Values values = common.values().withTableFile(file.entries());
        boolean namesItsTopic = file.entries().stream()
                        .filter(entry -> SourceSettings.TOPIC.spellings().contains(entry.foldedKey()))
                        .count()
                > 1;
        if (topics.size() > 1 && !namesItsTopic && !values.get(SourceSettings.MERGE_TOPICS)) {
            problems.add("ingest.topic.pattern gives this name to the topics " + String.join(" and ", topics)
                    + "; set ingest.topic.merge=true to read them all, or narrow it, or set ingest.topic in " + where);
        }
        file.warnings().forEach(values::warn);
        problems.addAll(file.misspelledKeys());
        if (!listed && file.lookups().size() == 1 && file.lookups().get(0).content() == Reading.Content.EMPTY) {
            values.warn(where + " is empty, so the table has only the common settings");
        }
        TableSetup setup =
                new TableReader(name, values, where, common.folder(), storage).read(file.entries(), problems, null);
        RoutedTables routed = values.isSet(RouteSettings.BY)
                ? new RoutedTables(setup, values, common.folder(), storage, found -> tableFile(common, found))
                : null;
        return new LoadedTable(setup, values.given(SourceSettings.TOPIC).orElse(List.of()), file.lookups(), routed);
    }

    private PropertiesFile tableFile(Common common, List<String> problems) {
        return new PropertiesFile(
                storage, invocation.environment(), common.file().visited(), problems);
    }

    private Path configFile(String path, Path folder) {
        Path beside = new Path(folder, new Path(path));
        return storage.exists(beside) ? storage.qualify(beside.toString()) : locate(path);
    }

    private List<TableSetup> selectTables(List<TableSetup> tables, Set<TableName> wanted, List<String> problems) {
        List<TableSetup> chosen = tables.stream()
                .filter(table ->
                        wanted.isEmpty() || wanted.contains(table.name().folded()))
                .toList();
        invocation.only().stream()
                .filter(name ->
                        chosen.stream().noneMatch(table -> table.name().folded().equals(name.folded())))
                .forEach(name -> problems.add("--tables: " + name + " is not among the configured tables"));
        return chosen;
    }
}
