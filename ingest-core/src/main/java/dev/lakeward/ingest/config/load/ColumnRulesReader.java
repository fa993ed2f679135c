package dev.lakeward.ingest.config.load;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.spec.Entry;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;

/** Reads the rules that hide, add and rename columns. Those of the common file and of the table's own add up. */
final class ColumnRulesReader {
    private final Values values;
    private final RuleItems lines;
    private final Map<String, String> renames = new LinkedHashMap<>();
    private final List<ColumnRules.NamedField> named = new ArrayList<>();
    private final List<RuleItems.Item> cleared;

    ColumnRulesReader(Values values) {
        this.values = values;
        this.lines = new RuleItems(values);
        readRenames();
        this.cleared =
                lines.names(RowSettings.PUBLIC).stream().map(this::asColumn).toList();
    }

    /** The item under the name of its column, which must exist unless it is marked as optional. */
    RuleItems.Item requiredColumn(RuleItems.Item item) {
        RuleItems.Item column = asColumn(item);
        if (!item.isOptional()) {
            named.add(new ColumnRules.NamedField(
                    column.name(), item.line().origin() + ": " + item.line().key(), isForSeveralTables(item.line())));
        }
        return column;
    }

    private boolean isForSeveralTables(Entry line) {
        boolean isHomeTable = values.isSet(RouteSettings.BY) && !values.areOfRoutedTable();
        return isHomeTable || !values.isInTableFile(line);
    }

    ColumnRules read() {
        Map<String, RuleItems.Item> computed = new LinkedHashMap<>();
        Set<String> masks = new LinkedHashSet<>();
        for (RuleItems.Item item :
                unlessCleared(lines.pairs(RowSettings.SET, "name:expression, such as total:price * count"))) {
            boolean readsItself = SqlText.columnsOf(item.value()).stream()
                    .anyMatch(read -> isSame(columnOf(read), columnOf(item.name())));
            add(computed, masks, readsItself ? requiredColumn(item) : asColumn(item), readsItself);
        }
        for (RuleItems.Item item :
                unlessCleared(lines.pairs(RowSettings.MASK, "name:expression, such as email:sha2(email, 256)"))) {
            add(computed, masks, requiredColumn(item), true);
        }
        Map<String, String> set = new LinkedHashMap<>();
        computed.values().forEach(item -> set.put(item.name(), item.value()));
        List<String> drop = names(unlessCleared(lines.names(RowSettings.DROP)));
        List<String> keep = names(kept());
        List<String> json = jsonColumns();
        return new ColumnRules(
                renames,
                json,
                set,
                masks.stream()
                        .map(folded -> requireNonNull(computed.get(folded)).name())
                        .toList(),
                drop,
                keep,
                cleared.stream().map(RuleItems.Item::name).toList(),
                List.copyOf(named));
    }

    /** Each list limits what is stored, so a table's own can only be shorter than one that it shares with others. */
    private List<RuleItems.Item> kept() {
        Map<Values.Scope, List<RuleItems.Item>> lists = lines.names(RowSettings.KEEP).stream()
                .collect(Collectors.groupingBy(item -> values.scopeOf(item.line()), TreeMap::new, Collectors.toList()));
        List<RuleItems.Item> shared = List.of();
        for (List<RuleItems.Item> own : lists.values()) {
            List<String> allowed = ListUtils.union(shared, cleared).stream()
                    .map(item -> columnOf(item.name()))
                    .toList();
            for (RuleItems.Item item : own) {
                if (!shared.isEmpty() && !ColumnPaths.covers(allowed, columnOf(item.name()))) {
                    values.problem(item.line()
                            .problem(shared.get(0).line().origin() + " does not keep " + item.name()
                                    + "; remove it, or name it in ingest.columns.public too"));
                }
            }
            shared = own;
        }
        return shared;
    }

    private List<String> jsonColumns() {
        List<RuleItems.Item> items = lines.names(RowSettings.JSON);
        items.stream()
                .filter(item -> item.name().contains("."))
                .forEach(item -> values.problem(item.line()
                        .problem("only a field at the top of a record can be parsed, and " + item.name()
                                + " is inside one")));
        return names(items);
    }

    private void readRenames() {
        for (RuleItems.Item item : lines.pairs(RowSettings.RENAME, "field:column, such as name:full_name")) {
            String column = StringUtils.strip(item.value(), "`");
            if (item.name().contains(".") || !column.equals(Names.column(column))) {
                values.problem(
                        item.line()
                                .problem(
                                        "only a field at the top of a record can be renamed, and only to a name in letters, digits and _"));
            }
            renames.put(item.name(), column);
            requiredColumn(item);
        }
        renames.forEach((field, column) -> {
            if (!isSame(field, column) && !isSame(columnOf(column), column)) {
                values.refuse(
                        RowSettings.RENAME,
                        field + " becomes " + column + ", which is renamed too; give each field its last name");
            }
        });
    }

    private void add(Map<String, RuleItems.Item> computed, Set<String> masks, RuleItems.Item item, boolean isMask) {
        if (item.name().contains(".")) {
            values.problem(
                    item.line().problem(item.name() + " is inside a column; set the whole column, or drop the field"));
        }
        RuleItems.Item earlier = computed.put(Names.fold(item.name()), item);
        boolean touchesMask = isMask || masks.contains(Names.fold(item.name()));
        if (earlier != null && touchesMask && !earlier.value().equals(item.value())) {
            values.problem(
                    item.line()
                            .problem(
                                    earlier.line().origin() + " has another rule for " + item.name()
                                            + "; remove one, or take back the common file's by naming the field in the table's ingest.columns.public"));
        }
        if (isMask) {
            masks.add(Names.fold(item.name()));
        }
    }

    private List<String> names(List<RuleItems.Item> items) {
        return items.stream()
                .map(item -> requiredColumn(item).name())
                .distinct()
                .toList();
    }

    /** Only a table's own file can take back a rule, and only one that the table shares with others. */
    private List<RuleItems.Item> unlessCleared(List<RuleItems.Item> items) {
        return items.stream()
                .filter(item -> cleared.stream()
                        .noneMatch(field -> values.scopeOf(field.line()).compareTo(values.scopeOf(item.line())) > 0
                                && isSame(field.name(), columnOf(item.name()))))
                .toList();
    }

    private RuleItems.Item asColumn(RuleItems.Item item) {
        return item.named(columnOf(item.name()));
    }

    private String columnOf(String path) {
        return ColumnRules.columnOf(renames, path);
    }

    private static boolean isSame(String one, String other) {
        return Names.fold(one).equals(Names.fold(other));
    }
}
