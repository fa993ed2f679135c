package dev.lakeward.ingest.cli;

import dev.lakeward.ingest.command.Inspector;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.job.Services;
import dev.lakeward.ingest.util.Secrets;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Prints for each table what was set, what a run would change, and what is wrong. */
final class CheckCommand {
    /** Which of a table's settings are listed. */
    enum Listing {
        GIVEN,
        WITH_DEFAULTS
    }

    private final Services services;
    private final PrintStream out;
    private final Listing listing;

    CheckCommand(Services services, PrintStream out, Listing listing) {
        this.services = services;
        this.out = out;
        this.listing = listing;
    }

    /** Returns whether every table is ready to run. */
    boolean run() {
        services.job().warnings().forEach(warning -> out.println("warning: " + Secrets.hide(warning)));
        List<TableAnswer<Inspector.Findings>> tables =
                TableAnswer.ofAll(services.withComingTables(), services.inspector()::check);
        tables.forEach(this::print);
        Optional<String> ofGroup = services.problemOfGroup();
        ofGroup.ifPresent(problem -> out.println("problem: " + Secrets.hide("the job " + problem)));
        long failed =
                tables.stream().filter(table -> !table.problems().isEmpty()).count();
        if (failed > 0) {
            out.println(failed + " of " + tables.size() + " tables have problems.");
            return false;
        }
        if (ofGroup.isPresent()) {
            return false;
        }
        out.println(tables.size() == 1 ? "The table is ready." : "All " + tables.size() + " tables are ready.");
        return true;
    }

    private void print(TableAnswer<Inspector.Findings> table) {
        out.println(table.setup().name() + (table.problems().isEmpty() ? ": ok" : ": FAILED"));
        List<String> lines = new ArrayList<>(settings(table.setup()));
        table.value().ifPresent(findings -> lines.addAll(changes(findings)));
        table.setup().warnings().stream()
                .filter(warning -> !services.job().warnings().contains(warning))
                .forEach(warning -> lines.add("warning: " + warning));
        table.problems().forEach(problem -> lines.add("problem: " + problem));
        lines.forEach(line -> out.println(Secrets.hide("  " + line).stripTrailing()));
        out.println();
    }

    private List<String> settings(TableSetup setup) {
        List<TableSetup.Effective> listed = setup.effective().stream()
                .filter(setting -> listing == Listing.WITH_DEFAULTS || !setting.isDefault())
                .toList();
        if (listed.isEmpty()) {
            return List.of();
        }
        TextTable text = new TextTable("setting", "from", "value");
        listed.forEach(setting -> text.add(setting.key(), setting.origin(), setting.value()));
        return text.toString().lines().toList();
    }

    private static List<String> changes(Inspector.Findings found) {
        List<String> lines = new ArrayList<>();
        lines.add("");
        lines.add((found.exists() ? "is a " : "would be a new ") + found.format() + " table at " + found.location());
        lines.add(
                found.columns().isEmpty()
                        ? "no column would change"
                        : "columns that would be created (+) or changed (~):");
        found.columns().forEach(column -> lines.add("  " + column));
        lines.add((found.resumes() ? "would resume at " : "would start at ") + found.position() + ", with "
                + found.lag() + " offsets to read");
        found.defects().forEach(defect -> lines.add("warning: " + defect));
        return lines;
    }
}
