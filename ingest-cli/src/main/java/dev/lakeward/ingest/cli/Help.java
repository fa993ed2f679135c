package dev.lakeward.ingest.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.apache.commons.cli.HelpFormatter;
import org.apache.commons.cli.Options;

/** The text of {@code --help}. */
final class Help {
    private static final int WIDTH = 120;

    private static final String HEAD = """
            usage: ingest [command] --props FILE [flags]

            Keeps many Kafka topics in many lake tables.

            Commands:
              run      catches every table up and exits, or with --continuous keeps going (the default)
              check    shows what is set, what a run would change and what is wrong, and writes nothing
              preview  prints the first rows of each topic, decoded and transformed
              status   shows each table's state, position, lag and freshness, and whether its job is alive
              history  lists each table's commits: their offsets, rows, deletes and dead letters
              letters  counts each table's dead letters by their cause
              audit    proves each table against its topic, and names the first rows that differ
              wait     exits once the tables are complete through a time, or fails at its timeout
              pause    stops a table between two batches, also across restarts
              resume   starts a paused or stopped table
              replay   feeds dead letters (the records that were set aside as bad) through again
              rewind   takes a table back to offsets or a time; an append table loses its rows from there on
              alter    applies the settings to an existing table: partitions, sort order, properties and types
              reload   builds a table again from its first load and its topic, and swaps it in by one commit
              purge    erases rows for good, also from old versions and dead letters, and prints a receipt
              compact  merges small files now
              trust    clears the doubts that status shows, once you have checked or mended the table
            """;

    private static final String FOOT = """

            Exit codes: 0 all tables succeeded; 1 some table failed, and the others committed; 2 bad usage or a bad common file.
            Every setting is in docs/settings.md.
            """;

    private Help() {}

    static String text() {
        StringWriter text = new StringWriter();
        PrintWriter writer = new PrintWriter(text);
        HelpFormatter formatter = new HelpFormatter();
        formatter.setOptionComparator(null);
        writer.print(HEAD);
        for (Flags.Group group : Flags.groups()) {
            Options options = new Options();
            group.options().forEach(options::addOption);
            writer.println();
            writer.println(group.title() + ":");
            formatter.printOptions(writer, WIDTH, options, 0, 2);
        }
        writer.print(FOOT);
        return text.toString();
    }
}
