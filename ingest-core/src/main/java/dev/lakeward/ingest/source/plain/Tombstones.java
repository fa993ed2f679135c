package dev.lakeward.ingest.source.plain;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeward.ingest.decode.KafkaColumns;
import dev.lakeward.ingest.decode.RecordDecoder;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.SkippedRecord;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.source.KafkaKeys;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.types.StructType;

/** Turns the tombstones of plain rows into rows that delete their keys. One per task. */
final class Tombstones {
    private static final int ALL_COMPARED = 100;

    private final BatchPlan plan;
    private final KafkaKeys keys;
    private final KafkaColumns kafkaColumns;
    private final IdentityHashMap<KafkaKeys.Shape, UnaryOperator<Object[]>> projections = new IdentityHashMap<>();

    private final boolean hasOtherKeys;

    /** The place of the table's only key column; -1 if it has several, so that a lone Kafka key cannot be taken for it. */
    private final int keyColumn;

    private boolean sawOtherKey;
    private long namedKeys;

    Tombstones(RecordDecoder decoder, BatchPlan plan, boolean hasOtherKeys) {
        TableLayout layout = plan.decoded().layout();
        List<String> key = ListUtils.removeAll(layout.key(), List.of(Topics.COLUMN));
        this.keyColumn = key.size() == 1 ? Names.indexOf(layout.columns(), key.get(0)) : -1;
        this.hasOtherKeys = hasOtherKeys;
        this.plan = plan;
        this.keys = new KafkaKeys(decoder, plan.decoded().layout().key(), plan.config());
        this.kafkaColumns = new KafkaColumns(plan.config());
    }

    /** The records that have a value must show that their Kafka key is the table's key. */
    void compareKeys(KafkaRecord record, Object[] row) {
        byte[] bytes = record.key();
        if (keyColumn < 0
                || hasOtherKeys
                || sawOtherKey
                || bytes == null
                || bytes.length == 0
                || Arrays.equals(bytes, String.valueOf(row[keyColumn]).getBytes(UTF_8))) {
            return;
        }
        // A producer that gives its keys a wrong name does so throughout, and parsing them all would cost much.
        boolean isJson = bytes[0] == '{';
        if (isJson && ++namedKeys > ALL_COMPARED && namedKeys % ALL_COMPARED != 0) {
            return;
        }
        try {
            KafkaKeys.Key key = keys.of(record);
            sawOtherKey = key.shape().fit().onlyInTableKey().isEmpty()
                    && !Objects.deepEquals(rowOf(key, record)[keyColumn], row[keyColumn]);
        } catch (BadValue e) {
            // A key that cannot be the table's shows just as well that others, which happen to fit, are not.
            sawOtherKey = !isJson;
        }
    }

    boolean sawOtherKey() {
        return sawOtherKey;
    }

    /** Empty if the table has no columns yet, and so no rows. */
    Optional<Object[]> deleteOf(KafkaRecord record) {
        if (plan.table() == null) {
            return Optional.empty();
        }
        if (plan.decoded().layout().key().isEmpty()) {
            throw new BadValue("it is a tombstone, and a transformer cannot pass deletes on")
                    .asTableFault(
                            "Use ingest.columns.set and .drop in place of the transformer, or keep the row with ingest.tombstones=skip");
        }
        try {
            KafkaKeys.Key key = keys.of(record);
            if (hasOtherKeys) {
                throw new BadValue("the topic's records have had Kafka keys that differ from their "
                        + plan.decoded().layout().key().get(0));
            }
            Object[] row = rowOf(key, record);
            RowLayout.of(plan.decoded().layout().columns()).setRemoval(row, RowLayout.Removal.TOMBSTONE);
            return Optional.of(row);
        } catch (BadValue e) {
            throw new BadValue(
                    "it is a tombstone, and its key does not tell which row to delete (ingest.tombstones=skip keeps all rows): "
                            + e.getMessage());
        }
    }

    private Object[] rowOf(KafkaKeys.Key key, KafkaRecord record) {
        return projections
                .computeIfAbsent(key.shape(), this::projection)
                .apply(kafkaColumns.appendedTo(key.values(), record));
    }

    private UnaryOperator<Object[]> projection(KafkaKeys.Shape shape) {
        List<String> lacking = shape.fit().onlyInTableKey();
        boolean hasSomeTypes = !plan.config().rules().eventTypes().isEmpty()
                || plan.config().origin().isRouted();
        if (!lacking.isEmpty() && hasSomeTypes) {
            // It is the key of another type of event.
            throw new SkippedRecord();
        }
        if (!lacking.isEmpty()) {
            throw new BadValue("it lacks " + String.join(", ", lacking));
        }
        return shape.projection(plan.decoded(), kafkaColumns.appendedTo(new StructType()));
    }
}
