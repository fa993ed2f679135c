package dev.lakeward.ingest.sink.hive;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.Write;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A write that takes no rows. It stages copies of stored files, and its record swaps them in. */
abstract class SwappingWrite implements Write {
    protected final HiveTableContext table;
    protected final CommitLog log;
    private final Path staging;

    /** Set just before the commit is tried. From then on the copies may be committed, and must stay. */
    private @Nullable CommitRecord record;

    SwappingWrite(HiveTableContext table, CommitLog log) {
        this.table = table;
        this.log = log;
        this.staging = log.newStaging(log.nextNumber());
    }

    @Override
    public final Path staging() {
        return staging;
    }

    @Override
    public final void stage(Rows rows) {
        throw new IllegalStateException("a swap of files takes no rows");
    }

    @Override
    public final void close() {
        if (record == null) {
            table.storage().delete(staging);
        }
    }

    protected final void append(CommitRecord next) {
        record = next;
        log.append(next);
    }

    protected final CommitRecord appended() {
        return requireNonNull(record);
    }
}
