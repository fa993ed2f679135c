package dev.lakeward.ingest.cli;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.lakeward.ingest.command.Inspector;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.job.Services;
import dev.lakeward.ingest.kafka.RewindTarget;
import dev.lakeward.ingest.util.Secrets;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import org.apache.commons.collections4.ListUtils;

/** Waits until the tables are complete through a time, for a job that comes after them. */
final class WaitCommand {
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(2);

    private final Services services;
    private final PrintStream out;
    private final String until;

    /** The last look at each table that is not complete yet. */
    private List<TableAnswer<Inspector.Status>> awaited = List.of();

    /** A time with no offset is in each table's own zone. */
    WaitCommand(Services services, PrintStream out, String until) {
        this.services = services;
        this.out = out;
        this.until = until;
    }

    boolean run(Duration timeout) {
        look(services.job().tables());
        // No wait mends a table's file.
        if (!awaited.isEmpty()
                && timeout.compareTo(BETWEEN_LOOKS) > 0
                && awaited.stream().allMatch(table -> table.setup().config() != null)) {
            Failsafe.with(RetryPolicy.<Boolean>builder()
                            .handleResult(false)
                            .withDelay(BETWEEN_LOOKS)
                            .withMaxRetries(-1)
                            .withMaxDuration(timeout)
                            .build())
                    .get(() -> look(awaited.stream().map(TableAnswer::setup).toList()));
        }
        for (TableAnswer<Inspector.Status> table : awaited) {
            table.report((name, status) -> out.println(name + " is complete through "
                    + (status.completeThrough() == null ? "no known time" : "only " + status.completeThrough())
                    + (status.problem().isEmpty() ? "" : ": " + Secrets.hide(status.problem()))));
        }
        if (awaited.isEmpty()) {
            out.println("All tables are complete through " + until + ".");
        }
        return awaited.isEmpty();
    }

    private boolean look(List<TableSetup> tables) {
        awaited = incomplete(tables);
        // A home table that is complete has named all the tables that have its earlier records.
        awaited = ListUtils.union(awaited, incomplete(services.newRoutedTables()));
        return awaited.isEmpty();
    }

    private List<TableAnswer<Inspector.Status>> incomplete(List<TableSetup> tables) {
        return TableAnswer.ofAll(tables, services.inspector()::status).stream()
                .filter(table -> !isComplete(table))
                .toList();
    }

    private boolean isComplete(TableAnswer<Inspector.Status> table) {
        TableConfig config = table.setup().config();
        return config != null
                && table.value()
                        .filter(Inspector.Status::isPublished)
                        .map(Inspector.Status::completeThrough)
                        .filter(through -> !through.isBefore(
                                RewindTarget.timeOf(until, config.decode().zone())
                                        .orElseThrow()))
                        .isPresent();
    }
}
