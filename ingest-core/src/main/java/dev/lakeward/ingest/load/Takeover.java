package dev.lakeward.ingest.load;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.TopicState;
import java.util.List;

/** Joins a first load to its topic, so that no change falls between the two. */
public record Takeover(TableConfig config, TopicState topic) {
    private static final String UNPROVEN_CONNECTOR =
            "its topic had had no record when its first load began, so it lacks any change that was made before the connector streamed; once that streams, run audit --source";

    /**
     * Whether the topic's records up to now may be passed over, because the source has what they did. Nothing tells how old files or a
     * replica's rows are, and the end of a snapshot would remove the rows whose records were passed over.
     */
    public boolean isAtEnd() {
        return LoadedRows.isLive(config)
                && !config.target().write().snapshotsRemove()
                && !database().mayBeReplica();
    }

    /**
     * Returns the doubts that the table begins with. Any record shows that the connector streams. Without one, a quiet table looks like
     * one whose changes are being lost.
     *
     * @param isPlaced whether the user has said where the topic takes over
     * @throws Failure if the database knows that it has no connector
     */
    public List<String> requireConnector(boolean isPlaced) {
        boolean hasHadRecord = topic.latest().values().stream().anyMatch(end -> end > 0);
        if (hasHadRecord || !LoadedRows.isLive(config) || !config.decode().isDebezium()) {
            return List.of();
        }
        if (!isPlaced && database().hasNoConnector()) {
            throw Failure.missing(
                    "its first load waits for the connector, since changes until then would be lost: the topic has had no record, and the database has no replication slot."
                            + " Start the connector, or if it reads another database, set auto.offset.reset=earliest in the table's own file");
        }
        return List.of(UNPROVEN_CONNECTOR);
    }

    private Database database() {
        return new Database(requireNonNull(config.life().initial()));
    }
}
