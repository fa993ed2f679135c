package dev.lakeward.ingest.config;

import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where and how a table is written, in the terms that all table formats share.
 *
 * @param path where the table lives unless its catalog knows better; null if only the catalog can say
 * @param basePath the folder under which the job keeps its own state; null if none is set
 * @param create whether a table that does not exist may be created
 * @param hasSingleWriter whether the user promises that no two jobs ever write the table at once
 */
public record TargetConfig(
        @Nullable String path,
        @Nullable String basePath,
        boolean create,
        boolean hasSingleWriter,
        WriteConfig write,
        PartitionConfig partitions,
        CompletenessConfig completeness,
        FlushConfig flush,
        Compression compression,
        MetastoreConfig metastore) {
    TargetConfig withMode(WriteConfig other) {
        return new TargetConfig(
                path,
                basePath,
                create,
                hasSingleWriter,
                other,
                partitions,
                completeness,
                flush,
                compression,
                metastore);
    }

    TargetConfig asDraftIn(String folder) {
        return new TargetConfig(
                folder + "/table",
                folder,
                true,
                true,
                write,
                partitions,
                completeness,
                flush,
                compression,
                new MetastoreConfig(false, new TreeMap<>()));
    }
}
