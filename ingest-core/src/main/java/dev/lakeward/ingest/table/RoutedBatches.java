package dev.lakeward.ingest.table;

import dev.lakeward.ingest.config.CompletenessConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.route.Share;
import dev.lakeward.ingest.route.TableRoute;
import dev.lakeward.ingest.spark.SparkHost;
import java.time.Duration;
import java.time.Instant;
import org.apache.commons.lang3.ObjectUtils;

/**
 * The batches of a table that has only a share of its topic. They run in no query of the table's own, since the group's has fetched their
 * records. A batch with none of its records only moves the table on in memory, and a later commit stores that.
 */
final class RoutedBatches {
    /** For so long, the stored position of a quiet table may lag, and with it the time through which it is complete. */
    private static final Duration LONGEST_UNSTORED = Duration.ofMinutes(1);

    private final TableConfig config;
    private volatile Instant storeBy = Instant.MAX;

    RoutedBatches(TableConfig config) {
        this.config = config;
    }

    static TableRoute.Cluster cluster(OpenTable table, SparkHost spark, long longestTask) {
        spark.start();
        return new TableRoute.Cluster(
                table.session(), spark.get().queries(), table.config().name(), longestTask);
    }

    /** The position after a share. Time goes on for the table by the others' records too. */
    Position after(Position position, Share share, OpenTable table) {
        TableRoute route = table.route().orElseThrow();
        Position after = route.noteIn(position.after(share.ranges()));
        CompletenessConfig times = config.target().completeness();
        if (!route.sharesTimes()) {
            return after;
        }
        return after.withProgress(after.progress()
                .after(
                        share.reached(),
                        table.partitionsBehind(after),
                        times.delay(),
                        times.idle(),
                        System.currentTimeMillis()));
    }

    void notePassed() {
        storeBy = ObjectUtils.min(storeBy, Instant.now().plus(LONGEST_UNSTORED));
    }

    boolean hasUnstoredOffsets() {
        return !storeBy.equals(Instant.MAX);
    }

    boolean isStoringDue() {
        return storeBy.isBefore(Instant.now());
    }

    void noteStored() {
        storeBy = Instant.MAX;
    }
}
