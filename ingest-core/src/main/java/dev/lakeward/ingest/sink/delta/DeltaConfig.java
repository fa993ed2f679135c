package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.config.FormatConfig;
import dev.lakeward.ingest.config.TableConfig;
import java.util.Map;
import java.util.Set;

/**
 * The settings of a Delta Lake table.
 *
 * @param newTable the properties of a table that Lakeward creates
 * @param ownKeys which of those, and whether the key for its partitions, were given for this table and not in the common file
 * @param namesOperation whether the user has set {@code ingest.op}
 * @param namesPath whether the user has set {@code ingest.path}
 * @param maxNewPartitions the most partitions that one batch may create
 */
record DeltaConfig(
        Map<String, String> newTable,
        Set<String> ownKeys,
        boolean namesOperation,
        boolean namesPath,
        boolean maintains,
        boolean emptyPartitionIsNull,
        int maxNewPartitions,
        boolean takesTableAsFound)
        implements FormatConfig {
    static DeltaConfig of(TableConfig table) {
        return (DeltaConfig) table.format();
    }

    @Override
    public String formatName() {
        return "delta";
    }

    @Override
    public DeltaConfig asFound() {
        return new DeltaConfig(
                newTable, ownKeys, true, namesPath, maintains, emptyPartitionIsNull, maxNewPartitions, true);
    }

    @Override
    public DeltaConfig asDraft() {
        return new DeltaConfig(
                newTable, Set.of(), namesOperation, false, false, emptyPartitionIsNull, maxNewPartitions, true);
    }
}
