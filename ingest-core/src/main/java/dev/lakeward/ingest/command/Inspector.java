package dev.lakeward.ingest.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.batch.Sources;
import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.config.CompletenessConfig;
import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.BatchCutter;
import dev.lakeward.ingest.kafka.KafkaCluster;
import dev.lakeward.ingest.kafka.KafkaClusters;
import dev.lakeward.ingest.kafka.RangeReader;
import dev.lakeward.ingest.kafka.StartingPoint;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.load.LoadedRows;
import dev.lakeward.ingest.monitor.Health;
import dev.lakeward.ingest.monitor.HealthReader;
import dev.lakeward.ingest.monitor.TableReport;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.TableState;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import dev.lakeward.ingest.state.History;
import dev.lakeward.ingest.state.JobRecord;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.table.OpenTable;
import dev.lakeward.ingest.table.PositionGuard;
import dev.lakeward.ingest.table.TableOpener;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Answers questions about a table, and writes nothing. */
public final class Inspector {
    /** A transformer's filter may keep few of the records that it is given. */
    private static final int READ_FOR_TRANSFORMER = 10_000;

    private static final String NO_TOPIC_IDS =
            "the brokers give topics no ids, so a topic that is re-created is known only by its offsets and its records' times; after that, give --checkpoint";

    /**
     * What a run would do.
     *
     * @param columns each column that it would create or change
     * @param resumes whether the position is the stored one
     * @param defects what another engine would misread in the table
     */
    public record Findings(
            String location,
            String format,
            boolean exists,
            List<String> columns,
            Position position,
            boolean resumes,
            long lag,
            List<String> defects) {}

    /**
     * How a table stands.
     *
     * @param position null where it has none yet
     * @param lag the unread offsets, including the held ones
     * @param held the offsets that wait behind an open transaction
     * @param whyHeld where that transaction is; null if there is none
     * @param committedAt epoch milliseconds; 0 where there is no commit
     * @param completeThrough the table has every record from before this time; null if that cannot be told
     * @param isPublished whether the files of its last commit are all in place
     * @param problem what would stop a run; empty where nothing is seen to
     */
    public record Status(
            @Nullable Position position,
            @Nullable Long lag,
            long held,
            @Nullable String whyHeld,
            long committedAt,
            long deadLetters,
            @Nullable Instant completeThrough,
            boolean isPublished,
            String problem) {}

    private final TableOpener tables;
    private final KafkaClusters kafka;
    private final Storage storage;

    public Inspector(TableOpener tables, KafkaClusters kafka, Storage storage) {
        this.tables = tables;
        this.kafka = kafka;
        this.storage = storage;
    }

    public Findings check(TableConfig config) {
        try (OpenTable table = tables.read(config)) {
            Position start = table.startingPosition();
            boolean resumes = start.equals(table.state().position());
            Position position = table.pastLoss(start);
            List<OffsetRange> pending =
                    TopicState.pending(position, table.topic().latest());
            foreseeRoutes(table);
            table.discoverSchemas(pending);
            // The newest records show the columns that are coming. They show a table of changes its Kafka key, even if
            // it has read them.
            TopicState topic = table.topic();
            List<OffsetRange> shown = Sources.of(config).identifiesRowsByKafkaKey()
                    ? TopicState.pending(topic.start(), topic.latest())
                    : pending;

            table.schemas()
                    .discover(table.sample(
                            shown.stream()
                                    .map(range -> new OffsetRange(
                                            range.partition(),
                                            Math.max(range.from(), range.until() - 5),
                                            range.until()))
                                    .toList(),
                            100));
            table.discoverNamedFields();
            if (position.life().isLoading() && config.life().initial() != null) {
                table.loadedRows(table.purges(), Optional.of(Map.of()));
            }
            table.plans().requireRulesFit();
            Optional<String> trouble = lastTrouble(table, position);
            StructType stored = table.state().columns();
            List<String> changes = table.plans().layout().stream()
                    .flatMap(layout -> Arrays.stream(layout.columns().fields())
                            .flatMap(column ->
                                    change(
                                            stored,
                                            column,
                                            layout,
                                            table.sink().types().storedName(column.name()))
                                            .stream()))
                    .toList();
            return new Findings(
                    table.state().location(),
                    table.state().format(),
                    !stored.isEmpty(),
                    changes,
                    position,
                    resumes,
                    BatchCutter.size(pending),
                    Stream.of(
                                    table.sink().defects().stream(),
                                    table.plans().warnings().stream(),
                                    trouble.stream(),
                                    ofFirstLoad(config, position).stream(),
                                    topic.hasIds() ? Stream.<String>empty() : Stream.of(NO_TOPIC_IDS))
                            .flatMap(warnings -> warnings)
                            .toList());
        }
    }

