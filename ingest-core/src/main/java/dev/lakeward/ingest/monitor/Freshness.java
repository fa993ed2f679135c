package dev.lakeward.ingest.monitor;

import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.position.Position;
import java.time.Instant;
import java.util.Map;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** The time up to which a running table has every record of its topic. It is found from looks at the topic, with no record read. */
final class Freshness {
    /** A look at which the table was behind. Once it reaches these ends, it is complete through that time. */
    private record Goal(Instant time, Map<Integer, Long> ends) {}

    private Instant completeThrough;
    private @Nullable Goal goal;
    private boolean isProved;

    /** Of the time before its start a job knows nothing, so it counts from there. */
    Freshness(Instant start) {
        this.completeThrough = start;
    }

    /** Until a look proves more, a table is taken to be no fresher than its last commit. Otherwise each restart or move would hide its age. */
    synchronized void committedEarlier(Instant time) {
        if (!isProved) {
            completeThrough = ObjectUtils.min(completeThrough, time);
        }
    }

    synchronized void look(Map<Integer, Long> ends, Position position, Instant now) {
        if (goal != null && TopicState.pending(position, goal.ends()).isEmpty()) {
            completeThrough = goal.time();
            isProved = true;
            goal = null;
        }
        if (TopicState.pending(position, ends).isEmpty()) {
            completeThrough = now;
            isProved = true;
            goal = null;
        } else if (goal == null) {
            goal = new Goal(now, ends);
        }
    }

    synchronized Instant completeThrough() {
        return completeThrough;
    }

    synchronized boolean isProved() {
        return isProved;
    }
}
