package dev.lakeward.ingest.config;

import dev.lakeward.ingest.position.Topics;
import java.io.Serializable;
import java.util.List;

/**
 * Where a table's rows come from, and which columns say so.
 *
 * @param topics the table's topics, by their places in its position
 * @param namesTopic whether each row gets the name of its topic
 * @param typeColumn whether each row gets the name of its record's type
 * @param isRouted whether the table gets only a share of its topics' records
 */
public record OriginConfig(
        Topics topics,
        boolean namesTopic,
        List<DecodeConfig.KafkaColumn> kafkaColumns,
        boolean hudiKafkaColumns,
        boolean typeColumn,
        boolean isRouted)
        implements Serializable {
    /** One topic, and no column about it. */
    public static OriginConfig of(String topic) {
        return new OriginConfig(Topics.of(topic, null), false, List.of(), false, false, false);
    }

    OriginConfig withTopics(Topics order) {
        return new OriginConfig(
                order, namesTopic || order.size() > 1, kafkaColumns, hudiKafkaColumns, typeColumn, isRouted);
    }
}
