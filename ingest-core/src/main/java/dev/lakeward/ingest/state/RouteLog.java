package dev.lakeward.ingest.state;

import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.sink.stored.StoredJson;
import dev.lakeward.ingest.sink.stored.StoredPosition;
import dev.lakeward.ingest.storage.NumberedFiles;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Json;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.fs.Path;

/**
 * The tables that a topic's values have made. A table is noted here before its home table passes any of its records, so every
 * later start finds it. The log decides which table has a record, so it is kept outside {@code _lakeward}, which may be deleted.
 */
public final class RouteLog {
    private static final int VERSION = 1;

    /**
     * The log at one time.
     *
     * @param number that of its file; -1 if there is none
     * @param settings those under which the routes were made
     */
    public record Routes(long number, String settings, List<Route> all) {
        public static final Routes NONE = new Routes(-1, "", List.of());
    }

    /** Version 1. Released jobs hold these names, so they never change. */
    private record Document(int version, long number, String settings, List<StoredRoute> routes) {}

    private record StoredRoute(String table, String value, StoredPosition from, int partition, long offset) {
        static StoredRoute of(Route route) {
            return new StoredRoute(
                    route.table().toString(),
                    route.value(),
                    StoredPosition.of(route.from()),
                    route.firstRecord().partition(),
                    route.firstRecord().from());
        }

        Route restore() {
            return new Route(
                    TableName.parse(table), value, from.restore(), new OffsetRange(partition, offset, offset + 1));
        }
    }

    /** Version 1. */
    private record Owner(int version, String home) {}

    private final NumberedFiles files;
    private final String home;

    public RouteLog(Storage storage, String basePath, TableName home) {
        this.home = home.folded().toString();
        this.files = new NumberedFiles(storage, new Path(storage.qualify(basePath), "_routes/" + home.folded()));
    }

    public Path folder() {
        return files.folder();
    }

    public Routes read() {
        return files.readNewest()
                .map(json ->
                        StoredJson.read(json, VERSION, folder(), version -> restore(Json.read(json, Document.class))))
                .orElse(Routes.NONE);
    }

    /** Adds routes to those that were read. It adds none if another process has written the log since. */
    public void add(Routes known, String settings, List<Route> more) {
        long number = known.number() + 1;
        List<StoredRoute> all =
                ListUtils.union(known.all(), more).stream().map(StoredRoute::of).toList();
        files.take(number, Json.write(new Document(VERSION, number, settings, all)));
    }

    /** Whether no other home table, of any job, has reserved the name. */
    public boolean mayName(TableName table) {
        return StateFiles.read(files.storage(), ownerFile(table), VERSION, Owner.class)
                .map(owner -> owner.home().equals(home))
                .orElse(true);
    }

    /** Returns false if another home table was first. */
    public boolean reserve(TableName table) {
        return files.storage().createOnce(ownerFile(table), Json.write(new Owner(VERSION, home))) || mayName(table);
    }

    private Path ownerFile(TableName table) {
        return new Path(folder().getParent(), "_names/" + table.folded() + ".json");
    }

    private static Routes restore(Document stored) {
        return new Routes(
                stored.number(),
                stored.settings(),
                stored.routes().stream().map(StoredRoute::restore).toList());
    }
}
