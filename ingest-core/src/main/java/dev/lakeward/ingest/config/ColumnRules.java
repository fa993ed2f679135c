package dev.lakeward.ingest.config;

import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * Which columns a table keeps, and under what names. Every name here but those of the renamed fields is that of a column.
 *
 * @param renames the column of each field that has another name
 * @param json the columns whose text is parsed as JSON
 * @param set the SQL of each column that is added or replaced, in order. It includes the masks.
 * @param masks the columns whose SQL stands in for their own value, so that it does not apply to a table that lacks the field
 * @param drop the paths of the columns that are never stored
 * @param keep the paths of the only columns that are stored; empty for all
 * @param cleared the fields that the user has said may be stored as they are
 * @param named the fields that the rules name, and that must therefore exist
 */
public record ColumnRules(
        Map<String, String> renames,
        List<String> json,
        Map<String, String> set,
        List<String> masks,
        List<String> drop,
        List<String> keep,
        List<String> cleared,
        List<NamedField> named)
        implements Serializable {
    public static final ColumnRules NONE =
            new ColumnRules(Map.of(), List.of(), Map.of(), List.of(), List.of(), List.of(), List.of(), List.of());

    /**
     * A field that a rule names.
     *
     * @param rule the file, the line and the key of the rule
     * @param isCommon whether the rule is for all tables, so that it is enough if one of them has the field
     */
    public record NamedField(String path, String rule, boolean isCommon) implements Serializable {}

    /** These rules, under which SQL may also name each column as its table does, such as {@code _cdc_op} in Iceberg. */
    public ColumnRules withAliases(List<String> columns, UnaryOperator<String> storedName) {
        Map<String, String> all = new LinkedHashMap<>(renames);
        for (String column : columns) {
            if (!storedName.apply(column).equals(column)) {
                all.putIfAbsent(storedName.apply(column), column);
            }
        }
        return new ColumnRules(all, json, set, masks, drop, keep, cleared, named);
    }

    /** These rules for a record that has only the columns of {@link #json}, under their last names. */
    public ColumnRules withinJson() {
        Predicate<String> isWithin = path -> ColumnPaths.covers(json, path);
        Map<String, String> computed = new LinkedHashMap<>(set);
        computed.keySet().removeIf(isWithin.negate());
        return new ColumnRules(
                Map.of(),
                json,
                computed,
                masks.stream().filter(isWithin).toList(),
                drop.stream().filter(isWithin).toList(),
                keep,
                cleared,
                named.stream().filter(field -> isWithin.test(field.path())).toList());
    }

    /** The paths of the fields whose own values must not be shown anywhere, if the records have them. */
    public List<String> hidden() {
        return ListUtils.union(drop, List.copyOf(set.keySet()));
    }

    /** Whether a rule surely keeps values out of the table. A column that is set does so too if it replaces a field. */
    public boolean hideValues() {
        return !masks.isEmpty() || !drop.isEmpty() || !keep.isEmpty();
    }

    /** Whether a message that quotes a record's value might show a hidden one. */
    public boolean mayHideValues() {
        return hideValues() || !set.isEmpty();
    }

    /** The path that a field has among the columns. */
    public String columnOf(String path) {
        return columnOf(renames, path);
    }

    public static String columnOf(Map<String, String> renames, String path) {
        String field = StringUtils.substringBefore(path, ".");
        return renames.entrySet().stream()
                .filter(rename -> Names.fold(rename.getKey()).equals(Names.fold(field)))
                .map(rename -> rename.getValue() + path.substring(field.length()))
                .findFirst()
                .orElse(path);
    }
}
