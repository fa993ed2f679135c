package dev.lakeward.ingest.table;

import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.RouteConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.erased.PurgeFiles;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.storage.Storage;

/**
 * Until a value has its table, its records are the home table's, and so are their purges. A new routed table takes those over with its
 * first position.
 */
record InheritedPurges(TableOpener tables, Storage storage, TableConfig config) {
    /** What a table that has no position yet must pass over. */
    Purges read() {
        RouteConfig routing = config.routing();
        Route route = routing == null ? null : routing.route();
        if (routing == null || route == null) {
            return Purges.none();
        }
        try (Sink home = tables.readSink(routing.home())) {
            Purges all =
                    new PurgeFiles(storage, home.workFolder()).read(home.state().position());
            return Purges.none().plus(all.records(), route.from().offsets());
        }
    }

    /** Returns the first position, which names the file of these purges if there are any. */
    Position store(Purges inherited, Sink sink, Position first) {
        if (inherited.records().isEmpty()) {
            return first;
        }
        String file = new PurgeFiles(storage, sink.workFolder()).write(inherited);
        return first.withLife(
                first.life().with(new Life.Purge(file, System.currentTimeMillis(), /* isFinished= */ true)));
    }
}
