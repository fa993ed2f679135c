package dev.lakeward.ingest.group;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.collections4.SetUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DivisionTest {
    /** What each instance has in its configuration, and what it holds. */
    private final Map<String, Offer> group = new TreeMap<>();

    private int generation;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void tablesAreSharedEvenlyAndOnlyThoseMoveThatMust(int seed) {
        Random random = new Random(seed);
        Set<String> tables = IntStream.range(0, 1 + random.nextInt(60))
                .mapToObj(i -> "t" + i)
                .collect(toSet());
        join("first", tables);
        settle();
        for (int step = 0; step < 30; step++) {
            Map<String, String> before = owners();
            String instance = "i" + random.nextInt(6);
            boolean leaves = group.containsKey(instance);
            int mustMove = leaves ? group.remove(instance).held().size() : tables.size() / (group.size() + 1);
            if (!leaves) {
                join(instance, tables);
            }
            settle();

            assertThat(owners().keySet()).isEqualTo(tables);
            assertThat(group.values())
                    .allSatisfy(offer -> assertThat(offer.held().size())
                            .isBetween(
                                    tables.size() / group.size(), (tables.size() + group.size() - 1) / group.size()));
            assertThat(SetUtils.difference(owners().entrySet(), before.entrySet()))
                    .hasSize(mustMove);
        }
    }

    @Test
    void aTableGoesToAnInstanceWhoseConfigurationHasItRight() {
        group.put("old", new Offer(Set.of("dropped", "kept"), Set.of("wrong"), Set.of(), 0));
        settle();
        group.put("new", new Offer(Set.of("added", "wrong"), Set.of("kept", "wrong_in_all"), Set.of(), 0));
        settle();

        assertThat(owners())
                .isEqualTo(
                        Map.of("dropped", "old", "kept", "old", "added", "new", "wrong", "new", "wrong_in_all", "new"));
    }

    @Test
    void aWokenInstanceYieldsToThoseThatTookItsTables() {
        Set<String> tables = Set.of("a");
        Map<String, Share> shares = Division.of(Map.of(
                "1 woken", new Offer(tables, Set.of(), tables, 3), "2 heir", new Offer(tables, Set.of(), tables, 4)));

        assertThat(shares.get("1 woken").tables()).isEmpty();
        assertThat(shares.get("2 heir").tables()).containsExactly("a");
    }

    private void join(String instance, Set<String> tables) {
        group.put(instance, new Offer(tables, Set.of(), Set.of(), -1));
    }

    /** Two divisions: tables are let go in the first, and given in the second. None is given while another holds it. */
    private void settle() {
        for (int round = 0; round < 2; round++) {
            Map<String, String> before = owners();
            Map<String, Offer> sent = new HashMap<>();
            group.forEach((instance, offer) -> sent.put(
                    instance, Messages.read(Messages.write(offer), Offer.class).orElseThrow()));
            generation++;
            Division.of(sent).forEach((instance, share) -> {
                assertThat(share.tables())
                        .allMatch(table -> before.getOrDefault(table, instance).equals(instance));
                group.compute(
                        instance,
                        (unused, offer) -> new Offer(offer.good(), offer.broken(), share.tables(), generation));
            });
        }
    }

    private Map<String, String> owners() {
        Map<String, String> owners = new HashMap<>();
        group.forEach((instance, offer) -> offer.held()
                .forEach(table -> assertThat(owners.put(table, instance)).isNull()));
        return owners;
    }
}
