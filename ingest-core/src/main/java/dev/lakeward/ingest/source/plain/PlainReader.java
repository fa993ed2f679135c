package dev.lakeward.ingest.source.plain;

import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.decode.KafkaColumns;
import dev.lakeward.ingest.decode.RecordDecoder;
import dev.lakeward.ingest.decode.common.WriterSchema;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.SkippedRecord;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.plan.RowProjector;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.source.KeyReport;
import dev.lakeward.ingest.source.RecordReader;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.ingest.util.Log;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns a plain record into its row, or into a delete of its key. One per task. */
final class PlainReader implements RecordReader {
    private final RecordDecoder decoder;
    private final RowProjector projector;
    private final RowLayout rowLayout;
    private final KafkaColumns kafkaColumns;
    private final Consumer<Object[]> out;
    private final IdentityHashMap<WriterSchema, UnaryOperator<Object[]>> projections = new IdentityHashMap<>();
    private final Function<WriterSchema, UnaryOperator<Object[]>> projectionOf;

    /** Null unless tombstones delete rows. */
    private final @Nullable Tombstones tombstones;

    private final int[] key;

    /** Whether the table stores when each change was made. */
    private final boolean needsTimes;

    /** The place of the ordering field if that tells this time, and else -1. */
    private final int timePlace;

    private long earliest = Long.MAX_VALUE;

    PlainReader(
            RecordDecoder decoder,
            BatchPlan plan,
            List<String> ordering,
            boolean hasOtherKafkaKeys,
            Consumer<Object[]> out) {
        this.decoder = decoder;
        this.projector = plan.decoded();
        this.rowLayout = RowLayout.of(projector.layout().columns());
        this.kafkaColumns = new KafkaColumns(plan.config());
        this.out = out;
        Defaults defaults = plan.defaults();
        this.projectionOf = schema -> projector.from(plan.flattener().fields(schema.type()), defaults);
        this.tombstones = plan.config().rules().tombstones() == RowRules.Tombstones.DELETE
                ? new Tombstones(decoder, plan, hasOtherKafkaKeys)
                : null;
        this.key = Arrays.stream(projector.layout().places(projector.layout().key()))
                .filter(place -> place >= 0)
                .toArray();
        StructType columns = projector.layout().columns();
        int ranked = ordering.isEmpty() ? -1 : Names.indexOf(columns, ordering.get(0));
        this.needsTimes = VersionColumns.areIn(columns);
        this.timePlace = ranked >= 0 && RowSequencer.isTime(columns.fields()[ranked].dataType()) ? ranked : -1;
    }

    @Override
    public boolean read(KafkaRecord record) {
        if (!decoder.hasValue(record)) {
            if (tombstones != null && record.key() != null) {
                tombstones.deleteOf(record).ifPresent(row -> emit(asDelete(row), record));
            }
            return false;
        }
        RecordDecoder.Decoded value = decoder.value(record);
        Object[] row = projections
                .computeIfAbsent(value.schema(), projectionOf)
                .apply(kafkaColumns.appendedTo(value.values(), record));
        if (rowLayout.removesKey(row)) {
            emit(asDelete(row), record);
            return true;
        }
        projector.check().prepare(row);
        if (tombstones != null) {
            tombstones.compareKeys(record, row);
        }
        emit(row, record);
        return true;
    }

    @Override
    public String report() {
        return Json.write(new KeyReport(earliest, tombstones != null && tombstones.sawOtherKey()));
    }

    /** A row that only removes its key need not be one that the table could store, and without a key it removes nothing. */
    private Object[] asDelete(Object[] row) {
        if (Arrays.stream(key).allMatch(place -> row[place] == null) && key.length > 0) {
            throw new SkippedRecord();
        }
        try {
            projector.check().prepare(row);
        } catch (BadValue e) {
            Log.trace("a delete", e);
        }
        return row;
    }

    private void emit(Object[] row, KafkaRecord record) {
        if (needsTimes) {
            requireTime(row, record);
        }
        rowLayout.setKafkaTime(row, record.timestamp());
        earliest = Math.min(earliest, record.timestamp());
        rowLayout.setOrigin(row, record.partition(), record.offset());
        out.accept(row);
    }

    private void requireTime(Object[] row, KafkaRecord record) {
        if (timePlace >= 0 && row[timePlace] == null && !rowLayout.removesKey(row)) {
            throw new BadValue("it is null, so nothing tells when the change was made")
                    .in(projector.layout().columns().fields()[timePlace].name());
        }
        if ((timePlace < 0 || row[timePlace] == null) && record.timestampMicros() == null) {
            throw new BadValue("it has no Kafka timestamp, so nothing tells when the change was made");
        }
    }
}
