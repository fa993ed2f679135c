package dev.lakeward.ingest.table;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.batch.BatchWriter;
import dev.lakeward.ingest.batch.Committer;
import dev.lakeward.ingest.batch.EarlierDefaults;
import dev.lakeward.ingest.batch.Preview;
import dev.lakeward.ingest.batch.Sources;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.common.TypeMapping;
import dev.lakeward.ingest.erased.PurgeFiles;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.kafka.KafkaCluster;
import dev.lakeward.ingest.kafka.RangeReader;
import dev.lakeward.ingest.kafka.StartingPoint;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.load.LoadedRows;
import dev.lakeward.ingest.memory.MemoryBudget;
import dev.lakeward.ingest.plan.OtherTables;
import dev.lakeward.ingest.plan.TablePlans;
import dev.lakeward.ingest.plan.TableSchemas;
import dev.lakeward.ingest.position.Coverage;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.registry.SchemaSources;
import dev.lakeward.ingest.route.Share;
import dev.lakeward.ingest.route.TableRoute;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableState;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A table whose position has been read, with its topic and its schemas. Only a {@link TableWriter} commits to it. */
public final class OpenTable implements AutoCloseable {
    private static final int RECORDS_SAMPLED_FOR_SCHEMAS = 20;
    private static final int RECORDS_SAMPLED_FOR_FIELDS = 1000;

    /** A routed table looks for a sample of its own records among so many of its topic's. */
    private static final int MOST_RECORDS_SEARCHED = 20_000;

    private final TableConfig config;
    private final Sink sink;
    private final SinkContext context;
    private final KafkaCluster kafka;
    private final TableSchemas schemas;
    private final TablePlans plans;
    private final Committer committer;
    private final BatchWriter batches;
    private final PositionGuard guard;
    private final Optional<TableRoute> route;
    private final InheritedPurges inherited;
    private volatile TopicState topic;
    private volatile @Nullable Purges purges;

    OpenTable(
            TableConfig configured,
            Sink sink,
            SinkContext context,
            KafkaCluster kafka,
            SchemaSources sources,
            OtherTables others,
            Optional<TableRoute> route,
            InheritedPurges inherited) {
        this.route = route;
        this.inherited = inherited;
        this.guard = new PositionGuard(configured, sink, context.storage());
        this.config = EarlierDefaults.applyTo(configured.withTopics(guard.topics()), sink.state());
        this.sink = sink;
        this.context = context;
        this.kafka = kafka;
        // The sink has read the position by now, so the position is never ahead of these end offsets.
        this.topic = lookAtTopics();
        this.schemas =
                new TableSchemas(config, Sources.of(config), sources, typeMapping(config, sink), context.session());
        this.plans = new TablePlans(config, sink, schemas, context, others);
        this.committer = new Committer(sink, context.storage());
        this.batches = new BatchWriter(config, sink, plans, context, committer, this::purges);
    }

    /** The stored position, or else the one that the configuration chooses. */
    public Position startingPosition() {
        Position start = guard.resolve(startingPoint());
        boolean isNew = state().position() == null
                && !state().hasData()
                && start.accounts().commits() == 0
                && start.life().load() == null;
        return isNew && config.life().initial() != null ? FirstLoad.start(config, topic, start) : start;
    }

    /**
     * The rows of the table's first load, in the types of its topic's newest records.
     *
     * @param split that of a load which is resumed
     */
    public LoadedRows loadedRows(Purges respected, Optional<Map<String, String>> split) {
        discoverNewest();
        discoverNamedFields();
        return new LoadedRows(config, plans, sink.types(), respected, session(), split);
    }

    /** The position past any records that Kafka has lost, if the table may skip them. */
    public Position pastLoss(Position position) {
        Consumer<String> onSkip = loss -> Log.warn(config.name(), loss);
        Position checked = state().committedAt()
                .filter(unused -> position.equals(state().position()))
                .map(time -> startingPoint().pastRecreation(position, time, onSkip))
                .orElse(position);
        return startingPoint().pastLoss(checked, onSkip);
    }

