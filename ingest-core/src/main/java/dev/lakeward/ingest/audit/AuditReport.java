package dev.lakeward.ingest.audit;

import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.jspecify.annotations.Nullable;

/**
 * What an audit found. {@code --json} prints these names.
 *
 * @param position how far the table had read; null if it has no position
 * @param records the records up to there that Kafka still has
 * @param rows the table's rows
 * @param proved those of them that agree with their records
 * @param differences the first of each kind
 * @param notProved what the audit could not tell, and why
 */
public record AuditReport(
        Result result,
        @Nullable String position,
        long records,
        long rows,
        long proved,
        long missing,
        long extra,
        long changed,
        List<Difference> differences,
        List<String> notProved) {
    public enum Result {
        /** Every row is proved, and no record lacks its row. */
        OK,
        /** Nothing differs, and something could not be proved. */
        PARTIAL,
        DIFFERS
    }

    /**
     * One way in which the table is wrong.
     *
     * @param kind {@code missing}, {@code extra}, {@code changed} or {@code accounts}
     * @param record its record, as {@code topic,partition:offset}; null if it has none, or a transformer hides which it is
     */
    public record Difference(String kind, @Nullable String record, String detail) {}

    /** The report of a table that has no position, and so no record that it should have. */
    static AuditReport withoutPosition(boolean hasData) {
        List<String> notProved = hasData
                ? List.of("the table has no position, so nothing tells which records it should have")
                : List.of();
        return new AuditReport(hasData ? Result.PARTIAL : Result.OK, null, 0, 0, 0, 0, 0, 0, List.of(), notProved);
    }

    /** This report of a table against its source, with what differs from its topic too. */
    public AuditReport and(AuditReport ofTopic) {
        if (ofTopic.result() != Result.DIFFERS) {
            return this;
        }
        return new AuditReport(
                Result.DIFFERS,
                position,
                records,
                rows,
                Math.min(proved, ofTopic.proved()),
                Math.max(missing, ofTopic.missing()),
                Math.max(extra, ofTopic.extra()),
                Math.max(changed, ofTopic.changed()),
                ListUtils.union(differences, ofTopic.differences()),
                notProved);
    }
}
