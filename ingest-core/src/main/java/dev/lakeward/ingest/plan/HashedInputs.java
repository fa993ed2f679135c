package dev.lakeward.ingest.plan;

import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Stops a table once a field that a rule hashes comes in a type that gives the same value another hash. A key would then have two rows,
 * and any other column would no longer join with its stored values.
 */
final class HashedInputs {
    private static final String PREFIX = "hashed ";
    private static final Pattern OF_BITS = Pattern.compile("(?i)xxhash64|hash");
    private static final Pattern ANY_HASH = Pattern.compile("(?i)\\b(xxhash64|hash|sha[12]?|md5|crc32)\\s*\\(");

    private HashedInputs() {}

    /**
     * Returns what the table must store of these types.
     *
     * @param rules the SQL of each computed column
     * @param inputs the fields that it reads, as far as the records have shown them
     * @param before what the table has stored
     */
    static Map<String, String> requireSameTypes(
            Map<String, String> rules, StructType inputs, Map<String, String> before) {
        Map<String, String> now = new TreeMap<>();
        rules.values().stream().filter(ANY_HASH.asPredicate()).forEach(sql -> {
            for (String field : SqlText.columnsOf(sql)) {
                // Under other SQL, the user has chosen other values.
                String entry = PREFIX + Names.fold(field) + " "
                        + Integer.toHexString(StringUtils.deleteWhitespace(sql)
                                .toLowerCase(Locale.ROOT)
                                .hashCode());
                Optional<DataType> type = Names.find(inputs, field)
                        .map(StructField::dataType)
                        .filter(found -> !Primitives.isNested(found) && !(found instanceof NullType));
                String stored = before.get(entry);
                if (stored != null) {
                    type.ifPresent(found -> requireSameHash(sql, field, DataType.fromDDL(stored), found));
                    now.put(entry, stored);
                } else {
                    type.ifPresent(found -> now.put(entry, found.catalogString()));
                }
            }
        });
        return now;
    }

    private static void requireSameHash(String sql, String field, DataType before, DataType now) {
        boolean isSame = ColumnPaths.covers(SqlText.argumentsOf(sql, OF_BITS), field)
                ? bitsOf(before).equals(bitsOf(now))
                : spellingOf(before).equals(spellingOf(now));
        if (!isSame) {
            throw Failure.fault("a rule hashes the field " + field + ", which was of type " + before.catalogString()
                    + " for the stored rows and is now " + now.catalogString()
                    + ", so one value would get two hashes. Nothing was written; set ingest.columns.type=" + field + ":"
                    + before.catalogString() + ", or build the table again, as reload does");
        }
    }

    /** Spark hashes the narrower whole numbers as an int, and a decimal by its unscaled digits, of which 18 fit a long. */
    private static String bitsOf(DataType type) {
        if (type instanceof DecimalType decimal) {
            return decimal.scale() + " " + (decimal.precision() <= Decimal.MAX_LONG_DIGITS());
        }
        return type instanceof ByteType || type instanceof ShortType ? "int" : type.catalogString();
    }

    private static String spellingOf(DataType type) {
        if (type instanceof DecimalType decimal) {
            return decimal.scale() == 0 ? "string" : "scale " + decimal.scale();
        }
        return type instanceof IntegralType ? "string" : type.catalogString();
    }
}
