package dev.lakeward.ingest.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The partition columns that the user asked for. There are none if an existing table should decide.
 *
 * @param grammar the grammar that they were written in, which depends on the key that was used
 */
public record PartitionConfig(List<PartitionColumn> columns, Grammar grammar) {
    public enum Grammar {
        /** The grammar of {@code ingest.partition.by}: what follows a colon is an SQL expression. */
        EXPRESSIONS,
        /** The grammar of Hudi's streamer: what follows a colon is a kind of key generator, such as TIMESTAMP. */
        KEY_GENERATORS
    }

    /**
     * One partition column.
     *
     * @param definition what follows the colon; null for a plain field of the record
     * @param transform null if the table is partitioned by the column's own values
     */
    public record PartitionColumn(
            String name,
            @Nullable String definition,
            @Nullable Transform transform) {}

    /**
     * A hidden partition: a function of a column that the table format computes, and that is not stored as a column.
     *
     * @param size the number of buckets, or the width of a truncation; 0 for the other kinds
     */
    public record Transform(Kind kind, int size) {
        public enum Kind {
            YEAR,
            MONTH,
            DAY,
            HOUR,
            BUCKET,
            TRUNCATE
        }
    }

    public List<String> names() {
        return columns.stream().map(PartitionColumn::name).toList();
    }

    /** The SQL of the columns that are computed, by name and in order. */
    public Map<String, String> expressions() {
        Map<String, String> sql = new LinkedHashMap<>();
        for (PartitionColumn column : columns) {
            if (grammar == Grammar.EXPRESSIONS && column.definition() != null) {
                sql.put(column.name(), column.definition());
            }
        }
        return sql;
    }

    /** Whether a column is made by one of Hudi's key generators, and is no plain field. */
    public boolean usesKeyGenerators() {
        return grammar == Grammar.KEY_GENERATORS
                && columns.stream()
                        .anyMatch(column -> column.definition() != null
                                && !column.definition().equalsIgnoreCase("SIMPLE"));
    }
}