    public long countDeadLetters() {
        return DeadLetters.of(config, sink.workFolder()).count(context.storage());
    }

    /** Returns how many there were. */
    public long expireDeadLetters() {
        Duration expiry = config.errors().lettersExpiry();
        long expired = expiry == null
                ? 0
                : DeadLetters.of(config, sink.workFolder())
                        .expire(context.storage(), Instant.now().minus(expiry));
        if (expired > 0) {
            Log.warn(
                    config.name(),
                    "deleted " + expired + " dead letters that are older than ingest.dead.letters.expiry");
        }
        return expired;
    }

    void refreshTopic() {
        topic = lookAtTopics();
    }

    public TopicState lookAtTopics() {
        return kafka.state(config.source().topics()).numberedAs(config.decode().topics());
    }

    /** Gets the schemas ready for a batch of these ranges. */
    public void discoverSchemas(List<OffsetRange> ranges) {
        schemas.beginBatch();
        if (schemas.isEmpty()) {
            schemas.discover(sample(ranges, RECORDS_SAMPLED_FOR_SCHEMAS));
        }
    }

    /** Like {@link #discoverSchemas(List)}, for records that routing has fetched. */
    void discoverSchemas(Share share) {
        schemas.beginBatch();
        if (schemas.isEmpty()) {
            schemas.discover(share.sample(RECORDS_SAMPLED_FOR_SCHEMAS));
        }
    }

    /** Whether a table that the pattern found is stored as a log of changes, so that it must be opened again as one. */
    public static boolean isStoredAsLog(TableConfig config, Sink sink) {
        // Only a table that merges changes stores their Kafka partitions.
        return config.target().write().logsIfKeyless()
                && sink.storedKey().isEmpty()
                && Names.indexOf(sink.state().columns(), ChangeColumns.OPERATION) >= 0
                && Names.indexOf(sink.state().columns(), ChangeColumns.KAFKA_PARTITION) < 0;
    }

    /** The paths of the fields that the table's schemas, and the first and last records of its topic, have. */
    List<String> fields() {
        discoverFields();
        return plans.fields();
    }

    /** Lets a command that reads only a few records find the fields that the table's rules name, though most records lack them. */
    public void discoverNamedFields() {
        if (!config.decode().rules().columns().named().isEmpty()) {
            discoverFields();
        }
    }

    private void discoverFields() {
        schemas.discover(sample(TopicState.pending(topic.start(), topic.latest()), RECORDS_SAMPLED_FOR_FIELDS));
        discoverNewest();
    }

    /** Looks up the schemas of each partition's last records. */
    public void discoverNewest() {
        schemas.discover(sample(
                TopicState.pending(topic.start(), topic.latest()).stream()
                        .map(range -> new OffsetRange(
                                range.partition(),
                                Math.max(range.from(), range.until() - RECORDS_SAMPLED_FOR_SCHEMAS),
                                range.until()))
                        .toList(),
                RECORDS_SAMPLED_FOR_FIELDS));
    }

    /** The first records of the ranges that have a value. There are fewer if they are large. */
    public List<KafkaRecord> sample(List<OffsetRange> ranges, int count) {
        List<OffsetRange> searched =
                route.map(own -> own.searchOrder(ranges, topic.topics())).orElse(ranges);
        Predicate<KafkaRecord> isOwn = ownRecords();
        List<KafkaRecord> records = new ArrayList<>();
        long bytesLeft = MemoryBudget.here().forReading();
        long searchesLeft = Math.max(count, MOST_RECORDS_SEARCHED);
        for (int i = 0; i < searched.size() && records.size() < count && bytesLeft > 0 && searchesLeft > 0; i++) {
            try (RangeReader reader = new RangeReader(config.source().kafka(), topic.topics(), searched.get(i))) {
                while (records.size() < count && bytesLeft > 0 && searchesLeft > 0 && reader.hasNext()) {
                    KafkaRecord record = reader.next();
                    if (record.value() == null) {
                        continue;
                    }
                    searchesLeft--;
                    if (isOwn.test(record)) {
                        records.add(record);
                        bytesLeft -= record.value().length;
                    }
                }
            }
        }
        return records;
    }

