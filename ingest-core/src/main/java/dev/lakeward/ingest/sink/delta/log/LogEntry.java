package dev.lakeward.ingest.sink.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.lakeward.ingest.util.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What one commit did. Kernel tells nothing of an operation's parameters, so the commit's own lines are read.
 *
 * @param info its {@code commitInfo}, which is a missing node if it has none
 * @param transaction the number of Lakeward's transaction; null if it has none
 * @param changesRows false if it only moves rows between files
 */
public record LogEntry(
        JsonNode info,
        @Nullable Long transaction,
        List<LogFile> added,
        List<LogFile> removed,
        boolean changesRows,
        boolean changesDefinition) {
    static LogEntry parse(String lines) {
        JsonNode info = MissingNode.getInstance();
        Long transaction = null;
        List<LogFile> added = new ArrayList<>();
        List<LogFile> removed = new ArrayList<>();
        boolean changesRows = false;
        boolean changesDefinition = false;
        for (String line : lines.lines().filter(StringUtils::isNotBlank).toList()) {
            JsonNode action = Json.read(line, JsonNode.class);
            if (action.hasNonNull("commitInfo")) {
                info = action.get("commitInfo");
            } else if (action.at("/txn/appId").asText().equals(DeltaLog.APPLICATION)) {
                transaction = action.at("/txn/version").asLong();
            } else if (action.hasNonNull("add")) {
                added.add(Json.MAPPER.convertValue(action.get("add"), LogFile.class));
            } else if (action.hasNonNull("remove")) {
                removed.add(Json.MAPPER.convertValue(action.get("remove"), LogFile.class));
            }
            changesRows |= action.at("/add/dataChange").asBoolean()
                    || action.at("/remove/dataChange").asBoolean();
            changesDefinition |= action.hasNonNull("metaData");
        }
        return new LogEntry(info, transaction, added, removed, changesRows, changesDefinition);
    }

    public String operation() {
        return info.path("operation").asText();
    }

    public boolean isRestore() {
        return operation().equals("RESTORE");
    }

    /** Empty if a restore names only a time. */
    public Optional<Long> restoredVersion() {
        return Optional.of(parameter("version")).filter(StringUtils::isNumeric).map(Long::valueOf);
    }

    /** Whether the rows before it are gone, and others may have taken their place. An overwrite with a condition is like a DELETE. */
    public boolean replacesTable() {
        boolean overwritesAll = parameter("mode").equalsIgnoreCase("Overwrite")
                && StringUtils.strip(parameter("predicate"), "[]").isEmpty();
        boolean replaces = operation().contains("REPLACE TABLE") || operation().equals("CLONE");
        return replaces || (overwritesAll && changesRows && !removed.isEmpty());
    }

    private String parameter(String name) {
        return info.path("operationParameters").path(name).asText("");
    }
}
