package dev.lakeward.ingest.load;

import dev.lakeward.ingest.compat.Jdbc;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.schema.Infinities;
import dev.lakeward.ingest.schema.Times;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;

/** The kinds of column that a database is asked to give as text, because JDBC would bend them, as by the zone of its JVM. */
enum DatabaseText {
    WALL_CLOCK,
    /** Its text has an offset, or is in UTC. */
    INSTANT,
    TIME_OF_DAY,
    /** A number with no fixed scale, which Debezium sends as such. */
    NUMBER;

    /** PostgreSQL's types that neither Spark nor their text gives as Debezium does. */
    private static final Set<String> UNLIKE_CHANGES = Set.of(
            "timetz", "hstore", "interval", "money", "_time", "_timetz", "_timestamp", "_timestamptz", "_interval");

    /** Empty if Spark reads the column right. */
    static Optional<DatabaseText> of(Jdbc.Column column, Database.Vendor vendor) {
        if (vendor == Database.Vendor.OTHER) {
            return Optional.empty();
        }
        return switch (column.type()) {
            case "timestamp" -> Optional.of(vendor == Database.Vendor.MYSQL ? INSTANT : WALL_CLOCK);
            case "datetime" -> Optional.of(WALL_CLOCK);
            case "timestamptz" -> Optional.of(INSTANT);
            case "time" -> Optional.of(TIME_OF_DAY);
            case "numeric" -> Optional.of(NUMBER).filter(unused -> column.precision() == 0);
            default -> Optional.empty();
        };
    }

    static boolean isUnlikeChanges(Jdbc.Column column) {
        return UNLIKE_CHANGES.contains(column.type()) || (column.type().equals("_numeric") && column.precision() == 0);
    }

    DataType type() {
        return switch (this) {
            case WALL_CLOCK -> DataTypes.TimestampNTZType;
            case INSTANT -> DataTypes.TimestampType;
            case TIME_OF_DAY, NUMBER -> DataTypes.StringType;
        };
    }

    /** @throws BadValue if the text is not of this kind */
    Object parse(UTF8String text) {
        return switch (this) {
            case WALL_CLOCK -> time(text, () -> DateTimeUtils.stringToTimestampWithoutTimeZone(text, false));
            case INSTANT -> time(text, () -> DateTimeUtils.stringToTimestamp(text, ZoneOffset.UTC));
            case TIME_OF_DAY -> Times.parseTimeOfDay(text.toString());
            case NUMBER -> withoutTrailingZeros(text);
        };
    }

    /** Debezium drops them. */
    private static UTF8String withoutTrailingZeros(UTF8String number) {
        return UTF8String.fromString(number.toString().replaceFirst("(\\.\\d*[1-9])0+$|\\.0+$", "$1"));
    }

    private static Object time(UTF8String text, Supplier<scala.Option<Object>> parser) {
        OptionalLong infinity = Infinities.parseTime(text.toString());
        if (infinity.isPresent()) {
            return infinity.getAsLong();
        }
        scala.Option<Object> micros = parser.get();
        if (micros.isEmpty()) {
            throw new BadValue(BadValue.quote(text) + " is not a date and time");
        }
        return micros.get();
    }
}
