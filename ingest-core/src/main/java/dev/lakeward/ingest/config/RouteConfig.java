package dev.lakeward.ingest.config;

import dev.lakeward.ingest.schema.ColumnPaths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A table's part in the routing of its topic.
 *
 * @param home the table whose file sets the rule. It keeps the records that no routed table has.
 * @param route null for the home table itself
 */
public record RouteConfig(
        RouteRule rule, TableConfig home, @Nullable Route route) {
    /** The settings that decide a record's table. Once they have routed a record they may not change. */
    public String fixedSettings() {
        return "ingest.route.by=" + rule.by() + ", ingest.route.table=" + rule.template() + ", ingest.source="
                + home.decode().source().name().toLowerCase(Locale.ROOT) + " and ingest.source.framing="
                + (home.decode().framed() ? "registry" : "none") + String.join("", settingsOfFields());
    }

    /** Those that change how the rule's own fields are read. */
    private List<String> settingsOfFields() {
        ColumnRules columns = home.decode().rules().columns();
        List<String> read =
                rule.paths().stream().map(path -> columns.columnOf(path.get(0))).toList();
        List<String> settings = new ArrayList<>();
        columns.renames().forEach((field, column) -> {
            if (ColumnPaths.covers(read, column)) {
                settings.add(", with ingest.columns.rename=" + field + ":" + column);
            }
        });
        columns.json().stream()
                .filter(column -> ColumnPaths.covers(read, column))
                .forEach(column -> settings.add(", with ingest.columns.json=" + column));
        if (rule.sql().isPresent()) {
            settings.add(", with ingest.timezone=" + home.decode().zone());
        }
        Collections.sort(settings);
        return settings;
    }
}
