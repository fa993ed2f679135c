package dev.lakeward.ingest.source.debezium;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.decode.RecordDecoder;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.position.LogPosition;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Truncation;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RecordMark;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.row.UnchangedValues;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.source.KafkaKeys;
import dev.lakeward.ingest.source.KeyReport;
import dev.lakeward.ingest.source.RecordReader;
import dev.lakeward.ingest.source.debezium.event.Envelope;
import dev.lakeward.ingest.util.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns Debezium's records into changes, each under the identity that its Kafka key gives it. One per task. */
final class ChangeReader implements RecordReader {
    /** The field by which Debezium's topic router names a key's source table. */
    private static final String ROUTER_KEY = "__dbz__physicalTableIdentifier";

    private final RecordDecoder decoder;
    private final ChangeContext context;
    private final TableLayout layout;
    private final RowLayout rowLayout;
    private final RowCheck check;
    private final int operationPlace;
    private final EventRows rows;
    private final EventChecks checks;
    private final UnchangedValues unchanged;
    private final boolean hasUnscaledDecimals;
    private final Set<List<String>> lookUpKeys = new LinkedHashSet<>();
    private final Set<LogPosition> moves = new HashSet<>();
    private final List<Truncation> everyTruncation = new ArrayList<>();
    private List<Truncation> truncations = List.of();
    private boolean sawOtherKey;
    private boolean needsStoredRows;
    private boolean hasUpdatesWithoutDocument;
    private boolean endsSnapshot;

    /** No remembered version whose time is before this can outrank a change of this task. */
    private long earliest = Long.MAX_VALUE;

    /** The record before this one, if that was a delete. */
    private @Nullable KafkaRecord lastDelete;

    ChangeReader(RecordDecoder decoder, BatchPlan plan, ChangeContext context, Consumer<Object[]> out) {
        this.decoder = decoder;
        this.context = context;
        this.layout = plan.decoded().layout();
        this.rowLayout = RowLayout.of(layout.columns());
        this.check = plan.decoded().check();
        this.operationPlace = Names.indexOf(layout.columns(), ChangeColumns.OPERATION);
        this.rows = new EventRows(decoder, plan, out);
        this.checks = new EventChecks(plan, context.keepsEarlierDefaults());
        this.unchanged = new UnchangedValues(plan.config().placeholder());
        this.hasUnscaledDecimals = plan.versions().stream()
                .anyMatch(version -> version.text().text().contains("VariableScaleDecimal"));
    }

    @Override
    public boolean read(KafkaRecord record) {
        KafkaRecord previousDelete = lastDelete;
        lastDelete = null;
        if (decoder.hasValue(record)) {
            readEvent(record);
            return true;
        }
        if (record.key() != null) {
            readTombstone(record, previousDelete != null && Arrays.equals(previousDelete.key(), record.key()));
        }
        return false;
    }

    @Override
    public String report() {
        List<OffsetRange> lastDeletes = lastDelete == null
                ? List.of()
                : List.of(new OffsetRange(lastDelete.partition(), lastDelete.offset(), lastDelete.offset() + 1));
        return Json.write(new ChangeReport(
                new KeyReport(earliest, sawOtherKey),
                new MergeHints(needsStoredRows, hasUpdatesWithoutDocument, moves),
                truncations,
                everyTruncation,
                rows.spans(),
                rows.keys().seen(),
                List.copyOf(lookUpKeys),
                lastDeletes,
                rows.warnings(),
                checks.doubts(),
                endsSnapshot));
    }

    private void readEvent(KafkaRecord record) {
        RecordDecoder.Decoded decoded = decoder.value(record);
        KafkaKeys.Key key = rows.keyOfEvent(record);
        ChangeProjection projection = rows.projection(decoded, key);
        Object[] event = projection.event(decoded.values(), key.values(), record);
        Envelope envelope = projection.envelope();
        checks.requireChange(envelope, event, record);
        checks.requireWholeRow(envelope, event, layout.key().size());
        char operation = envelope.operation(event);
        Object[] change = envelope.row(event, record.partition());
        String source = projection.source(event, record);
        if (operation == 't') {
            noteTruncation(
                    source,
                    requireNonNullElse(projection.position(change), new LogPosition(0, 0, 0, 0)),
                    record,
                    /* isEndOfSnapshot= */ false);
            return;
        }
        requireTableKey(projection, record);
        if (operation == 'd') {
            projection.completeDelete(change, key.values());
        }
        projection.disagreement(change, key.values(), unchanged).ifPresent(field -> refuseUnlessBare(field, key));
        projection.note(source, change);
        envelope.forEachErasable(event, hasUnscaledDecimals, checks::noteErasable);
        boolean needsLookUp = projection.needsLookUp(event);
        if (needsLookUp) {
            lookUpKeys.add(key.shape().fit().kafkaKey());
        }
        Optional<Object[]> oldKey = projection.deleteOfOldKey(event, change, record.partition());
        oldKey.ifPresent(delete -> emit(checked(projection.row(delete, key.values(), record)), record));
        needsStoredRows = needsStoredRows || operation == 'd' || needsLookUp || oldKey.isPresent();
        hasUpdatesWithoutDocument = hasUpdatesWithoutDocument || envelope.lacksDocument(event);
        notePosition(
                projection.position(change),
                operation != 'd' && unchanged.isIn(change),
                operation == 'c' || oldKey.isPresent());
        Object[] row = projection.row(change, key.values(), record);
        if (operation == 'd') {
            rows.clearEmptyPartitions(row);
            emit(needsLookUp ? row : checked(row), record);
            lastDelete = record;
        } else if (record.mark() instanceof RecordMark.Elsewhere) {
            row[operationPlace] = ChangeColumns.DELETE;
            rowLayout.setRemoval(row, RowLayout.Removal.FILTER);
            emit(checked(row), record);
        } else {
            emit(checked(row), record);
        }
        if (envelope.endsSnapshot(event)) {
            noteEndOfSnapshot(source, projection.position(change), record);
        }
    }

