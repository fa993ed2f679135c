package dev.lakeward.ingest.schema;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.error.Failure;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceIdentityMap;
import org.apache.commons.lang3.CharUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** How fields are named as columns, and matched to them. */
public final class Names {
    private static final int MOST_TYPOS = 2;
    private static final Pattern UNSAFE = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_]");

    private static final Pattern NOT_IN_AVRO = Pattern.compile("[^\\p{L}\\p{Nd}_]|[^\\x00-\\x{FFFF}]");

    /** The places in each struct that is in use. A struct never changes, and its own hash would cost as much as a search. */
    private static final Map<StructType, Map<String, Integer>> PLACES =
            Collections.synchronizedMap(new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD));

    private Names() {}

    /**
     * Returns the column name for a field. Hive's type strings and Hudi's Avro schemas take only letters, digits and _,
     * and no digit first.
     */
    public static String column(String field) {
        String name = isPlain(field) ? field : UNSAFE.matcher(field).replaceAll("_");
        return name.isEmpty() || Character.isDigit(name.charAt(0)) ? "_" + name : name;
    }

    /** Whether both lists mean the same columns, in any order. */
    public static boolean areSame(List<String> some, List<String> others) {
        return some.stream()
                .map(Names::fold)
                .collect(toSet())
                .equals(others.stream().map(Names::fold).collect(toSet()));
    }

    /** Returns a form of the name that is equal for all names that mean the same column. */
    public static String fold(String name) {
        return forAvro(column(name)).toLowerCase(Locale.ROOT);
    }

    /**
     * Replaces each character that Avro's names cannot have, such as a Hindi vowel sign, by its code point, as in
     * {@code _x93e}.
     */
    public static String forAvro(String column) {
        return isPlain(column)
                ? column
                : NOT_IN_AVRO
                        .matcher(column)
                        .replaceAll(sign -> escaped(sign.group().codePointAt(0)));
    }

    /** Whether a field's name is its column's, in a form that no table changes. */
    public static boolean isKeptAsItIs(String field) {
        return field.equals(column(field).toLowerCase(Locale.ROOT));
    }

    /**
     * A column name for a field that must not share the usual one. Its signs and capitals are spelled by their code points, so
     * {@code +1} is {@code _x2b1}. If it has none, its first letter is.
     */
    public static String spelledOut(String field) {
        StringBuilder name = new StringBuilder();
        boolean escapesFirst = isKeptAsItIs(field);
        field.codePoints().forEach(point -> {
            String letter = Character.toString(point);
            boolean escapes = (escapesFirst && name.isEmpty()) || !isKeptAsItIs("_" + letter);
            name.append(escapes ? escaped(point) : letter);
        });
        String spelled = column(name.toString());
        return fold(spelled).equals(fold(field)) ? "_x" + spelled : spelled;
    }

    /** The place of each column, by its folded name. */
    public static Map<String, Integer> index(StructType struct) {
        Map<String, Integer> places = new HashMap<>();
        for (int i = 0; i < struct.size(); i++) {
            places.put(fold(struct.fields()[i].name()), i);
        }
        return places;
    }

    /** The column's place, or -1. */
    public static int indexOf(StructType struct, String name) {
        return PLACES.computeIfAbsent(struct, Names::index).getOrDefault(fold(name), -1);
    }

    /** Whether two names differ by a letter or two at most. */
    public static boolean isMisspelling(String one, String other) {
        return Math.min(one.length(), other.length()) > MOST_TYPOS
                && new LevenshteinDistance(MOST_TYPOS).apply(letters(one), letters(other)) >= 0;
    }

    /** Whether the last names of two paths are so alike that one field may have had both, as with email and email_address. */
    public static boolean areAlike(String path, String other) {
        String first = letters(path.substring(path.lastIndexOf('.') + 1));
        String second = letters(other.substring(other.lastIndexOf('.') + 1));
        boolean areLong = Math.min(first.length(), second.length()) > MOST_TYPOS;
        return first.equals(second)
                || (areLong && (first.contains(second) || second.contains(first)))
                || isMisspelling(first, second);
    }

    private static String letters(String name) {
        return fold(name).replace("_", "");
    }

    /** The place of each column, or -1. */
    public static int[] places(StructType columns, List<String> names) {
        return names.stream().mapToInt(name -> indexOf(columns, name)).toArray();
    }

    public static Optional<StructField> find(StructType struct, String name) {
        int place = indexOf(struct, name);
        return place < 0 ? Optional.empty() : Optional.of(struct.fields()[place]);
    }

    public static StructField field(String name, DataType type) {
        return new StructField(name, type, true, Metadata.empty());
    }

    /** A struct of these fields under their column names. Two that would share a column are refused. */
    public static StructType struct(List<StructField> fields) {
        Map<String, String> seen = new HashMap<>();
        for (StructField field : fields) {
            String other = seen.put(fold(field.name()), field.name());
            if (other != null) {
                throw Failure.fault("the fields '" + other + "' and '" + field.name() + "' would both be the column "
                        + column(other) + "; rename one");
            }
        }
        return new StructType(fields.stream()
                .map(field -> new StructField(column(field.name()), field.dataType(), true, field.metadata()))
                .toArray(StructField[]::new));
    }

    public static StructType concat(StructType first, StructType second) {
        return struct(Stream.of(first.fields(), second.fields())
                .flatMap(Arrays::stream)
                .toList());
    }

    public static StructType without(StructType struct, Collection<String> names) {
        Set<String> dropped = names.stream().map(Names::fold).collect(toSet());
        return new StructType(Arrays.stream(struct.fields())
                .filter(field -> !dropped.contains(fold(field.name())))
                .toArray(StructField[]::new));
    }

    /** Quotes the name for use in SQL. */
    public static String quoted(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    private static String escaped(int codePoint) {
        return "_x" + Integer.toHexString(codePoint);
    }

    /** Whether the name has only ASCII letters, digits and _, as nearly all have. */
    private static boolean isPlain(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (name.charAt(i) != '_' && !CharUtils.isAsciiAlphanumeric(name.charAt(i))) {
                return false;
            }
        }
        return true;
    }
}
