package dev.lakeward.ingest.plan;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toCollection;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.transform.ComputedColumns;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;

/**
 * Stops a table once a field that a rule hashes comes in a type that gives the same value another hash. A key would then have two rows,
 * and any other column would no longer join with its stored values.
 */
final class HashedInputs {
    private static final String PREFIX = "hashed ";
    private static final String BEFORE_FORMS = " as ";

    private HashedInputs() {}

    /**
     * Returns what the table must store: for each rule and each field that it hashes, the field's type and its forms.
     *
     * @param configured the SQL of each computed column
     * @param resolved those of them that apply to the schemas seen so far
     * @param shown the fields that the records have had. The types of the others only stand in.
     * @param before what the table has stored
     */
    static Map<String, String> requireSameTypes(
            Map<String, String> configured, ComputedColumns resolved, List<String> shown, Map<String, String> before) {
        Map<String, String> now = new TreeMap<>();
        configured.forEach((column, sql) -> {
            String rule = prefixOf(column + ":" + sql);
            before.entrySet().stream()
                    .filter(entry -> entry.getKey().startsWith(rule))
                    .forEach(entry -> now.put(entry.getKey(), entry.getValue()));
            int place = Names.indexOf(resolved.results(), column);
            if (place >= 0) {
                describeAll(resolved.expressions().get(place), resolved.inputs(), shown)
                        .forEach((path, found) -> now.merge(
                                rule + Names.fold(path),
                                found,
                                (stored, unused) -> requireSameHash(path, stored, found)));
            }
        });
        return now;
    }

    private static Map<String, String> describeAll(Expression rule, StructType inputs, List<String> shown) {
        Map<String, String> fields = new TreeMap<>();
        new HashedFields(rule, inputs)
                .uses()
                .filter(use -> ColumnPaths.covers(shown, use.path()))
                .collect(
                        groupingBy(HashedFields.Use::path, mapping(HashedFields.Use::form, toCollection(TreeSet::new))))
                .forEach((path, forms) -> ColumnPaths.typeOf(inputs, path)
                        .filter(type -> !(type instanceof NullType))
                        .ifPresent(type ->
                                fields.put(path, type.catalogString() + BEFORE_FORMS + String.join(" ", forms))));
        return fields;
    }

    /** Under other SQL, the user has chosen other values. */
    private static String prefixOf(String rule) {
        return PREFIX
                + Integer.toHexString(StringUtils.deleteWhitespace(rule)
                        .toLowerCase(Locale.ROOT)
                        .hashCode())
                + " ";
    }

    /** Returns what stays stored. In a + b, a wider b changes the form of a too, so only a field whose own type has changed is blamed. */
    private static String requireSameHash(String path, String stored, String found) {
        String before = StringUtils.substringBefore(stored, BEFORE_FORMS);
        String now = StringUtils.substringBefore(found, BEFORE_FORMS);
        if (before.equals(now) || stored.substring(before.length()).equals(found.substring(now.length()))) {
            return stored;
        }
        throw Failure.fault("a rule hashes the field " + path + ", which was of type " + before
                + " for the stored rows and is now " + now
                + ", so one value would get two hashes. Nothing was written; set ingest.columns.type=" + path + ":"
                + before + " if that holds all its values, or else set ingest.columns.type=" + path + ":" + now
                + " and build the table again, as reload does");
    }
}
