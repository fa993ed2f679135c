package dev.lakeward.ingest.command;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.state.Request;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Keeps a reload from dropping what another program has written into a table. */
final class ForeignRows {
    private ForeignRows() {}

    /**
     * Throws if the draft lacks a row as the table has it. Nothing tells such a row from one that today's settings rightly leave out, so
     * this is asked only if the table's history does not show that all rows are Lakeward's.
     */
    static void requireNone(ReloadedRows rows) {
        List<String> columns = rows.unruledColumns();
        long lost = !rows.oldKey().isEmpty() && rows.hasSameKey()
                ? rows.countWithoutRecords(rows.keysNotGiven(columns), unread(rows))
                : rows.countNotGiven(columns);
        if (lost > 0) {
            throw Failure.fault("it would drop or change " + lost
                    + " of its rows, and its history does not show that Lakeward wrote them all, so they may be another program's."
                    + " Put them in the topic or the first load, or give --" + Request.DROP_FOREIGN_ROWS
                    + " if they may go");
        }
    }

    /** The records that would change the table's rows in any case. */
    private static List<OffsetRange> unread(ReloadedRows rows) {
        TopicState topic = rows.draft().lookAtTopics();
        Map<Integer, Long> from = new TreeMap<>(topic.earliest());
        from.replaceAll((partition, first) -> Math.max(first, rows.before().next(partition)));
        return TopicState.pending(topic.start().withOffsets(from), topic.latest());
    }
}