    /** Tells whether a record of the topic is one that this table reads. */
    public Predicate<KafkaRecord> ownRecords() {
        Set<Purges.Place> purged = purges().records();
        return route.map(own -> own.ownRecords(topic))
                .orElse(record -> true)
                .and(record -> !purged.contains(Purges.Place.of(record)));
    }

    /** What had been purged when the table was opened. */
    public Purges purges() {
        Purges read = purges;
        if (read == null) {
            Position position = state().position();
            read = position == null
                    ? inherited.read()
                    : new PurgeFiles(context.storage(), sink.workFolder()).read(position);
        }
        purges = read;
        return read;
    }

    /** The position to store, with any purges that a new table takes over. */
    Position withInheritedPurges(Position start) {
        return state().position() == null ? inherited.store(purges(), sink, start) : start;
    }

    /** Empty unless the table has only a share of its topic. */
    public Optional<TableRoute> route() {
        return route;
    }

    public TableConfig config() {
        return config;
    }

    public Sink sink() {
        return sink;
    }

    /** The table as it was when it was opened. */
    public TableState state() {
        return sink.state();
    }

    public KafkaCluster kafka() {
        return kafka;
    }

    /** The topic as it was at the last look. */
    public TopicState topic() {
        return topic;
    }

    /** The Kafka partitions that have more to read after the position. */
    Set<Integer> partitionsBehind(Position after) {
        return TopicState.pending(after, topic.latest()).stream()
                .map(OffsetRange::partition)
                .collect(toSet());
    }

    PositionGuard guard() {
        return guard;
    }

    public TableSchemas schemas() {
        return schemas;
    }

    public TablePlans plans() {
        return plans;
    }

    public Preview preview() {
        return new Preview(config, plans, sink);
    }

    /** Works out how the table would go back from where it is to the target. Nothing is written. */
    public RewindPlan planRewind(Position now, Position target) {
        return RewindPlan.of(config, sink, context, now, target);
    }

    SinkContext context() {
        return context;
    }

    Committer committer() {
        return committer;
    }

    BatchWriter batches() {
        return batches;
    }

    public SparkSession session() {
        return context.session().get();
    }

    @Override
    public void close() {
        route.ifPresent(TableRoute::close);
        sink.close();
    }

    private static TypeMapping typeMapping(TableConfig config, Sink sink) {
        TypeMapping.Target target = TypeMapping.Target.COLUMNS;
        if (!config.transformers().isEmpty()) {
            target = EarlierDefaults.holdFor(sink.state())
                    ? TypeMapping.Target.EARLIER_TRANSFORMER
                    : TypeMapping.Target.TRANSFORMER;
        }
        TypeMapping.RawTypes raw = TypeMapping.RawTypes.NEVER;
        if (sink.types().keepsRawTypes()) {
            raw = TypeMapping.RawTypes.ALWAYS;
        } else if (Boolean.TRUE.equals(config.decode().rawTypes())) {
            raw = TypeMapping.RawTypes.IN_NEW_COLUMNS;
        }
        TypeMapping mapping = TypeMapping.of(raw, sink.types().hasZonelessTimestamps(), target)
                .following(TablePlans.renamed(config, sink.state().columns()), List.of());
        Position position = sink.state().position();
        boolean beganEmpty = position == null
                ? !sink.state().hasData()
                : position.accounts().coverage().origin() == Coverage.Origin.NOTHING;
        return beganEmpty ? mapping.withoutPlainTimes() : mapping;
    }

    private StartingPoint startingPoint() {
        return new StartingPoint(config.source(), kafka, topic);
    }
}
