package dev.lakeward.ingest.mode;

import static java.util.stream.Collectors.toCollection;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.mode.VersionedMode.Span;
import dev.lakeward.ingest.order.KeyGroups;
import dev.lakeward.ingest.order.Recollection;
import dev.lakeward.ingest.order.Sequencer;
import dev.lakeward.ingest.order.Stamp;
import dev.lakeward.ingest.order.Version;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.row.VersionColumns;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * Works out the rows of one key anew from its stored rows and its changes, and gives what differs. One per task.
 *
 * <p>Each stored row is turned back into the changes that began and ended it. So a late change takes its place among them, and one that is
 * read again changes nothing.
 */
final class Timeline implements KeyGroups.Fold {
    private final Sequencer order;
    private final VersionedMode.Keeper keeper;
    private final RowLayout layout;
    private final int[] allColumns;
    private final int start;
    private final int end;
    private final int version;
    private final int endedBy;
    private final boolean givesAll;

    /** With {@code givesAll}, it gives the rows that the table has already too. */
    Timeline(VersionedMode mode, StructType columns, Sequencer order, boolean givesAll) {
        this.order = order;
        this.keeper = mode.keeperOf(columns);
        this.layout = RowLayout.of(columns);
        this.allColumns = IntStream.range(0, columns.size()).toArray();
        this.start = mode.startColumn().map(columns::fieldIndex).orElse(-1);
        this.end = columns.fieldIndex(mode.endColumn());
        this.version = columns.fieldIndex(VersionColumns.VERSION);
        this.endedBy = columns.fieldIndex(VersionColumns.ENDED_BY);
        this.givesAll = givesAll || order.changesStoredRows();
    }

    @Override
    public List<Object[]> apply(Iterator<Object[]> rows, Recollection memory) {
        List<Object[]> stored = new ArrayList<>();
        List<Object[]> fresh = new ArrayList<>();
        rows.forEachRemaining(row -> (layout.isStored(row) ? stored : fresh).add(row));
        byte[] remembered = memory.recall();
        LastChanges before = LastChanges.of(remembered);
        List<Version> known = known(stored, before);
        List<Version> changes = order.inOrder(known, fresh);
        List<Span> spans = keeper.keep(changes);
        requireNoNewEndAmong(before.inGap(changes), known, spans);
        byte[] last = before.after(changes, spans).toBytes();
        if (!Arrays.equals(last, remembered)) {
            memory.remember(last, Long.MAX_VALUE);
        }
        return differences(stored, spans.stream().map(this::rowOf).toList());
    }

    private List<Version> known(List<Object[]> stored, LastChanges last) {
        List<Version> known = new ArrayList<>();
        for (Object[] row : stored) {
            if (row[version] == null) {
                throw Failure.fault(
                        "the table has a row with no " + VersionColumns.VERSION
                                + ", so nothing tells its place among the changes of its key. Nothing was written; delete the rows that another program has added, or load a new table");
            }
            Stamp stamp = Stamp.of((byte[]) row[version]);
            known.add(new Version(stamp, row.clone()));
            // The key had these values at each repeat, so an older change that comes late or again must not undo them.
            last.repeats().stream()
                    .filter(repeat -> repeat.version().record().equals(stamp.record()))
                    .forEach(repeat -> known.add(new Version(repeat.stamp(), row.clone())));
            if (row[endedBy] != null) {
                known.add(new Version(Stamp.of((byte[]) row[endedBy]), null));
            }
        }
        last.deletes().forEach(delete -> known.add(new Version(delete, null)));
        return known;
    }

    /** A forgotten repeat may have brought back the version that a late change ends. */
    private static void requireNoNewEndAmong(List<Version> gap, List<Version> known, List<Span> spans) {
        if (gap.isEmpty()) {
            return;
        }
        Set<List<Long>> ends = spans.stream()
                .flatMap(span -> Stream.of(span.stamp(), span.endedBy()))
                .filter(Objects::nonNull)
                .map(Stamp::record)
                .collect(toCollection(HashSet::new));
        known.forEach(change -> ends.remove(change.stamp().record()));
        for (Version change : gap) {
            if (ends.contains(change.stamp().record())) {
                throw Failure.fault(
                        "the change at partition "
                                + Topics.partitionOf(change.stamp().partition())
                                + " offset " + change.stamp().offset() + " comes after more than "
                                + LastChanges.MOST_REPEATS
                                + " later events of its key that changed nothing, so nothing tells how long its version lasted. Nothing was written; run reload, or pass that record with --checkpoint");
            }
        }
    }

    private Object[] rowOf(Span span) {
        Object[] row = layout.copyOfColumns(span.row());
        layout.setOrigin(row, span.stamp().partition(), span.stamp().offset());
        order.complete(row, span.until() == null);
        if (start >= 0) {
            row[start] = span.from();
        }
        row[end] = span.until();
        row[version] = span.stamp().toBytes();
        row[endedBy] = span.endedBy() == null ? null : span.endedBy().toBytes();
        return row;
    }

    private List<Object[]> differences(List<Object[]> stored, List<Object[]> wanted) {
        Map<ByteBuffer, Object[]> unwanted = new LinkedHashMap<>();
        stored.forEach(row -> unwanted.put(ByteBuffer.wrap((byte[]) row[version]), row));
        List<Object[]> written = new ArrayList<>();
        for (Object[] row : wanted) {
            Object[] before = unwanted.remove(ByteBuffer.wrap((byte[]) row[version]));
            if (givesAll || before == null || !Cells.areSame(before, row, allColumns)) {
                written.add(row);
            }
        }
        // Where a key has one row, the new one replaces the old by itself.
        if (start >= 0 || written.isEmpty()) {
            unwanted.values().forEach(row -> layout.setRemoval(row, RowLayout.Removal.DELETE));
            written.addAll(unwanted.values());
        }
        return written;
    }
}
