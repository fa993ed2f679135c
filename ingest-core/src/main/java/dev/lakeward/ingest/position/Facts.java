package dev.lakeward.ingest.position;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a table has found out about itself and its topic. Unlike its offsets, these facts outlast a rewind.
 *
 * @param keepsEarlierDefaults whether a release before 0.3.0 began the table, so that the defaults of its time still hold for it
 * @param hasOtherKafkaKeys whether a record has had a lone Kafka key that was not its row's key
 * @param fields the fields that the source has had. Only a table with private columns follows them.
 * @param doubts what may be wrong in the table, and what no event can tell
 * @param routing null unless the table has only a share of its topic
 */
public record Facts(
        boolean keepsEarlierDefaults,
        boolean hasOtherKafkaKeys,
        Fields fields,
        List<String> doubts,
        @Nullable Routing routing,
        Life life)
        implements Serializable {
    public static final Facts NONE = new Facts(false, false, Fields.NONE, List.of(), null, Life.NONE);
    public static final Facts OF_EARLIER_RELEASE = new Facts(true, false, Fields.NONE, List.of(), null, Life.NONE);

    /** Every commit stores the doubts, and one snapshot of the source settles them all, so the latest few are enough. */
    private static final int DOUBTS_KEPT = 5;

    private static final String LAST_RAISED = " (last in commit ";

    /**
     * Folded paths of fields.
     *
     * @param current those of the latest schema
     * @param others those that only earlier schemas had, and those of common rules that another table of the job has
     * @param settled the rules that stored rows depend on, and that therefore may not change
     */
    public record Fields(List<String> current, List<String> others, Map<String, String> settled)
            implements Serializable {
        public static final Fields NONE = new Fields(List.of(), List.of(), Map.of());

        public Fields {
            current = List.copyOf(current);
            others = List.copyOf(others);
            settled = Map.copyOf(settled);
        }

        public Fields withSettled(Map<String, String> rules) {
            return new Fields(current, others, rules);
        }
    }

    /**
     * The routing under which the table has had its records.
     *
     * @param home the table whose file sets the rule
     * @param settings those that decide a record's table
     * @param routes how many routed tables a home table has left records to
     * @param mostRoutes the limit of that number
     */
    public record Routing(String home, String settings, int routes, int mostRoutes) implements Serializable {}

    public Facts {
        doubts = List.copyOf(doubts.stream().distinct().limit(DOUBTS_KEPT).toList());
    }

    public Facts withOtherKafkaKeys() {
        return new Facts(keepsEarlierDefaults, true, fields, doubts, routing, life);
    }

    public Facts withFields(Fields latest) {
        return new Facts(keepsEarlierDefaults, hasOtherKafkaKeys, latest, doubts, routing, life);
    }

    public Facts withDoubts(List<String> all) {
        return new Facts(keepsEarlierDefaults, hasOtherKafkaKeys, fields, all, routing, life);
    }

    /**
     * These facts once a commit has raised some doubts. Each names that commit, so an audit that clears the doubts which it has seen does not
     * clear one that has come again since.
     */
    public Facts withRaised(List<String> raised, long commit) {
        return withDoubts(Stream.concat(
                        raised.stream().map(doubt -> doubt + LAST_RAISED + commit + ")"),
                        doubts.stream()
                                .filter(doubt -> !raised.contains(StringUtils.substringBeforeLast(doubt, LAST_RAISED))))
                .toList());
    }

    public Facts withRouting(@Nullable Routing current) {
        return new Facts(keepsEarlierDefaults, hasOtherKafkaKeys, fields, doubts, current, life);
    }

    public Facts withLife(Life latest) {
        return new Facts(keepsEarlierDefaults, hasOtherKafkaKeys, fields, doubts, routing, latest);
    }
}
