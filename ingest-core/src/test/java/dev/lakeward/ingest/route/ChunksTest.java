package dev.lakeward.ingest.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.row.KafkaRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ChunksTest {
    @Test
    void recordsComeOutAsTheyWentInWhereverAChunkEnds() {
        Random random = new Random(5);
        List<Destination> destinations = List.of(
                Destination.HOME,
                new Destination("ä", false, null),
                new Destination("ä", true, null),
                Destination.unknown("why"));
        List<Chunks.Entry> sent = new ArrayList<>();
        List<Chunks.Entry> read = new ArrayList<>();
        Chunks chunks = new Chunks();
        for (long offset = 0; offset < 500; offset++) {
            List<KafkaRecord.Header> headers =
                    random.nextBoolean() ? List.of() : List.of(new KafkaRecord.Header("h", bytes(random)));
            KafkaRecord record = new KafkaRecord(3, offset, random.nextLong(), bytes(random), bytes(random), headers);
            Destination destination = destinations.get(random.nextInt(destinations.size()));
            sent.add(new Chunks.Entry(record, destination));
            chunks.add(record, destination);
            if (random.nextInt(5) == 0) {
                read.addAll(Chunks.read(chunks.take(), 3));
            }
        }
        read.addAll(Chunks.read(chunks.take(), 3));

        assertThat(read).usingRecursiveComparison().isEqualTo(sent);
    }

    private static byte[] bytes(Random random) {
        byte[] bytes = new byte[random.nextInt(4)];
        random.nextBytes(bytes);
        return random.nextInt(4) == 0 ? null : bytes;
    }
}
