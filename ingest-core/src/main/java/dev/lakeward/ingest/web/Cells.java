package dev.lakeward.ingest.web;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The small parts that both pages have. */
final class Cells {
    private static final String UNKNOWN = "\u2013";

    private Cells() {}

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    static String figure(TableLine table, long value) {
        return table.figures() == null ? UNKNOWN : number(value);
    }

    static Html state(TableLine table) {
        return Html.of("<span class=\"state %s\">%s</span>", toneOf(table), table.state());
    }

    static String toneOf(TableLine table) {
        if (table.isInTrouble()) {
            return "bad";
        }
        return table.needsALook() ? "look" : "well";
    }

    static Html age(Optional<Instant> time) {
        return time.map(known -> Html.of(
                        "<time title=\"%s\">%s ago</time>",
                        TableLine.text(known), length(Duration.between(known, Instant.now()))))
                .orElse(Html.of("%s", UNKNOWN));
    }

    /** Why the table needs a person, and what to type. */
    static Html advice(TableLine table, String props) {
        List<String> reasons = new ArrayList<>();
        Optional.ofNullable(table.problem()).ifPresent(reasons::add);
        table.doubts().forEach(doubt -> reasons.add("in doubt: " + doubt));
        return Html.of(
                "%s%s",
                reasons.stream()
                        .map(reason -> Html.of("<p class=\"reason\">%s</p>", reason))
                        .toList(),
                table.commands().stream()
                        .map(command -> Html.of(
                                "<code>ingest %s --props %s --tables %s</code>",
                                command, inShell(props), inShell(table.table().toString())))
                        .toList());
    }

    private static String inShell(String word) {
        return word.matches("[\\w./:@=-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    private static String length(Duration time) {
        if (time.toSeconds() < 120) {
            return Math.max(0, time.toSeconds()) + " s";
        }
        if (time.toMinutes() < 120) {
            return time.toMinutes() + " min";
        }
        return time.toHours() < 48 ? time.toHours() + " h" : time.toDays() + " days";
    }
}
