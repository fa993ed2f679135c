package dev.lakeward.ingest.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table's configuration, or why it has none.
 *
 * @param effective the settings in force, with secrets hidden
 * @param home the table itself, or the one whose file routes records to it
 */
public record TableSetup(
        TableName name,
        @Nullable TableConfig config,
        List<String> problems,
        List<String> warnings,
        List<Effective> effective,
        TableName home) {
    public TableSetup(
            TableName name,
            @Nullable TableConfig config,
            List<String> problems,
            List<String> warnings,
            List<Effective> effective) {
        this(name, config, problems, warnings, effective, name);
    }

    public TableSetup routedFrom(TableName other) {
        return new TableSetup(name, config, problems, warnings, effective, other);
    }

    /** A setting in force. Its origin is a file and line, a flag, or {@link #DEFAULT}. */
    public record Effective(String key, String value, String origin) {
        public static final String DEFAULT = "default";

        public boolean isDefault() {
            return origin.equals(DEFAULT);
        }
    }
}
