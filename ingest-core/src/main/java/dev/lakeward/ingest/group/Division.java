package dev.lakeward.ingest.group;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Divides the tables evenly among the instances that have them in their configuration, and moves as few as it can. A table that must
 * move is first given to nobody. Once its holder has let go of it, the next division gives it away.
 */
final class Division {
    private final Map<String, Offer> offers;

    /** The instances that may get each table. */
    private final Map<String, List<String>> candidates = new TreeMap<>();

    private final Map<String, String> holders = new HashMap<>();
    private final Map<String, Set<String>> planned = new HashMap<>();

    private Division(Map<String, Offer> offers) {
        this.offers = new TreeMap<>(offers);
    }

    /** Both maps are by the instances' ids. */
    static Map<String, Share> of(Map<String, Offer> offers) {
        Division division = new Division(offers);
        division.findCandidatesAndHolders();
        division.place();
        boolean hasMoved = true;
        while (hasMoved) {
            hasMoved = division.moveOne();
        }
        return offers.keySet().stream().collect(toMap(instance -> instance, division::shareOf));
    }

    private void findCandidatesAndHolders() {
        Map<String, List<String>> reporters = new HashMap<>();
        offers.forEach((instance, offer) -> {
            planned.put(instance, new TreeSet<>());
            offer.good()
                    .forEach(table -> candidates
                            .computeIfAbsent(table, unused -> new ArrayList<>())
                            .add(instance));
            offer.broken()
                    .forEach(table -> reporters
                            .computeIfAbsent(table, unused -> new ArrayList<>())
                            .add(instance));
            // An instance that wakes from a freeze claims tables that were given to others since.
            offer.held()
                    .forEach(table -> holders.merge(
                            table,
                            instance,
                            (other, unused) -> requireNonNull(offers.get(other)).generation() >= offer.generation()
                                    ? other
                                    : instance));
        });
        reporters.forEach(candidates::putIfAbsent);
    }

    private void place() {
        List<String> free = new ArrayList<>();
        candidates.forEach((table, instances) -> {
            String holder = holders.get(table);
            if (holder != null && instances.contains(holder)) {
                tablesOf(holder).add(table);
            } else {
                free.add(table);
            }
        });
        free.sort(Comparator.comparingInt(
                table -> requireNonNull(candidates.get(table)).size()));
        free.forEach(table -> tablesOf(leastBusyFor(table)).add(table));
    }

    /** Takes a table from the busiest instance that can spare one, and returns whether there was one. */
    private boolean moveOne() {
        List<String> busiestFirst = offers.keySet().stream()
                .sorted(Comparator.comparingInt(instance -> -tablesOf(instance).size()))
                .toList();
        for (String giver : busiestFirst) {
            Optional<String> spare = tablesOf(giver).stream()
                    .filter(table -> tablesOf(leastBusyFor(table)).size() + 1
                            < tablesOf(giver).size())
                    .min(Comparator.comparing(table -> giver.equals(holders.get(table))));
            if (spare.isPresent()) {
                tablesOf(leastBusyFor(spare.get())).add(spare.get());
                tablesOf(giver).remove(spare.get());
                return true;
            }
        }
        return false;
    }

    private Share shareOf(String instance) {
        Set<String> tables = new TreeSet<>(tablesOf(instance));
        tables.removeIf(table -> !holders.getOrDefault(table, instance).equals(instance));
        return new Share(tables, offers.size());
    }

    private String leastBusyFor(String table) {
        return Collections.min(
                requireNonNull(candidates.get(table)),
                Comparator.comparingInt(instance -> tablesOf(instance).size()));
    }

    private Set<String> tablesOf(String instance) {
        return requireNonNull(planned.get(instance));
    }
}
