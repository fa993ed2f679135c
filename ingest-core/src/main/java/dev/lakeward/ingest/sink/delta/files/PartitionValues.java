package dev.lakeward.ingest.sink.delta.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import java.net.URLEncoder;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.Cast$;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Spells partition values as the log has them. */
public final class PartitionValues {
    private static final DateTimeFormatter INSTANT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT);
    private static final DateTimeFormatter ZONELESS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
    private static final int LONGEST_IN_FOLDER = 100;
    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private PartitionValues() {}

    /** Readers agree on the text of a date or time only in the years 1 to 9999. */
    public static boolean hasText(Object value, DataType type) {
        long day = 0;
        if (type instanceof DateType) {
            day = (Integer) value;
        } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
            day = Math.floorDiv((Long) value, MICROS_PER_DAY);
        }
        return day >= FIRST_DAY && day <= LAST_DAY;
    }

    /** A NULL is empty. */
    static String spell(@Nullable Object value, DataType type) {
        if (value == null) {
            return "";
        }
        if (value instanceof Decimal decimal) {
            return decimal.toJavaBigDecimal().toPlainString();
        }
        return switch (type.typeName()) {
            case "date" -> LocalDate.ofEpochDay((Integer) value).toString();
            case "timestamp" -> INSTANT.format(DateTimeUtils.microsToLocalDateTime((Long) value));
            case "timestamp_ntz" -> ZONELESS.format(DateTimeUtils.microsToLocalDateTime((Long) value));
            default -> value.toString();
        };
    }

    static @Nullable Object parse(String text, DataType type) {
        if (text.isEmpty()) {
            return null;
        }
        if (type instanceof TimestampType && !text.endsWith("Z")) {
            throw Failure.fault(
                    "another engine wrote the partition value " + BadValue.quote(text)
                            + " with no time zone, so nothing tells its instant; write the table again with delta-spark 3.3 or later");
        }
        return requireNonNull(Cast$.MODULE$
                .apply(new Literal(UTF8String.fromString(text), DataTypes.StringType), type, Option.apply("UTC"), true)
                .eval(null));
    }

    /** Readers take values from the log, so a folder's name need only help people, and be safe on every store. */
    static String folder(String column, String value) {
        return escaped(column) + "=" + (value.isEmpty() ? "__HIVE_DEFAULT_PARTITION__" : escaped(value));
    }

    private static String escaped(String text) {
        return StringUtils.left(
                URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("*", "%2A"), LONGEST_IN_FOLDER);
    }
}
