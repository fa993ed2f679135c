package dev.lakeward.ingest.sink.table.task;

import dev.lakeward.ingest.error.Failure;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Refuses a batch that would create too many partitions, before their files are written. A task that meets more than its
 * share of the limit only lists its partitions. The driver counts the new ones, and if they are few, asks for the rows again.
 */
public final class PartitionLimit {
    /** A task lists this many partitions beyond its share, which is enough to refuse an id. */
    public static final int MOST_LISTED = 20_000;

    /** A task may always write this many partitions unasked, unless the table's own limit is lower. */
    private static final int FEW = 200;

    private final int mostNew;

    /** So many partitions in one task were found to be no mistake. */
    private int allowed;

    public PartitionLimit(int mostNew) {
        this.mostNew = mostNew;
    }

    /** For rows that a table has taken before. */
    public static PartitionLimit none() {
        return new PartitionLimit(Integer.MAX_VALUE);
    }

    /** How many partitions each of so many tasks may write before the driver has counted the new ones. */
    public int ofOneTask(int tasks) {
        int share = Math.max(Math.min(FEW, mostNew), mostNew / Math.max(1, tasks));
        return Math.max(allowed, share);
    }

    /** Lets tasks write as many partitions from now on, and some more. */
    public void allow(int partitions) {
        allowed = 2 * Math.max(allowed, partitions);
    }

    public boolean isExceededBy(int partitions) {
        return partitions > mostNew;
    }

    /** Fails if there are too many new partitions. Each has a value for each of the columns. */
    public void requireFew(List<String> columns, Collection<List<String>> created) {
        if (isExceededBy(created.size())) {
            int worst = IntStream.range(0, columns.size())
                    .boxed()
                    .max(Comparator.comparingLong(i -> created.stream()
                            .map(values -> values.get(i))
                            .distinct()
                            .count()))
                    .orElseThrow();
            throw Failure.fault("the batch would create at least " + created.size()
                    + " partitions, mostly by the column " + columns.get(worst) + ", and ingest.partition.max.new is "
                    + mostNew + "; partition more coarsely, or raise it");
        }
    }
}
