package dev.lakeward.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.awaitility.Awaitility.await;

import java.io.OutputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.io.StringReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metadata.PartitionRecord;
import org.apache.kafka.common.metadata.TopicRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.bootstrap.BootstrapDirectory;
import org.apache.kafka.metadata.bootstrap.BootstrapMetadata;
import org.apache.kafka.server.common.ApiMessageAndVersion;
import org.jspecify.annotations.Nullable;

/** A Kafka broker in KRaft mode, in this JVM. It has a plain listener, and one that asks for SASL. */
public final class Broker implements AutoCloseable {
    public static final String USER = "lake";
    public static final String PASSWORD = "broker-pass-7731";

    private final int port = Ports.free();
    private final int saslPort = Ports.free();
    private final Properties settings = new Properties();
    private final Admin admin;
    private final KafkaProducer<byte[], byte[]> producer;
    private @Nullable KafkaRaftServer server;

    public Broker(Path folder) {
        this(folder, Map.of());
    }

    /**
     * Starts a broker that has some topics from the outset. Their ids follow from their names, so they are the same in
     * every run, whereas a topic that a client creates gets a random id.
     *
     * @param fixedTopics the number of partitions of each such topic
     */
    public Broker(Path folder, Map<String, Integer> fixedTopics) {
        this(folder, fixedTopics, Map.of());
    }

    /** A broker that gives {@link #USER} only the rights that its access control lists grant. */
    public static Broker withAuthorizer(Path folder) {
        return new Broker(
                folder,
                Map.of(),
                Map.of(
                        "authorizer.class.name",
                        "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                        "super.users",
                        "User:ANONYMOUS"));
    }

