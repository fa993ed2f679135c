package dev.lakeward.ingest.config.spec;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.error.Failure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Layers of entries, in rising precedence, read through the declarations. Problems are collected, not thrown. */
public final class Values {
    /** The tables that a line is meant for, from the most to the fewest. */
    public enum Scope {
        JOB,
        ROUTED_TABLES,
        TABLE
    }

    private final SettingCatalog catalog;
    private final List<List<Entry>> lines;
    private final List<Map<String, Entry>> layers;
    private final List<Entry> tableFile;

    /** The file of the table that this one is routed from. */
    private final @Nullable List<Entry> homeFile;

    private final Set<String> problems = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    private Values(
            SettingCatalog catalog, List<List<Entry>> lines, List<Entry> tableFile, @Nullable List<Entry> homeFile) {
        this.homeFile = homeFile;
        this.catalog = catalog;
        this.lines = lines;
        this.layers = lines.stream().map(Values::index).toList();
        this.tableFile = tableFile;
    }

    public static Values of(SettingCatalog catalog, List<List<Entry>> layers) {
        return new Values(catalog, layers, List.of(), null);
    }

    /** Returns these layers with a table's file added, which ranks just below the last layer, the overrides. */
    public Values withTableFile(List<Entry> entries) {
        List<List<Entry>> all = new ArrayList<>(lines);
        all.add(all.size() - 1, entries);
        return new Values(catalog, all, entries, null);
    }

    /** Returns a home table's layers with the file of one of its routed tables added, which outranks the home table's. */
    public Values withRoutedFile(List<Entry> entries) {
        return new Values(catalog, withTableFile(entries).lines, entries, tableFile);
    }

    public boolean areOfRoutedTable() {
        return homeFile != null;
    }

    public Scope scopeOf(Entry entry) {
        if (isInTableFile(entry)) {
            return Scope.TABLE;
        }
        return homeFile != null && homeFile.contains(entry) ? Scope.ROUTED_TABLES : Scope.JOB;
    }

    /** Like {@link #given}, for a setting that no two tables can share, and that a routed table therefore does not inherit. */
    public <T> Optional<T> givenForOneTable(Setting<T> setting) {
        return entry(setting)
                .filter(entry -> homeFile == null || isInTableFile(entry))
                .flatMap(entry -> parse(setting, entry));
    }

    /** Every line that sets it, even to nothing, in rising precedence. */
    public List<Entry> all(Setting<?> setting) {
        List<String> spellings = setting.spellings();
        return lines.stream()
                .flatMap(List::stream)
                .filter(entry -> spellings.contains(entry.foldedKey()))
                .toList();
    }

    /** Whether the line is meant for one table alone. */
    public boolean isInTableFile(Entry entry) {
        return tableFile.contains(entry);
    }

    /** Whether a line outside the table's file says the same. */
    public boolean isAlsoCommon(Entry entry) {
        return lines.stream()
                .flatMap(List::stream)
                .anyMatch(other -> other.foldedKey().equals(entry.foldedKey())
                        && other.value().equals(entry.value())
                        && !isInTableFile(other));
    }

    private static Map<String, Entry> index(List<Entry> entries) {
        Map<String, Entry> byKey = new LinkedHashMap<>();
        entries.forEach(entry -> byKey.put(entry.foldedKey(), entry));
        return byKey;
    }

    /** Returns the entry of the highest layer that has one. An empty value there unsets what lower layers say. */
    public Optional<Entry> entry(List<String> spellings) {
        return written(spellings).filter(entry -> !entry.value().isEmpty());
    }

    /** Returns the entry that wins, even if its value is empty. */
    public Optional<Entry> written(List<String> spellings) {
        for (int rank = layers.size() - 1; rank >= 0; rank--) {
            for (String spelling : spellings) {
                Entry entry = layers.get(rank).get(spelling.toLowerCase(Locale.ROOT));
                if (entry != null) {
                    return Optional.of(entry);
                }
            }
        }
        return Optional.empty();
    }

    public Optional<Entry> entry(Setting<?> setting) {
        return entry(setting.spellings());
    }

