package dev.lakeward.ingest.schedule;

import dev.lakeward.ingest.sink.Write;

/**
 * How many records a table's next batch may have.
 *
 * <p>Each task of a batch writes a file in each partition. If a catch-up left small files, merging them would write all its rows again. So
 * where the user has set no limit, its batches grow until their files are full.
 */
final class BatchLimit {
    /** A failure loses the work of a whole batch. */
    private static final int MOST_GROWTH = 10;

    private final long usual;
    private final boolean mayGrow;
    private final long fullFileBytes;
    private long records;

    BatchLimit(long usual, boolean mayGrow, long fullFileBytes) {
        this.usual = usual;
        this.mayGrow = mayGrow;
        this.fullFileBytes = fullFileBytes;
        this.records = usual;
    }

    long records() {
        return records;
    }

    /** Takes note of a batch of so many offsets whose tasks wrote straight into files. */
    void committed(long offsets, Write.Written written) {
        if (mayGrow && written.bytes() > 0) {
            double fillsFiles = (double) offsets * fullFileBytes * written.files() / written.bytes();
            records = Math.max(usual, (long) Math.min(fillsFiles, (double) usual * MOST_GROWTH));
        }
    }

    /** A table that has only a share of its topic's records would write small files from its first batch on. */
    void growFully() {
        if (mayGrow) {
            records = usual * MOST_GROWTH;
        }
    }
}
