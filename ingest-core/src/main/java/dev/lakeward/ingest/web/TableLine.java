package dev.lakeward.ingest.web;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.monitor.TableReport;
import dev.lakeward.ingest.state.JobProcess;
import dev.lakeward.ingest.state.JobRecord;
import dev.lakeward.ingest.util.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How one table stands.
 *
 * @param instance null if none runs it
 * @param problem fit to be shown; null if it has none
 * @param figures null if its instance has told of none
 */
record TableLine(
        TableName table,
        String state,
        @Nullable String instance,
        @Nullable String problem,
        Instant since,
        JobRecord.@Nullable Figures figures) {
    /** The worse come first. */
    private static final List<String> TROUBLES = List.of("stopped", "down", "failed", "stalled", "retrying");

    static TableLine of(TableName table, JobRecord.TableNote note, JobProcess process) {
        return new TableLine(
                table,
                note.state(),
                process.name(),
                note.problem() == null ? null : Shown.of(note.problem()),
                Instant.ofEpochMilli(note.since()),
                note.figures());
    }

    boolean isInTrouble() {
        return TROUBLES.contains(state);
    }

    boolean isPaused() {
        return state.equals(TableReport.State.PAUSED.word());
    }

    boolean needsALook() {
        return !isInTrouble() && (isPaused() || !doubts().isEmpty() || deadLetters() > 0);
    }

    /** The lower, the sooner a person should see it. */
    int urgency() {
        if (isInTrouble()) {
            return TROUBLES.indexOf(state);
        }
        return TROUBLES.size() + (needsALook() ? 0 : 1);
    }

    long lag() {
        return figures == null ? 0 : figures.lag();
    }

    long deadLetters() {
        return figures == null ? 0 : figures.deadLetters();
    }

    List<String> doubts() {
        return figures == null
                ? List.of()
                : figures.doubts().stream().map(Shown::of).toList();
    }

    Optional<Instant> completeThrough() {
        return Optional.ofNullable(figures)
                .filter(known -> known.completeThrough() > 0)
                .map(known -> Instant.ofEpochMilli(known.completeThrough()));
    }

    Optional<Instant> lastCommit() {
        return Optional.ofNullable(figures)
                .filter(known -> known.lastCommit() > 0)
                .map(known -> Instant.ofEpochMilli(known.lastCommit()));
    }

    /** The commands that take a person further, without their flags for the files and the table. */
    List<String> commands() {
        if (state.equals(TableReport.State.STOPPED.word())) {
            return List.of("check", "resume");
        }
        if (isInTrouble()) {
            return List.of("status");
        }
        List<String> commands = new ArrayList<>();
        if (isPaused()) {
            commands.add("resume");
        }
        if (!doubts().isEmpty()) {
            commands.add("audit --source");
        }
        if (deadLetters() > 0) {
            commands.addAll(List.of("letters", "replay"));
        }
        return commands;
    }

    /** Under the names that {@code status --json} has. */
    ObjectNode toJson() {
        return Json.MAPPER
                .createObjectNode()
                .put("table", table.toString())
                .put("state", state)
                .put("since", text(since))
                .put("instance", instance)
                .put("lag", figures == null ? null : Long.valueOf(lag()))
                .put("completeThrough", completeThrough().map(TableLine::text).orElse(null))
                .put("lastCommit", lastCommit().map(TableLine::text).orElse(null))
                .put("deadLetters", figures == null ? null : Long.valueOf(deadLetters()))
                .put("problem", problem)
                .set("doubts", Json.MAPPER.valueToTree(doubts()));
    }

    static String text(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
