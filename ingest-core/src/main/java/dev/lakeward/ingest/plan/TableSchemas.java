package dev.lakeward.ingest.plan;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.KnownSchemas;
import dev.lakeward.ingest.decode.RecordDecoder;
import dev.lakeward.ingest.decode.SchemaCompiler;
import dev.lakeward.ingest.decode.common.SchemaRef;
import dev.lakeward.ingest.decode.common.TypeMapping;
import dev.lakeward.ingest.decode.common.UnknownSchema;
import dev.lakeward.ingest.decode.common.WriterSchema;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.error.SkippedRecord;
import dev.lakeward.ingest.infer.Observations;
import dev.lakeward.ingest.registry.SchemaSources;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaEvolution;
import dev.lakeward.ingest.schema.SchemaText;
import dev.lakeward.ingest.util.Log;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The schemas that a table's records have been seen with, and those that its configuration names. It lives on the driver. */
public final class TableSchemas {

    private final TableConfig config;
    private final SourceSchemas source;
    private final SchemaSources sources;
    private final ConfiguredSchemas named;
    private final SchemaInference inference;

    /** It infers the columns of {@code ingest.columns.json} in records that have a schema; null if there are no such columns. */
    private final @Nullable SchemaInference withinJson;

    private TypeMapping mapping;
    private final Map<SchemaRef, SchemaText> texts = new HashMap<>();
    private final Map<SchemaRef, String> unusable = new HashMap<>();
    private final Map<SchemaRef, StructType> seen = new LinkedHashMap<>();
    private final Map<SchemaRef, Long> seenAt = new HashMap<>();
    private final Map<SchemaRef, StructType> keys = new LinkedHashMap<>();
    private @Nullable SchemaText configured;
    private @Nullable SchemaText target;

    private boolean sawRowWithoutKey;
    private final Set<String> skippedTypes = new HashSet<>();
    private int lookUps;
    private int revision;

    public TableSchemas(
            TableConfig config,
            SourceSchemas source,
            SchemaSources sources,
            TypeMapping mapping,
            Supplier<SparkSession> session) {
        this.source = source;
        this.config = config;
        this.sources = sources;
        this.named = new ConfiguredSchemas(config, sources);
        this.inference = new SchemaInference(config, mapping, session);
        this.withinJson = config.decode().rules().columns().json().isEmpty()
                ? null
                : new SchemaInference(config, mapping, session);
        this.mapping = withinJson == null ? mapping : mapping.withParsedColumns(withinJson.startWithinJson());
        refresh();
    }

    /**
     * Gets ready for the next batch. The configured schema is read again if records use it, because a bare record does not tell
     * when its schema has changed. Ids that the registry lacked are forgotten, because they may have been registered since.
     */
    public void beginBatch() {
        lookUps = 0;
        unusable.clear();
        if (texts.size() > SchemaLookup.MOST_LOOK_UPS) {
            texts.clear();
            seen.clear();
            seenAt.clear();
            keys.clear();
        }
        if (seen.containsKey(SchemaRef.CONFIGURED)) {
            refresh();
        }
        if (isInferred()) {
            // The columns stay the same, so the table needs no new plan.
            configured = inference.beginBatch();
            texts.replace(SchemaRef.CONFIGURED, configured);
        } else if (withinJson != null) {
            mapping = mapping.withParsedColumns(withinJson.beginBatch());
        }
    }

    SourceSchemas source() {
        return source;
    }

    public boolean isEmpty() {
        return seen.isEmpty();
    }

    /** Looks up the schemas of a few records on the driver. That spares most batches a pass that would be dropped. */
    public void discover(List<KafkaRecord> records) {
        RecordDecoder decoder = new RecordDecoder(known());
        for (int i = 0; i < records.size(); ) {
            try {
                sample(decoder, records.get(i));
                i++;
            } catch (UnknownSchema e) {
                if (e.ref().kind() == SchemaRef.Kind.PATCH) {
                    boolean hasTaught =
                            patch(inferred -> inferred.learn(List.of(e.ref().id())));
                    // A record whose patch changes nothing would teach it for ever.
                    i += hasTaught ? 0 : 1;
                } else {
                    learn(new UnresolvedSchema(e.ref(), records.get(i).timestamp()));
                }
                decoder = new RecordDecoder(known());
            } catch (BadValue | SkippedRecord e) { // The batch that has this record will report it, with its offset.
                i++;
            }
        }
    }

    /** The fields of the topic's rows, in the types of their newest schemas. It has none while no schema is known. */
    public StructType rowType() {
        StructType fields = new StructType();
        for (Version version : versions()) {
            StructType row = source.rowOf(version.compile().type());
            fields = Names.concat(row, Names.without(fields, List.of(row.fieldNames())));
        }
        return fields;
    }

    /** Takes the rows of a first load for records of the oldest schema. */
    public void addLoaded(StructType row) {
        SchemaText text =
                new SchemaText(SchemaText.Language.LOADED, source.recordOf(row).json(), List.of());
        texts.put(SchemaRef.LOADED, text);
        seen.put(SchemaRef.LOADED, typeOf(SchemaRef.LOADED, text));
        seenAt.put(SchemaRef.LOADED, Long.MIN_VALUE);
        revision++;
    }

