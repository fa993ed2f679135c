package dev.lakeward.ingest.schema;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.error.BadValue;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.unsafe.types.UTF8String;

/** Dates and times, as Spark counts them: days and microseconds since 1970. */
public final class Times {
    private static final DateTimeFormatter WALL_CLOCK = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 6, true)
            .toFormatter(Locale.ROOT);

    private Times() {}

    public static long micros(long millis) {
        if (Math.abs(millis / 1000) >= Long.MAX_VALUE / 1_000_000) {
            throw new BadValue("the time " + BadValue.quote(millis) + " ms is beyond what a timestamp holds");
        }
        return millis * 1000;
    }

    /** The instant at which clocks in the zone first showed this time. An infinity is the same in every zone. */
    public static long fromWallClock(long micros, ZoneId zone) {
        if (Infinities.isInfinite(micros) || zone.normalized().equals(ZoneOffset.UTC)) {
            return micros;
        }
        return micros(inZone(DateTimeUtils.microsToLocalDateTime(micros), zone));
    }

    /** The time that clocks in the zone showed at this instant. */
    static long toWallClock(long micros, ZoneId zone) {
        if (Infinities.isInfinite(micros)) {
            return micros;
        }
        return DateTimeUtils.localDateTimeToMicros(
                LocalDateTime.ofInstant(DateTimeUtils.microsToInstant(micros), zone));
    }

    /** Reads a date. It may have a time only if that adds nothing: midnight, in UTC or in no zone. */
    public static int parseDate(String text) {
        try {
            IsoText.Parsed parsed = IsoText.dateTime(text);
            boolean hasOffset = parsed.zone() != null && !ZoneOffset.UTC.equals(parsed.zone());
            if (hasOffset || !parsed.clock().toLocalTime().equals(LocalTime.MIDNIGHT)) {
                throw new DateTimeException(text);
            }
            return Math.toIntExact(parsed.clock().toLocalDate().toEpochDay());
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadValue(BadValue.quote(text) + " is not a date such as 2024-03-01");
        }
    }

    public static long parseTimestamp(String text, ZoneId zone) {
        return micros(parseInstant(text, zone));
    }

    /** Reads a time as {@link IsoText} does. One that has no offset or zone of its own is in this zone. */
    public static Instant parseInstant(String text, ZoneId zone) {
        try {
            IsoText.Parsed parsed = IsoText.dateTime(text);
            return inZone(parsed.clock(), requireNonNullElse(parsed.zone(), zone));
        } catch (DateTimeException e) {
            throw new BadValue(BadValue.quote(text) + " is not a time such as 2024-03-01T12:00:00Z");
        }
    }

    public static long micros(Instant instant) {
        if (!instant.truncatedTo(ChronoUnit.MICROS).equals(instant)) {
            throw new BadValue(
                    BadValue.quote(instant)
                            + " is finer than the microseconds of a timestamp column (to cut off the further digits, make the column by ingest.columns.set=<column>:to_timestamp(<column>), and not by ingest.columns.type)");
        }
        try {
            return DateTimeUtils.instantToMicros(instant);
        } catch (ArithmeticException e) {
            throw new BadValue(BadValue.quote(instant) + " is beyond what a timestamp holds");
        }
    }

    public static String wallClock(long micros, ZoneId zone) {
        return WALL_CLOCK.format(DateTimeUtils.microsToInstant(micros).atZone(zone));
    }

    /**
     * Formats a time of day as {@code HH:mm:ss.ffffff}. It may be negative or longer than a day, as MySQL's TIME may
     * be.
     */
    public static UTF8String timeOfDay(long count, long perSecond) {
        long seconds = Math.abs(count / perSecond);
        long nanos = Math.abs(count % perSecond) * (1_000_000_000 / perSecond);
        String fraction = nanos % 1000 == 0 ? padded(nanos / 1000, 6) : padded(nanos, 9);
        return UTF8String.fromString((count < 0 ? "-" : "") + padded(seconds / 3600, 2) + ":"
                + padded(seconds / 60 % 60, 2) + ":" + padded(seconds % 60, 2) + "." + fraction);
    }

    public static UTF8String parseTimeOfDay(String text) {
        return timeOfDay(parseNanoOfDay(text), 1_000_000_000);
    }

    public static long parseNanoOfDay(String text) {
        try {
            return IsoText.timeOfDay(text);
        } catch (DateTimeException e) {
            throw new BadValue(BadValue.quote(text) + " is not a time of day such as 12:00:00");
        }
    }

    private static String padded(long number, int digits) {
        return StringUtils.leftPad(Long.toString(number), digits, '0');
    }

    private static Instant inZone(LocalDateTime time, ZoneId zone) {
        if (zone.getRules().getValidOffsets(time).isEmpty()) {
            throw new BadValue(BadValue.quote(time) + " never happened in " + zone
                    + ", whose clocks skipped it; check ingest.timezone");
        }
        return time.atZone(zone).toInstant();
    }
}
