package dev.lakeward.ingest.config;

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
                + (home.decode().framed() ? "registry" : "none");
    }
}
