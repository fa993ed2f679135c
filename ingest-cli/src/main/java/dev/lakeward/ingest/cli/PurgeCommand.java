package dev.lakeward.ingest.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.job.Services;
import dev.lakeward.ingest.purge.Receipt;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.ingest.util.Log;
import java.io.PrintStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.collections4.SetUtils;
import org.apache.commons.lang3.StringUtils;

/** Purges the chosen tables, once the condition has been seen to fit them all, and prints the receipt. */
record PurgeCommand(Services services, PrintStream out, String condition, boolean printsJson) {
    /** Returns whether every table could be purged. */
    boolean run(boolean isDryRun) {
        List<TableAnswer<Receipt>> previews = withoutUnknownColumns(TableAnswer.ofAll(
                services.job().tables(), table -> services.commands().previewPurge(table, condition)));
        if (!succeeded(previews) || isDryRun) {
            print(previews, succeeded(previews) ? "would erase" : "not purged");
            return succeeded(previews);
        }
        for (TableAnswer<Receipt> preview : previews) {
            String history = preview.value().orElseThrow().history();
            if (!history.isEmpty()) {
                Log.info(preview.setup().name(), "the purge must expire its history: " + history);
            }
        }
        List<TableAnswer<Receipt>> receipts =
                new ArrayList<>(purge(services.job().tables()));
        // A job may have routed more tables meanwhile. Those that it routes from now on inherit the purge.
        receipts.addAll(purge(services.newRoutedTables()));
        print(receipts, "erased");
        return succeeded(receipts);
    }

    private List<TableAnswer<Receipt>> purge(List<TableSetup> tables) {
        return TableAnswer.ofAll(tables, table -> services.commands().purge(table, condition));
    }

    /** A routed table, or one with no rows yet, may lack a column that another chosen table has. If none has it, its name is wrong. */
    private static List<TableAnswer<Receipt>> withoutUnknownColumns(List<TableAnswer<Receipt>> previews) {
        Set<String> unknown = previews.stream()
                .flatMap(table -> table.value().stream())
                .map(receipt -> Set.copyOf(receipt.lackedColumns()))
                .reduce((some, others) -> SetUtils.intersection(some, others).toSet())
                .orElse(Set.of());
        if (unknown.isEmpty()) {
            return previews;
        }
        List<String> problem = List.of("it has no column " + String.join(", ", new TreeSet<>(unknown))
                + ", and neither has another chosen table; correct the condition");
        return previews.stream()
                .map(table -> table.value().isEmpty()
                        ? table
                        : new TableAnswer<Receipt>(table.setup(), Optional.empty(), problem))
                .toList();
    }

    private static boolean succeeded(List<TableAnswer<Receipt>> tables) {
        return tables.stream()
                .allMatch(table -> table.problems().isEmpty() && table.value().isPresent());
    }

    private void print(List<TableAnswer<Receipt>> tables, String result) {
        String time = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        if (printsJson) {
            printJson(tables, result, time);
            return;
        }
        TextTable text = new TextTable(
                "table", "result", "rows", "hidden copies", "files", "dead letters", "records", "expired history");
        List<String> lines = new ArrayList<>();
        for (TableAnswer<Receipt> table : tables) {
            TableName name = table.setup().name();
            table.problems().forEach(problem -> lines.add(name + ": " + problem));
            table.value()
                    .ifPresentOrElse(
                            receipt -> text.add(
                                    name,
                                    result,
                                    receipt.rows(),
                                    receipt.hiddenCopies(),
                                    receipt.files(),
                                    receipt.deadLetters(),
                                    receipt.records(),
                                    StringUtils.defaultIfEmpty(receipt.history(), "none")),
                            () -> text.add(name, "FAILED", "", "", "", "", "", ""));
            table.value().ifPresent(receipt -> receipt.notes().forEach(note -> lines.add(name + ": " + note)));
        }
        List<String> outOfReach = tables.stream()
                .flatMap(table -> table.value().stream())
                .flatMap(receipt -> receipt.outOfReach().stream())
                .distinct()
                .toList();
        if (!outOfReach.isEmpty()) {
            lines.add("As of " + time + ". Out of Lakeward's reach: " + String.join("; ", outOfReach) + ".");
        }
        out.print(text);
        out.println("\n" + String.join("\n", lines));
    }

    private void printJson(List<TableAnswer<Receipt>> tables, String result, String time) {
        ArrayNode all = Json.MAPPER.createArrayNode();
        for (TableAnswer<Receipt> table : tables) {
            ObjectNode one = all.addObject()
                    .put("table", table.setup().name().toString())
                    .put("result", table.value().isPresent() ? result : "failed")
                    .put("time", time)
                    .put("problem", table.problems().isEmpty() ? null : String.join("; ", table.problems()));
            table.value().ifPresent(receipt -> one.setAll(Json.MAPPER.<ObjectNode>valueToTree(receipt)));
        }
        out.print(all.toPrettyString() + "\n");
    }
}
