package dev.lakeward.ingest.web;

import dev.lakeward.ingest.state.History;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A bar for each commit, as SVG. */
final class Plot {
    private static final int BAR = 10;
    private static final int HEIGHT = 100;
    private static final int FEWEST_PLACES = 12;

    private static final String FIGURE = """
            <figure><figcaption>%s <span>%s</span></figcaption>
            <svg role="img" aria-label="%s" viewBox="0 0 %s %s" preserveAspectRatio="none">%s</svg>
            <p><span>commit %s</span><span>commit %s</span></p></figure>
            """;

    private Plot() {}

    /** @param value gives nothing for a commit of which it is not known */
    static Html of(String title, List<History.Entry> commits, Function<History.Entry, Optional<Long>> value) {
        Optional<Long> highest =
                commits.stream().flatMap(commit -> value.apply(commit).stream()).max(Comparator.naturalOrder());
        int places = Math.max(FEWEST_PLACES, commits.size());
        List<Html> bars = new ArrayList<>();
        for (int i = 0; i < commits.size(); i++) {
            History.Entry commit = commits.get(i);
            int left = BAR * i * places / commits.size() + (BAR * places / commits.size() - BAR) / 2;
            value.apply(commit).ifPresent(known -> {
                long height = Math.max(1, known * HEIGHT / Math.max(1, highest.orElseThrow()));
                bars.add(Html.of(
                        "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\"><title>commit %s: %s</title></rect>",
                        left + 1, HEIGHT - height, BAR - 2, height, commit.commit(), Cells.number(known)));
            });
        }
        return Html.of(
                FIGURE,
                title,
                highest.map(most -> "at most " + Cells.number(most))
                        .orElse("known only to the instance that committed"),
                title,
                BAR * places,
                HEIGHT,
                bars,
                commits.get(0).commit(),
                commits.get(commits.size() - 1).commit());
    }
}
