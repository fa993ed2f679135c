package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as it was read. Its topics may be known although its setup has problems.
 *
 * @param routed the tables that its records are routed to; null if it routes none
 */
record LoadedTable(
        TableSetup setup,
        List<String> topics,
        List<Reading.Lookup> lookups,
        @Nullable RoutedTables routed) {
    LoadedTable(TableSetup setup, List<String> topics, List<Reading.Lookup> lookups) {
        this(setup, topics, lookups, null);
    }

    TableName foldedName() {
        return setup.name().folded();
    }

    LoadedTable stoppedBy(String problem) {
        return new LoadedTable(
                new TableSetup(setup.name(), null, List.of(problem), setup.warnings(), setup.effective(), setup.home()),
                topics,
                lookups,
                routed);
    }

    boolean lacksFile() {
        return setup.config() != null && lookups.size() == 1 && lookups.get(0).content() == Reading.Content.ABSENT;
    }

    /** A table that needs no file would run without the rules of one that has a wrong name. */
    LoadedTable stoppedByMisnamed(String file) {
        return stoppedBy("no table reads " + file + ". If it is meant for this table, rename it to "
                + lookups.get(0).file() + "; if not, create that file with a comment in it");
    }
}
