package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.spark.TaskContext;

/** A FileIO that writes only with the key that the catalog vends, and notes what tasks write through it. */
public final class VendedFileIo extends HadoopFileIO {
    static final Map<String, String> VENDED =
            Map.of("io-impl", VendedFileIo.class.getName(), "storage-key", "vended-key-1");
    static final Set<String> WRITTEN_BY_TASKS = ConcurrentHashMap.newKeySet();

    /** When the key expires, if it does. */
    static final String EXPIRY = "s3.session-token-expires-at-ms";
    /** The copies that tasks have written through, and that are not closed. Each would hold a client of the store. */
    static final Set<VendedFileIo> OPEN_IN_TASKS = ConcurrentHashMap.newKeySet();

    /** The time against which keys expire, in epoch milliseconds. A test sets it, so that no key expires during a slow batch. */
    static volatile long clock;

    @Override
    public void close() {
        OPEN_IN_TASKS.remove(this);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        assertThat(properties()).containsAllEntriesOf(VENDED);
        if (clock > PropertyUtil.propertyAsLong(properties(), EXPIRY, Long.MAX_VALUE)) {
            throw new IllegalStateException("the key has expired");
        }
        if (TaskContext.get() != null) {
            OPEN_IN_TASKS.add(this);
            WRITTEN_BY_TASKS.add(location);
        }
        return super.newOutputFile(location);
    }
}
