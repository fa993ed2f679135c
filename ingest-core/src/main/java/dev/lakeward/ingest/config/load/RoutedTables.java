package dev.lakeward.ingest.config.load;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.RouteConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.state.RouteLog;
import dev.lakeward.ingest.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;

/**
 * Gives each table in a home table's {@link RouteLog} its configuration: that of the home table, and over it a file of its own, if it has one.
 *
 * @param values the home table's settings
 * @param newFile makes a reader of one more file, which adds its problems to the list
 */
record RoutedTables(
        TableSetup home, Values values, Path folder, Storage storage, Function<List<String>, PropertiesFile> newFile) {
    /** Reads the log afresh, and the files of the wanted tables. */
    List<LoadedTable> load(Predicate<TableName> isWanted) {
        RouteLog.Routes routes = values.given(TableSettings.BASE_PATH)
                .map(base -> new RouteLog(storage, base, home.name()).read())
                .orElse(RouteLog.Routes.NONE);
        TableFiles files = new TableFiles(storage, folder);
        return routes.all().stream()
                .filter(route -> isWanted.test(route.table().folded()))
                .map(route -> load(route, routes.settings(), files))
                .map(table -> new LoadedTable(table.setup().routedFrom(home.name()), table.topics(), table.lookups()))
                .toList();
    }

    /** The setup that a table would have once its route is stored. */
    TableSetup foresee(Route route) {
        String settings =
                requireNonNull(requireNonNull(home.config()).routing()).fixedSettings();
        return load(route, settings, new TableFiles(storage, folder)).setup();
    }

    private LoadedTable load(Route route, String settings, TableFiles files) {
        RouteConfig routing = home.config() == null ? null : home.config().routing();
        if (routing == null) {
            return stopped(route, "it is routed from " + home.name() + ", whose configuration is refused; mend that");
        }
        if (!routing.fixedSettings().equals(settings)) {
            return stopped(
                    route, "it was routed from " + home.name() + " under " + settings + "; restore those settings");
        }
        List<String> problems = new ArrayList<>();
        PropertiesFile file = newFile.apply(problems);
        Path path = files.of(route.table());
        try {
            file.readIfPresent(path, RouteSettings.BY.key());
        } catch (Failure | IllegalArgumentException e) {
            problems.add(String.valueOf(e.getMessage()));
        }
        problems.addAll(file.misspelledKeys());
        Values own = values.withRoutedFile(file.entries());
        file.warnings().forEach(own::warn);
        TableSetup setup = new TableReader(route.table(), own, PropertiesFile.shown(path), folder, storage)
                .read(file.entries(), problems, new RouteConfig(routing.rule(), routing.home(), route));
        LoadedTable table = new LoadedTable(setup, List.of(), file.lookups());
        if (!table.lacksFile()) {
            return table;
        }
        // A file whose name differs by a letter or two may be that of a value which has yet to come.
        return files.misnamed(route.table(), Set.of(), /* mostTypos= */ 0)
                .map(table::stoppedByMisnamed)
                .orElse(table);
    }

    private static LoadedTable stopped(Route route, String problem) {
        return new LoadedTable(
                new TableSetup(route.table(), null, List.of(problem), List.of(), List.of()), List.of(), List.of());
    }
}
