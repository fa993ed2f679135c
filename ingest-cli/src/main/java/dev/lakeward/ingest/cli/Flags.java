package dev.lakeward.ingest.cli;

import dev.lakeward.ingest.config.load.Settings;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.state.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;

/** Every flag of the command line, grouped by its use. The flags of settings come from their declarations. */
final class Flags {
    /** The flags that help shows under one title. */
    record Group(String title, List<Option> options) {}

    /** The flags of Hudi's streamer that cannot change the data here. */
    static final List<String> IGNORED = List.of(
            "target-table",
            "max-pending-compactions",
            "max-pending-clustering",
            "delta-sync-scheduling-weight",
            "compact-scheduling-weight",
            "cluster-scheduling-weight",
            "delta-sync-scheduling-minshare",
            "compact-scheduling-minshare",
            "cluster-scheduling-minshare");

    /** A flag of Hudi's streamer that is parsed only so that it can be refused with a reason. */
    static final String TERMINATION = "post-write-termination-strategy-class";

    private static final List<String> OF_LOCATIONS = List.of("config-folder", "base-path-prefix");

    private static final List<String> OF_HUDI_STREAMER = List.of(
            "table-type",
            "op",
            "source-class",
            "source-ordering-field",
            "schemaprovider-class",
            "transformer-class",
            "payload-class",
            "filter-dupes",
            "disable-compaction",
            "enable-sync",
            "enable-hive-sync",
            "sync-tool-classes");

    private Flags() {}

    /** What the parser accepts: the flags of every group, and those that help does not list. */
    static Options accepted() {
        Options options = new Options();
        groups().forEach(group -> group.options().forEach(options::addOption));
        IGNORED.forEach(name -> options.addOption(null, name, true, ""));
        return options.addOption(null, TERMINATION, true, "");
    }

    /** A setting's flag that no list above names is shown under "Running", so a new one needs no entry here. */
    static List<Group> groups() {
        List<Option> configuration = new ArrayList<>();
        configuration.add(withValue("props", "FILE", "The common properties file. Required."));
        configuration.addAll(ofSettings(OF_LOCATIONS::contains));
        configuration.add(withValue("tables", "DB.A,DB.B", "Work on these tables only."));
        configuration.add(
                withValue("hoodie-conf", "KEY=VALUE", "Sets any key, Hudi's or not, above every file. Repeatable."));
        List<Option> running = ofSettings(name -> !OF_LOCATIONS.contains(name) && !OF_HUDI_STREAMER.contains(name));
        List<Option> changing = List.of(
                withValue(
                        "to",
                        "OFFSETS|TIME",
                        "The next offsets to read, as in orders,0:120,1:98, or an ISO time. A partition that is left out stays."),
                withValue("where", "SQL", "The rows that purge erases, as in \"email = 'ann@example.com'\"."),
                withoutValue("dry-run", "Makes rewind, alter or purge say what it would do, and change nothing."),
                withoutValue(
                        Request.DROP_FOREIGN_ROWS,
                        "Lets reload drop rows that another program may have added or changed."));
        List<Option> waiting = List.of(
                withValue("until", "TIME", "The ISO time through which the tables must be complete."),
                withValue("timeout", "DURATION", "How long wait waits, 1h by default."));
        List<Option> output = List.of(
                withoutValue("all", "Makes check also list the settings that have their default value."),
                withValue(
                        "limit",
                        "N",
                        "How many rows preview shows, 10 by default; or how many of the latest commits history shows."),
                withoutValue("json", "Makes status, history, audit or purge print a JSON array."),
                withoutValue("source", "Makes audit also compare each table with the source of its first load."),
                withoutValue("strict", "Makes status exit 1 if a table is in trouble or its job is down."),
                withoutValue("json-log", "Log each event as a line of JSON."),
                withoutValue("verbose", "Log stack traces, and the warnings of Spark, Kafka and Hudi."),
                withoutValue("version", "Print the version."),
                new Option("h", "help", false, "Print this help."));
        return List.of(
                new Group("Configuration", configuration),
                new Group("Running", running),
                new Group("Changing a table", changing),
                new Group("Waiting", waiting),
                new Group("Output", output),
                new Group(
                        "Compatibility with HoodieMultiTableStreamer (each flag sets its key for every table)",
                        ofSettings(OF_HUDI_STREAMER::contains)));
    }

    private static List<Option> ofSettings(Predicate<String> isWanted) {
        List<Option> options = new ArrayList<>();
        for (Setting<?> setting : Settings.all()) {
            setting.flags().stream()
                    .filter(flag -> isWanted.test(flag.name()))
                    .forEach(flag -> options.add(of(setting, flag)));
        }
        return options;
    }

    private static Option of(Setting<?> setting, Setting.Flag flag) {
        String description = setting.description().replace("`", "");
        if (flag.impliedValue() != null) {
            return withoutValue(flag.name(), "Sets " + setting.key() + "=" + flag.impliedValue() + ". " + description);
        }
        String fallback = setting.fallback() == null ? "" : "; default " + setting.fallback();
        return withValue(
                flag.name(),
                "VALUE",
                description + " (" + setting.key() + ": " + setting.type().name() + fallback + ")");
    }

    private static Option withValue(String name, String valueName, String description) {
        return Option.builder()
                .longOpt(name)
                .hasArg()
                .argName(valueName)
                .desc(description)
                .build();
    }

    private static Option withoutValue(String name, String description) {
        return Option.builder().longOpt(name).desc(description).build();
    }
}
