package dev.lakeward.ingest.decode.protobuf;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.TimeConfig;
import dev.lakeward.ingest.decode.common.Decimals;
import dev.lakeward.ingest.decode.common.FineTimes;
import dev.lakeward.ingest.decode.common.StoredType;
import dev.lakeward.ingest.decode.common.TypeMapping;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Times;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Optional;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/**
 * The messages that stand for one value, such as a time or a decimal.
 *
 * @param byConnect whether Confluent's ProtobufConverter wrote the schema. Elsewhere a date may lack its year or its day.
 */
record ProtoLogicalTypes(DecodeConfig config, TypeMapping mapping, boolean byConnect) {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    /** Returns the column for a field of a message type, or nothing if it is an ordinary message. */
    Optional<ProtoColumn> of(FieldDescriptor field, StoredType stored) {
        boolean isRaw = mapping.keepsRaw(stored, new StructType());
        return switch (field.getMessageType().getFullName()) {
            case "google.protobuf.Timestamp" ->
                stored.unit().map(this::count).or(() -> isRaw ? Optional.empty() : Optional.of(timestamp()));
            case "google.type.Date" ->
                Optional.of(new ProtoColumn(DataTypes.DateType, ProtoLogicalTypes::date))
                        .filter(date -> byConnect && !isRaw && stored.allowsRefined(date.type()));
            case "google.type.TimeOfDay" ->
                Optional.of(new ProtoColumn(DataTypes.StringType, ProtoLogicalTypes::timeOfDay))
                        .filter(time -> byConnect && !isRaw && stored.allowsRefined(time.type()));
            case "confluent.type.Decimal" ->
                Optional.of(declaredType(field)
                        .filter(type -> stored.allowsRefined(type))
                        .map(type -> new ProtoColumn(type, value -> fit(decimal(value), type)))
                        .orElseGet(() ->
                                new ProtoColumn(DataTypes.StringType, value -> Decimals.plainText(decimal(value)))));
            default -> Optional.empty();
        };
    }

    /** Debezium uses Connect's timestamp only for columns that have no zone. */
    private ProtoColumn timestamp() {
        FineTimes times = new FineTimes(config.times());
        if (config.isDebezium()) {
            return new ProtoColumn(
                    mapping.wallClockType(), value -> mapping.wallClock(times.micros(instant(value)), config.zone()));
        }
        return new ProtoColumn(DataTypes.TimestampType, value -> times.micros(instant(value)));
    }

    private ProtoColumn count(TimeConfig.Unit unit) {
        FineTimes times = new FineTimes(config.times());
        return new ProtoColumn(DataTypes.LongType, value -> times.count(instant(value), unit));
    }

    private static Instant instant(Object timestamp) {
        long seconds = number(timestamp, 1);
        long nanos = number(timestamp, 2);
        // The specification allows no negative nanos, but hand-written code sends them before 1970, with one meaning.
        if (Math.abs(nanos) >= NANOS_PER_SECOND) {
            throw new BadValue(BadValue.quote(nanos) + " nanos is more than a fraction of a second");
        }
        try {
            return Instant.ofEpochSecond(seconds, nanos);
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadValue(BadValue.quote(seconds) + " seconds is beyond what a timestamp holds");
        }
    }

    private static Object date(Object date) {
        try {
            return Math.toIntExact(LocalDate.of(
                            number(date, 1).intValue(),
                            number(date, 2).intValue(),
                            number(date, 3).intValue())
                    .toEpochDay());
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadValue(
                    BadValue.quote(number(date, 1) + "-" + number(date, 2) + "-" + number(date, 3)) + " is not a date");
        }
    }

    private static Object timeOfDay(Object time) {
        try {
            return Times.timeOfDay(
                    LocalTime.of(
                                    number(time, 1).intValue(),
                                    number(time, 2).intValue(),
                                    number(time, 3).intValue(),
                                    number(time, 4).intValue())
                            .toNanoOfDay(),
                    NANOS_PER_SECOND);
        } catch (DateTimeException e) {
            throw new BadValue("it is not a time of day: " + BadValue.quote(Failure.reason(e)));
        }
    }

    /** Returns the type that the field's parameters declare, if a decimal column can have it. */
    private static Optional<DecimalType> declaredType(FieldDescriptor field) {
        int scale = NumberUtils.toInt(ProtoOptions.parameter(field, "scale").orElse(""), -1);
        int precision =
                NumberUtils.toInt(ProtoOptions.parameter(field, "precision").orElse(""), DecimalType.MAX_PRECISION());
        boolean isStorable = scale >= 0 && precision >= Math.max(1, scale) && precision <= DecimalType.MAX_PRECISION();
        return isStorable ? Optional.of(new DecimalType(precision, scale)) : Optional.empty();
    }

    private static BigDecimal decimal(Object decimal) {
        return Decimals.of(
                ((ByteString) part(decimal, 1)).toByteArray(),
                number(decimal, 3).intValue());
    }

    private static Decimal fit(BigDecimal value, DecimalType type) {
        BigDecimal scaled = value.setScale(type.scale(), RoundingMode.DOWN);
        if (scaled.compareTo(value) != 0 || scaled.precision() > type.precision()) {
            throw new BadValue(BadValue.quote(value) + " has more digits than its own type " + type.catalogString());
        }
        return Decimal.apply(scaled, type.precision(), type.scale());
    }

    private static Long number(Object message, int field) {
        return ((Number) part(message, field)).longValue();
    }

    /** Returns a field by its number. An unknown field could change what the whole value means, so none is dropped. */
    static Object part(Object value, int field) {
        Message message = (Message) value;
        if (!message.getUnknownFields().asMap().isEmpty()) {
            throw new BadValue("it is not a " + message.getDescriptorForType().getFullName() + "; check the schema");
        }
        return message.getField(message.getDescriptorForType().findFieldByNumber(field));
    }
}
