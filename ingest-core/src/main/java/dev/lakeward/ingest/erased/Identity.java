package dev.lakeward.ingest.erased;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import java.io.Serializable;
import java.security.MessageDigest;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Makes a salted digest of some columns of a row. Stored purges hold such digests, so the way in which they are made never changes.
 * A value is digested as its text, which stays the same when its column widens.
 */
public record Identity(String salt, List<String> columns) implements Serializable {
    private static final int BYTES = 15;

    /** The function for one task's rows of these fields. A column that they lack counts as NULL. */
    public Function<InternalRow, String> in(StructType fields) {
        int[] places = Names.places(fields, columns);
        MessageDigest digest = DigestUtils.getSha256Digest();
        return row -> {
            StringBuilder text = new StringBuilder(salt);
            for (int place : places) {
                DataType type = place < 0 ? DataTypes.NullType : fields.fields()[place].dataType();
                append(text, place < 0 || row.isNullAt(place) ? null : row.get(place, type), type);
            }
            return Base64.getEncoder()
                    .encodeToString(Arrays.copyOf(digest.digest(text.toString().getBytes(UTF_8)), BYTES));
        };
    }

    /** Gives the digest of a row of these fields, if it is one of these. Each task needs a function of its own. */
    public static Function<InternalRow, Optional<String>> among(
            String salt, List<Purges.Digests> all, StructType fields) {
        List<Function<InternalRow, String>> identities = all.stream()
                .map(rows -> new Identity(salt, rows.columns()).in(fields))
                .toList();
        return row -> {
            for (int i = 0; i < identities.size(); i++) {
                String digest = identities.get(i).apply(row);
                if (all.get(i).digests().contains(digest)) {
                    return Optional.of(digest);
                }
            }
            return Optional.empty();
        };
    }

    private static void append(StringBuilder text, @Nullable Object value, DataType type) {
        text.append('(');
        if (value instanceof InternalRow struct) {
            StructField[] fields = ((StructType) type).fields();
            // A field that was added later is NULL, and must change nothing.
            IntStream.range(0, fields.length)
                    .filter(i -> !struct.isNullAt(i))
                    .forEach(i -> append(
                            text.append(Names.fold(fields[i].name())),
                            struct.get(i, fields[i].dataType()),
                            fields[i].dataType()));
        } else if (value instanceof ArrayData array) {
            appendAll(text, array, ((ArrayType) type).elementType());
        } else if (value instanceof MapData map) {
            appendAll(text, map.keyArray(), ((MapType) type).keyType());
            appendAll(text, map.valueArray(), ((MapType) type).valueType());
        } else if (value != null) {
            String plain = value instanceof Decimal decimal
                    ? decimal.toJavaBigDecimal().stripTrailingZeros().toPlainString()
                    : Primitives.text(value, type, ZoneOffset.UTC);
            text.append(plain.length()).append(':').append(plain);
        }
        text.append(')');
    }

    private static void appendAll(StringBuilder text, ArrayData array, DataType type) {
        for (int i = 0; i < array.numElements(); i++) {
            append(text, array.isNullAt(i) ? null : array.get(i, type), type);
        }
    }
}
