package dev.lakeward.ingest.kafka;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.memory.MemoryBudget;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.OptionalLong;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/** Reads the committed records of one range. Offsets that compaction or transactions left empty are passed over. */
public final class RangeReader implements Iterator<KafkaRecord>, AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(200);

    /** A broker that has given nothing for this long may be reading from tiered storage. */
    private static final Duration SILENCE = Duration.ofSeconds(2);

    /** All consumers of a user share a quota with no turns among them, so one may be delayed many times in a row. */
    private static final int MOST_DELAYS = 10;

    private enum Fetching {
        FAST,
        WAITING_LONG,
        LITTLE
    }

    private final KafkaConfig config;
    private final TopicPartition partition;
    private final OffsetRange range;
    private final Duration patience;
    private final long pollBytes = MemoryBudget.here().forReading();
    private PooledConsumer consumer;
    private Fetching fetching = Fetching.FAST;
    private List<ConsumerRecord<byte[], byte[]>> fetched = List.of();
    private int nextFetched;
    private long position;
    private boolean broken;

    public RangeReader(KafkaConfig config, Topics topics, OffsetRange range) {
        this.config = config;
        this.partition = TopicState.inKafka(topics, range.partition());
        this.range = range;
        this.patience = ClientSettings.patience(ClientSettings.consumer(config));
        this.position = range.from();
        this.consumer = positioned(config);
    }

    /** Kafka's timestamp of the range's first record, if it has one. */
    public static OptionalLong firstTimestamp(KafkaConfig config, Topics topics, OffsetRange range) {
        try (RangeReader reader = new RangeReader(ClientSettings.fetchingLittle(config), topics, range)) {
            return reader.hasNext() ? OptionalLong.of(reader.next().timestamp()) : OptionalLong.empty();
        }
    }

    /** The first offset that Kafka still has of a partition. */
    public static long logStart(KafkaConfig config, Topics topics, int partition) {
        try (RangeReader reader = new RangeReader(config, topics, new OffsetRange(partition, 0, 0))) {
            return requireNonNull(reader.consumer
                    .client()
                    .beginningOffsets(List.of(reader.partition))
                    .get(reader.partition));
        } catch (KafkaException e) {
            throw Failure.outage("cannot ask " + config + " for the start of " + topics.nameOf(partition), e);
        }
    }

    @Override
    public boolean hasNext() {
        while (nextFetched == fetched.size() && position < range.until()) {
            fetch();
        }
        return nextFetched < fetched.size() && fetched.get(nextFetched).offset() < range.until();
    }

    @Override
    public KafkaRecord next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        ConsumerRecord<byte[], byte[]> record = fetched.get(nextFetched++);
        Header[] headers = record.headers().toArray();
        return new KafkaRecord(
                range.partition(),
                record.offset(),
                record.timestamp(),
                record.key(),
                record.value(),
                headers.length == 0
                        ? List.of()
                        : Arrays.stream(headers)
                                .map(header -> new KafkaRecord.Header(header.key(), header.value()))
                                .toList());
    }

    @Override
    public void close() {
        // A consumer that waits long may have a fetch parked at the broker, which would hold up its next task.
        if (broken || fetching != Fetching.FAST) {
            ConsumerPool.close(consumer);
        } else {
            ConsumerPool.giveBack(config, consumer);
        }
    }

    private void fetch() {
        long from = position;
        long start = System.nanoTime();
        Duration throttle = Duration.ZERO;
        fetched = List.of();
        nextFetched = 0;
        broken = true;
        try {
            while (position == from) {
                Duration waited = Duration.ofNanos(System.nanoTime() - start);
                if (waited.compareTo(POLL) >= 0) {
                    throttle = ObjectUtils.max(throttle, consumer.throttle());
                    adaptOrGiveUp(waited, throttle);
                }
                fetched = consumer.poll(partition, POLL, pollBytes);
                position = consumer.client().position(partition);
            }
        } catch (KafkaException e) {
            // Where retention took the range, the next look at the topic names the loss.
            throw Failure.outage(cannotRead(), e);
        }
        broken = false;
    }

    private void adaptOrGiveUp(Duration waited, Duration throttle) {
        if (throttle.isZero()) {
            if (waited.compareTo(patience) > 0) {
                throw Failure.outage(
                        cannotRead() + ": nothing came for " + patience.toSeconds() + " s; check the brokers");
            }
            if (waited.compareTo(SILENCE) > 0 && fetching == Fetching.FAST) {
                change(Fetching.WAITING_LONG, ClientSettings.waitingLong(config));
            }
        } else if (waited.compareTo(patience.plus(throttle).multipliedBy(MOST_DELAYS)) > 0) {
            throw Failure.outage(cannotRead() + ": the broker has throttled it for " + waited.toSeconds()
                    + " s; raise the quota consumer_byte_rate of this user or client.id");
        } else if (waited.compareTo(throttle) > 0 && fetching != Fetching.LITTLE) {
            // The new consumer would not know of the delay, so that is served first.
            change(Fetching.LITTLE, ClientSettings.fetchingLittle(config));
        }
    }

    private void change(Fetching next, KafkaConfig settings) {
        PooledConsumer earlier = consumer;
        consumer = positioned(settings);
        fetching = next;
        ConsumerPool.close(earlier);
    }

    private PooledConsumer positioned(KafkaConfig settings) {
        PooledConsumer borrowed = ConsumerPool.borrow(settings);
        borrowed.client().assign(List.of(partition));
        borrowed.client().seek(partition, position);
        return borrowed;
    }

    private String cannotRead() {
        return "cannot read topic " + partition.topic() + " partition " + partition.partition() + " offset " + position
                + " from " + config;
    }
}
