package dev.lakeward.ingest.config;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the command line asked for.
 *
 * @param props the common file
 * @param flags the typed flags, as the settings that they stand for
 * @param overrides the {@code --hoodie-conf} settings
 * @param only the tables to work on; empty for all
 * @param includesRoutedTables whether naming a table also names those that its records are routed to
 */
public record Invocation(
        String props,
        List<Given> flags,
        List<Given> overrides,
        Set<TableName> only,
        Map<String, String> environment,
        boolean includesRoutedTables) {
    public Invocation(
            String props,
            List<Given> flags,
            List<Given> overrides,
            Set<TableName> only,
            Map<String, String> environment) {
        this(props, flags, overrides, only, environment, false);
    }

    public Invocation withRoutedTables() {
        return new Invocation(props, flags, overrides, only, environment, true);
    }

    public record Given(String key, String value, String flag) {}

    public Invocation forAllTables() {
        return new Invocation(props, flags, overrides, Set.of(), environment);
    }
}
