package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.JobConfig;
import dev.lakeward.ingest.config.TableName;
import java.util.List;
import java.util.Map;

/**
 * One reading of the configuration, with what became of each file that was looked for.
 *
 * @param common the common file and its includes
 * @param tables each table's file and its includes, by the table's folded name
 * @param routed what makes the routed tables of each home table
 * @param present the table files that the folder has, including those whose topic does not exist yet
 */
record Reading(
        JobConfig job,
        List<Lookup> common,
        Map<TableName, List<Lookup>> tables,
        Map<TableName, RoutedTables> routed,
        List<String> present) {
    enum Content {
        SETTINGS,
        /** The file is there, and has at most comments. */
        EMPTY,
        ABSENT
    }

    /** The rules are the file's {@link RuleLines}. */
    record Lookup(String file, Content content, List<String> rules) {
        Lookup(String file, Content content) {
            this(file, content, List.of());
        }
    }
}
