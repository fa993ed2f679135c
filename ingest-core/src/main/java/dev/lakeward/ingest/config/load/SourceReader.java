package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.config.SourceConfig;
import dev.lakeward.ingest.config.SourceConfig.CheckpointType;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** Reads the settings of a table's topic. */
final class SourceReader {
    static final String NO_BROKERS = "bootstrap.servers is not set; add it to the common file";

    private static final List<String> NOT_FOR_KAFKA =
            List.of("ingest.", "spark.", "schema.registry.", "basic.auth.", "bearer.auth.");

    /** Lakeward assigns, positions and configures its consumers itself, so these keys are not passed on to them. */
    private static final Set<String> MANAGED_CONSUMER_KEYS = Set.of(
            "auto.offset.reset",
            "group.id",
            "group.instance.id",
            "enable.auto.commit",
            "key.deserializer",
            "value.deserializer",
            "allow.auto.create.topics");

    private SourceReader() {}

    static SourceConfig read(TableName name, Values values, String where, Duration defaultInterval) {
        if (!values.isSet(SourceSettings.TOPIC)) {
            values.problem(where + ": ingest.topic is not set; name the table's topic");
        }
        if (!values.isSet(SourceSettings.BROKERS)) {
            values.problem(NO_BROKERS);
        }
        if (values.orNull(SourceSettings.OFFSET_RESET) == SourceConfig.OffsetReset.GROUP
                && !values.isSet(SourceSettings.GROUP)) {
            values.refuse(SourceSettings.OFFSET_RESET, "it needs group.id");
        }
        List<String> topics = topics(values);
        boolean byPattern = values.entry(SourceSettings.TOPIC)
                .filter(entry -> entry.origin().equals(JobSettings.TOPIC_PATTERN.key()))
                .isPresent();
        long seconds = values.given(SourceSettings.MIN_INTERVAL).orElse(defaultInterval.toSeconds());
        return new SourceConfig(
                topics,
                topics.size() > 1 || (byPattern && values.get(SourceSettings.MERGE_TOPICS)),
                kafka(values),
                values.orNull(SourceSettings.OFFSET_RESET),
                values.isSetAboveCommonFile(SourceSettings.OFFSET_RESET),
                checkpoint(values, topics),
                values.get(SourceSettings.CHECKPOINT_TYPE),
                values.get(SourceSettings.LIMIT),
                values.isSet(SourceSettings.LIMIT),
                Duration.ofSeconds(Math.max(1, seconds)),
                values.orNull(SourceSettings.MIN_PARTITIONS),
                values.get(SourceSettings.DATA_LOSS),
                values.givenForOneTable(SourceSettings.GROUP).orElse("lakeward." + name),
                values.get(SourceSettings.COPY_OFFSETS));
    }

    static KafkaConfig kafka(Values values) {
        SortedMap<String, String> properties = new TreeMap<>();
        values.select(SourceReader::isForKafka).forEach((key, value) -> {
            String folded = key.toLowerCase(Locale.ROOT);
            if (!value.isEmpty() || folded.equals("ssl.endpoint.identification.algorithm")) {
                properties.put(ConsumerConfig.configNames().contains(folded) ? folded : key, value);
            }
        });
        values.given(SourceSettings.BROKERS)
                .ifPresent(brokers -> properties.put(SourceSettings.BROKERS.key(), String.join(",", brokers)));
        if ("read_uncommitted".equals(properties.get(ConsumerConfig.ISOLATION_LEVEL_CONFIG))) {
            values.warn(
                    "isolation.level=read_uncommitted makes rows of the records of aborted transactions; remove it unless the topic has no transactions");
        }
        ConsumerConfig.configDef().configKeys().forEach((key, declared) -> {
            if (properties.containsKey(key) && declared.type != ConfigDef.Type.CLASS) {
                checkValue(values, declared, properties.get(key));
            }
        });
        return new KafkaConfig(Collections.unmodifiableSortedMap(properties));
    }

    /** The list is never empty, so that the other settings can be read and their problems told too. */
    private static List<String> topics(Values values) {
        List<String> topics = values.given(SourceSettings.TOPIC).orElse(List.of("")).stream()
                .distinct()
                .toList();
        if (topics.isEmpty()) {
            values.refuse(SourceSettings.TOPIC, "expected a topic name");
            return List.of("");
        }
        if (topics.size() > Topics.MOST) {
            values.problem("the table has " + topics.size() + " topics, and one table reads " + Topics.MOST
                    + " at most; divide them among several tables");
        }
        return topics;
    }

    private static void checkValue(Values values, ConfigDef.ConfigKey declared, String text) {
        try {
            Object value = ConfigDef.parseType(declared.name, text, declared.type);
            if (declared.validator != null) {
                declared.validator.ensureValid(declared.name, value);
            }
        } catch (KafkaException e) {
            values.entry(List.of(declared.name)).ifPresent(entry -> values.problem(entry.problem(Failure.reason(e))));
        }
    }

    private static boolean isForKafka(String key) {
        return NOT_FOR_KAFKA.stream().noneMatch(key::startsWith)
                && TableFormats.ALL.stream()
                        .flatMap(format -> format.keyPrefixes().stream())
                        .noneMatch(key::startsWith)
                && !MANAGED_CONSUMER_KEYS.contains(key)
                && !ConfigLoader.isHadoopKey(key)
                && !TableReader.isHiveKey(key)
                && Settings.find(key).isEmpty();
    }

    private static @Nullable String checkpoint(Values values, List<String> topics) {
        String checkpoint = values.orNull(SourceSettings.CHECKPOINT);
        if (checkpoint == null) {
            return null;
        }
        CheckpointType type = values.get(SourceSettings.CHECKPOINT_TYPE);
        Optional<Position> position = Position.parse(checkpoint);
        if (type == CheckpointType.STRING && position.isEmpty()) {
            values.refuse(
                    SourceSettings.CHECKPOINT,
                    "expected topic,partition:offset,... such as orders,0:120,1:98, or set ingest.checkpoint.type");
        } else if (type == CheckpointType.TIMESTAMP && !checkpoint.matches("\\d{10}|\\d{13}")) {
            values.refuse(SourceSettings.CHECKPOINT, "expected epoch seconds (10 digits) or milliseconds (13 digits)");
        } else if (type == CheckpointType.SINGLE_OFFSET && !checkpoint.matches("\\d{1,18}")) {
            values.refuse(SourceSettings.CHECKPOINT, "expected one offset");
        }
        return position.isPresent()
                        && Collections.disjoint(position.get().topics().names(), topics)
                ? null
                : checkpoint;
    }
}
