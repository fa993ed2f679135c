package dev.lakeward.ingest.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ConfigException;
import dev.lakeward.ingest.config.Invocation;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.load.Settings;
import dev.lakeward.ingest.config.spec.ValueType;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.RewindTarget;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.state.Request;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.MissingArgumentException;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.commons.cli.UnrecognizedOptionException;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The command line, parsed and checked. {@link Flags} says which flags there are. */
final class Arguments {
    enum Command {
        RUN,
        CHECK,
        PREVIEW,
        STATUS,
        HISTORY,
        LETTERS,
        AUDIT,
        WAIT,
        PAUSE,
        RESUME,
        REPLAY,
        REWIND,
        COMPACT,
        TRUST,
        PURGE,
        ALTER,
        RELOAD
    }

    private static final int MOST_PREVIEWED = 100_000;

    private final CommandLine line;

    Arguments(String[] args) {
        Options options = Flags.accepted();
        try {
            line = DefaultParser.builder()
                    .setAllowPartialMatching(false)
                    .setStripLeadingAndTrailingQuotes(false)
                    .build()
                    .parse(options, args);
        } catch (UnrecognizedOptionException e) {
            String given = StringUtils.substringBefore(e.getOption(), "=");
            throw usage("unknown flag " + given + "; did you mean --"
                    + options.getOptions().stream()
                            .map(Option::getLongOpt)
                            .min(Comparator.comparingInt(name -> LevenshteinDistance.getDefaultInstance()
                                    .apply(StringUtils.left(given, 100), "--" + name)))
                            .orElseThrow()
                    + "?");
        } catch (MissingArgumentException e) {
            throw usage("--" + e.getOption().getLongOpt() + " needs a value");
        } catch (ParseException e) {
            throw usage(Failure.reason(e));
        }
    }

    boolean has(String flag) {
        return line.hasOption(flag);
    }

    Command command() {
        List<String> words = line.getArgList();
        Command command = words.isEmpty() ? Command.RUN : EnumUtils.getEnumIgnoreCase(Command.class, words.get(0));
        if (command == null || words.size() > 1) {
            String word = words.get(command == null ? 0 : 1);
            throw usage("unexpected argument " + BadValue.quote(word.replaceFirst("=.*", "=..."))
                    + "; the commands are " + names(List.of(Command.values())) + ", and switches take no value");
        }
        requireCommand("json", command, "", Command.STATUS, Command.HISTORY, Command.AUDIT, Command.PURGE);
        requireCommand("limit", command, "; --source-limit sizes a batch", Command.PREVIEW, Command.HISTORY);
        requireCommand("source", command, "", Command.AUDIT);
        requireCommand("strict", command, "", Command.STATUS);
        requireCommand("all", command, "", Command.CHECK);
        requireCommand(Request.TO, command, "", Command.REWIND);
        requireCommand(Request.DRY_RUN, command, "", Command.REWIND, Command.PURGE, Command.ALTER);
        requireCommand(Request.DROP_FOREIGN_ROWS, command, "", Command.RELOAD);
        requireCommand("where", command, "", Command.PURGE);
        requireCommand("until", command, "", Command.WAIT);
        requireCommand("timeout", command, "", Command.WAIT);
        if (command == Command.WAIT) {
            until();
            timeout();
        }
        if (command == Command.REWIND) {
            rewindOptions();
        }
        if (command == Command.PURGE) {
            condition();
        }
        return command;
    }

    private void requireCommand(String flag, Command given, String advice, Command... fitting) {
        if (has(flag) && !List.of(fitting).contains(given)) {
            throw usage("--" + flag + " goes with " + names(List.of(fitting)) + advice);
        }
    }

    private static String names(List<Command> commands) {
        return commands.stream()
                .map(command -> command.name().toLowerCase(Locale.ROOT))
                .collect(joining(", "));
    }

    int limit() {
        String text = last("limit").orElse("10");
        if (!text.matches("[1-9]\\d{0,5}") || Integer.parseInt(text) > MOST_PREVIEWED) {
            throw usage("--limit " + text + ": expected a whole number from 1 to " + MOST_PREVIEWED);
        }
        return Integer.parseInt(text);
    }

