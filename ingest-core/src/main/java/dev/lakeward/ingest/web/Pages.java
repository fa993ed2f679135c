package dev.lakeward.ingest.web;

import dev.lakeward.ingest.util.Secrets;
import java.util.Map;
import java.util.Optional;

/** Chooses the page for a request. */
record Pages(Overview overview, String props) {
    /** Empty if the request names a table that the job lacks. */
    Optional<String> render(Map<String, String> parameters) {
        String shownProps = Secrets.hide(props);
        String name = parameters.get("table");
        if (name == null) {
            return Optional.of(new ListPage(
                            overview,
                            shownProps,
                            parameters.getOrDefault("q", "").strip(),
                            parameters.getOrDefault("sort", ""))
                    .render());
        }
        return overview.tables().stream()
                .filter(line -> line.table().toString().equalsIgnoreCase(name))
                .findFirst()
                .map(line -> new TablePage(overview, shownProps, line).render());
    }
}
