package dev.lakeward.ingest.source.debezium;

import java.io.Serializable;

/**
 * What a task must know of the table, to read its changes.
 *
 * @param snapshotsRemove whether the end of a snapshot removes the rows that it did not see
 * @param hasOtherKafkaKeys whether the topic is known to have a lone Kafka key that is not its row's key
 * @param isRoutedBySource whether the table has only the changes of some of its topic's source tables
 */
record ChangeContext(
        boolean snapshotsRemove, boolean hasOtherKafkaKeys, boolean keepsEarlierDefaults, boolean isRoutedBySource)
        implements Serializable {}
