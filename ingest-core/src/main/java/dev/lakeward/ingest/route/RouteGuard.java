package dev.lakeward.ingest.route;

import dev.lakeward.ingest.config.RouteConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Facts;
import dev.lakeward.ingest.sink.TableState;
import dev.lakeward.ingest.state.RouteLog;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Stops a table whose records so far were shared out in another way than they would be now, since some would then be in two tables, or in none. */
record RouteGuard(TableConfig table, RouteConfig routing, TableState state) {
    static void requireNeverRouted(TableState state) {
        Facts.Routing stored = storedIn(state);
        if (stored != null && stored.routes() > 0) {
            throw Failure.fault(
                    "the table has only its share of the records of " + stored.home() + ", which were routed under "
                            + stored.settings() + ". Nothing was written; restore those settings, or load a new table");
        }
    }

    /** What a table stores of its routing, when the home table has left records to so many others. */
    static Facts.Routing facts(RouteConfig routing, int routes) {
        return new Facts.Routing(
                routing.home().name().folded().toString(),
                routing.fixedSettings(),
                routes,
                routing.rule().mostTables());
    }

    void require(RouteLog.Routes routes, Path log) {
        Facts.Routing stored = storedIn(state);
        if (routing.route() != null) {
            requireOwnTable(stored);
            return;
        }
        if (stored != null && !stored.home().equals(facts(routing, 0).home())) {
            requireNeverRouted(state);
        }
        if (!routes.all().isEmpty() && !routes.settings().equals(routing.fixedSettings())) {
            throw Failure.fault(
                    "its records were routed under " + routes.settings()
                            + ". Nothing was written; restore those settings, or route into new tables from a file of another name");
        }
        if (stored != null && stored.routes() > routes.all().size()) {
            throw Failure.missing(
                    "it has left records to " + stored.routes() + " routed tables, and " + log + " lists "
                            + routes.all().size()
                            + ". Nothing was written; restore that folder, or route into new tables from a file of another name");
        }
        if (table.target().write().looksUpKeys() && state.hasData()) {
            requireKeysStay(stored);
        }
    }

    private void requireOwnTable(Facts.@Nullable Routing stored) {
        boolean isNew = state.position() == null && !state.hasData();
        if (!isNew && (stored == null || !stored.home().equals(facts(routing, 0).home()))) {
            throw Failure.fault(
                    "a value of " + routing.home().name() + " names this table, but " + state.location()
                            + " holds one that was not routed from there. Nothing was written, and the value's records wait in Kafka; drop or rename that table");
        }
    }

    /** A value that got a table now would leave the rows of its keys behind. */
    private void requireKeysStay(Facts.@Nullable Routing stored) {
        if (stored == null || !stored.settings().equals(routing.fixedSettings())) {
            throw Failure.fault(
                    "the table has a key and rows that were not routed in this way, and their later changes would go to other tables. Nothing was written; restore its settings, and route into new tables from a file of another name");
        }
        if (stored.routes() >= stored.mostRoutes() && routing.rule().mostTables() > stored.mostRoutes()) {
            throw Failure.fault(
                    "the table has a key, and keeps the rows of values that found no room under ingest.route.max.tables="
                            + stored.mostRoutes()
                            + ". Their later changes would go to other tables. Nothing was written; restore the limit, or route into new tables from a file of another name");
        }
    }

    private static Facts.@Nullable Routing storedIn(TableState state) {
        return state.position() == null ? null : state.position().facts().routing();
    }
}