    private static Optional<String> ofFirstLoad(TableConfig config, Position position) {
        if (position.life().isLoading()) {
            return Optional.of("its first load comes before any record of the topic");
        }
        // A database may be named for the audit alone.
        boolean isUnused = config.life().initial() != null
                && !LoadedRows.isLive(config)
                && position.life().load() == null;
        return isUnused
                ? Optional.of(
                        "the table began before ingest.initial.format was set, so it lacks those rows; reload builds it with them")
                : Optional.empty();
    }

    /** The tables that the next records of a home table would be routed to, and that do not exist yet. */
    public List<Route> comingRoutes(TableConfig home) {
        try (OpenTable table = tables.read(home)) {
            return foreseeRoutes(table);
        }
    }

    private static List<Route> foreseeRoutes(OpenTable table) {
        if (!table.config().isHomeTable()) {
            return List.of();
        }
        return table.route().orElseThrow().foresee(table.pastLoss(table.startingPosition()), table.topic());
    }

    public Status status(TableConfig config) {
        try (Sink sink = tables.readSink(config)) {
            TableState state = sink.state();
            long letters = DeadLetters.of(config, sink.workFolder()).count(storage);
            Long lag = null;
            long held = 0;
            String whyHeld = null;
            Instant completeThrough = null;
            String problem = "";
            try {
                Instant now = Instant.now();
                KafkaCluster brokers = kafka.of(config.source().kafka());
                PositionGuard guard = new PositionGuard(config, sink, storage);
                TopicState topic = brokers.state(config.source().topics()).numberedAs(guard.topics());
                StartingPoint start = new StartingPoint(config.source(), brokers, topic);
                Position next = guard.resolve(start);
                held = BatchCutter.size(topic.held(next));
                whyHeld = topic.whyHeld(next).orElse(null);
                // The first figure stands if records are lost, which ends this block.
                lag = topic.lag(next) + held;
                Position pastLoss = start.pastLoss(next, loss -> {});
                lag = topic.lag(pastLoss) + held;
                boolean awaitsLoad = next.life().isLoading()
                        || (state.position() == null && config.life().initial() != null);
                completeThrough = held > 0 || awaitsLoad
                        ? null
                        : completeThrough(config, topic, pastLoss, now).orElse(null);
            } catch (Failure e) {
                problem = e.getMessage();
            }
            return new Status(
                    state.position(),
                    lag,
                    held,
                    whyHeld,
                    state.committedAt().map(Instant::toEpochMilli).orElse(0L),
                    letters,
                    completeThrough,
                    sink.isPublished(),
                    problem);
        }
    }

    /** With no event time, it is Kafka's timestamp of the oldest record that a partition has next, or the time of the look if none has one. */
    private static Optional<Instant> completeThrough(
            TableConfig config, TopicState topic, Position position, Instant lookedAt) {
        CompletenessConfig times = config.target().completeness();
        if (times.eventTime() != null) {
            Set<Integer> behind = TopicState.pending(position, topic.latest()).stream()
                    .map(OffsetRange::partition)
                    .collect(toSet());
            return Optional.ofNullable(position.progress()
                            .completeThrough(behind, times.delay(), times.idle(), lookedAt.toEpochMilli()))
                    .map(DateTimeUtils::microsToInstant);
        }
        long oldest = lookedAt.toEpochMilli();
        for (OffsetRange range : TopicState.pending(position, topic.latest())) {
            oldest = Math.min(
                    oldest,
                    RangeReader.firstTimestamp(config.source().kafka(), topic.topics(), range)
                            .orElse(oldest));
        }
        return oldest < 0
                ? Optional.empty()
                : Optional.of(Instant.ofEpochMilli(oldest).minus(times.delay()));
    }

