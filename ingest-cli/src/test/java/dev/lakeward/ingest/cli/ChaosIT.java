package dev.lakeward.ingest.cli;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A short form of {@link ChaosTrial}. */
@Tag("slow")
class ChaosIT {
    @Test
    void eachTableHasTheRowsAndDeadLettersThatItsRecordsLeave() throws InterruptedException {
        try (Chaos chaos = new Chaos(4, 1)) {
            chaos.suffer(List.of(
                    Chaos.Fault.BROKER_DOWN,
                    Chaos.Fault.TOPIC_JOINS,
                    Chaos.Fault.ENGINE_OVERTAKES,
                    Chaos.Fault.KILL,
                    Chaos.Fault.REGISTRY_DOWN,
                    Chaos.Fault.METASTORE_DOWN));
        }
    }
}
