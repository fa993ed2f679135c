package dev.lakeward.ingest.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.row.KafkaRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SelectorTest {
    private static final List<String> NAMES = List.of("a", "b", "c");

    @Test
    void eachRecordIsExactlyOneTablesOwnWhereverTheRoutesBegin() {
        Random random = new Random(21);
        for (int round = 0; round < 200; round++) {
            Map<String, Map<Integer, Long>> starts = new HashMap<>();
            NAMES.stream()
                    .filter(name -> random.nextBoolean())
                    .forEach(name -> starts.put(name, Map.of(0, random.nextLong(10), 1, random.nextLong(10))));
            List<Selector> tables = new ArrayList<>(List.of(new Selector(null, null, false, false, Set.of(), starts)));
            starts.forEach(
                    (name, start) -> tables.add(new Selector(name, null, false, false, Set.of(), Map.of(name, start))));

            for (String value : Arrays.asList("a", "A", "b", "c", "d", null)) {
                KafkaRecord record =
                        new KafkaRecord(random.nextInt(3), random.nextLong(10), 0, null, new byte[0], List.of());
                assertThat(tables)
                        .filteredOn(table -> table.open().apply(record, new Destination(value, false, null)) != null)
                        .hasSize(1);
            }
        }
    }
}
