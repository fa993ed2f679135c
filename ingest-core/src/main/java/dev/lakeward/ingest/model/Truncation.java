package dev.lakeward.ingest.model;

import java.io.Serializable;

/** Where a TRUNCATE stands in Kafka and in the source database's log. */
public record Truncation(int partition, long offset, LogPosition log) implements Serializable {
    public Truncation later(Truncation other) {
        return (partition == other.partition ? offset < other.offset : log.isBefore(other.log)) ? other : this;
    }
}
