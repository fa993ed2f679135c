package dev.lakeward.ingest.config;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a table is partitioned.
 *
 * @param columns empty where the user named none
 * @param path {@code hive}, {@code values} or a class name
 */
public record PartitionConfig(
        List<PartitionColumn> columns,
        Policy policy,
        String path,
        int maxNew,
        boolean emptyIsNull,
        @Nullable Done done) {
    public enum Policy {
        DYNAMIC,
        STRICT
    }

    public enum Period {
        MINUTE,
        HOUR,
        DAY,
        MONTH,
        YEAR
    }

    /** A field of the record, or with an expression, a column computed from them. */
    public record PartitionColumn(String name, @Nullable String expression) {}

    /** When a partition gets its {@code _SUCCESS}. */
    public record Done(String eventTime, Period period, Duration delay, Duration idle) {}

    public List<String> names() {
        return columns.stream().map(PartitionColumn::name).toList();
    }
}
