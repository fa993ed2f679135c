package dev.lakeward.ingest.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.RouteRule;
import dev.lakeward.ingest.decode.common.UnknownSchema;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.row.KafkaRecord;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds where each record goes. One per task.
 *
 * <p>Each table reads at its own pace, so all must come to the same answer whenever they ask. A record that can never be read
 * therefore goes to the home table, which finds it bad. One that could be read later, such as once the registry has its schema, is
 * bad in every table, so that none passes it without a trace.
 */
final class RouteReader {
    private static final String CREATE = "c";
    private static final String DELETE = "d";

    private final RouteSpec spec;
    private final DecodeConfig config;
    private final RecordFields fields;
    private final @Nullable List<String> field;
    private final @Nullable String header;
    private final @Nullable Function<Function<List<String>, Cell>, Cell> sql;
    private final @Nullable Function<Function<List<String>, Cell>, Cell> eventTime;

    /** Null unless source tables with the same keys are told apart. */
    private final @Nullable RecentDeletes deletes;

    RouteReader(RouteSpec spec) {
        boolean needsDeletes = spec.appliesChanges() && spec.rule().readsSource();
        this.deletes = needsDeletes ? new RecentDeletes(spec.kafka(), spec.topics()) : null;
        this.spec = spec;
        this.config = spec.known().config();
        this.fields = new RecordFields(spec);
        this.field = spec.rule().field().isPresent() ? spec.rule().paths().get(0) : null;
        this.header = spec.rule().header().orElse(null);
        this.sql = spec.sql() == null ? null : spec.sql().evaluator();
        this.eventTime = spec.eventTime() == null ? null : spec.eventTime().evaluator();
    }

    /**
     * Reads the record.
     *
     * @throws UnknownSchema where the driver must look its schema up first
     * @throws RecordSql.Unresolved where the driver must resolve the SQL first
     */
    Destination read(KafkaRecord record) {
        fields.turnTo(record);
        try {
            Destination own = destination(valueOf(record));
            if (deletes == null) {
                return own;
            }
            if (!fields.isTombstone()) {
                deletes.note(record, DELETE.equals(fields.operation()), own);
                return own;
            }
            Optional<Destination> ofDelete = deletes.of(record, this::readEarlier);
            fields.turnTo(record);
            // A delete that went to all tables has done its work there.
            return ofDelete.map(found -> found.isForAll() ? Destination.HOME : found)
                    .orElse(own);
        } catch (UnknownSchema e) {
            String problem = spec.unusable().get(e.ref());
            if (problem == null) {
                throw e;
            }
            return Destination.unknown(problem);
        } catch (BadValue e) {
            boolean isTooLarge = record.value() != null && record.value().length > config.maxRecordSize();
            boolean needsConfiguredSchema =
                    !config.framed() && config.source() != DecodeConfig.Source.JSON && !config.isDebezium();
            return isTooLarge || needsConfiguredSchema
                    ? Destination.unknown(e.withoutValues().getMessage())
                    : Destination.HOME;
        }
    }

    /** The time of the record that was just read, in epoch microseconds. It throws as {@link #read} does. */
    @Nullable
    Long timeOf(KafkaRecord record) {
        if (eventTime == null) {
            return record.timestampMicros();
        }
        try {
            return (Long) eventTime.apply(this::orNull).value();
        } catch (UnknownSchema e) {
            if (!spec.unusable().containsKey(e.ref())) {
                throw e;
            }
            return null;
        } catch (BadValue e) {
            return null;
        }
    }

    private void readEarlier(KafkaRecord record) {
        fields.turnTo(record);
        if (!fields.isTombstone()) {
            read(record);
        }
    }

    private Destination destination(@Nullable String value) {
        if (fields.isTombstone()) {
            return new Destination(value, value == null || spec.rowsMove(), null);
        }
        if (!config.isDebezium()) {
            return new Destination(value, false, null);
        }
        if (fields.hasReadPlaceholder()) {
            return Destination.unknown(
                    "ingest.route.by reads a large (TOAST) value that this update left out (set REPLICA IDENTITY FULL on the source table)");
        }
        String operation = fields.operation();
        if (spec.rowsMove() && spec.appliesChanges() && DELETE.equals(operation)) {
            // PostgreSQL fills the other columns of a delete with zeros, which must not make a table.
            return new Destination(null, true, null);
        }
        return new Destination(value, !CREATE.equals(operation) && (value == null || spec.rowsMove()), null);
    }

    private @Nullable String valueOf(KafkaRecord record) {
        Cell cell = null;
        if (sql != null) {
            cell = fields.isTombstone() && !spec.readsOnlyKafkaColumns() ? Cell.NULL : sql.apply(this::orNull);
        } else if (field != null) {
            cell = fields.find(field);
        }
        String value;
        if (cell != null) {
            value = cell.text(config.zone());
        } else {
            byte[] bytes = record.lastHeader(requireNonNull(header));
            value = bytes == null ? null : new String(bytes, UTF_8);
        }
        return StringUtils.isEmpty(value) || value.length() > RouteRule.LONGEST_NAME ? null : value;
    }

    private Cell orNull(List<String> path) {
        return requireNonNullElse(fields.find(path), Cell.NULL);
    }
}
