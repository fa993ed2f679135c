package dev.lakeward.ingest.source.debezium.event;

import dev.lakeward.ingest.decode.common.EnvelopeFields;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.schema.Names;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** MongoDB's envelope. It holds each document as JSON text, and only the Kafka key tells which document a delete is of. */
public final class DocumentForm implements EventForm {
    public static final String COLUMN = EnvelopeFields.DOCUMENT;

    private final StructType type;
    private final StructType row;
    private final int before;
    private final int after;
    private final int source;
    private final int operation;
    private final int processedAt;

    DocumentForm(StructType type) {
        this.type = type;
        StructType id = new StructType().add("id", DataTypes.StringType);
        this.row = type.apply("after").dataType() instanceof StructType parsed
                ? Names.concat(id, parsed)
                : id.add(COLUMN, DataTypes.StringType);
        this.before = Names.indexOf(type, "before");
        this.after = type.fieldIndex("after");
        this.source = type.fieldIndex("source");
        this.operation = type.fieldIndex("op");
        this.processedAt = Names.indexOf(type, "ts_ms");
    }

    static boolean matches(StructType type) {
        return List.of(type.fieldNames()).containsAll(List.of("after", "source", "op"))
                && isDocument(type.apply("after").dataType())
                && type.apply("source").dataType() instanceof StructType origin
                && Names.indexOf(origin, "collection") >= 0;
    }

    /** Whether a restated event is an update that does not have its document. */
    static boolean lacksDocument(Object[] event) {
        return Envelope.UPDATE.equals(event[3]) && ((GenericInternalRow) event[1]).isNullAt(1);
    }

    @Override
    public StructType envelope() {
        return new StructType()
                .add("before", row)
                .add("after", row)
                .add(type.fields()[source])
                .add(type.fields()[operation])
                .add("ts_ms", processedAt < 0 ? DataTypes.LongType : type.fields()[processedAt].dataType());
    }

    @Override
    public Object[] restate(Object[] values, KafkaRecord record, @Nullable Object keyId) {
        if (keyId == null) {
            throw new BadValue("it is a change of a MongoDB document, and has no Kafka key with the document's id");
        }
        UTF8String id = UTF8String.fromString(keyId.toString());
        return new Object[] {
            rowOf(id, before < 0 ? null : values[before]),
            rowOf(id, values[after]),
            values[source],
            values[operation],
            processedAt < 0 ? null : values[processedAt]
        };
    }

    private GenericInternalRow rowOf(UTF8String id, @Nullable Object document) {
        Object[] cells = document instanceof GenericInternalRow parsed
                ? ArrayUtils.insert(0, parsed.values(), id)
                : new Object[] {id, document};
        return new GenericInternalRow(Arrays.copyOf(cells, row.size()));
    }

    /** Under {@code ingest.columns.json}, the text has become a struct that starts with the column. */
    private static boolean isDocument(DataType image) {
        return image instanceof StringType
                || (image instanceof StructType parsed && Names.indexOf(parsed, COLUMN) == 0);
    }
}
