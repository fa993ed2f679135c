package dev.lakeward.ingest.route;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.RouteConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.kafka.BatchCutter;
import dev.lakeward.ingest.kafka.RangeReader;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.query.Queries;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RecordMark;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** One open table's part in the routing of its topic: it gives the table its own records, and none of the others'. */
public final class TableRoute implements AutoCloseable {
    private static final int RECORDS_FORESEEN = 20_000;

    /** Where a table's Spark jobs run. */
    public record Cluster(SparkSession session, Queries queries, TableName table, long longestTask) {}

    private final TableConfig config;
    private final RouteConfig routing;
    private final RouteFinder finder;
    private final Routers routers;
    private final Supplier<SparkSession> homeSession;
    private volatile @Nullable SharedTopic shared;

    TableRoute(
            TableConfig config,
            RouteConfig routing,
            RouteFinder finder,
            Routers routers,
            Supplier<SparkSession> homeSession) {
        this.config = config;
        this.routing = routing;
        this.finder = finder;
        this.routers = routers;
        this.homeSession = homeSession;
    }

    /** The position with what the table must store of its routing. */
    public Position noteIn(Position position) {
        int routes = routing.route() == null ? finder.routes().size() : 1;
        return position.withFacts(position.facts().withRouting(RouteGuard.facts(routing, routes)));
    }

    /** Tells the other tables where this one is, so that they keep the records that it has yet to read. */
    public void moveTo(Position position, TopicState topic) {
        SharedTopic joined = routers.join(this, routing, topic, homeSession);
        shared = joined;
        Instant now = Instant.now();
        Stream.concat(Stream.of(routing.home().name()), finder.routes().stream().map(Route::table))
                .forEach(table -> joined.pieces().await(table, now));
        joined.pieces().move(this, config.name(), position, now);
        finder.startTables();
    }

    public long mostOffsets(List<OffsetRange> pending) {
        return requireNonNull(shared).mostOffsets(pending);
    }

    /** The table's share of its next batch, which ends earlier if {@code mayCut} and another table has fetched only that far. New values get their tables. */
    public Share nextBatch(Position position, List<OffsetRange> wanted, boolean mayCut, Cluster spark) {
        SharedTopic topic = requireNonNull(shared);
        List<OffsetRange> ranges = topic.fetch(this, wanted, mayCut, spark);
        if (routing.route() == null) {
            finder.find(topic.pieces().piecesOf(ranges), ranges, position);
            finder.routes().forEach(route -> topic.pieces().await(route.table(), Instant.now()));
            finder.startTables();
        }
        return share(topic, ranges, position.topics(), spark);
    }

    /** The table's share of ranges that it has passed. */
    public Share passed(Position position, TopicState state, List<OffsetRange> ranges, Cluster spark) {
        moveTo(position, state);
        SharedTopic topic = requireNonNull(shared);
        topic.sample(ranges);
        return share(topic, topic.fetch(this, ranges, /* mayCut= */ false, spark), state.topics(), spark);
    }

    /** For a home table: the tables that the records after its position will make. */
    public List<TableSetup> comingTables(Position position, TopicState state, Cluster spark) {
        List<OffsetRange> waiting = TopicState.pending(position, state.latest()).stream()
                .map(range -> new OffsetRange(
                        range.partition(),
                        Math.max(range.from(), state.earliest().getOrDefault(range.partition(), 0L)),
                        range.until()))
                .filter(range -> range.size() > 0)
                .toList();
        List<OffsetRange> fetched = passed(position, state, waiting, spark).ranges();
        List<Split.Piece> pieces = requireNonNull(shared).pieces().piecesOf(fetched);
        return finder.comingTables(pieces, state.topics());
    }

    /** Whether the times of a {@link Share} are those by which this table is complete. */
    public boolean sharesTimes() {
        String own = config.target().completeness().eventTime();
        return Objects.equals(own, RoutePlanner.eventTimeAsSent(routing.home()).orElse(null))
                && Objects.equals(own, RoutePlanner.eventTimeAsSent(config).orElse(null))
                && config.decode().zone().equals(routing.home().decode().zone());
    }

