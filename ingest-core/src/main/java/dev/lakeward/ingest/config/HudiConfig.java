package dev.lakeward.ingest.config;

import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What describes a Hudi table. Null or empty means that the user has not chosen, so an existing table decides.
 *
 * @param partitionPath the partition fields in Hudi's grammar
 * @param ownLayout whether they were given by our key, which asks for Hive-style, escaped folders
 * @param properties the {@code hoodie.*} keys that go to Hudi as they are
 */
public record HudiConfig(
        @Nullable TableType tableType,
        Operation operation,
        List<String> key,
        List<String> ordering,
        @Nullable String payload,
        String partitionPath,
        boolean ownLayout,
        boolean filterDupes,
        boolean compact,
        List<String> syncTools,
        SortedMap<String, String> properties) {
    public enum TableType {
        COPY_ON_WRITE,
        MERGE_ON_READ
    }

    public enum Operation {
        UPSERT,
        INSERT,
        BULK_INSERT,
        INSERT_OVERWRITE,
        INSERT_OVERWRITE_TABLE,
        DELETE_PARTITION;

        /** A second batch of these would erase the first. */
        public boolean overwrites() {
            return this == INSERT_OVERWRITE || this == INSERT_OVERWRITE_TABLE;
        }
    }
}
