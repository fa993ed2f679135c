package dev.lakeward.ingest.config.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.config.ConfigException;
import dev.lakeward.ingest.config.JobConfig;
import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.ServiceConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.storage.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;

/**
 * Decides which configuration a running job follows.
 *
 * <p>Editors, deployments and network mounts leave a file half written, empty or away for a while. A table that followed such a
 * moment could commit without its transformer. So a change applies only once two readings in a row agree on it, and a file that is
 * gone or empty changes nothing.
 */
public final class Reloads {
    private final Supplier<Reading> reader;
    private final Storage storage;
    private final JobConfig initial;

    /** The files from which each table's settings in force were read. */
    private final Map<TableName, List<Reading.Lookup>> sources = new HashMap<>();

    /** Every file that has had settings, in lower case, because the name of a table's file may have any case. */
    private final Set<String> expectedFiles = new HashSet<>();

    /** The files that were empty when the job started, and have been since. */
    private final Set<String> emptyFromStart = new HashSet<>();

    /** The topics that each table read when it last had a configuration. */
    private final Map<TableName, List<String>> topics = new HashMap<>();

    /** What makes each home table's routed tables, by its settings in force. */
    private final Map<TableName, RoutedTables> routed = new ConcurrentHashMap<>();

    /** The names of all tables that the configuration has had, as their files spell them. */
    private final Set<String> takenNames = ConcurrentHashMap.newKeySet();

    /** The home table that has reserved each name. */
    private final Map<String, TableName> claims = new ConcurrentHashMap<>();

    private Map<TableName, TableSetup> inForce;
    private volatile ServiceConfig service;

    /** What the last reading said about each table that it could speak for. An empty value says that the table is not wanted. */
    private Map<TableName, Optional<TableSetup>> lastSaid = Map.of();

    /**
     * Makes the first reading.
     *
     * @throws ConfigException if the common configuration is wrong
     */
    public Reloads(ConfigLoader loader) {
        this.reader = loader::read;
        this.storage = loader.storage();
        Reading first = reader.get();
        this.initial = first.job();
        this.service = initial.service();
        this.inForce = byName(initial);
        lookups(first)
                .filter(lookup -> lookup.content() == Reading.Content.EMPTY)
                .forEach(lookup -> emptyFromStart.add(folded(lookup.file())));
        remember(first);
    }

    public JobConfig initial() {
        return initial;
    }

    /** As the last good reading has them, so that a new password reaches the group's client. */
    public Optional<KafkaConfig> kafkaOfGroup() {
        return Optional.ofNullable(service.group()).map(ServiceConfig.Group::kafka);
    }

    /**
     * Reads again, and returns the tables to run now. The warnings say which of them keep their old settings, and why.
     *
     * @throws ConfigException if the common configuration is wrong, so that nothing changes
     */
    public JobConfig next() {
        Map<TableName, Optional<TableSetup>> saidBefore = lastSaid;
        lastSaid = Map.of();
        Reading reading;
        try {
            reading = reader.get();
        } catch (ConfigException e) {
            return stoppingTablesWithEditedRules(e);
        }
        Optional<String> commonGap = gap(reading.common());
        if (commonGap.isPresent()) {
            return withTablesInForce(List.of(commonGap.get() + ", so all tables keep their settings" + remedy()));
        }
        service = reading.job().service();
        List<String> warnings = new ArrayList<>(reading.job().warnings());
        if (!startSettings(reading.job()).equals(startSettings(initial))) {
            warnings.add(
                    "a setting of the whole job has changed, such as ingest.max.writers or a spark.* key; it applies at the next start");
        }
        Map<TableName, Optional<TableSetup>> said = trustedSetups(reading, warnings);
        Set<String> reserved = topicsInDoubt(said);
        Map<TableName, TableSetup> next = new LinkedHashMap<>(inForce);
        said.forEach((name, setup) -> {
            if (!setup.equals(saidBefore.get(name))) {
                return;
            }
            if (setup.isEmpty()) {
                next.remove(name);
            } else if (inForce.containsKey(name)
                    || Collections.disjoint(topicsOf(setup.get()).orElse(List.of()), reserved)) {
                next.put(name, setup.get());
            }
        });
        inForce = next;
        lastSaid = said;
        remember(reading);
        return withTablesInForce(warnings);
    }

    /** Adds the tables that a home table's values have made since the last reading, and returns them. No edit applies by this. */
    public List<TableSetup> addRoutedTables(TableName home) {
        RoutedTables tables = routed.get(home.folded());
        List<LoadedTable> added = tables == null ? List.of() : tables.load(name -> !inForce.containsKey(name));
        for (LoadedTable table : added) {
            inForce.put(table.foldedName(), table.setup());
            takenNames.add(folded(TableFiles.stem(table.setup().name())));
        }
        return added.stream().map(LoadedTable::setup).toList();
    }

    /** The setup that a table would have once its home table has stored the route. Any thread may call it. */
    public TableSetup foresee(TableName home, Route route) {
        return requireNonNull(routed.get(home.folded())).foresee(route);
    }

