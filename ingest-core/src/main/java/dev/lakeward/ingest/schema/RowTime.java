package dev.lakeward.ingest.schema;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.error.Failure;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Reads the column that tells a row's age, as epoch microseconds. A date counts as its last moment, so that no row goes early. */
public record RowTime(StructField column, ZoneId zone) implements Serializable {
    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
    private static final Pattern DATE_AND_TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d.*");

    /**
     * Finds the column of this name.
     *
     * @throws Failure unless the columns have this one, and it can tell a time
     */
    public static RowTime of(StructType columns, String name, ZoneId zone) {
        StructField column = Names.find(columns, name)
                .orElseThrow(() ->
                        Failure.fault("ingest.retention.time names " + name + ", which is not among the columns ("
                                + StringUtils.abbreviate(String.join(", ", columns.fieldNames()), 400)
                                + "); correct the name"));
        DataType type = column.dataType();
        if (!(type instanceof TimestampType
                || type instanceof TimestampNTZType
                || type instanceof DateType
                || Primitives.isText(type))) {
            throw Failure.fault("ingest.retention.time names " + name + ", which is " + type.catalogString()
                    + " and tells no time; compute a timestamp by ingest.columns.set, as in at:timestamp_millis(" + name
                    + "), and name that");
        }
        return new RowTime(Names.field(column.name(), CharVarcharUtils.replaceCharVarcharWithString(type)), zone);
    }

    /** The greatest long for a value that tells no time, since such a row never gets old. */
    public long of(@Nullable Object value) {
        if (value instanceof Long micros) {
            return column.dataType() instanceof TimestampType ? micros : latestOf(micros);
        }
        if (value instanceof Integer day) {
            return latestOf(TimeUnit.DAYS.toMicros(day + 1L) - 1);
        }
        if (!(value instanceof UTF8String text)) {
            return Long.MAX_VALUE;
        }
        if (DATE.matcher(text.toString()).matches()) {
            return of(DateTimeUtils.stringToDate(text).getOrElse(() -> null));
        }
        Long micros = DATE_AND_TIME.matcher(text.toString()).matches()
                ? DateTimeUtils.stringToTimestamp(text, zone).getOrElse(() -> null)
                : null;
        return requireNonNullElse(micros, Long.MAX_VALUE);
    }

    public long of(InternalRow row, int place) {
        return of(row.isNullAt(place) ? null : row.get(place, column.dataType()));
    }

    /** A clock shows some times twice, and some never. */
    private long latestOf(long wallClock) {
        return Infinities.isInfinite(wallClock)
                ? wallClock
                : DateTimeUtils.instantToMicros(DateTimeUtils.microsToLocalDateTime(wallClock)
                        .atZone(zone)
                        .withLaterOffsetAtOverlap()
                        .toInstant());
    }
}
