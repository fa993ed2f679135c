package dev.lakeward.ingest.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.command.Inspector;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.job.Services;
import dev.lakeward.ingest.monitor.Health;
import dev.lakeward.ingest.monitor.HealthReader;
import dev.lakeward.ingest.monitor.TableReport;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.ingest.util.Secrets;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prints how each table stands, from storage and Kafka. */
final class StatusCommand {
    private static final Duration TO_PUBLISH = Duration.ofMinutes(1);

    private record Table(TableAnswer<Inspector.Status> answer, Health health) {
        /** What would stop a run, whatever a job has said. */
        Optional<String> foundProblem() {
            String problem = answer.value().map(Inspector.Status::problem).orElse(String.join("; ", answer.problems()));
            return Optional.of(problem).filter(text -> !text.isEmpty());
        }

        Optional<String> problem() {
            return foundProblem()
                    .or(() -> Stream.concat(health.problem().stream(), unfinishedCommit().stream())
                            .reduce((one, other) -> one + "; also, " + other))
                    .map(Secrets::hide);
        }

        List<String> doubts() {
            return answer.value()
                    .map(Inspector.Status::position)
                    .map(position -> position.facts().doubts())
                    .orElse(List.of());
        }

        /** A job that is well takes a moment to put each commit's files in place. */
        private Optional<String> unfinishedCommit() {
            boolean isBeingWritten = health.state().equals(TableReport.State.RUNNING.word())
                    || health.state().equals(TableReport.State.STARTING.word());
            return answer.value()
                    .filter(status -> !status.isPublished())
                    .filter(status -> !isBeingWritten
                            || System.currentTimeMillis() - status.committedAt() > TO_PUBLISH.toMillis())
                    .map(
                            status ->
                                    "its last commit is unfinished, so readers may miss rows or see rows twice; the job's next run, or compact, finishes it");
        }

        String state() {
            return answer.setup().config() == null && !answer.problems().isEmpty()
                    ? TableReport.State.STOPPED.word()
                    : health.state();
        }
    }

    private final List<Table> tables;
    private final PrintStream out;

    /** With {@code isOfAllTables}, it also shows what a running job keeps beyond the configuration, such as a table whose topic is gone. */
    StatusCommand(Services services, PrintStream out, boolean isOfAllTables) {
        this.out = out;
        HealthReader reader = services.healthReader();
        List<TableAnswer<Health>> health = TableAnswer.ofAll(services.job().tables(), reader::of);
        List<TableAnswer<Inspector.Status>> answers =
                TableAnswer.ofAll(services.job().tables(), services.inspector()::status);
        List<Table> configured = IntStream.range(0, answers.size())
                .mapToObj(i -> new Table(answers.get(i), health.get(i).value().orElse(Health.UNKNOWN)))
                .toList();
        this.tables = new ArrayList<>(configured);
        if (isOfAllTables) {
            Map<TableName, Health> kept = new TreeMap<>();
            configured.forEach(table -> kept.putAll(table.health().othersInTrouble()));
            configured.forEach(
                    table -> kept.remove(table.answer().setup().name().folded()));
            kept.forEach((name, found) -> tables.add(new Table(
                    new TableAnswer<>(
                            new TableSetup(name, null, List.of(), List.of(), List.of()), Optional.empty(), List.of()),
                    found)));
        }
    }

    /** Whether every table could be read, and has a position to go on from. */
    boolean areAllReadable() {
        return tables.stream().allMatch(table -> table.foundProblem().isEmpty());
    }

    /** Whether, beyond that, no job has told of trouble, none is down, and no table is in doubt. */
    boolean areAllWell() {
        return tables.stream()
                .allMatch(table -> table.problem().isEmpty() && table.doubts().isEmpty());
    }

