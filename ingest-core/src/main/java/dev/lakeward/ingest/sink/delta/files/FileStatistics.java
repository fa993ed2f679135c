package dev.lakeward.ingest.sink.delta.files;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.file.ColumnSummary;
import dev.lakeward.ingest.sink.file.ParquetFile;
import dev.lakeward.ingest.util.Json;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.collections4.ListUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Writes and reads a file's statistics. Spark answers some queries from them alone, so numbers and dates are exact, and a doubtful
 * bound is left out.
 *
 * @param leading so many of the first fields have statistics
 * @param named the physical names of further columns that have them, with all their fields
 */
record FileStatistics(int leading, Set<String> named) implements Serializable {
    private static final String LOWER = "minValues";
    private static final String UPPER = "maxValues";
    private static final String NULLS = "nullCount";

    /** Other writers cut text at this length, and some in a way that leaves no upper bound. */
    private static final int CUT_BY_OTHERS = 32;

    /** It is long enough for a key, so that a batch can skip the files that lack its keys. */
    private static final int LONGEST_TEXT = 64;

    private static final String HIGHEST_LETTER = Character.toString(Character.MAX_CODE_POINT);
    private static final DateTimeFormatter MILLIS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

    /** The summaries are those of the file's Parquet columns. */
    String describe(ParquetFile.Layout file, long rows, List<ColumnSummary> summaries) {
        ObjectNode stats = Json.MAPPER.createObjectNode().put("numRecords", rows);
        List<ColumnDescriptor> columns = file.types().getColumns();
        int described = 0;
        for (int i = 0; i < columns.size(); i++) {
            List<String> path = List.of(columns.get(i).getPath());
            if (columns.get(i).getMaxRepetitionLevel() == 0 && (described++ < leading || named.contains(path.get(0)))) {
                describe(stats, path, typeAt(file.columns(), path), summaries.get(i));
            }
        }
        return Json.write(stats);
    }

    /**
     * A top-level column's bounds, for the types of keys, offsets and times.
     *
     * @param isOwn whether Lakeward wrote them
     */
    static Optional<RowFiles.Bounds> bounds(String json, String column, DataType type, boolean isOwn) {
        JsonNode stats = Json.read(json, JsonNode.class);
        JsonNode lower = stats.path(LOWER).path(column);
        JsonNode upper = stats.path(UPPER).path(column);
        if (lower.isMissingNode() || lower.isNull() || upper.isMissingNode() || upper.isNull()) {
            return Optional.empty();
        }
        boolean mayHaveNulls = stats.path(NULLS).path(column).asLong(1) != 0;
        if (type instanceof StringType && (isOwn || upper.asText().length() < CUT_BY_OTHERS)) {
            return Optional.of(new RowFiles.Bounds(
                    UTF8String.fromString(lower.asText()), UTF8String.fromString(upper.asText()), mayHaveNulls));
        }
        if (type instanceof LongType) {
            return Optional.of(new RowFiles.Bounds(lower.asLong(), upper.asLong(), mayHaveNulls));
        }
        if (type instanceof IntegerType) {
            return Optional.of(new RowFiles.Bounds(lower.asInt(), upper.asInt(), mayHaveNulls));
        }
        if (isOwn && (type instanceof TimestampType || type instanceof DateType)) {
            return Optional.of(new RowFiles.Bounds(
                    requireNonNull(PartitionValues.parse(lower.asText(), type)),
                    requireNonNull(PartitionValues.parse(upper.asText(), type)),
                    mayHaveNulls));
        }
        return Optional.empty();
    }

    private static void describe(ObjectNode stats, List<String> path, DataType type, ColumnSummary column) {
        Statistics<?> values = column.statistics();
        String name = path.get(path.size() - 1);
        parentOf(stats, NULLS, path).put(name, values.getNumNulls());
        if (!values.hasNonNullValue() || column.nans() > 0) {
            return;
        }
        Optional<Object> lower = bound(values.genericGetMin(), type, /* isUpper= */ false);
        Optional<Object> upper = bound(values.genericGetMax(), type, /* isUpper= */ true);
        if (lower.isPresent() && upper.isPresent()) {
            parentOf(stats, LOWER, path).putPOJO(name, lower.get());
            parentOf(stats, UPPER, path).putPOJO(name, upper.get());
        }
    }

    private static Optional<Object> bound(Object stored, DataType type, boolean isUpper) {
        if (type instanceof DecimalType decimal) {
            return Optional.of(new BigDecimal(new BigInteger(((Binary) stored).getBytesUnsafe()), decimal.scale()));
        }
        if (type instanceof StringType) {
            return textBound((Binary) stored, isUpper);
        }
        if (type instanceof TimestampType || type instanceof TimestampNTZType) {
            return timeBound((Long) stored, type, isUpper);
        }
        if (type instanceof DateType) {
            return Optional.of(stored)
                    .filter(day -> PartitionValues.hasText(day, type))
                    .map(day -> PartitionValues.spell(day, type));
        }
        return Optional.of(stored)
                .filter(value -> value instanceof Number number && Double.isFinite(number.doubleValue()));
    }

    /** Readers take milliseconds, and not all allow for what was cut off. */
    private static Optional<Object> timeBound(long micros, DataType type, boolean isUpper) {
        long rounded = Math.floorDiv(isUpper ? micros + 999 : micros, 1000) * 1000;
        if (!PartitionValues.hasText(rounded, type)) {
            return Optional.empty();
        }
        return Optional.of(MILLIS.format(DateTimeUtils.microsToLocalDateTime(rounded))
                + (type instanceof TimestampType ? "Z" : ""));
    }

    private static Optional<Object> textBound(Binary stored, boolean isUpper) {
        String text = stored.toStringUsingUTF8();
        if (!Binary.fromString(text).equals(stored)) {
            return Optional.empty();
        }
        if (text.codePointCount(0, text.length()) <= LONGEST_TEXT) {
            return Optional.of(text);
        }
        int cut = text.offsetByCodePoints(0, LONGEST_TEXT);
        if (!isUpper) {
            return Optional.of(text.substring(0, cut));
        }
        return text.startsWith(HIGHEST_LETTER, cut)
                ? Optional.empty()
                : Optional.of(text.substring(0, cut) + HIGHEST_LETTER);
    }

    private static ObjectNode parentOf(ObjectNode stats, String kind, List<String> path) {
        ObjectNode parent = stats;
        for (String name : ListUtils.union(List.of(kind), path.subList(0, path.size() - 1))) {
            parent = parent.get(name) instanceof ObjectNode found ? found : parent.putObject(name);
        }
        return parent;
    }

    private static DataType typeAt(StructType columns, List<String> path) {
        DataType type = columns;
        for (String name : path) {
            type = ((StructType) type).apply(name).dataType();
        }
        return type;
    }
}
