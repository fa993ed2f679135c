package dev.lakeward.examples.bench;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads a topic of two partitions to its end and drops the records, with no Spark. */
public final class Floor {
    private Floor() {}

    /** Takes the brokers and the topic. */
    public static void main(String[] args) {
        IntStream.range(0, 2).parallel().forEach(number -> {
            TopicPartition partition = new TopicPartition(args[1], number);
            try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                    Map.of(
                            "bootstrap.servers",
                            args[0],
                            "max.poll.records",
                            1000,
                            "max.partition.fetch.bytes",
                            8 << 20,
                            "receive.buffer.bytes",
                            -1,
                            "fetch.max.wait.ms",
                            5),
                    new ByteArrayDeserializer(),
                    new ByteArrayDeserializer())) {
                consumer.assign(List.of(partition));
                consumer.seek(partition, 0);
                long end =
                        requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
                while (consumer.position(partition) < end) {
                    consumer.poll(Duration.ofSeconds(1));
                }
            }
        });
    }
}
