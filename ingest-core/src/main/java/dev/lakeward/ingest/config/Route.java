package dev.lakeward.ingest.config;

import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;

/**
 * One table that a topic's records are routed to.
 *
 * @param value the first value that gave the table's name
 * @param from the table has its records from here on. Earlier ones are in the home table.
 * @param firstRecord where that value was first seen
 */
public record Route(TableName table, String value, Position from, OffsetRange firstRecord) {
    /** The offset at which the table's share of a partition begins. A topic that has joined or was re-created since is shared from its start. */
    public long startIn(Topics topics, int partition) {
        Topics.Topic topic = topics.at(Topics.placeOf(partition));
        int place = from.topics().placeOf(topic.name());
        if (place < 0) {
            return 0;
        }
        String id = from.topics().at(place).id();
        boolean wasRecreated = id != null && topic.id() != null && !id.equals(topic.id());
        return wasRecreated ? 0 : from.next(Topics.number(place, Topics.partitionOf(partition)));
    }
}
