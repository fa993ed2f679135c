package dev.lakeward.ingest.state;

import dev.lakeward.ingest.config.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job's heartbeat, and how its tables stood then. This is version 1 of a stored format, so its names never change.
 *
 * @param beat the time of the record, in epoch milliseconds
 * @param beatInterval the milliseconds until the next one is due; 0 if it is from release 0.2.0
 * @param ended whether the job wrote this as it ended
 * @param cutOff whether it is an instance that has lost touch with its group, so that another may have its tables
 * @param tables by their folded names
 */
public record JobRecord(
        int version,
        String id,
        JobProcess process,
        boolean continuous,
        long beat,
        long beatInterval,
        boolean ended,
        boolean cutOff,
        Map<String, TableNote> tables) {
    public static final int VERSION = 1;

    /** Several beats may be missed, as in a long garbage collection, and two machines' clocks may differ a little. */
    static final Duration LONGEST_SILENCE = Duration.ofSeconds(45);

    /**
     * How one table stood.
     *
     * @param since when it came into this state or trouble, in epoch milliseconds
     * @param stoppedAt the record that it stopped at, if one is to blame
     */
    public record TableNote(
            String state,
            @Nullable String problem,
            long since,
            @Nullable RecordPlace stoppedAt,
            @Nullable Figures figures) {}

    /**
     * What another instance's status page shows of a table. Earlier releases wrote none.
     *
     * @param completeThrough epoch milliseconds; 0 if it is not known
     * @param lastCommit epoch milliseconds; 0 if there was none
     */
    public record Figures(long lag, long completeThrough, long lastCommit, long deadLetters, List<String> doubts) {}

    /** The partition has the number that the table's topics give it. */
    public record RecordPlace(int partition, long offset) {}

    public boolean livesAt(Instant now) {
        return !ended
                && now.toEpochMilli() - beat < Math.max(LONGEST_SILENCE.toMillis(), 3 * beatInterval)
                && !process.hasDied();
    }

    public Optional<TableNote> noteOf(TableName table) {
        return Optional.ofNullable(tables.get(table.folded().toString()));
    }

    JobRecord withTables(Map<String, TableNote> others) {
        return new JobRecord(version, id, process, continuous, beat, beatInterval, ended, cutOff, others);
    }
}
