package dev.lakeward.ingest.config;

import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.schema.EvolutionPolicy;
import java.io.Serializable;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How a record's bytes are read.
 *
 * @param framed whether records name their schema by id
 * @param message the message that bare Protobuf records hold
 * @param rawTypes whether Debezium's dates and times stay numbers and text; null if the existing table should decide
 *
 */
public record DecodeConfig(
        Source source,
        boolean framed,
        @Nullable String message,
        EvolutionPolicy evolution,
        OriginConfig origin,
        RowRules rules,
        @Nullable Boolean rawTypes,
        DebeziumConfig debezium,
        long maxRecordSize,
        ZoneId zone,
        TimeConfig times)
        implements Serializable {
    public enum Source {
        AVRO,
        JSON,
        PROTOBUF,
        DEBEZIUM
    }

    public enum KafkaColumn {
        KEY,
        PARTITION,
        OFFSET,
        TIMESTAMP,
        HEADERS
    }

    /** These settings for a table that has given its topics these places. */
    public DecodeConfig withTopics(Topics order) {
        return new DecodeConfig(
                source,
                framed,
                message,
                evolution,
                origin.withTopics(order),
                rules,
                rawTypes,
                debezium,
                maxRecordSize,
                zone,
                times);
    }

    public DecodeConfig withRules(RowRules others) {
        return new DecodeConfig(
                source, framed, message, evolution, origin, others, rawTypes, debezium, maxRecordSize, zone, times);
    }

    public String placeholder() {
        return debezium.placeholder();
    }

    /** These settings for Kafka's keys, to which nothing applies that chooses or describes records. */
    public DecodeConfig forKeys() {
        return withoutRules(OriginConfig.of(topics().at(0).name()));
    }

    /** These settings for records as they were sent, with the columns of this origin. */
    public DecodeConfig withoutRules(OriginConfig other) {
        return new DecodeConfig(
                source,
                framed,
                message,
                evolution,
                other,
                RowRules.NONE,
                rawTypes,
                debezium,
                maxRecordSize,
                zone,
                times);
    }

    public Topics topics() {
        return origin.topics();
    }

    public boolean namesTopic() {
        return origin.namesTopic();
    }

    public boolean isDebezium() {
        return source == Source.DEBEZIUM;
    }
}