    /** Prints a line for each table, with those in trouble first, and then a line for each living job. */
    void printText() {
        TextTable text = new TextTable(
                "table",
                "state",
                "since",
                "lag",
                "complete through",
                "last commit",
                "dead letters",
                "position",
                "note");
        tables.stream()
                .sorted(Comparator.comparing(table -> table.problem().isEmpty()))
                .map(StatusCommand::toJson)
                .forEach(table -> text.add(
                        cell(table.get("table")),
                        cell(table.get("state")),
                        cell(table.get("since")),
                        cell(table.get("lag")),
                        cell(table.get("completeThrough")),
                        cell(table.get("lastCommit")),
                        cell(table.get("deadLetters")),
                        cell(table.get("position")),
                        note(table)));
        out.print(text);
        List<String> jobs = tables.stream()
                .filter(table -> table.health().jobLives())
                .flatMap(table -> table.health().job().stream())
                .map(job -> "A job is running as " + job.process() + "; its last heartbeat was at "
                        + time(Instant.ofEpochMilli(job.beat())) + ".")
                .distinct()
                .toList();
        out.println(jobs.isEmpty() ? "No job is running." : String.join("\n", jobs));
    }

    /** Prints a JSON object for each table, in the order of the configuration. */
    void printJson() {
        out.print(Json.MAPPER
                        .createArrayNode()
                        .addAll(tables.stream().map(StatusCommand::toJson).toList())
                        .toPrettyString()
                + "\n");
    }

    private static ObjectNode toJson(Table table) {
        Optional<Inspector.Status> status = table.answer().value();
        Optional<Position> position = status.map(Inspector.Status::position);
        Optional<Instant> lastCommit = status.map(Inspector.Status::committedAt)
                .filter(millis -> millis > 0)
                .map(Instant::ofEpochMilli);
        Health health = table.health();
        return Json.MAPPER
                .createObjectNode()
                .put("table", table.answer().setup().name().toString())
                .put("state", table.state())
                .put("since", health.since().map(StatusCommand::time).orElse(null))
                .put(
                        "instance",
                        health.job()
                                .filter(job -> health.jobLives())
                                .map(job -> job.process().name())
                                .orElse(null))
                .put("jobAlive", health.jobLives())
                .put(
                        "heartbeat",
                        health.job()
                                .map(job -> time(Instant.ofEpochMilli(job.beat())))
                                .orElse(null))
                .put(
                        "completeThrough",
                        status.map(Inspector.Status::completeThrough)
                                .map(StatusCommand::time)
                                .orElse(null))
                .put("lag", status.map(Inspector.Status::lag).orElse(null))
                .put("held", status.map(Inspector.Status::held).orElse(null))
                .put("whyHeld", status.map(Inspector.Status::whyHeld).orElse(null))
                .put("lastCommit", lastCommit.map(StatusCommand::time).orElse(null))
                .put("deadLetters", status.map(Inspector.Status::deadLetters).orElse(null))
                .put("position", position.map(Position::toString).orElse(null))
                .put("problem", table.problem().orElse(null))
                .put(
                        "firstLoad",
                        position.map(stored -> stored.life().load())
                                .filter(load -> !load.isFinished())
                                .map(StatusCommand::progress)
                                .orElse(null))
                .put(
                        "rescued",
                        position.map(stored -> stored.accounts().total().rescued())
                                .orElse(null))
                .<ObjectNode>set("doubts", Json.MAPPER.valueToTree(table.doubts()))
                .set(
                        "lost",
                        Json.MAPPER.valueToTree(position.map(Position::lost).orElse(List.of())));
    }

    private static String progress(Life.Load load) {
        return load.loadedParts() == 0
                ? "its first load begins"
                : "has " + load.loadedParts() + " of the " + load.parts() + " parts of its first load";
    }

    private static String note(JsonNode table) {
        int lostRanges = table.get("lost").size();
        List<String> doubts = new ArrayList<>();
        table.get("doubts").forEach(doubt -> doubts.add(doubt.asText()));
        String remarks = Stream.of(
                        doubts.isEmpty()
                                ? ""
                                : "in doubt: " + String.join("; ", doubts)
                                        + ". A snapshot of the source mends that, and trust clears it",
                        table.get("firstLoad").asText(""),
                        lostRanges == 0 ? "" : "skipped " + lostRanges + " lost ranges",
                        table.get("whyHeld").asText(""))
                .filter(remark -> !remark.isEmpty())
                .collect(joining("; "));
        String problem = table.get("problem").asText("");
        if (problem.isEmpty()) {
            return remarks;
        }
        return doubts.isEmpty() ? problem : problem + "; " + remarks;
    }

    private static String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static Object cell(JsonNode value) {
        return value.isNumber() ? value.numberValue() : value.asText("-");
    }
}
