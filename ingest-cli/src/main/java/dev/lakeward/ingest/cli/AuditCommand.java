package dev.lakeward.ingest.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.audit.AuditReport;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.job.Services;
import dev.lakeward.ingest.util.Json;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/** Prints what an audit of each table found. */
final class AuditCommand {
    private final PrintStream out;
    private final List<TableAnswer<AuditReport>> tables;

    AuditCommand(Services services, PrintStream out, boolean readsSource) {
        this.out = out;
        this.tables = TableAnswer.ofAll(
                services.job().tables(), readsSource ? services.sourceAuditor()::audit : services.auditor()::audit);
    }

    /** Whether every table could be audited, and none differs. */
    boolean succeeded() {
        return tables.stream()
                .allMatch(table -> table.problems().isEmpty()
                        && table.value()
                                .filter(report -> report.result() == AuditReport.Result.DIFFERS)
                                .isEmpty());
    }

    void printText() {
        TextTable text = new TextTable(
                "table", "result", "records", "rows", "proved", "missing", "extra", "changed", "position");
        List<String> lines = new ArrayList<>();
        for (TableAnswer<AuditReport> table : tables) {
            TableName name = table.setup().name();
            table.problems().forEach(problem -> lines.add(name + ": " + problem));
            if (table.value().isEmpty()) {
                text.add(name, resultOf(table), "", "", "", "", "", "", "");
                continue;
            }
            AuditReport report = table.value().get();
            text.add(
                    name,
                    resultOf(table),
                    report.records(),
                    report.rows(),
                    report.proved(),
                    report.missing(),
                    report.extra(),
                    report.changed(),
                    StringUtils.abbreviate(requireNonNullElse(report.position(), "none"), 80));
            report.differences()
                    .forEach(difference -> lines.add(name + ": " + difference.kind()
                            + (difference.record() == null ? "" : " at " + difference.record()) + ": "
                            + difference.detail()));
            report.notProved().forEach(note -> lines.add(name + ": not proved: " + note));
        }
        out.print(text);
        if (!lines.isEmpty()) {
            out.println("\n" + String.join("\n", lines));
        }
    }

    void printJson() {
        ArrayNode all = Json.MAPPER.createArrayNode();
        for (TableAnswer<AuditReport> table : tables) {
            ObjectNode one = all.addObject().put("table", table.setup().name().toString());
            table.value().ifPresent(report -> one.setAll(Json.MAPPER.<ObjectNode>valueToTree(report)));
            one.put("result", resultOf(table))
                    .put("problem", table.problems().isEmpty() ? null : String.join("; ", table.problems()));
        }
        out.print(all.toPrettyString() + "\n");
    }

    private static String resultOf(TableAnswer<AuditReport> table) {
        return table.value()
                .filter(unused -> table.problems().isEmpty())
                .map(report -> report.result().name().toLowerCase(Locale.ROOT))
                .orElse("failed");
    }
}
