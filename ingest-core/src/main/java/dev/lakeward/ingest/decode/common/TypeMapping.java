package dev.lakeward.ingest.decode.common;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TimeConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaText;
import dev.lakeward.ingest.schema.Times;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What one table asks of the types and names that its records are decoded to.
 *
 * @param zonelessTimestamps whether a time with no zone keeps its wall clock, as a {@code timestamp_ntz}
 * @param target what the fields go to
 * @param mayHavePlainTimes whether release 0.1.0 or another tool may have made the table, with a JSON Schema's times as bare counts
 * @param stored the columns that the table has
 * @param rescues whether a record has had a key that its JSON Schema permits and does not list
 * @param parsedColumns what has been inferred for the columns of {@code ingest.columns.json}; null if there are none
 */
public record TypeMapping(
        RawTypes rawTypes,
        boolean zonelessTimestamps,
        Target target,
        boolean mayHavePlainTimes,
        StructType stored,
        AvroAliases aliases,
        NameClashes clashes,
        boolean rescues,
        @Nullable SchemaText parsedColumns)
        implements Serializable {
    /** Where Debezium's and Protobuf's dates and times stay the numbers and text that were sent. */
    public enum RawTypes {
        NEVER,
        IN_NEW_COLUMNS,
        ALWAYS
    }

    public enum Target {
        COLUMNS,
        /** The stored columns say nothing about the fields. */
        TRANSFORMER,
        /** The transformer of a table that an earlier release or another tool began, which was written for the plain types. */
        EARLIER_TRANSFORMER
    }

    public static final TypeMapping DEFAULT = of(RawTypes.NEVER, false, Target.COLUMNS);

    public static TypeMapping of(RawTypes rawTypes, boolean zonelessTimestamps, Target target) {
        if (rawTypes == RawTypes.IN_NEW_COLUMNS && target == Target.EARLIER_TRANSFORMER) {
            throw Failure.fault(
                    "ingest.raw.types=true would give the table's transformer numbers where it has so far had dates and times, which could change its results."
                            + " Remove the setting, or give it an empty value in the table's file; ingest.columns.type keeps single fields as they were sent");
        }
        return new TypeMapping(
                rawTypes,
                zonelessTimestamps,
                target,
                true,
                new StructType(),
                AvroAliases.NONE,
                NameClashes.NONE,
                false,
                null);
    }

    public boolean feedsTransformer() {
        return target != Target.COLUMNS;
    }

    /** Returns the mapping for a table that has had its times as timestamps from the start, except for those in nanoseconds. */
    public TypeMapping withoutPlainTimes() {
        return new TypeMapping(
                rawTypes, zonelessTimestamps, target, false, stored, aliases, clashes, rescues, parsedColumns);
    }

    /** Returns the mapping for a table that has these columns, and whose topic has these schemas, oldest first. */
    public TypeMapping following(StructType columns, List<SchemaText> schemas) {
        return new TypeMapping(
                rawTypes,
                zonelessTimestamps,
                target,
                mayHavePlainTimes,
                columns,
                AvroAliases.of(schemas),
                NameClashes.of(schemas),
                rescues,
                parsedColumns);
    }

    /** Returns the mapping by which each JSON Schema has a column for the keys that it does not list. */
    public TypeMapping rescuing() {
        return new TypeMapping(
                rawTypes, zonelessTimestamps, target, mayHavePlainTimes, stored, aliases, clashes, true, parsedColumns);
    }

    public TypeMapping withParsedColumns(SchemaText inferred) {
        return new TypeMapping(
                rawTypes, zonelessTimestamps, target, mayHavePlainTimes, stored, aliases, clashes, rescues, inferred);
    }

    /** The stored columns as a record's top level sees them. Debezium has them inside its two images of the row. */
    public StoredType root(DecodeConfig config) {
        RowRules rules = config.rules();
        // A column that is converted, computed or parsed says nothing about its field.
        StructType known = ColumnPaths.without(
                stored,
                Stream.of(
                                rules.types().keySet(),
                                rules.columns().set().keySet(),
                                rules.columns().json())
                        .flatMap(Collection::stream)
                        .toList());
        // A schema is read before its fields are renamed.
        Map<String, DataType> types = new HashMap<>(rules.types());
        for (Map.Entry<String, String> rename : rules.columns().renames().entrySet()) {
            Optional<StructField> column = Names.find(known, rename.getValue());
            if (column.isPresent() && Names.indexOf(known, rename.getKey()) < 0) {
                known = known.add(rename.getKey(), column.get().dataType());
            }
            Optional.ofNullable(types.get(rename.getValue())).ifPresent(type -> types.put(rename.getKey(), type));
        }
        Map<String, TimeConfig.Unit> units = config.times().units();
        if (config.isDebezium()) {
            known = known.add("before", known).add("after", known);
            types.putAll(inImages(types));
            units = new HashMap<>(units);
            units.putAll(inImages(units));
        }
        return new StoredType(feedsTransformer() ? null : known, types, units, target == Target.EARLIER_TRANSFORMER);
    }

    private static <T> Map<String, T> inImages(Map<String, T> byPath) {
        Map<String, T> all = new HashMap<>();
        byPath.forEach((path, value) -> {
            all.put("before." + path, value);
            all.put("after." + path, value);
        });
        return all;
    }

    /** Whether a field stays as it was sent, in which case it has the type {@code raw}. */
    public boolean keepsRaw(StoredType column, DataType raw) {
        if (rawTypes == RawTypes.ALWAYS || column.isChosenAs(raw)) {
            return true;
        }
        return rawTypes == RawTypes.IN_NEW_COLUMNS && column.takes(raw);
    }

    public DataType wallClockType() {
        return zonelessTimestamps ? DataTypes.TimestampNTZType : DataTypes.TimestampType;
    }

    /** Returns the value that a time with no zone has in a column of {@link #wallClockType}. */
    public long wallClock(long micros, ZoneId zone) {
        return zonelessTimestamps ? micros : Times.fromWallClock(micros, zone);
    }
}
