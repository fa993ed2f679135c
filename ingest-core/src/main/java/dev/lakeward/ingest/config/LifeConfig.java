package dev.lakeward.ingest.config;

import java.time.Duration;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a table holds beyond its topic's own life.
 *
 * @param initial null if the table has no first load
 * @param retention null if rows stay for good
 */
public record LifeConfig(
        @Nullable Initial initial, @Nullable Retention retention) {
    /**
     * A Spark data source.
     *
     * @param path null for a source that its options name, as a database
     */
    public record Initial(String format, @Nullable String path, Map<String, String> options) {
        public boolean isDatabase() {
            return format.equalsIgnoreCase("jdbc");
        }

        /** Whether the source is a list of files, which gives the same rows each time. Any other source may change between two readings. */
        public boolean readsFiles() {
            return StringUtils.equalsAnyIgnoreCase(format, "parquet", "orc", "avro", "json", "csv", "iceberg", "delta");
        }

        /** The options hold secrets. */
        @Override
        public String toString() {
            return format;
        }
    }

    /** Rows go once their time in this column is older than this. */
    public record Retention(Duration age, String column) {}
}
