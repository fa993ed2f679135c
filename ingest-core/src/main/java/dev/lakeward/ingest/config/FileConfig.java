package dev.lakeward.ingest.config;

import org.jspecify.annotations.Nullable;

/** The data files of a Parquet or ORC table. */
public record FileConfig(
        FileTemplate template,
        boolean extension,
        Compression compression,
        @Nullable String connectLogs) {
    public enum Compression {
        SNAPPY,
        GZIP,
        ZSTD,
        NONE
    }
}