    /** Tells on the driver whether a record is one that the table reads. */
    public Predicate<KafkaRecord> ownRecords(TopicState topic) {
        Function<KafkaRecord, Destination> reader = newPlanner(topic).reader();
        BiFunction<KafkaRecord, Destination, @Nullable KafkaRecord> select =
                selector(topic.topics(), topic.latest().keySet(), List.of()).open();
        return record -> {
            KafkaRecord selected = select.apply(record, reader.apply(record));
            return selected != null && !(selected.mark() instanceof RecordMark.Refused);
        };
    }

    /** For a home table that only reads: it goes on as if the first records after its position had their routes, and returns the new ones. */
    public List<Route> foresee(Position position, TopicState topic) {
        List<OffsetRange> sample = BatchCutter.limit(TopicState.pending(position, topic.latest()), RECORDS_FORESEEN);
        Function<KafkaRecord, Destination> reader = newPlanner(topic).reader();
        List<RouteFinder.Candidate> candidates = new ArrayList<>();
        for (OffsetRange range : sample) {
            try (RangeReader records = new RangeReader(config.source().kafka(), topic.topics(), range)) {
                records.forEachRemaining(
                        record -> Optional.ofNullable(reader.apply(record).value())
                                .ifPresent(value -> candidates.add(RouteFinder.Candidate.of(value, record))));
            }
        }
        return finder.assume(candidates, position);
    }

    /** Picks the table's records from its dead letters, which are read twice. */
    public JavaRDD<InternalRow> pick(JavaRDD<InternalRow> letters, TopicState topic) {
        RoutePlanner planner = newPlanner(topic);
        List<OffsetRange> unknownRanges = Collections.nCopies(letters.getNumPartitions(), new OffsetRange(0, 0, 0));
        Split split = Split.of(letters, unknownRanges, planner);
        split.shuffle().close();
        RouteSpec spec = planner.spec();
        Selector selector = selector(topic.topics(), topic.latest().keySet(), split.pieces());
        return Rdds.map(letters, rows -> {
            RouteReader reader = new RouteReader(spec);
            BiFunction<KafkaRecord, Destination, @Nullable KafkaRecord> select = selector.open();
            return Share.rowsOf(IteratorUtils.transformedIterator(rows, row -> {
                KafkaRecord record = KafkaRecord.fromRow(row);
                return select.apply(record, reader.read(record));
            }));
        });
    }

    /** The ranges in the order in which a search for the table's records should read them: from its first record, if they have that. */
    public List<OffsetRange> searchOrder(List<OffsetRange> ranges, Topics topics) {
        Route route = routing.route();
        if (route == null) {
            return ranges;
        }
        OffsetRange first = route.firstRecord();
        return ranges.stream()
                .sorted(Comparator.comparing(range -> range.partition() != first.partition()))
                .map(range -> {
                    boolean hasFirst = range.partition() == first.partition() && first.from() < range.until();
                    long start = hasFirst ? first.from() : route.startIn(topics, range.partition());
                    return new OffsetRange(range.partition(), Math.max(range.from(), start), range.until());
                })
                .filter(range -> range.size() > 0)
                .toList();
    }

    /** Ends a fetch that this table has begun. */
    public void abandon() {
        Optional.ofNullable(shared).ifPresent(topic -> topic.abandon(this));
    }

    @Override
    public void close() {
        abandon();
        routers.leave(this);
    }

    private Share share(SharedTopic topic, List<OffsetRange> ranges, Topics topics, Cluster spark) {
        List<Split.Piece> pieces = topic.pieces().piecesOf(ranges);
        Selector selector =
                selector(topics, ranges.stream().map(OffsetRange::partition).collect(toSet()), pieces);
        return Share.of(spark.session().sparkContext(), ranges, pieces, selector);
    }

    private Selector selector(Topics topics, Set<Integer> partitions, List<Split.Piece> pieces) {
        boolean isHomeOfKeys = config.isHomeTable() && config.target().write().looksUpKeys();
        return Selector.of(
                config,
                finder.routes(),
                topics,
                partitions,
                isHomeOfKeys ? finder.namesWithTables(pieces, topics) : Set.of());
    }

    private RoutePlanner newPlanner(TopicState topic) {
        RoutePlanner planner = routers.newPlanner(routing, topic.topics(), homeSession);
        planner.begin();
        return planner;
    }
}