    public boolean outranks(Setting<?> one, Setting<?> other) {
        return rank(one) > rank(other);
    }

    /** Whether a table's own file or the command line sets this, and not only the common file. */
    public boolean isSetAboveCommonFile(Setting<?> setting) {
        return isSetAboveCommonFile(setting.spellings());
    }

    public boolean isSetAboveCommonFile(List<String> spellings) {
        return entry(spellings)
                .filter(entry -> !layers.get(0).containsValue(entry))
                .isPresent();
    }

    private int rank(Setting<?> setting) {
        return IntStream.range(0, layers.size())
                .filter(rank -> setting.spellings().stream().anyMatch(layers.get(rank)::containsKey))
                .max()
                .orElse(-1);
    }

    public boolean isSet(Setting<?> setting) {
        return entry(setting).isPresent();
    }

    /** Whether the table's own file gives the value that wins, and that is not the default. */
    public boolean isChangedInTableFile(Setting<?> setting) {
        return entry(setting).filter(tableFile::contains).isPresent()
                && (setting.fallback() == null
                        || !get(setting).equals(setting.type().parser().apply(setting.fallback())));
    }

    /** The value that the user gave, if any and if it is valid. */
    public <T> Optional<T> given(Setting<T> setting) {
        return entry(setting).flatMap(entry -> parse(setting, entry));
    }

    public <T> @Nullable T orNull(Setting<T> setting) {
        return given(setting).orElse(null);
    }

    /** The value, or the declared default. */
    public <T> T get(Setting<T> setting) {
        return given(setting)
                .orElseGet(() -> setting.type().parser().apply(requireNonNull(setting.fallback(), setting.key())));
    }

    /** The winning entries whose keys are wanted, with the keys as they were written. */
    public SortedMap<String, String> select(Predicate<String> wantedKey) {
        SortedMap<String, String> selected = new TreeMap<>();
        winners().stream()
                .filter(entry -> wantedKey.test(entry.foldedKey()))
                .forEach(entry -> selected.put(entry.key(), entry.value()));
        return Collections.unmodifiableSortedMap(selected);
    }

    /** Like {@link #select}, but only keys that no setting declares. Those are passed on to a library. */
    public SortedMap<String, String> selectUndeclared(Predicate<String> wantedKey) {
        return select(key -> wantedKey.test(key) && catalog.find(key).isEmpty());
    }

    public Collection<Entry> winners() {
        Map<String, Entry> all = new TreeMap<>();
        layers.forEach(all::putAll);
        return all.values();
    }

    /** Reports what is wrong with these entries, whether or not a higher layer overrides them. */
    public void validate(List<Entry> entries) {
        for (Entry entry : index(entries).values()) {
            Optional<Setting<?>> setting = catalog.find(entry.key());
            if (setting.isPresent() && !entry.value().isEmpty()) {
                parse(setting.get(), entry);
            } else if (setting.isEmpty()
                    && entry.foldedKey().startsWith("ingest.")
                    && !catalog.isOfFamily(entry.foldedKey())) {
                problems.add(entry.origin() + ": " + entry.key() + ": unknown key; did you mean "
                        + nearest(entry.foldedKey()) + "?");
            }
        }
    }

    public void refuse(Setting<?> setting, String why) {
        problems.add(entry(setting).map(entry -> entry.problem(why)).orElse(setting.key() + ": " + why));
    }

    public void problem(String problem) {
        problems.add(problem);
    }

    public void warn(String warning) {
        warnings.add(warning);
    }

    public List<String> problems() {
        return List.copyOf(problems);
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    private <T> Optional<T> parse(Setting<T> setting, Entry entry) {
        try {
            return Optional.of(setting.type().parser().apply(entry.value()));
        } catch (IllegalArgumentException e) {
            problems.add(entry.problem(Failure.reason(e)));
            return Optional.empty();
        }
    }

    private String nearest(String key) {
        return catalog.all().stream()
                .map(Setting::key)
                .min(Comparator.comparingInt(known -> distance(key, known)))
                .orElseThrow();
    }

    private static int distance(String one, String other) {
        return LevenshteinDistance.getDefaultInstance().apply(StringUtils.left(one, 100), other);
    }
}