    private Broker(Path folder, Map<String, Integer> fixedTopics, Map<String, String> more) {
        settings.putAll(more);
        int controller = Ports.free();
        Unchecked.run(() -> {
            String text = """
                process.roles=broker,controller
                node.id=1
                controller.quorum.voters=1@127.0.0.1:CONTROLLER_PORT
                controller.listener.names=CONTROLLER
                listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
                sasl.enabled.mechanisms=PLAIN
                auto.create.topics.enable=false
                group.initial.rebalance.delay.ms=0
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                log.cleaner.backoff.ms=200
                log.cleaner.dedupe.buffer.size=4000000
                log.index.size.max.bytes=1000000
                log.retention.ms=-1
                message.max.bytes=20000000
                """;
            settings.load(new StringReader(text.replace("CONTROLLER_PORT", Integer.toString(controller))));
            settings.put(
                    "listeners",
                    "PLAINTEXT://" + address() + ",SASL://" + saslAddress() + ",CONTROLLER://127.0.0.1:" + controller);
            settings.put("advertised.listeners", "PLAINTEXT://" + address() + ",SASL://" + saslAddress());
            settings.put(
                    "listener.name.sasl.plain.sasl.jaas.config",
                    "org.apache.kafka.common.security.plain.PlainLoginModule required user_" + USER + "=\"" + PASSWORD
                            + "\";");
            settings.put("log.dirs", folder.resolve("logs").toString());
            Path file = Files.createDirectories(folder).resolve("server.properties");
            try (Writer out = Files.newBufferedWriter(file)) {
                settings.store(out, null);
            }
            StorageTool.execute(
                    new String[] {"format", "--cluster-id=" + Uuid.randomUuid(), "-c", file.toString()},
                    new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
            addToFirstMetadata(folder.resolve("logs"), fixedTopics);
        });
        start();
        admin = Admin.create(Map.of("bootstrap.servers", address()));
        producer = producer(Map.of());
        fixedTopics.forEach(this::awaitPartitions);
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public String saslAddress() {
        return "127.0.0.1:" + saslPort;
    }

    public Admin admin() {
        return admin;
    }

    public void start() {
        server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
        server.startup();
    }

    public void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    public KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
        Map<String, Object> all = new HashMap<>(Map.of(
                "bootstrap.servers",
                address(),
                "linger.ms",
                20,
                "batch.size",
                256_000,
                "max.request.size",
                20_000_000,
                "retry.backoff.ms",
                20,
                "delivery.timeout.ms",
                600_000,
                "max.block.ms",
                600_000));
        all.putAll(more);
        return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
    }

    public void create(String topic, int partitions) {
        create(topic, partitions, Map.of());
    }

    public void create(String topic, int partitions, Map<String, String> config) {
        Unchecked.run(() -> admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(config)))
                .all()
                .get());
        awaitPartitions(topic, partitions);
    }

    public void grow(String topic, int partitions) {
        Unchecked.run(() -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                .all()
                .get());
        awaitPartitions(topic, partitions);
    }

    public void delete(String topic) {
        Unchecked.run(() -> admin.deleteTopics(List.of(topic)).all().get());
        Unchecked.until(
                "the topic is gone", () -> !admin.listTopics().names().get().contains(topic));
    }

    /** Does what an unclean leader election does: the partition keeps only the first bytes of its log, under a new leader epoch. */
    public void cutBack(String topic, int partition, long bytes) {
        stop();
        Unchecked.run(() -> {
            try (RandomAccessFile log =
                    new RandomAccessFile(firstSegment(topic, partition).toFile(), "rw")) {
                log.setLength(bytes);
            }
            // The broker then rebuilds the indexes from what is left.
            Files.delete(Path.of(firstSegment(topic, partition).toString().replace(".log", ".index")));
        });
        start();
        awaitPartitions(topic, partition + 1);
    }

    public Path firstSegment(String topic, int partition) {
        return Path.of(settings.getProperty("log.dirs"), topic + "-" + partition, "0".repeat(20) + ".log");
    }

    /** Does what retention does. */
    public void expire(String topic, int partition, long before) {
        Unchecked.run(() -> admin.deleteRecords(
                        Map.of(new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(before)))
                .all()
                .get());
    }

    /** Sends the records, and waits until the broker has them all. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps the failure.
    public void send(Stream<ProducerRecord<byte[], byte[]>> records) {
        AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
        records.forEach(record -> producer.send(record, (sent, thrown) -> failure.compareAndSet(null, thrown)));
        producer.flush();
        if (failure.get() != null) {
            throw new IllegalStateException(failure.get());
        }
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
        stop();
    }

    /** A new KRaft controller begins its metadata log with the records of the bootstrap file. */
    private static void addToFirstMetadata(Path logs, Map<String, Integer> topics) throws Exception {
        BootstrapDirectory bootstrap = new BootstrapDirectory(logs.toString(), Optional.empty());
        List<ApiMessageAndVersion> records = new ArrayList<>(bootstrap.read().records());
        topics.forEach((topic, partitions) -> {
            UUID hash = UUID.nameUUIDFromBytes(topic.getBytes(UTF_8));
            Uuid id = new Uuid(hash.getMostSignificantBits(), hash.getLeastSignificantBits());
            records.add(
                    new ApiMessageAndVersion(new TopicRecord().setName(topic).setTopicId(id), (short) 0));
            for (int partition = 0; partition < partitions; partition++) {
                PartitionRecord ledByThisBroker = new PartitionRecord()
                        .setTopicId(id)
                        .setPartitionId(partition)
                        .setReplicas(List.of(1))
                        .setIsr(List.of(1))
                        .setLeader(1)
                        .setLeaderEpoch(0)
                        .setPartitionEpoch(0);
                records.add(new ApiMessageAndVersion(ledByThisBroker, (short) 0));
            }
        });
        bootstrap.writeBinaryFile(BootstrapMetadata.fromRecords(records, "fixed topics"));
    }

    /** Waits until the partitions take requests. */
    public void awaitPartitions(String topic, int partitions) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .dontCatchUncaughtExceptions()
                .ignoreExceptions()
                .until(() -> admin.describeTopics(List.of(topic))
                                        .allTopicNames()
                                        .get()
                                        .values()
                                        .iterator()
                                        .next()
                                        .partitions()
                                        .size()
                                == partitions
                        && admin.listOffsets(IntStream.range(0, partitions)
                                                .boxed()
                                                .collect(toMap(
                                                        partition -> new TopicPartition(topic, partition),
                                                        unused -> OffsetSpec.latest())))
                                        .all()
                                        .get()
                                        .size()
                                == partitions);
    }
}