    Map<String, String> rewindOptions() {
        String to = last(Request.TO).orElseThrow(() -> usage("rewind needs --to, with offsets or a time"));
        if (Position.parse(to).isEmpty()
                && RewindTarget.timeOf(to, ZoneOffset.UTC).isEmpty()) {
            throw usage(
                    "--to " + BadValue.quote(to)
                            + ": expected the next offsets to read, as in orders,0:120,1:98, or a time, as in 2025-03-01T08:00:00Z");
        }
        return has(Request.DRY_RUN) ? Map.of(Request.TO, to, Request.DRY_RUN, "true") : Map.of(Request.TO, to);
    }

    /** A flag with no value, as the options of a request. */
    Map<String, String> optionsOf(String flag) {
        return has(flag) ? Map.of(flag, "true") : Map.of();
    }

    String condition() {
        List<String> given = all("where").toList();
        if (given.size() != 1 || !SqlText.isExpression(given.get(0))) {
            throw usage(
                    "purge needs one --where, with a condition in SQL, as in --where \"email = 'ann@example.com'\"");
        }
        return given.get(0);
    }

    String until() {
        String until = last("until").orElseThrow(() -> usage("wait needs --until, with a time"));
        if (RewindTarget.timeOf(until, ZoneOffset.UTC).isEmpty()) {
            throw usage("--until " + BadValue.quote(until) + ": expected a time, as in 2025-03-01T08:00:00Z");
        }
        return until;
    }

    Duration timeout() {
        String text = last("timeout").orElse("1h");
        try {
            return ValueType.DURATION.parser().apply(text);
        } catch (IllegalArgumentException e) {
            throw usage("--timeout " + BadValue.quote(text) + ": " + e.getMessage());
        }
    }

    List<String> ignored() {
        return Flags.IGNORED.stream().filter(this::has).map(name -> "--" + name).toList();
    }

    Invocation invocation(Map<String, String> environment) {
        if (has(Flags.TERMINATION)) {
            throw usage("--" + Flags.TERMINATION
                    + " is not supported; without --continuous the job ends when it has caught up");
        }
        List<Invocation.Given> flags = new ArrayList<>();
        Settings.all()
                .forEach(setting -> setting.flags().stream()
                        .filter(flag -> has(flag.name()))
                        .forEach(flag -> flags.add(new Invocation.Given(
                                setting.key(),
                                flag.impliedValue() != null ? flag.impliedValue() : value(flag.name()),
                                "--" + flag.name()))));
        List<Invocation.Given> overrides = all("hoodie-conf")
                .map(text -> {
                    if (text.indexOf('=') < 1) {
                        throw usage("--hoodie-conf takes key=value");
                    }
                    return new Invocation.Given(
                            StringUtils.substringBefore(text, "="),
                            StringUtils.substringAfter(text, "="),
                            "--hoodie-conf");
                })
                .toList();
        String props = last("props")
                .filter(path -> !path.isBlank())
                .orElseThrow(() -> usage("--props is missing; name the common properties file"));
        try {
            return new Invocation(
                    props,
                    flags,
                    overrides,
                    all("tables")
                            .flatMap(list -> Arrays.stream(list.split(",", -1)))
                            .map(TableName::parse)
                            .collect(toSet()),
                    environment);
        } catch (IllegalArgumentException e) {
            throw usage("--tables: " + e.getMessage());
        }
    }

    /** The streamer takes each transformer in a flag of its own too. */
    private String value(String flag) {
        return flag.equals("transformer-class")
                ? all(flag).collect(joining(","))
                : last(flag).orElse("");
    }

    private Stream<String> all(String flag) {
        return Stream.ofNullable(line.getOptionValues(flag)).flatMap(Arrays::stream);
    }

    private Optional<String> last(String flag) {
        return all(flag).reduce((earlier, later) -> later);
    }

    private static ConfigException usage(String problem) {
        return new ConfigException(List.of(problem + " (see --help)"));
    }
}