    /** Looks up the schemas that tasks have reported. */
    public void resolve(Collection<UnresolvedSchema> unknown) {
        refresh();
        List<String> patches = new ArrayList<>();
        for (UnresolvedSchema schema : unknown) {
            if (schema.ref().kind() == SchemaRef.Kind.PATCH) {
                patches.add(schema.ref().id());
            } else {
                learn(schema);
            }
        }
        if (!patches.isEmpty()) {
            patch(inferred -> inferred.learnFromPass(patches));
        }
    }

    /** Has the inferences that are in use learn, and returns whether that has changed a schema. */
    private boolean patch(Function<SchemaInference, SchemaText> learn) {
        SchemaText before = configured;
        TypeMapping mappingBefore = mapping;
        if (isInferred()) {
            configure(learn.apply(inference));
        }
        if (withinJson != null) {
            use(mapping.withParsedColumns(learn.apply(withinJson)));
            revision++;
        }
        return !Objects.equals(before, configured) || !mappingBefore.equals(mapping);
    }

    /** Names and types the schemas' fields for a table that has these columns. */
    void follow(StructType stored) {
        List<SchemaText> schemas = Stream.concat(
                        versions().stream().map(Version::text),
                        Stream.ofNullable(target).filter(unused -> target().isPresent()))
                .toList();
        use(mapping.following(stored, schemas));
    }

    private void use(TypeMapping next) {
        if (!next.equals(mapping)) {
            mapping = next;
            seen.replaceAll((ref, old) -> typeOf(ref, requireNonNull(texts.get(ref))));
        }
    }

    public KnownSchemas known() {
        return new KnownSchemas(texts, unusable, config.decode(), mapping, inference.filter());
    }

    /** Whether the columns are inferred, and no record has passed the filter yet. */
    boolean awaitsRow() {
        return inference.awaitsRow();
    }

    Observations observations() {
        return withinJson == null || isInferred() ? inference.observations() : withinJson.observations();
    }

    /** Changes whenever the table's columns may have to. */
    int revision() {
        return revision;
    }

    /** Whether some record named no schema, and was read with the configured one. */
    public boolean sawBareRecords() {
        return seen.containsKey(SchemaRef.CONFIGURED);
    }

    public List<StructType> seenTypes() {
        return List.copyOf(seen.values());
    }

    /** The topic's schemas, oldest first. The last is the current one: the configured one, if there is one. */
    List<Version> versions() {
        return Stream.concat(
                        seen.keySet().stream()
                                .filter(ref -> !ref.equals(SchemaRef.CONFIGURED))
                                .sorted(Comparator.comparing(ref -> requireNonNull(seenAt.get(ref))))
                                .map(ref -> new Version(ref, requireNonNull(texts.get(ref)), config.decode(), mapping)),
                        Stream.ofNullable(configured)
                                .filter(text -> !config.decode().origin().isRouted() || sawBareRecords())
                                .filter(text -> !isSkipped(SchemaRef.CONFIGURED, text))
                                .map(text -> new Version(SchemaRef.CONFIGURED, text, config.decode(), mapping)))
                .toList();
    }

    /** The schema that chooses the table's columns. An envelope does not count: the streamer's users name it to mean none. */
    Optional<StructType> target() {
        return Optional.ofNullable(target)
                .map(text -> typeOf(SchemaRef.CONFIGURED, text))
                .filter(type -> source.rowOf(type).equals(type));
    }

    /** The fields of each kind of Kafka key that names its fields, oldest first. */
    List<StructType> kafkaKeys() {
        if (keys.isEmpty()) {
            return List.of();
        }
        List<String> columns = sourceColumns();
        return keys.entrySet().stream()
                .sorted(Comparator.comparing(key -> requireNonNull(seenAt.get(key.getKey()))))
                .map(Map.Entry::getValue)
                .filter(fields -> !fields.isEmpty() && !KeyFit.isBare(fields, columns))
                .toList();
    }

    /** The fields that some Kafka key has and no row has. */
    StructType keyOnlyFields() {
        if (keys.isEmpty()) {
            return new StructType();
        }
        List<String> columns = sourceColumns();
        return SchemaEvolution.merge(
                new StructType(),
                kafkaKeys().stream().map(key -> Names.without(key, columns)).toList());
    }

    /** Whether a sampled row came with no key that names its fields, so that waiting for one is in vain. */
    public boolean sawRowWithoutKey() {
        return sawRowWithoutKey;
    }

    /** A schema that tasks can compile for themselves. */
    public record Version(SchemaRef ref, SchemaText text, DecodeConfig config, TypeMapping mapping)
            implements Serializable {
        public WriterSchema compile() {
            return SchemaCompiler.compile(ref, text, config, mapping);
        }
    }

