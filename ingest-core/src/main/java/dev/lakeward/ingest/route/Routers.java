package dev.lakeward.ingest.route;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.RouteConfig;
import dev.lakeward.ingest.config.RouteRule;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.registry.SchemaSources;
import dev.lakeward.ingest.sink.TableState;
import dev.lakeward.ingest.state.RouteLog;
import dev.lakeward.ingest.storage.Storage;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The topics that a process splits into tables. Tables share one for as long as they agree on its settings, and on what Kafka holds. */
public final class Routers implements AutoCloseable {
    /** What routing needs of the job. */
    public interface Job {
        /** Reserves the name for a table of this home table, and returns false if another table has it. */
        boolean claim(TableName name, TableName home);

        /** Starts the tables of this home table that are not running yet. */
        void startRoutedTables(TableName home);

        /** The setup that a table would have once its home table has stored the route. */
        TableSetup foresee(TableName home, Route route);
    }

    /** A topic that is re-created gets another id, and only a new leader, with a new epoch, can cut one back. */
    record Key(RouteRule rule, TableConfig home, Topics topics, Map<Integer, Integer> epochs) {}

    private final Storage storage;
    private final SchemaSources schemas;
    private final Job job;
    private final Map<Key, SharedTopic> topics = new HashMap<>();
    private final Map<Object, Key> readers = new HashMap<>();

    public Routers(Storage storage, SchemaSources schemas, Job job) {
        this.storage = storage;
        this.schemas = schemas;
        this.job = job;
    }

    /**
     * Gives an open table its part in the routing of its topic, if it has one.
     *
     * @throws Failure if the table has had its records under another routing
     */
    public Optional<TableRoute> open(TableConfig table, TableState state, Supplier<SparkSession> homeSession) {
        RouteConfig routing = table.routing();
        if (routing == null) {
            RouteGuard.requireNeverRouted(state);
            return Optional.empty();
        }
        RouteLog log = new RouteLog(
                storage,
                requireNonNull(routing.home().target().basePath()),
                routing.home().name());
        RouteLog.Routes routes = routing.route() == null ? log.read() : RouteLog.Routes.NONE;
        new RouteGuard(table, routing, state).require(routes, log.folder());
        return Optional.of(
                new TableRoute(table, routing, new RouteFinder(routing, log, routes, job), this, homeSession));
    }

    @Override
    public void close() {
        List<SharedTopic> all;
        synchronized (this) {
            all = List.copyOf(topics.values());
            topics.clear();
        }
        all.forEach(SharedTopic::close);
    }

    RoutePlanner newPlanner(RouteConfig routing, Topics order, Supplier<SparkSession> session) {
        return new RoutePlanner(routing, order, schemas, session);
    }

    /** The shared topic for a reader that has just looked at Kafka. */
    SharedTopic join(Object reader, RouteConfig routing, TopicState topic, Supplier<SparkSession> session) {
        Key key = new Key(routing.rule(), routing.home(), topic.topics(), topic.epochs());
        if (!key.equals(keyOf(reader))) {
            leave(reader);
        }
        synchronized (this) {
            readers.put(reader, key);
            topics.entrySet().removeIf(other -> closeIfOutdated(other.getKey(), other.getValue(), key));
            return topics.computeIfAbsent(
                    key,
                    unused -> new SharedTopic(
                            routing.home(), topic.topics(), newPlanner(routing, topic.topics(), session)));
        }
    }

    void leave(Object reader) {
        SharedTopic left;
        synchronized (this) {
            left = topics.get(readers.remove(reader));
        }
        if (left != null && !left.pieces().leave(reader, Instant.now())) {
            left.stopQuery();
        }
    }

    private synchronized @Nullable Key keyOf(Object reader) {
        return readers.get(reader);
    }

    private boolean closeIfOutdated(Key key, SharedTopic topic, Key newest) {
        boolean isOutdated = key.home().name().equals(newest.home().name()) && !readers.containsValue(key);
        if (isOutdated) {
            topic.close();
        }
        return isOutdated;
    }
}
