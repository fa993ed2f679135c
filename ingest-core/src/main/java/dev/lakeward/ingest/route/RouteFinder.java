package dev.lakeward.ingest.route;

import static java.util.stream.Collectors.toCollection;

import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.RouteConfig;
import dev.lakeward.ingest.config.RouteRule;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.state.RouteLog;
import dev.lakeward.ingest.util.Log;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;

/** The home table's work of giving each new value its table, before it passes that value's first record. */
final class RouteFinder {
    private static final int MOST_WARNINGS = 10;

    private static final Comparator<Candidate> OLDEST_FIRST = Comparator.comparingLong(
                    (Candidate found) -> found.seen().timestamp())
            .thenComparingInt(Candidate::partition)
            .thenComparingLong(found -> found.seen().first());

    /** A value, and where it was seen. */
    record Candidate(Contents.Sighting seen, int partition) {
        static Candidate of(String value, KafkaRecord record) {
            return new Candidate(
                    new Contents.Sighting(value, record.timestamp(), record.offset(), record.offset(), 1),
                    record.partition());
        }
    }

    private final RouteConfig routing;
    private final RouteLog log;
    private final Routers.Job job;
    private final Set<String> warned = new HashSet<>();
    private RouteLog.Routes routes;
    private int started;

    RouteFinder(RouteConfig routing, RouteLog log, RouteLog.Routes routes, Routers.Job job) {
        this.routing = routing;
        this.log = log;
        this.routes = routes;
        this.job = job;
    }

    List<Route> routes() {
        return routes.all();
    }

    /** Stores a route for each new value of a batch that begins at the position, as far as there is room. The oldest values come first. */
    void find(List<Split.Piece> pieces, List<OffsetRange> ranges, Position from) {
        List<Candidate> candidates = pieces.stream()
                .flatMap(piece -> candidatesIn(
                        piece,
                        seen -> ranges.stream()
                                .map(piece::partOf)
                                .anyMatch(part -> part.size() > 0 && seen.overlaps(part))))
                .toList();
        if (candidates.isEmpty()
                && routes().isEmpty()
                && pieces.stream().anyMatch(piece -> !piece.contents().values().isEmpty())) {
            warnOnce("no record has had a value for ingest.route.by="
                    + routing.rule().by() + " yet, so all stay in this table; check its spelling");
        }
        for (List<Route> more = newRoutes(candidates, from); !more.isEmpty(); more = newRoutes(candidates, from)) {
            if (!more.stream().map(Route::table).allMatch(log::reserve)) {
                continue;
            }
            long before = routes.number();
            log.add(routes, routing.fixedSettings(), more);
            routes = log.read();
            if (routes.number() <= before) {
                throw Failure.outage("cannot add to " + log.folder() + ", which has gone back");
            }
        }
    }

    /** The names that have a table, and those of the pieces' values that would get one. */
    Set<String> namesWithTables(List<Split.Piece> pieces, Topics topics) {
        return Stream.concat(routes().stream(), comingRoutes(pieces, topics).stream())
                .map(route -> RouteRule.namePart(route.value()))
                .collect(toCollection(HashSet::new));
    }

    /** The settings of the tables that the pieces' values would get. */
    List<TableSetup> comingTables(List<Split.Piece> pieces, Topics topics) {
        return comingRoutes(pieces, topics).stream()
                .map(route -> job.foresee(routing.home().name(), route))
                .toList();
    }

    /** Has the job start the tables that it may not know of. */
    void startTables() {
        if (started < routes().size()) {
            job.startRoutedTables(routing.home().name());
            started = routes().size();
        }
    }

    /** Goes on as if the values had their routes, and returns the new ones. Nothing is stored, so the table must not write after this. */
    List<Route> assume(List<Candidate> candidates, Position from) {
        List<Route> more = newRoutes(candidates, from);
        routes = new RouteLog.Routes(routes.number(), routes.settings(), ListUtils.union(routes.all(), more));
        return more;
    }

    private List<Route> comingRoutes(List<Split.Piece> pieces, Topics topics) {
        List<Candidate> candidates = pieces.stream()
                .flatMap(piece -> candidatesIn(piece, seen -> true))
                .toList();
        return newRoutes(candidates, Position.of(topics, Map.of()));
    }

    private static Stream<Candidate> candidatesIn(Split.Piece piece, Predicate<Contents.Sighting> isWanted) {
        return piece.contents().values().values().stream()
                .filter(seen -> !seen.value().isEmpty() && isWanted.test(seen))
                .map(seen -> new Candidate(seen, piece.range().partition()));
    }

    private List<Route> newRoutes(List<Candidate> candidates, Position from) {
        Set<String> names = routes().stream()
                .map(route -> RouteRule.namePart(route.value()))
                .collect(toCollection(HashSet::new));
        Position start = Position.of(from.topics(), from.offsets())
                .withEpochs(from.epochs())
                .withCheckpoints(from.checkpoints())
                .withChanges(from.changes().onlyTruncations());
        List<Route> more = new ArrayList<>();
        for (Candidate candidate : candidates.stream().sorted(OLDEST_FIRST).toList()) {
            String value = candidate.seen().value();
            if (!names.add(RouteRule.namePart(value))) {
                continue;
            }
            if (routes().size() + more.size() >= routing.rule().mostTables()) {
                warnOnce("keeps the records of further values, because ingest.route.max.tables="
                        + routing.rule().mostTables() + " is reached");
                break;
            }
            long offset = candidate.seen().first();
            routing.rule()
                    .tableOf(value)
                    .filter(name ->
                            log.mayName(name) && job.claim(name, routing.home().name()))
                    .ifPresentOrElse(
                            name -> more.add(new Route(
                                    name, value, start, new OffsetRange(candidate.partition(), offset, offset + 1))),
                            () -> warnOnce(
                                    "keeps the records of the value " + BadValue.quote(value)
                                            + ", because the name that it gives is another table's, is too long, or starts with _"));
        }
        return more;
    }

    private void warnOnce(String warning) {
        if (warned.size() < MOST_WARNINGS && warned.add(warning)) {
            Log.warn(routing.home().name(), warning);
        }
    }
}
