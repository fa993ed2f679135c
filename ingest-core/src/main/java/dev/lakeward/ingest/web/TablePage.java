package dev.lakeward.ingest.web;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.command.LetterCauses;
import dev.lakeward.ingest.command.TableDetails;
import dev.lakeward.ingest.state.History;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** One table: how it stands, its recent commits, and the causes of its dead letters. */
record TablePage(Overview overview, String props, TableLine table) {
    private static final String BODY = """
            <header><h1><a href="./">Lakeward</a> / %s</h1></header>
            <main id="live"><ul class="summary"><li><b>%s</b> since %s</li><li><b>%s</b> offsets of lag</li><li><b>%s</b> up to date</li>
            <li><b>%s</b> dead letters</li><li><b>%s</b> instance</li></ul>
            <div class="advice">%s</div>%s<footer>As of %s.</footer></main>
            """;

    private static final String COMMITS = """
            <h2>Recent commits</h2><div class="plots">%s%s</div>%s
            <h2>History</h2><div class="wide"><table><thead><tr><th class="number">Commit</th><th>Time</th><th class="number">Records</th><th class="number">Rows</th>
            <th class="number">Deletes</th><th class="number">Left out</th><th class="number">Dead letters</th><th>Up to</th></tr></thead><tbody>%s</tbody></table></div>
            """;

    private static final String COMMIT = """
            <tr><td class="number">%s</td><td>%s</td><td class="number">%s</td><td class="number">%s</td><td class="number">%s</td>\
            <td class="number">%s</td><td class="number">%s</td><td>%s</td></tr>
            """;

    private static final String LETTERS = """
            <h2>Dead letters</h2><div class="wide"><table><thead><tr><th class="number">Letters</th><th>First</th><th>Cause</th></tr></thead><tbody>%s</tbody></table></div>
            """;

    String render() {
        return Html.page(
                table.table() + " in Lakeward",
                Html.of(
                        BODY,
                        table.table(),
                        Cells.state(table),
                        Cells.age(Optional.of(table.since())),
                        Cells.figure(table, table.lag()),
                        Cells.age(table.completeThrough()),
                        Cells.figure(table, table.deadLetters()),
                        requireNonNullElse(table.instance(), "no"),
                        Cells.advice(table, props),
                        overview.detailsOf(table.table()).map(this::details).orElse(Html.NOTHING),
                        TableLine.text(Instant.now())));
    }

    private Html details(Cached<TableDetails> cached) {
        Optional<TableDetails> details = cached.get();
        Html problem = cached.problem()
                .map(why -> Html.of("<p class=\"notice\">Its history cannot be read: %s</p>", Shown.of(why)))
                .orElse(Html.NOTHING);
        if (details.isEmpty()) {
            return cached.problem().isPresent()
                    ? problem
                    : Html.of("<p id=\"pending\">Its history is being read. <a href=\"\">Look again</a></p>");
        }
        List<History.Entry> commits = details.get().commits();
        if (commits.isEmpty()) {
            return Html.of("%s<p>It has had no commit.</p>", problem);
        }
        Map<Long, Long> lags = overview.lagAfterCommitsOf(table.table());
        List<Html> history =
                new ArrayList<>(commits.stream().map(TablePage::line).toList());
        Collections.reverse(history);
        return Html.of(
                "%s%s",
                problem,
                Html.of(
                        COMMITS,
                        Plot.of("Rows", commits, commit -> Optional.of(Math.max(0, commit.rows()))),
                        Plot.of(
                                "Lag after the commit",
                                commits,
                                commit -> Optional.ofNullable(lags.get(commit.commit()))),
                        letters(details.get().letters()),
                        history));
    }

    private static Html line(History.Entry commit) {
        return Html.of(
                COMMIT,
                commit.commit(),
                TableLine.text(Instant.ofEpochMilli(commit.time())),
                Cells.number(commit.records()),
                Cells.number(commit.rows()),
                Cells.number(commit.deletes()),
                Cells.number(commit.skipped() + commit.filtered()),
                Cells.number(commit.deadLetters()),
                StringUtils.abbreviate(commit.to(), 80));
    }

    private static Html letters(List<LetterCauses.Cause> causes) {
        return causes.isEmpty()
                ? Html.NOTHING
                : Html.of(
                        LETTERS,
                        causes.stream()
                                .map(cause -> Html.of(
                                        "<tr><td class=\"number\">%s</td><td>%s</td><td class=\"reason\">%s</td></tr>",
                                        Cells.number(cause.letters()), cause.first(), Shown.of(cause.error())))
                                .toList());
    }
}
