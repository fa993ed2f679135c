package dev.lakeward.ingest.plan;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.transform.ComputedColumns;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.NullType;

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
     * @param shown the fields that the records have had. The types of the others only stand in.
     * @param before what the table has stored
     */
    static Map<String, String> requireSameTypes(ComputedColumns rules, List<String> shown, Map<String, String> before) {
        Map<String, String> now = new TreeMap<>();
        for (int i = 0; i < rules.expressions().size(); i++) {
            String rule = prefixOf(rules.labels().get(i));
            before.forEach((entry, stored) -> {
                if (entry.startsWith(rule)) {
                    now.put(entry, stored);
                }
            });
            new HashedFields(rules.inputs())
                    .in(rules.expressions().get(i))
                    .filter(use -> ColumnPaths.covers(shown, use.path()) && !(use.type() instanceof NullType))
                    .collect(groupingBy(HashedFields.Use::path))
                    .forEach((path, uses) -> now.merge(
                            rule + Names.fold(path), describe(uses), (stored, found) -> keep(path, stored, found)));
        }
        return now;
    }

    /** Under other SQL, the user has chosen other values. */
    private static String prefixOf(String rule) {
        return PREFIX
                + Integer.toHexString(StringUtils.deleteWhitespace(rule)
                        .toLowerCase(Locale.ROOT)
                        .hashCode())
                + " ";
    }

    private static String describe(List<HashedFields.Use> uses) {
        return uses.get(0).type().catalogString()
                + BEFORE_FORMS
                + uses.stream().map(HashedFields.Use::form).distinct().sorted().collect(joining(" "));
    }

    /** A field whose own type is the same is not to blame for its forms, as when it is added to a wider one. */
    private static String keep(String path, String stored, String found) {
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
