package dev.lakeward.ingest.schema;

import dev.lakeward.ingest.error.Failure;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** Decides a table's columns when records bring other fields or types. */
public final class SchemaEvolution {
    private static final String PARTITION = "lakeward.partition";

    /** Two types that no column can hold. Only the caller knows whose they are. */
    private static final class Conflict extends RuntimeException {
        private final String field;
        private final DataType known;
        private final DataType incoming;

        Conflict(String field, DataType known, DataType incoming) {
            this.field = field;
            this.known = known;
            this.incoming = incoming;
        }
    }

    private SchemaEvolution() {}

    /** Marks a partition column. Such a column never widens, and takes any value whose text is valid for its type. */
    public static StructField asPartition(StructField column) {
        return new StructField(
                column.name(),
                column.dataType(),
                true,
                new MetadataBuilder().putBoolean(PARTITION, true).build());
    }

    static boolean isPartition(StructField column) {
        return column.metadata().contains(PARTITION);
    }

    /** The columns that a table with the {@code stored} ones needs for records of the {@code incoming} schemas. */
    public static StructType evolve(
            StructType stored, List<StructType> incoming, EvolutionPolicy policy, Widening widening) {
        if (policy == EvolutionPolicy.ADD) {
            // Each widening after which the stored files could no longer be read is undone.
            return ColumnPaths.retyped(
                            merge(stored, incoming),
                            stored,
                            (path, merged, column) -> widening.allows(column, merged) ? merged : column)
                    .asNullable();
        }
        for (StructType schema : incoming) {
            // The merge is called only for its check: it refuses the changes of type that no policy accepts.
            merge(stored, List.of(schema));
            if (policy == EvolutionPolicy.MATCH) {
                requireMatch(stored, schema, "", widening);
            }
        }
        return stored;
    }

    /** Every field of all the schemas, in the order in which they appear, at the widest of its types. */
    public static StructType merge(StructType first, List<StructType> others) {
        try {
            return mergeAll(first, others);
        } catch (Conflict e) {
            throw refusal(e.field, e.known, e.incoming);
        }
    }

    /** Like {@link #merge(StructType, List)}, for schemas of which none is a table's. */
    public static StructType mergeVersions(List<StructType> versions) {
        try {
            return mergeAll(new StructType(), versions);
        } catch (Conflict e) {
            throw Failure.fault("field " + e.field + " is " + e.known.catalogString() + " in some records and "
                    + e.incoming.catalogString()
                    + " in others, and one column cannot hold both; " + choice(e)
                    + ", or leave one kind of record out with ingest.event.types");
        }
    }

    private static StructType mergeAll(StructType first, List<StructType> others) {
        StructType merged = first;
        for (StructType other : others) {
            merged = (StructType) merge(merged, other, "", false);
        }
        return merged;
    }

    static Failure refusal(String field, DataType column, DataType incoming) {
        return Failure.fault("field " + field + " is " + column.catalogString() + " in the table and "
                + incoming.catalogString()
                + " in the records, and one column cannot hold both; " + conversion(field, column, incoming)
                + ", give the new type a new field name, or " + rewrite(field, column, incoming));
    }

    private static String rewrite(String field, DataType column, DataType incoming) {
        return new Retyping(ZoneOffset.UTC).converts(column, incoming)
                ? "set ingest.columns.type=" + field + ":" + incoming.catalogString()
                        + " and run alter, which rewrites the column"
                : "build the table again, as reload does";
    }

    private static String choice(Conflict conflict) {
        if (countsTime(conflict.known, conflict.incoming) || countsTime(conflict.incoming, conflict.known)) {
            return unitAdvice(conflict.field);
        }
        return "choose one type with ingest.columns.type=" + conflict.field + ":<type>";
    }

    private static String conversion(String field, DataType column, DataType incoming) {
        if (countsTime(column, incoming)) {
            return unitAdvice(field);
        }
        if (new Retyping(ZoneOffset.UTC).converts(incoming, column)) {
            return "convert the records with ingest.columns.type=" + field + ":" + column.catalogString();
        }
        return "compute the column with ingest.columns.set=" + StringUtils.substringBefore(field, ".")
                + ":<expression>";
    }

