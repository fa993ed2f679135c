package dev.lakeward.ingest.sink.iceberg;

import dev.lakeward.ingest.config.FormatConfig;
import dev.lakeward.ingest.config.TableConfig;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an Iceberg table.
 *
 * @param catalog Iceberg's own catalog properties; empty for the job's metastore, or for no catalog if sync is off
 * @param newTable the properties of a table that Lakeward creates
 * @param files the properties by which Lakeward writes its own files, whatever the table says, since a setting asks for them
 * @param ownKeys which of a new table's properties, and of the keys for its partitions and order, were given for this table and not in the common file
 * @param hiveLocks whether commits take a metastore's locks; empty if the user does not say
 * @param namesOperation whether the user has set {@code ingest.op}
 * @param location where a new table goes; null if its catalog decides
 * @param snapshots how many snapshots maintenance keeps; empty if it goes by their age
 * @param maxNewPartitions the most partitions that one batch may create
 */
record IcebergConfig(
        SortedMap<String, String> catalog,
        SortedMap<String, String> newTable,
        Map<String, String> files,
        Set<String> ownKeys,
        List<SortColumn> sortBy,
        Optional<Boolean> hiveLocks,
        boolean namesOperation,
        @Nullable String location,
        boolean hasIdentifierFields,
        boolean maintains,
        Optional<Integer> snapshots,
        int maxNewPartitions,
        boolean takesTableAsFound)
        implements FormatConfig {
    static IcebergConfig of(TableConfig table) {
        return (IcebergConfig) table.format();
    }

    @Override
    public String formatName() {
        return "iceberg";
    }

    /** The catalog's properties hold secrets. */
    @Override
    public String toString() {
        return formatName();
    }

    @Override
    public IcebergConfig asFound() {
        return new IcebergConfig(
                catalog,
                newTable,
                files,
                ownKeys,
                sortBy,
                hiveLocks,
                true,
                location,
                hasIdentifierFields,
                maintains,
                snapshots,
                maxNewPartitions,
                true);
    }

    @Override
    public IcebergConfig asDraft() {
        SortedMap<String, String> inOwnFolder = new TreeMap<>(newTable);
        inOwnFolder.keySet().removeIf(key -> key.matches("write\\.(.*[.-])?(path|location-provider\\.impl)"));
        return new IcebergConfig(
                new TreeMap<>(),
                inOwnFolder,
                files,
                Set.of(),
                List.of(),
                hiveLocks,
                namesOperation,
                null,
                hasIdentifierFields,
                false,
                snapshots,
                maxNewPartitions,
                true);
    }
}
