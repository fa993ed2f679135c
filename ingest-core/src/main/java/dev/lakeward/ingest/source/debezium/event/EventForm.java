package dev.lakeward.ingest.source.debezium.event;

import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.schema.Defaults;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A form in which Debezium's events reach a topic. Each form is restated as the envelope of the relational connectors. */
interface EventForm {
    /** The form of records of this type; empty if they are no changes of a table. */
    static Optional<EventForm> of(StructType type) {
        if (DocumentForm.matches(type)) {
            return Optional.of(new DocumentForm(type));
        }
        if (Envelope.matches(type)) {
            return Optional.of(new Relational(type));
        }
        return FlattenedForm.matches(type) ? Optional.of(new FlattenedForm(type)) : Optional.empty();
    }

    /** The type of the restated events. It has before, after, source and op. */
    StructType envelope();

    /**
     * Restates one record's values.
     *
     * @param keyId the field {@code id} of the Kafka key, if it has one
     */
    Object[] restate(Object[] values, KafkaRecord record, @Nullable Object keyId);

    /** The defaults of the source table's columns, out of those of the record's schema. */
    default Defaults rowDefaults(Defaults schema) {
        return schema.inside("after");
    }

    /** The envelope itself. */
    record Relational(StructType envelope) implements EventForm {
        @Override
        public Object[] restate(Object[] values, KafkaRecord record, @Nullable Object keyId) {
            return values;
        }
    }
}
