package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.sink.Eraser;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.Write;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.types.StructType;

/** Erases rows from a table of Parquet or ORC files. Such a table has no earlier versions, and only its log names earlier partitions. */
record HiveEraser(HiveFiles files, CommitLog log, Function<List<FoundRows>, Write> writes) implements Eraser {
    @Override
    public Write begin(List<FoundRows> rows) {
        return writes.apply(rows);
    }

    @Override
    public Past past(StructType columns) {
        return Past.NONE;
    }

    @Override
    public void forgetPast(Instant began) {
        log.removeAllButHead();
    }
}
