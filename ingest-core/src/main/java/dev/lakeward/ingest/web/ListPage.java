package dev.lakeward.ingest.web;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.state.JobProcess;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** All tables, with those in trouble first. The server searches and sorts, so the page needs no script. */
record ListPage(Overview overview, String props, String search, String sort) {
    private record Column(String key, String title, Comparator<TableLine> order) {}

    private static final List<Column> COLUMNS = List.of(
            new Column("table", "Table", Comparator.comparing(TableLine::table)),
            new Column(
                    "state",
                    "State",
                    Comparator.comparingInt(TableLine::urgency).thenComparingLong(line -> -line.lag())),
            new Column("lag", "Lag", Comparator.comparingLong(line -> -line.lag())),
            new Column(
                    "complete",
                    "Up to date",
                    Comparator.comparing(line -> line.completeThrough().orElse(Instant.EPOCH))),
            new Column(
                    "commit",
                    "Last commit",
                    Comparator.comparing(line -> line.lastCommit().orElse(Instant.EPOCH))),
            new Column("letters", "Dead letters", Comparator.comparingLong(line -> -line.deadLetters())),
            new Column("instance", "Instance", Comparator.comparing(line -> String.valueOf(line.instance()))));

    private static final String BODY = """
            <header><h1>Lakeward</h1>
            <form role="search"><input type="search" name="q" value="%s" placeholder="Table, state or reason" aria-label="Search">
            <input type="hidden" name="sort" value="%s"><button>Search</button></form></header>
            <main id="live">%s%s
            <table class="tables"><thead><tr>%s</tr></thead>%s</table>%s
            <footer>As of %s, from %s. <a href="status.json">JSON</a> <a href="metrics">Metrics</a></footer></main>
            """;

    private static final String LINE = """
            <tbody class="%s"><tr><th scope="row"><a href="?table=%s">%s</a></th><td>%s</td>\
            <td class="number" data-name="Lag">%s</td><td data-name="Up to date">%s</td><td data-name="Last commit">%s</td>\
            <td class="number" data-name="Dead letters">%s</td><td class="instance">%s</td></tr>%s</tbody>
            """;

    String render() {
        List<TableLine> all = overview.tables();
        Column sorted = COLUMNS.stream()
                .filter(column -> column.key().equals(sort))
                .findFirst()
                .orElse(COLUMNS.get(1));
        List<Html> lines = all.stream()
                .filter(this::isFound)
                .sorted(sorted.order())
                .map(this::line)
                .toList();
        long inTrouble = all.stream().filter(TableLine::isInTrouble).count();
        return Html.page(
                (inTrouble == 0 ? "" : "(" + inTrouble + ") ") + "Lakeward",
                Html.of(
                        BODY,
                        search,
                        sorted.key(),
                        overview.job()
                                .whyNotReady()
                                .map(why -> Html.of(
                                        "<p class=\"notice\">This instance is not ready: %s.</p>", Shown.of(why)))
                                .orElse(Html.NOTHING),
                        summary(all, inTrouble),
                        COLUMNS.stream()
                                .map(column -> heading(column, column.equals(sorted)))
                                .toList(),
                        lines,
                        lines.isEmpty() ? Html.of("<p>No table matches.</p>") : Html.NOTHING,
                        TableLine.text(Instant.now()),
                        JobProcess.CURRENT.name()));
    }

    private boolean isFound(TableLine line) {
        String text = String.join(
                " ",
                line.table().toString(),
                line.state(),
                requireNonNullElse(line.instance(), ""),
                requireNonNullElse(line.problem(), ""),
                line.doubts().isEmpty() ? "" : "in doubt");
        return Arrays.stream(StringUtils.split(search)).allMatch(word -> StringUtils.containsIgnoreCase(text, word));
    }

    private Html summary(List<TableLine> all, long inTrouble) {
        long toLookAt = all.stream().filter(TableLine::needsALook).count();
        String tile = "<li class=\"%s\"><b>%s</b> %s</li>";
        return Html.of(
                "<ul class=\"summary\">%s</ul>",
                List.of(
                        Html.of(tile, inTrouble > 0 ? "bad" : "well", Cells.number(inTrouble), "in trouble"),
                        Html.of(tile, toLookAt > 0 ? "look" : "well", Cells.number(toLookAt), "to look at"),
                        Html.of(tile, "", Cells.number(all.size()), "tables"),
                        Html.of(
                                tile,
                                "",
                                Cells.number(
                                        all.stream().mapToLong(TableLine::lag).sum()),
                                "offsets of lag"),
                        Html.of(
                                tile,
                                "",
                                overview.job().instances(),
                                overview.job().instances() == 1 ? "instance" : "instances")));
    }

    private Html heading(Column column, boolean isSorted) {
        return Html.of(
                "<th scope=\"col\" class=\"%s%s\"><a href=\"?sort=%s&amp;q=%s\">%s</a></th>",
                column.key(), isSorted ? " sorted" : "", column.key(), Html.inUrl(search), column.title());
    }

    private Html line(TableLine line) {
        Html advice = Cells.advice(line, props);
        return Html.of(
                LINE,
                Cells.toneOf(line),
                Html.inUrl(line.table()),
                line.table(),
                Cells.state(line),
                Cells.figure(line, line.lag()),
                Cells.age(line.completeThrough()),
                Cells.age(line.lastCommit()),
                Cells.figure(line, line.deadLetters()),
                requireNonNullElse(line.instance(), ""),
                advice.markup().isEmpty()
                        ? advice
                        : Html.of("<tr><td class=\"advice\" colspan=\"7\">%s</td></tr>", advice));
    }
}