    private static boolean countsTime(DataType count, DataType time) {
        return count instanceof LongType && (time instanceof TimestampType || time instanceof TimestampNTZType);
    }

    /** To give a time the type bigint would store it in the unit in which it was sent, beside counts of another. */
    private static String unitAdvice(String field) {
        return "store the times as counts with ingest.time.units=" + field
                + ":nanos (or micros or millis, if the numbers count those)";
    }

    private static DataType merge(DataType column, DataType incoming, String path, boolean viaText) {
        if (column.equals(incoming)) {
            return column;
        }
        if (column instanceof StructType struct && incoming instanceof StructType other) {
            List<StructField> fields = new ArrayList<>(List.of(struct.fields()));
            Map<String, Integer> places = Names.index(struct);
            for (StructField field : other.fields()) {
                Integer place = places.get(Names.fold(field.name()));
                if (place == null) {
                    fields.add(field);
                } else {
                    StructField known = fields.get(place);
                    fields.set(
                            place,
                            retyped(
                                    known,
                                    merge(known.dataType(), field.dataType(), child(path, known), isPartition(known))));
                }
            }
            return new StructType(fields.toArray(StructField[]::new));
        }
        if (column instanceof ArrayType array && incoming instanceof ArrayType other) {
            return new ArrayType(merge(array.elementType(), other.elementType(), path, false), true);
        }
        if (column instanceof MapType map && incoming instanceof MapType other) {
            return new MapType(
                    merge(map.keyType(), other.keyType(), path, true),
                    merge(map.valueType(), other.valueType(), path, false),
                    true);
        }
        if (Primitives.conversion(incoming, column, viaText, ZoneOffset.UTC).isEmpty()) {
            throw new Conflict(path, column, incoming);
        }
        if (!viaText && column instanceof NumericType && incoming instanceof NumericType) {
            return Numbers.wider(column, incoming).orElse(column);
        }
        return column;
    }

    /** The stored columns and fields alone, in the types that they have evolved to. */
    public static StructType withTypesOf(StructType stored, StructType evolved) {
        return ColumnPaths.retyped(stored, evolved, (path, column, wider) -> wider)
                .asNullable();
    }

    private static void requireMatch(DataType column, DataType incoming, String path, Widening widening) {
        if (column instanceof StructType struct && incoming instanceof StructType other) {
            for (StructField field : other.fields()) {
                StructField known = Names.find(struct, field.name())
                        .orElseThrow(() ->
                                mismatch("field " + child(path, field) + " is in the records and not in the table"));
                if (!isPartition(known)) {
                    requireMatch(known.dataType(), field.dataType(), child(path, field), widening);
                }
            }
            for (StructField missing :
                    Names.without(struct, List.of(other.fieldNames())).fields()) {
                throw mismatch("column " + child(path, missing) + " is in the table and not in the records");
            }
        } else if (column instanceof ArrayType array && incoming instanceof ArrayType other) {
            requireMatch(array.elementType(), other.elementType(), path, widening);
        } else if (column instanceof MapType map && incoming instanceof MapType other) {
            requireMatch(map.valueType(), other.valueType(), path, widening);
        } else if (widening != Widening.NONE && !column.equals(incoming)) {
            // A user's own table may have types that no schema can name, such as varchar or tinyint.
            throw mismatch("field " + path + " is " + column.catalogString() + " in the table and "
                    + incoming.catalogString() + " in the records");
        }
    }

    private static Failure mismatch(String difference) {
        return Failure.fault(
                difference
                        + ", which ingest.schema.evolution=MATCH refuses; set it to ADD or IGNORE, or change the table, as alter does for a type");
    }

    private static String child(String path, StructField field) {
        return path.isEmpty() ? field.name() : path + "." + field.name();
    }

    private static StructField retyped(StructField field, DataType type) {
        return new StructField(field.name(), type, true, field.metadata());
    }
}
