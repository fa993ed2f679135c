package dev.lakeward.ingest.load;

import dev.lakeward.ingest.compat.Jdbc;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.schema.Infinities;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.schema.Times;
import java.io.Serializable;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A column that a database is asked to give as text, because JDBC or Spark would bend it, as by the zone of its JVM.
 *
 * @param isNullable whether the database's column is
 */
record DatabaseText(Kind kind, boolean isNullable) implements Serializable {
    enum Kind {
        DAY,
        WALL_CLOCK,
        /** Its text has an offset, or is in UTC. */
        INSTANT,
        TIME_OF_DAY,
        /** A number with no fixed scale, which Debezium sends as such. */
        NUMBER,
        /** MySQL's binlog has it without spaces. */
        JSON
    }

    /** PostgreSQL's types that neither Spark nor their text gives as Debezium does. */
    private static final Set<String> UNLIKE_CHANGES = Set.of(
            "timetz",
            "hstore",
            "interval",
            "money",
            "varbit",
            "_time",
            "_timetz",
            "_timestamp",
            "_timestamptz",
            "_interval",
            "_bit",
            "_varbit");

    private static final Map<String, Kind> OF_POSTGRESQL =
            Map.of("timestamp", Kind.WALL_CLOCK, "timestamptz", Kind.INSTANT, "time", Kind.TIME_OF_DAY);
    private static final Map<String, Kind> OF_MYSQL = Map.of(
            "date", Kind.DAY,
            "datetime", Kind.WALL_CLOCK,
            "timestamp", Kind.INSTANT,
            "time", Kind.TIME_OF_DAY,
            "json", Kind.JSON);

    private static final Pattern ZERO_DATE = Pattern.compile("0000-|\\d{4}-(00|\\d\\d-00)");

    /** MySQL's TIME may be negative, or longer than a day. */
    private static final Pattern DURATION = Pattern.compile("(-?)(\\d{2,3})(:.*)");

    /** Empty if Spark reads the column right. */
    static Optional<DatabaseText> of(Jdbc.Column column, Database.Vendor vendor) {
        boolean hasNoScale = column.type().equals("numeric") && column.precision() == 0;
        Kind kind =
                switch (vendor) {
                    case POSTGRESQL -> hasNoScale ? Kind.NUMBER : OF_POSTGRESQL.get(column.type());
                    case MYSQL -> OF_MYSQL.get(column.type());
                    case OTHER -> null;
                };
        return Optional.ofNullable(kind).map(found -> new DatabaseText(found, column.isNullable()));
    }

    static boolean isUnlikeChanges(Jdbc.Column column, Database.Vendor vendor) {
        return (vendor == Database.Vendor.POSTGRESQL && UNLIKE_CHANGES.contains(column.type()))
                || (column.type().equals("_numeric") && column.precision() == 0)
                || (column.type().equals("bit") && column.precision() > 1);
    }

    DataType type() {
        return switch (kind) {
            case DAY -> DataTypes.DateType;
            case WALL_CLOCK -> DataTypes.TimestampNTZType;
            case INSTANT -> DataTypes.TimestampType;
            case TIME_OF_DAY, NUMBER, JSON -> DataTypes.StringType;
        };
    }

    /** @throws BadValue if the text is not of this kind */
    @Nullable
    Object parse(UTF8String text) {
        // Debezium sends NULL for MySQL's zero dates, or where that may not be, the epoch.
        if (!Primitives.isText(type()) && ZERO_DATE.matcher(text.toString()).lookingAt()) {
            return isNullable ? null : parse(UTF8String.fromString("1970-01-01"));
        }
        return switch (kind) {
            case DAY -> Times.parseDate(text.toString());
            case WALL_CLOCK -> time(text, () -> DateTimeUtils.stringToTimestampWithoutTimeZone(text, false));
            case INSTANT -> time(text, () -> DateTimeUtils.stringToTimestamp(text, ZoneOffset.UTC));
            case TIME_OF_DAY -> timeOfDay(text.toString());
            case NUMBER -> withoutTrailingZeros(text);

            case JSON -> withoutSpaces(text.toString());
        };
    }

    private static UTF8String timeOfDay(String text) {
        Matcher parts = DURATION.matcher(text);
        if (!parts.matches()) {
            return Times.parseTimeOfDay(text);
        }
        long nanos =
                TimeUnit.HOURS.toNanos(Long.parseLong(parts.group(2))) + Times.parseNanoOfDay("00" + parts.group(3));
        return Times.timeOfDay(parts.group(1).isEmpty() ? nanos : -nanos, TimeUnit.SECONDS.toNanos(1));
    }

    /** Debezium drops them. */
    private static UTF8String withoutTrailingZeros(UTF8String number) {
        return UTF8String.fromString(number.toString().replaceFirst("(\\.\\d*[1-9])0+$|\\.0+$", "$1"));
    }

    /** Texts are matched whole, so that their spaces stay. Parsing would spell numbers anew. */
    private static UTF8String withoutSpaces(String json) {
        return UTF8String.fromString(json.replaceAll("(\"(?:[^\"\\\\]++|\\\\.)*+\")| ", "$1"));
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
