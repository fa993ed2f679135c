package dev.lakeward.ingest.cli;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.command.LetterCauses;
import dev.lakeward.ingest.config.ConfigException;
import dev.lakeward.ingest.config.Invocation;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.job.Job;
import dev.lakeward.ingest.job.Services;
import dev.lakeward.ingest.monitor.TableReport;
import dev.lakeward.ingest.state.Request;
import dev.lakeward.ingest.util.Log;
import dev.lakeward.ingest.util.Secrets;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** One invocation, from its arguments to its exit code. */
final class Cli {
    static final int SUCCEEDED = 0;
    static final int TABLE_FAILED = 1;
    static final int BAD_USAGE = 2;

    private final PrintStream out;
    private final PrintStream err;
    private final Map<String, String> environment;
    private final @Nullable SparkSession spark;
    private final Consumer<Runnable> onStart;
    private final boolean terminal;

    /**
     * Makes an invocation that prints results to {@code out}, and errors and progress to {@code err}.
     *
     * @param spark null if the job starts its own
     * @param onStart is given the way to stop a run, when one starts
     * @param terminal whether {@code err} is a terminal, on which a progress line can be redrawn
     */
    Cli(
            PrintStream out,
            PrintStream err,
            Map<String, String> environment,
            @Nullable SparkSession spark,
            Consumer<Runnable> onStart,
            boolean terminal) {
        this.out = out;
        this.err = err;
        this.environment = environment;
        this.spark = spark;
        this.onStart = onStart;
        this.terminal = terminal;
    }

    int execute(String... args) {
        Consumer<String> complain = List.of(args).contains("--json-log")
                ? problem -> Log.error("job", problem)
                : problem -> err.println("error: " + problem);
        try {
            if (args.length == 0) {
                err.print(Help.text());
                return BAD_USAGE;
            }
            Arguments arguments = new Arguments(args);
            if (arguments.has("help")) {
                out.print(Help.text());
                return SUCCEEDED;
            }
            if (arguments.has("version")) {
                out.println("lakeward "
                        + requireNonNullElse(Cli.class.getPackage().getImplementationVersion(), "(unpackaged)"));
                return SUCCEEDED;
            }
            return execute(arguments) ? SUCCEEDED : TABLE_FAILED;
        } catch (ConfigException e) {
            e.problems().forEach(complain);
            return BAD_USAGE;
        } catch (RuntimeException e) {
            Log.trace("job", e);
            complain.accept(Secrets.hide(Failure.of(e).getMessage()));
            return TABLE_FAILED;
        }
    }

    private boolean execute(Arguments arguments) {
        Arguments.Command command = arguments.command();
        int limit = arguments.limit();
        Invocation invocation = arguments.invocation(environment);
        boolean isForWholeTopic = List.of(Arguments.Command.RUN, Arguments.Command.WAIT, Arguments.Command.PURGE)
                .contains(command);
        try (Services services = new Services(isForWholeTopic ? invocation.withRoutedTables() : invocation, spark)) {
            arguments.ignored().forEach(flag -> Log.warn(flag, "has no effect, and is ignored"));
            return switch (command) {
                case RUN -> run(services, !arguments.has("json-log"));
                case CHECK -> check(services, arguments);
                case PREVIEW -> preview(services, limit);
                case STATUS -> status(services, arguments);
                case HISTORY -> history(services, arguments);
                case LETTERS -> letters(services);
                case AUDIT -> audit(services, arguments);
                case WAIT -> new WaitCommand(services, out, arguments.until()).run(arguments.timeout());
                case PURGE ->
                    new PurgeCommand(services, out, arguments.condition(), arguments.has("json"))
                            .run(arguments.has(Request.DRY_RUN));
                case REWIND -> new RequestCommand(services, out).run(Request.Kind.REWIND, arguments.rewindOptions());
                case ALTER ->
                    new RequestCommand(services, out).run(Request.Kind.ALTER, arguments.optionsOf(Request.DRY_RUN));
                case RELOAD ->
                    new RequestCommand(services, out)
                            .run(Request.Kind.RELOAD, arguments.optionsOf(Request.DROP_FOREIGN_ROWS));
                case PAUSE, RESUME, REPLAY, TRUST, COMPACT ->
                    new RequestCommand(services, out).run(Request.Kind.valueOf(command.name()), Map.of());
            };
        }
    }

    @SuppressWarnings("try") // The line draws itself.
    private boolean run(Services services, boolean mayPrintText) {
        Job job = services.newJob();
        onStart.accept(job::stop);
        List<TableReport> reports;
        try (ProgressLine progress =
                terminal && !services.job().continuous() ? new ProgressLine(job::reports, err) : null) {
            reports = job.run();
        }
        // A container's log has both streams, and a service's must be all JSON.
        boolean prints = mayPrintText || !services.job().continuous();
        return prints ? summarize(reports) : reports.stream().allMatch(TableReport::succeeded);
    }

    private boolean summarize(List<TableReport> reports) {
        Summary summary = new Summary();
        for (TableReport report : reports) {
            String result = report.state() == TableReport.State.PAUSED ? "paused" : "ok";
            summary.add(
                    report.name(),
                    report.totals().counts(),
                    report.problem().map(problem -> "FAILED: " + problem).orElse(result));
        }
        out.print(summary);
        return reports.stream().allMatch(TableReport::succeeded);
    }

    private boolean preview(Services services, int limit) {
        boolean succeeded = true;
        for (TableSetup setup : services.withComingTables()) {
            succeeded &= TableAnswer.of(setup, config -> services.inspector().preview(config, limit))
                    .report((name, rows) -> out.println(name + "\n" + rows.orElse("The topic has no rows to show.\n")));
        }
        return succeeded;
    }

    private boolean check(Services services, Arguments arguments) {
        CheckCommand.Listing listing =
                arguments.has("all") ? CheckCommand.Listing.WITH_DEFAULTS : CheckCommand.Listing.GIVEN;
        return new CheckCommand(services, out, listing).run();
    }

    private boolean status(Services services, Arguments arguments) {
        StatusCommand status = new StatusCommand(services, out, !arguments.has("tables"));
        if (arguments.has("json")) {
            status.printJson();
        } else {
            status.printText();
        }
        return arguments.has("strict") ? status.areAllWell() : status.areAllReadable();
    }

    private boolean audit(Services services, Arguments arguments) {
        AuditCommand audit = new AuditCommand(services, out, arguments.has("source"));
        if (arguments.has("json")) {
            audit.printJson();
        } else {
            audit.printText();
        }
        return audit.succeeded();
    }

    private boolean letters(Services services) {
        TextTable text = new TextTable("table", "dead letters", "first", "its error");
        boolean succeeded = true;
        for (TableAnswer<List<LetterCauses.Cause>> table :
                TableAnswer.ofAll(services.job().tables(), services.letterCauses()::of)) {
            succeeded &= table.report((name, causes) ->
                    causes.forEach(cause -> text.add(name, cause.letters(), cause.first(), cause.error())));
        }
        out.print(text);
        return succeeded;
    }

    private boolean history(Services services, Arguments arguments) {
        HistoryCommand history =
                new HistoryCommand(services, out, arguments.has("limit") ? arguments.limit() : Long.MAX_VALUE);
        return arguments.has("json") ? history.printJson() : history.printText();
    }
}
