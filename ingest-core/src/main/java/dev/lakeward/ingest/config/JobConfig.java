package dev.lakeward.ingest.config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The job as a whole.
 *
 * @param maxWriters null where Spark's size decides
 * @param spark the {@code spark.*} keys of the common configuration
 * @param hadoop its {@code fs.*}, {@code dfs.*} and {@code hadoop.*} keys
 */
public record JobConfig(
        boolean continuous,
        Duration reloadInterval,
        @Nullable Long maxWriters,
        String sparkMaster,
        Map<String, String> spark,
        Map<String, String> hadoop,
        boolean discoversTopics,
        ServiceConfig service,
        List<TableSetup> tables,
        List<String> warnings) {
    public JobConfig with(List<TableSetup> otherTables, List<String> otherWarnings) {
        return new JobConfig(
                continuous,
                reloadInterval,
                maxWriters,
                sparkMaster,
                spark,
                hadoop,
                discoversTopics,
                service,
                otherTables,
                otherWarnings);
    }
}
