package dev.lakeward.ingest;

import java.util.List;

/**
 * Names the folder of a new partition. Implement it in a class with a public constructor that takes nothing, and name that class
 * in {@code ingest.partition.path}. The folder must lie inside the table, and differ for partitions that differ.
 */
@FunctionalInterface
public interface PartitionPath {
    /**
     * The folder, relative to the table.
     *
     * @param columns the partition columns, in lower case
     * @param values their values, each already escaped for use as a folder's name
     */
    String folder(List<String> columns, List<String> values);
}
