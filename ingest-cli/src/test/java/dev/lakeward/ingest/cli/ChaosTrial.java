package dev.lakeward.ingest.cli;

import static java.util.stream.Collectors.toCollection;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Faults of every kind in a random order, on tables of every kind. The seeds share the faults between them. */
class ChaosTrial {
    static IntStream seeds() {
        return Arrays.stream(System.getProperty("chaos.seeds", "1,2,3,4").split(","))
                .mapToInt(Integer::parseInt);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachTableHasTheRowsAndDeadLettersThatItsRecordsLeave(int seed) throws InterruptedException {
        Chaos.Fault[] kinds = Arrays.stream(Chaos.Fault.values())
                .filter(kind -> kind.name().matches(System.getProperty("chaos.kinds", ".*")))
                .toArray(Chaos.Fault[]::new);
        List<Chaos.Fault> faults = IntStream.range(0, Integer.getInteger("chaos.faults", 200) / (int) seeds().count())
                .mapToObj(i -> kinds[i % kinds.length])
                .collect(toCollection(ArrayList::new));
        Collections.shuffle(faults, new Random(seed));
        try (Chaos chaos = new Chaos(ChaosTraffic.KINDS_OF_TABLE, seed)) {
            chaos.suffer(faults);
        }
    }
}