    /** Repeats the last job's failure if the record that stopped the table would stop it again, and warns of any other trouble or pause. */
    private Optional<String> lastTrouble(OpenTable table, Position position) {
        Health health = new HealthReader(storage).of(table.config());
        Optional<JobRecord.TableNote> note =
                health.job().flatMap(job -> job.noteOf(table.config().name())).filter(found -> found.problem() != null);
        JobRecord.RecordPlace place = note.map(JobRecord.TableNote::stoppedAt).orElse(null);
        if (place != null
                && place.offset() >= position.next(place.partition())
                && place.offset() < table.topic().latest().getOrDefault(place.partition(), 0L)) {
            try (RangeReader reader = new RangeReader(
                    table.config().source().kafka(),
                    table.topic().topics(),
                    new OffsetRange(place.partition(), place.offset(), place.offset() + 1))) {
                List<KafkaRecord> blamed = IteratorUtils.toList(reader);
                table.schemas().discover(blamed);
                if (blamed.stream().anyMatch(table.preview()::wouldStopAt)) {
                    throw Failure.badRecord(requireNonNull(note.orElseThrow().problem()));
                }
            }
        }
        if (health.state().equals(TableReport.State.PAUSED.word())) {
            return Optional.of("the table is paused; resume starts it");
        }
        return note.filter(unused -> place == null)
                .map(found -> "its job last reported it as " + found.state() + ": " + found.problem());
    }

    /** At most this many of the table's latest commits, oldest first. */
    public List<History.Entry> history(TableConfig config, long most) {
        try (Sink sink = tables.readSink(config)) {
            Position last = sink.state().position();
            History history = new History(storage, StateFolder.require(config), config.name());
            return last == null
                    ? List.of()
                    : history.upTo(last, sink.state().committedAt().orElse(Instant.EPOCH), most);
        }
    }

    /** The rows of the topic's first records, as a text table. Empty where it has none. */
    public Optional<String> preview(TableConfig config, int limit) {
        try (OpenTable table = tables.read(config)) {
            TopicState topic = table.topic();
            foreseeRoutes(table);
            List<KafkaRecord> records = table.sample(
                    TopicState.pending(topic.start(), topic.latest()),
                    config.transformers().isEmpty() ? limit : Math.max(limit, READ_FOR_TRANSFORMER));
            if (records.isEmpty()) {
                return Optional.empty();
            }
            table.schemas().discover(records);
            table.discoverNamedFields();
            UnsafeProjection pack = UnsafeProjection.create(KafkaRecord.SCHEMA);
            List<InternalRow> rows = records.stream()
                    .<InternalRow>map(record -> pack.apply(record.toRow()).copy())
                    .toList();
            return table.preview()
                    .rowsOf(
                            JavaSparkContext.fromSparkContext(table.session().sparkContext())
                                    .parallelize(new ArrayList<>(rows), 1),
                            table.session())
                    .map(result -> Datasets.show(
                                    result.toDF(Arrays.stream(result.columns())
                                            .map(table.sink().types()::storedName)
                                            .toArray(String[]::new)),
                                    limit)
                            .replaceAll("[\\p{Cntrl}&&[^\\n]]", "?"));
        }
    }

    private static Optional<String> change(
            StructType stored, StructField column, TableLayout layout, String shownName) {
        String type = column.dataType().catalogString();
        Optional<String> before =
                Names.find(stored, column.name()).map(known -> known.dataType().catalogString());
        if (before.isEmpty()) {
            return Optional.of("+ " + shownName + " " + type
                    + (layout.partitionColumns().contains(column.name()) ? " (partition)" : ""));
        }
        return before.filter(old -> !old.equalsIgnoreCase(type))
                .map(old -> "~ " + shownName + " " + old + " -> " + type);
    }
}
