package dev.lakeward.ingest.sink.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.metastore.Metastore;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.file.FileFormat;
import dev.lakeward.ingest.sink.file.OrcTimes;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.Range;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Refuses the values that a Hive table would not give back as they are. */
final class HiveRowCheck implements RowCheck {
    private static final UTF8String NULL_PARTITION = UTF8String.fromString(Metastore.NULL_PARTITION);
    private static final UTF8String NUL = UTF8String.fromString("\0");
    private static final int LONGEST_FOLDER = 255;

    /** ORC keeps dates in the calendar that went from 4 to 15 October 1582. */
    private static final Range<Long> SKIPPED_DAYS = Range.between(
            LocalDate.of(1582, 10, 5).toEpochDay(), LocalDate.of(1582, 10, 14).toEpochDay());

    private final StructField[] columns;
    private final int[] textPartitions;
    private final int[] orcTimes;
    private final boolean emptyIsNull;

    HiveRowCheck(TableLayout layout, FileFormat format, boolean emptyIsNull) {
        this.columns = layout.columns().fields();
        this.emptyIsNull = emptyIsNull;
        this.textPartitions = Arrays.stream(layout.places(layout.partitionColumns()))
                .filter(place -> Primitives.isText(columns[place].dataType()))
                .toArray();
        this.orcTimes = Arrays.stream(layout.places(List.of(layout.dataColumns().fieldNames())))
                .filter(place -> format == FileFormat.ORC
                        && columns[place]
                                .dataType()
                                .existsRecursively(type -> type instanceof TimestampType || type instanceof DateType))
                .toArray();
    }

    @Override
    public void prepare(Object[] row) {
        for (int place : textPartitions) {
            if (row[place] instanceof UTF8String text) {
                if (text.numBytes() == 0 || text.equals(NULL_PARTITION)) {
                    if (!emptyIsNull) {
                        throw new BadValue("Hive reads the partition value " + BadValue.quote(text)
                                        + " back as NULL (ingest.partition.empty.as.null=true accepts that)")
                                .in(columns[place].name());
                    }
                    row[place] = null;
                } else if (text.contains(NUL) || isTooLong(columns[place].name(), text)) {
                    throw new BadValue(
                                    BadValue.quote(text) + " cannot name a partition's folder: it has a NUL, or passes "
                                            + LONGEST_FOLDER + " bytes")
                            .in(columns[place].name());
                }
            }
        }
        for (int place : orcTimes) {
            checkTimes(row[place], columns[place].dataType(), columns[place].name());
        }
    }

    private static boolean isTooLong(String column, UTF8String value) {
        return column.length() + 1 + 3 * value.numBytes() > LONGEST_FOLDER
                && (column + "=" + PartitionFolders.escape(value.toString())).getBytes(UTF_8).length > LONGEST_FOLDER;
    }

    /** ORC gives times in the last second of 1969 back one second late, and the skipped days as 15 October. */
    private static void checkTimes(@Nullable Object value, DataType type, String column) {
        if (value instanceof Long micros
                && type instanceof TimestampType
                && micros < 0
                && (micros >= -999_000
                        || OrcTimes.isTooEarly(micros)
                        || SKIPPED_DAYS.contains(Math.floorDiv(micros, TimeUnit.DAYS.toMicros(1))))) {
            throw new BadValue("ORC cannot store " + BadValue.quote(DateTimeUtils.microsToInstant(micros))
                            + " exactly; Parquet can")
                    .in(column);
        } else if (value instanceof Integer day
                && type instanceof DateType
                && day < 0
                && (SKIPPED_DAYS.contains((long) day) || OrcTimes.isTooEarlyDate(day))) {
            throw new BadValue("ORC cannot store " + BadValue.quote(LocalDate.ofEpochDay(day)) + "; Parquet can")
                    .in(column);
        } else if (value != null && type instanceof StructType struct) {
            Object[] cells = SchemaConverter.cells(value, struct);
            for (int i = 0; i < cells.length; i++) {
                checkTimes(cells[i], struct.fields()[i].dataType(), column);
            }
        } else if (value instanceof ArrayData array) {
            DataType element = ((ArrayType) type).elementType();
            for (int i = 0; i < array.numElements(); i++) {
                checkTimes(array.isNullAt(i) ? null : array.get(i, element), element, column);
            }
        } else if (value instanceof MapData map) {
            checkTimes(map.keyArray(), new ArrayType(((MapType) type).keyType(), true), column);
            checkTimes(map.valueArray(), new ArrayType(((MapType) type).valueType(), true), column);
        }
    }
}