    /** Reserves the name for a routed table. It fails if another table has the name, or would share its file. Any thread may call it. */
    public boolean claim(TableName name, TableName home) {
        String stem = folded(TableFiles.stem(name));
        return !takenNames.contains(stem)
                && claims.computeIfAbsent(stem, unused -> home.folded()).equals(home.folded());
    }

    /** While the configuration is refused no edit applies, and a table must not go on storing what an edit would hide. */
    private JobConfig stoppingTablesWithEditedRules(ConfigException refusal) {
        Map<TableName, TableSetup> stopped = new HashMap<>();
        Set<Reading.Lookup> edited = sources.values().stream()
                .flatMap(List::stream)
                .distinct()
                .filter(file -> RuleLines.haveChanged(file, storage))
                .collect(toSet());
        inForce.forEach((name, setup) -> sources.getOrDefault(name, List.of()).stream()
                .filter(edited::contains)
                .findFirst()
                .ifPresent(file -> {
                    String problem = "its rules in " + file.file()
                            + " were edited, and the configuration is refused; mend this: "
                            + String.join("; ", refusal.problems());
                    stopped.put(
                            name,
                            new TableSetup(setup.name(), null, List.of(problem), List.of(), List.of(), setup.home()));
                }));
        if (stopped.isEmpty()) {
            throw refusal;
        }
        inForce.putAll(stopped);
        return withTablesInForce(refusal.problems());
    }

    /** What the reading says about each table, except for the tables that lack a file. */
    private Map<TableName, Optional<TableSetup>> trustedSetups(Reading reading, List<String> warnings) {
        Map<TableName, Optional<TableSetup>> said = new LinkedHashMap<>();
        inForce.keySet().forEach(name -> said.put(name, Optional.empty()));
        byName(reading.job()).forEach((name, setup) -> {
            Optional<String> gap = gap(reading.tables().getOrDefault(name, List.of()));
            if (gap.isEmpty()) {
                said.put(name, Optional.of(setup));
            } else {
                said.remove(name);
                warnings.add(gap.get() + ", so " + name
                        + (inForce.containsKey(name) ? " keeps its settings" : " does not start") + remedy());
            }
        });
        return said;
    }

    /** The topics of tables whose file is missing or wrong. Such a file claims no topic, so the pattern would make a second table of it. */
    private Set<String> topicsInDoubt(Map<TableName, Optional<TableSetup>> said) {
        return inForce.keySet().stream()
                .filter(name -> !said.containsKey(name)
                        || said.get(name)
                                .filter(setup -> setup.config() == null)
                                .isPresent())
                .map(topics::get)
                .filter(Objects::nonNull)
                .flatMap(List::stream)
                .collect(toSet());
    }

    private Optional<String> gap(List<Reading.Lookup> lookups) {
        for (Reading.Lookup lookup : lookups) {
            String file = folded(lookup.file());
            if (lookup.content() == Reading.Content.EMPTY && !emptyFromStart.contains(file)) {
                return Optional.of(lookup.file() + " is empty");
            }
            if (lookup.content() == Reading.Content.ABSENT && expectedFiles.contains(file)) {
                return Optional.of(lookup.file() + " is gone");
            }
        }
        return Optional.empty();
    }

    private static String remedy() {
        return "; restore the file, or restart the job to go on without it";
    }

    private void remember(Reading reading) {
        byName(reading.job()).forEach((name, setup) -> {
            if (setup.equals(inForce.get(name))) {
                sources.put(
                        name, ListUtils.union(reading.common(), reading.tables().getOrDefault(name, List.of())));
                routed.compute(name, (home, earlier) -> reading.routed().get(home));
            }
        });
        reading.tables().keySet().forEach(name -> takenNames.add(folded(TableFiles.stem(name))));
        reading.present().forEach(file -> expectedFiles.add(folded(file)));
        lookups(reading)
                .filter(lookup -> lookup.content() == Reading.Content.SETTINGS)
                .map(lookup -> folded(lookup.file()))
                .forEach(file -> {
                    expectedFiles.add(file);
                    emptyFromStart.remove(file);
                });
        inForce.forEach((name, setup) -> topicsOf(setup).ifPresent(read -> topics.put(name, read)));
    }

    private JobConfig withTablesInForce(List<String> warnings) {
        return initial.with(List.copyOf(inForce.values()), warnings);
    }

    private static JobConfig startSettings(JobConfig job) {
        return job.with(List.of(), List.of());
    }

    private static Stream<Reading.Lookup> lookups(Reading reading) {
        return Stream.concat(
                reading.common().stream(), reading.tables().values().stream().flatMap(List::stream));
    }

    private static Map<TableName, TableSetup> byName(JobConfig job) {
        Map<TableName, TableSetup> tables = new LinkedHashMap<>();
        job.tables().forEach(table -> tables.put(table.name().folded(), table));
        return tables;
    }

    private static Optional<List<String>> topicsOf(TableSetup setup) {
        return Optional.ofNullable(setup.config()).map(config -> config.source().topics());
    }

    private static String folded(String file) {
        return file.toLowerCase(Locale.ROOT);
    }
}
