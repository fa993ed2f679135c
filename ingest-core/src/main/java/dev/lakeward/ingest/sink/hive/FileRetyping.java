package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.config.Compression;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.memory.MemoryBudget;
import dev.lakeward.ingest.schema.Retyping;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.file.DataFile;
import dev.lakeward.ingest.sink.file.FileCopier;
import dev.lakeward.ingest.sink.file.FileFormat;
import dev.lakeward.ingest.storage.SharedStorage;
import dev.lakeward.ingest.storage.Storage;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * What a task needs to write data files again, in other types or without some rows. A copy has the rows of its source in their order, and its note, so a
 * rewind can cut it wherever it could cut the source.
 *
 * @param from the table's data columns as they are stored
 */
record FileRetyping(
        SharedStorage storage, FileFormat format, Compression compression, StructType from, StructType to, ZoneId zone)
        implements Serializable {
    private static final int ROWS_BETWEEN_CHECKS = 1000;
    private static final long BYTES_BETWEEN_CHECKS = 1 << 20;

    /** Returns the copy's length. */
    long copy(Path source, Path target) {
        return copy(source, target, new Roaring64NavigableMap());
    }

    /** The copy lacks the rows at these positions. */
    long copy(Path source, Path target, Roaring64NavigableMap leftOut) {
        Storage files = storage.open();
        FileCopier copier = FileCopier.of(format, files);
        FileCopier.Footer footer = copier.footer(source);
        DataFile copy = DataFile.create(format, files, target, to, compression);
        long bytes;
        try {
            copier.read(source, from, new RowWriter(copy, leftOut));
            Optional.ofNullable(footer.note())
                    .map(note -> leftOut.isEmpty() ? note : Span.note(Span.without(Span.read(note, source), leftOut)))
                    .ifPresent(copy::note);
            bytes = copy.finish();
        } catch (RuntimeException e) {
            copy.abandon();
            throw e;
        }
        if (copier.footer(target).rows() != footer.rows() - leftOut.getLongCardinality()) {
            throw Failure.outage("the copy of " + source + " lacks rows, so it is not used");
        }
        return bytes;
    }

    private final class RowWriter implements Consumer<Object[]> {
        private final UnaryOperator<Object[]> conversion = new Retyping(zone).rows(from, to);
        private final RowCheck check =
                new HiveRowCheck(new TableLayout(to, List.of(), List.of()), format, /* emptyIsNull= */ false);
        private final int[] places = IntStream.range(0, to.size()).toArray();
        // The other half is for the rows that are being read.
        private final long memory = MemoryBudget.here().forFiles() / 2;
        private final DataFile file;
        private final Roaring64NavigableMap leftOut;
        private long position;
        private long rows;
        private long bytesChecked;

        RowWriter(DataFile file, Roaring64NavigableMap leftOut) {
            this.file = file;
            this.leftOut = leftOut;
        }

        @Override
        public void accept(Object[] stored) {
            if (leftOut.contains(position++)) {
                return;
            }
            Object[] row = conversion.apply(stored);
            check.prepare(row);
            file.write(new GenericInternalRow(row), places);
            if (++rows % ROWS_BETWEEN_CHECKS == 0 || file.rawBytes() - bytesChecked > BYTES_BETWEEN_CHECKS) {
                bytesChecked = file.rawBytes();
                file.limitMemory(memory);
            }
        }
    }
}