    private void notePosition(@Nullable LogPosition position, boolean leavesValuesOut, boolean hasNewKey) {
        earliest = Math.min(
                earliest, position == null ? Long.MIN_VALUE : position.millis() - LogPosition.CLOCK_SLACK_MILLIS);
        needsStoredRows = needsStoredRows || leavesValuesOut;
        if (position != null && leavesValuesOut && hasNewKey) {
            moves.add(position);
        }
    }

    /** The rows of a snapshot are known by their log position, so one that has none can remove nothing. */
    private void noteEndOfSnapshot(String source, @Nullable LogPosition position, KafkaRecord record) {
        endsSnapshot = true;
        if (!context.snapshotsRemove()) {
            return;
        }
        if (position == null || position.offset() == LogPosition.UNNUMBERED) {
            checks.noteSnapshotWithoutPosition();
            return;
        }
        noteTruncation(source, position, record, /* isEndOfSnapshot= */ true);
    }

    private void noteTruncation(String source, LogPosition position, KafkaRecord record, boolean isEndOfSnapshot) {
        Truncation next = new Truncation(
                source, record.partition(), record.offset(), position, isEndOfSnapshot, record.timestamp());
        truncations = Truncation.lastOfEach(truncations, List.of(next));
        if (VersionColumns.areIn(layout.columns())) {
            everyTruncation.add(next);
        }
    }

    private void requireTableKey(ChangeProjection projection, KafkaRecord record) {
        if (layout.key().isEmpty()) {
            throw new BadValue("UPSERT needs a record key, and the topic's Kafka keys name none")
                    .asTableFault("Set ingest.key, or ingest.op=insert for a log of changes");
        }
        if (projection.lacking().isEmpty()) {
            return;
        }
        try {
            rows.keys().of(record);
        } catch (BadValue e) {
            throw new BadValue(
                    "only its Kafka key has " + projection.lacking() + ", and that cannot be read: " + e.getMessage());
        }
        throw new BadValue("the table's key is " + layout.key() + ", and neither the row nor its Kafka key has "
                        + projection.lacking())
                .asTableFault(
                        "If ingest.key is misspelled, correct it. If the source's key has changed, snapshot the source into a new topic and load that into a new table");
    }

    private void refuseUnlessBare(String field, KafkaKeys.Key key) {
        if (!key.shape().isBare()) {
            throw new BadValue(
                            "the row and its Kafka key have different values, so rows could merge and deletes could miss")
                    .in(field)
                    .asTableFault(
                            "Let the connector send the key's columns unmasked and unchanged, snapshot the source into a new topic, and load that");
        }
        sawOtherKey = !context.hasOtherKafkaKeys();
    }

    /** In a compacted topic, the tombstone may be all that is left of a delete. */
    private void readTombstone(KafkaRecord record, boolean followsItsDelete) {
        // Under routing by source, a tombstone goes where its delete went, or else to every table.
        boolean lostItsDelete =
                context.isRoutedBySource() ? record.mark() instanceof RecordMark.Elsewhere : !followsItsDelete;
        try {
            KafkaKeys.Key key = rows.keys().of(record);
            KafkaKeys.Shape shape = key.shape();
            if (context.isRoutedBySource() && !ColumnPaths.covers(shape.fit().kafkaKey(), ROUTER_KEY)) {
                if (!lostItsDelete) {
                    return;
                }
                throw new BadValue(
                        "it follows no delete, and any source table may have its key (have Debezium's topic router add "
                                + ROUTER_KEY + " by key.enforce.uniqueness=true)");
            }
            boolean needsLookUp = !shape.fit().onlyInTableKey().isEmpty();
            if (followsItsDelete && (needsLookUp || shape.isBare() || !shape.isTyped())) {
                return;
            }
            if (shape.isBare() && context.hasOtherKafkaKeys()) {
                throw new BadValue("the topic's events have had Kafka keys that differ from their "
                        + layout.key().get(0));
            }
            Optional<Object[]> delete = rows.deleteOf(key, record);
            if (delete.isEmpty()) {
                return;
            }
            if (needsLookUp) {
                lookUpKeys.add(shape.fit().kafkaKey());
            }
            needsStoredRows = true;
            if (!followsItsDelete) {
                earliest = Math.min(
                        earliest,
                        rows.areFlattened() ? record.timestamp() - LogPosition.CLOCK_SLACK_MILLIS : Long.MIN_VALUE);
            }
            emit(needsLookUp ? delete.get() : checked(delete.get()), record);
        } catch (BadValue e) {
            if (e.isTableFault() || lostItsDelete) {
                throw EventRows.unusableTombstone(e);
            }
        }
    }

    private Object[] checked(Object[] row) {
        if (operationPlace >= 0 && ChangeColumns.DELETE.equals(row[operationPlace]) && !rowLayout.removesKey(row)) {
            rowLayout.setRemoval(row, RowLayout.Removal.DELETE);
        }
        check.prepare(row);
        return row;
    }

    private void emit(Object[] row, KafkaRecord record) {
        needsStoredRows = needsStoredRows || rowLayout.hasRemoval(row, RowLayout.Removal.FILTER);
        rows.emit(row, record);
    }
}