    private List<String> sourceColumns() {
        return versions().stream()
                .flatMap(version ->
                        Arrays.stream(source.rowOf(version.compile().type()).fieldNames()))
                .toList();
    }

    private void sample(RecordDecoder decoder, KafkaRecord record) {
        if (!decoder.hasValue(record)) {
            return;
        }
        RecordDecoder.Decoded value = decoder.value(record);
        if (!source.needsKafkaKey(value.schema().type())) {
            return;
        }
        try {
            decoder.key(record);
        } catch (BadValue e) {
            // The batch that has this record decides whether it can do without its key.
            Log.trace(config.name(), e);
        }
        boolean hasRow = source.hasRow(value.schema().type(), value.values());
        if (hasRow && !sawRowWithoutKey && kafkaKeys().isEmpty()) {
            sawRowWithoutKey = true;
            revision++;
        }
    }

    private void refresh() {
        SchemaText text = named.source();
        SchemaText wanted = named.target();
        if (text != null && !text.equals(configured)) {
            try {
                requireType(typeOf(SchemaRef.CONFIGURED, text));
            } catch (BadValue e) {
                throw Failure.fault(
                        "the schema of topic " + config.source().topic() + " does not fit: " + e.getMessage());
            }
            configure(text);
        }
        revision += Objects.equals(wanted, target) ? 0 : 1;
        target = wanted;
    }

    /** If no record has brought a schema, the whole topic probably lacks one, and must not be set aside as bad records. */
    private void requireSomeSchema() {
        if (configured != null
                || !seen.isEmpty()
                || config.decode().isDebezium()
                || SchemaInference.isAllowed(config)) {
            return;
        }
        throw named.whyNone();
    }

    private void requireType(StructType type) {
        List<StructType> others = new ArrayList<>(seen.values());
        others.remove(seen.get(SchemaRef.LOADED));
        if (configured != null && !isInferred()) {
            others.add(typeOf(SchemaRef.CONFIGURED, configured));
        }
        source.requireType(type, others, mapping.stored());
    }

    private void configure(SchemaText text) {
        configured = text;
        texts.replace(SchemaRef.CONFIGURED, text);
        seen.computeIfPresent(SchemaRef.CONFIGURED, (ref, old) -> typeOf(ref, text));
        revision++;
    }

    public boolean isInferred() {
        return configured != null && configured.language() == SchemaText.Language.INFERRED;
    }

    private void learn(UnresolvedSchema unresolved) {
        boolean meansConfigured = unresolved.ref().equals(SchemaRef.SCHEMALESS) && configured != null;
        SchemaRef ref = meansConfigured ? SchemaRef.CONFIGURED : unresolved.ref();
        if (ref.equals(SchemaRef.RESCUING)) {
            use(mapping.rescuing());
            revision++;
            return;
        }
        if (++lookUps > SchemaLookup.MOST_LOOK_UPS) {
            throw SchemaLookup.tooMany(config);
        }
        try {
            SchemaText text = find(ref);
            if (!SchemaCompiler.holdsSeveral(ref, text, config.decode()) && !isSkipped(ref, text)) {
                // If a schema that the record itself chose is unusable, the record is bad. Otherwise the table stops.
                boolean fromRecord = ref.key()
                        || ref.kind() == SchemaRef.Kind.EMBEDDED
                        || ref.message().stream().anyMatch(index -> index != 0);
                StructType type = fromRecord
                        ? SchemaCompiler.compile(ref, text, config.decode(), mapping)
                                .type()
                        : typeOf(ref, text);
                if (!ref.key()) {
                    requireType(type);
                }
                (ref.key() ? keys : seen).put(ref, type);
                seenAt.put(ref, unresolved.timestamp());
                revision++;
            }
            texts.put(ref, text);
        } catch (BadValue e) {
            unusable.put(ref, e.getMessage());
        }
    }

    /** Whether {@code ingest.event.types} leaves out all records of the schema. Each such type is logged once. */
    private boolean isSkipped(SchemaRef ref, SchemaText text) {
        if (config.decode().rules().eventTypes().isEmpty()) {
            return false;
        }
        Optional<String> type =
                SchemaCompiler.compile(ref, text, config.decode(), mapping).skippedType();
        type.filter(skippedTypes::add)
                .ifPresent(name -> Log.info(
                        config.name(),
                        "skips the records of type " + name + ", which ingest.event.types does not list"));
        return type.isPresent();
    }

    private SchemaText find(SchemaRef ref) {

        if (ref.kind() == SchemaRef.Kind.CONFIGURED) {
            requireSomeSchema();
            if (configured == null) {
                configured = inference.start(!seen.isEmpty());
            }
            return configured;
        }
        return new SchemaLookup(config, sources).find(ref);
    }

    private StructType typeOf(SchemaRef ref, SchemaText text) {
        try {
            return SchemaCompiler.compile(ref, text, config.decode(), mapping).type();
        } catch (BadValue e) {
            throw Failure.fault("topic " + config.source().topic() + ": " + e.getMessage() + "; correct the schema");
        }
    }
}
