package dev.lakeward.ingest.route;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.OriginConfig;
import dev.lakeward.ingest.config.RouteConfig;
import dev.lakeward.ingest.config.RouteRule;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.SchemaConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.KnownSchemas;
import dev.lakeward.ingest.decode.SchemaCompiler;
import dev.lakeward.ingest.decode.common.SchemaRef;
import dev.lakeward.ingest.decode.common.TypeMapping;
import dev.lakeward.ingest.decode.common.UnknownSchema;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.plan.SchemaLookup;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.registry.SchemaSources;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.SchemaText;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The driver's side of finding records' values: it looks up the schemas and resolves the SQL that tasks ask for. */
final class RoutePlanner {
    /** With the column for unlisted keys, a JSON Schema takes any record that is valid. */
    private static final TypeMapping MAPPING =
            TypeMapping.DEFAULT.withoutPlainTimes().rescuing();

    /** What a task lacked. Its pass over the records is dropped. */
    record Needs(Set<SchemaRef> schemas, Set<RecordSql.Request> sql) {
        static Needs none() {
            return new Needs(new LinkedHashSet<>(), new LinkedHashSet<>());
        }

        /** Null if the reader lacks something, which is noted. */
        @Nullable
        Destination read(RouteReader reader, KafkaRecord record) {
            return attempt(() -> reader.read(record));
        }

        /** Null if the step lacks something, which is noted. */
        <T> @Nullable T attempt(Supplier<@Nullable T> step) {
            try {
                return step.get();
            } catch (UnknownSchema e) {
                schemas.add(e.ref());
            } catch (RecordSql.Unresolved e) {
                sql.add(e.request());
            }
            return null;
        }

        int count() {
            return schemas.size() + sql.size();
        }
    }

    private final RouteRule rule;
    private final TableConfig home;
    private final Topics topics;
    private final DecodeConfig decode;
    private final SchemaSources sources;
    private final Supplier<SparkSession> session;
    private final Map<SchemaRef, SchemaText> texts = new HashMap<>();
    private final Map<SchemaRef, String> unusable = new HashMap<>();
    private @Nullable RecordSql sql;
    private @Nullable RecordSql eventTime;
    private int lookUps;

    RoutePlanner(RouteConfig routing, Topics topics, SchemaSources sources, Supplier<SparkSession> session) {
        this.rule = routing.rule();
        this.home = routing.home();
        this.topics = topics;
        this.sources = sources;
        this.session = session;
        boolean readsType = rule.paths().stream().anyMatch(path -> path.get(0).equalsIgnoreCase("_event_type"));
        this.decode = home.decode()
                .withoutRules(new OriginConfig(
                        topics,
                        /* namesTopic= */ true,
                        List.of(DecodeConfig.KafkaColumn.values()),
                        /* hudiKafkaColumns= */ false,
                        readsType,
                        /* isRouted= */ true));
        this.sql = rule.sql().map(RecordSql::of).orElse(null);
        this.eventTime = eventTimeAsSent(home)
                .map(time -> RecordSql.of("CAST((" + time + ") AS TIMESTAMP)"))
                .orElse(null);
    }

    /** The home table's event time, unless its rules give the fields another meaning than they were sent with. */
    static Optional<String> eventTimeAsSent(TableConfig home) {
        RowRules rules = home.decode().rules();
        List<String> changed = Stream.of(
                        rules.types().keySet(), rules.columns().set().keySet())
                .flatMap(Set::stream)
                .map(path -> StringUtils.substringBefore(path, "."))
                .toList();
        return Optional.ofNullable(home.target().completeness().eventTime())
                .filter(time ->
                        SqlText.columnsOf(time).stream().noneMatch(column -> ColumnPaths.covers(changed, column)))
                .filter(time -> home.decode().times().units().isEmpty());
    }

    /** Forgets what may have changed since the last records were read: the configured schema, and the ids that the registry lacked. */
    synchronized void begin() {
        lookUps = 0;
        unusable.clear();
        if (texts.size() > SchemaLookup.MOST_LOOK_UPS) {
            texts.clear();
        }
        texts.remove(SchemaRef.CONFIGURED);
        SchemaConfig.Location configured = home.schemas().source();
        if (decode.source() == DecodeConfig.Source.JSON || decode.isDebezium()) {
            texts.put(SchemaRef.CONFIGURED, KnownSchemas.UNREAD);
        } else if (!decode.framed() && configured != null) {
            texts.put(SchemaRef.CONFIGURED, sources.read(configured));
        }
    }

    synchronized RouteSpec spec() {
        // The decoder tells Apicurio's frame from an id of 0 by whether the registry knows that id.
        Map<SchemaRef, String> zero = new HashMap<>(unusable);
        zero.keySet().removeIf(ref -> !ref.id().equals("0"));
        return new RouteSpec(
                rule,
                home.source().kafka(),
                topics,
                new KnownSchemas(texts, zero, decode, MAPPING),
                Map.copyOf(unusable),
                home.decode().rules().columns(),
                sql,
                eventTime,
                rowsMove(),
                home.target().write().replacesRows());
    }

    synchronized void meet(Needs needs) {
        needs.schemas().forEach(this::lookUp);
        for (RecordSql.Request request : needs.sql()) {
            sql = sql == null ? null : sql.with(request, session);
            eventTime = eventTime == null ? null : eventTime.with(request, session);
        }
    }

    /** Looks up what tasks will need for records like these. */
    @SuppressWarnings("ReturnValueIgnored") // Reading a record is what looks its schema up.
    void prepareFor(List<KafkaRecord> sample) {
        sample.forEach(reader()::apply);
    }

    /** Finds records' destinations on the driver, and looks up what they need on the way. */
    Function<KafkaRecord, Destination> reader() {
        AtomicReference<RouteReader> reader = new AtomicReference<>(new RouteReader(spec()));
        return record -> {
            while (true) {
                Needs needs = Needs.none();
                Destination destination = needs.read(requireNonNull(reader.get()), record);
                if (destination != null) {
                    return destination;
                }
                meet(needs);
                reader.set(new RouteReader(spec()));
            }
        };
    }

    /** A row keeps its key, and stays in its source table and its topic. */
    private boolean rowsMove() {
        List<String> fixed = ListUtils.union(home.target().write().key(), List.of("_kafka_key", Topics.COLUMN));
        boolean isFixed = !rule.paths().isEmpty()
                && rule.paths().stream()
                        .allMatch(path ->
                                RouteRule.isOfSource(path) || ColumnPaths.covers(fixed, String.join(".", path)));
        return decode.isDebezium() && !isFixed;
    }

    private void lookUp(SchemaRef ref) {
        if (texts.containsKey(ref) || unusable.containsKey(ref)) {
            return;
        }
        if (++lookUps > SchemaLookup.MOST_LOOK_UPS) {
            throw SchemaLookup.tooMany(home);
        }
        try {
            SchemaText text = new SchemaLookup(home, sources).find(ref);
            if (!SchemaCompiler.holdsSeveral(ref, text, decode)) {
                SchemaCompiler.compile(ref, text, decode, MAPPING);
            }
            texts.put(ref, text);
        } catch (BadValue e) {
            unusable.put(ref, e.getMessage());
        }
    }
}
