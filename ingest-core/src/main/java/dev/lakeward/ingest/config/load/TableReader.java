package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.CompletenessConfig;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.ErrorConfig;
import dev.lakeward.ingest.config.FlushConfig;
import dev.lakeward.ingest.config.FormatConfig;
import dev.lakeward.ingest.config.MetastoreConfig;
import dev.lakeward.ingest.config.OriginConfig;
import dev.lakeward.ingest.config.RouteConfig;
import dev.lakeward.ingest.config.SourceConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.config.TargetConfig;
import dev.lakeward.ingest.config.TransformerConfig;
import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.config.spec.Entry;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.sink.TableFormat;
import dev.lakeward.ingest.storage.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Turns one table's settings into its configuration. */
final class TableReader {

    private static final List<String> HIVE_PREFIXES = List.of("hive.", "javax.jdo.", "datanucleus.", "metastore.");

    private final TableName name;
    private final Values values;
    private final TableFormat format;
    private final String where;
    private final Path folder;
    private final Storage storage;

    TableReader(TableName name, Values values, String where, Path folder, Storage storage) {
        this.name = name;
        this.values = values;
        this.format = FormatChoice.of(values);
        this.where = where;
        this.folder = folder;
        this.storage = storage;
    }

    static boolean isHiveKey(String key) {
        return HIVE_PREFIXES.stream().anyMatch(key::startsWith);
    }

    /** The routing is that of a routed table, and null for any other. */
    TableSetup read(List<Entry> ownEntries, List<String> fileProblems, @Nullable RouteConfig routing) {
        fileProblems.forEach(values::problem);
        values.validate(ownEntries);
        for (Entry entry : ownEntries) {
            boolean jobWide =
                    Settings.find(entry.key()).filter(Setting::jobWide).isPresent()
                            && entry.foldedKey().startsWith("ingest.");
            boolean isForJob = jobWide
                    || ConfigLoader.isHadoopKey(entry.foldedKey())
                    || entry.foldedKey().startsWith("spark.");
            if (isForJob && !values.isAlsoCommon(entry)) {
                values.problem(entry.origin() + ": " + entry.key()
                        + " describes the whole job, and cannot apply to one table; move it to the common file");
            }
        }
        TableConfig config = withRouting(config(), routing);
        return new TableSetup(
                name, values.problems().isEmpty() ? config : null, values.problems(), values.warnings(), effective());
    }

    private TableConfig withRouting(TableConfig config, @Nullable RouteConfig routing) {
        if (routing != null) {
            RouteSettings.refuseOwnSource(values, config, routing.home());
            RouteSettings.refuseUnsafeRules(values, config, routing.home());
            return config.withRouting(routing);
        }
        return RouteSettings.read(values, config)
                .map(rule -> config.withRouting(new RouteConfig(rule, config, null)))
                .orElse(config);
    }

    private TableConfig config() {
        SourceConfig source =
                SourceReader.read(name, values, where, format.traits().minInterval());
        TargetConfig target = target();
        FormatConfig formatConfig = format.readSettings(
                new TableFormat.Table(
                        name,
                        FormatChoice.givenName(values),
                        source.topic(),
                        target,
                        ObjectUtils.max(source.minInterval(), target.flush().interval())),
                values);
        otherFormats().forEach(other -> other.checkSettingsOfOtherTable(values));
        if (!format.traits().hasAllModes() && values.isChangedInTableFile(TableSettings.MAINTENANCE)) {
            values.refuse(TableSettings.MAINTENANCE, "this is only for Iceberg and Delta Lake tables; remove it");
        }
        List<TransformerConfig> transformers = TransformerReader.read(values, this::locate);
        // Only Hudi has the payload class that goes with this transformer.
        if (transformers.contains(new TransformerConfig.AddOpColumn())
                && target.write().replacesRows()
                && format.traits().upserts() == TableFormat.Upserts.IF_KEYED) {
            values.refuse(
                    SchemaSettings.TRANSFORMERS,
                    "AWSDmsTransformer would leave deleted rows in this table; in its place set ingest.filter=Op IS DISTINCT FROM 'D'");
        }
        if (!transformers.isEmpty() && target.write().keepsVersions()) {
            values.refuse(
                    target.write().hasRowPerVersion() ? TableSettings.OPERATION : TableSettings.DELETES,
                    "a transformer does not go with history or soft deletes, since it hides which change a row is; use ingest.filter and ingest.columns.set in its place");
        }
        if (!transformers.isEmpty()
                && target.completeness().eventTime() != null
                && format.traits().upserts() != TableFormat.Upserts.NEVER) {
            values.refuse(
                    TableSettings.DONE_TIME,
                    "in a table of this format it does not go with a transformer, which hides the Kafka partition of a row; use ingest.columns.set in its place, or give the key an empty value");
        }
        return new TableConfig(
                name,
                source,
                new SchemaReader(values, source.topic(), this::locate).read(where),
                decode(source, target.write()),
                transformers,
                errors(),
                target,
                formatConfig,
                LifeSettings.read(values, format),
                null);
    }

    private Stream<TableFormat> otherFormats() {
        return TableFormats.ALL.stream().filter(other -> !other.equals(format));
    }

    private TargetConfig target() {
        String path = values.givenForOneTable(TableSettings.PATH)
                .or(() -> values.given(TableSettings.BASE_PATH).map(this::folderUnder))
                .orElse(null);
        FlushConfig flush = new FlushConfig(
                values.given(TableSettings.FLUSH_COUNT).orElse(Long.MAX_VALUE),
                values.get(TableSettings.FLUSH_SIZE),
                values.orNull(TableSettings.FLUSH_INTERVAL));
        return new TargetConfig(
                path,
                values.orNull(TableSettings.BASE_PATH),
                values.get(TableSettings.CREATE),
                // An instance that wakes from a freeze is a second writer, whatever was promised.
                values.get(TableSettings.SINGLE_WRITER) && !values.isSet(ServiceSettings.GROUP),
                new WriteReader(values, format.traits()).read(),
                PartitionReader.read(values, format.traits().hasPartitionTransforms()),
                new CompletenessConfig(
                        values.orNull(TableSettings.DONE_TIME),
                        values.get(TableSettings.DONE_DELAY),
                        values.get(TableSettings.DONE_IDLE)),
                flush,
                values.get(TableSettings.COMPRESSION),
                metastore());
    }

    /** A window is measured by each row's time in Kafka. */
    private List<DecodeConfig.KafkaColumn> kafkaColumns(WriteConfig mode) {
        boolean needsTime = mode.operation() == WriteConfig.Operation.DEDUP
                && mode.keeping().window() != null;
        return Stream.concat(
                        values.given(SchemaSettings.KAFKA_COLUMNS).orElse(List.of()).stream(),
                        needsTime ? Stream.of(DecodeConfig.KafkaColumn.TIMESTAMP) : Stream.empty())
                .distinct()
                .toList();
    }

    private DecodeConfig decode(SourceConfig source, WriteConfig mode) {
        return new DecodeConfig(
                values.get(SchemaSettings.SOURCE),
                isFramed(),
                values.orNull(SchemaSettings.MESSAGE),
                values.get(SchemaSettings.EVOLUTION),
                new OriginConfig(
                        Topics.named(source.topics()),
                        source.merges(),
                        kafkaColumns(mode),
                        values.get(SchemaSettings.APPEND_OFFSETS),
                        values.get(SchemaSettings.TYPE_COLUMN),
                        values.isSet(RouteSettings.BY)),
                RowRulesReader.read(values, mode, format.traits().tombstones()),
                values.orNull(SchemaSettings.RAW_TYPES),
                DebeziumSettings.read(values),
                values.get(SchemaSettings.MAX_RECORD_SIZE),
                values.get(SchemaSettings.TIMEZONE),
                TimeSettings.read(values));
    }

    /** Without a registry there is nothing that a schema id could name, so records have no frame by default. */
    private boolean isFramed() {
        boolean hasRegistry = Stream.of(SchemaSettings.REGISTRY, SchemaSettings.BASE_URL, SchemaSettings.SCHEMA_URL)
                .anyMatch(values::isSet);
        return values.get(SchemaSettings.FRAMING) == SchemaSettings.Framing.REGISTRY
                && (values.isSet(SchemaSettings.FRAMING) || hasRegistry);
    }

    private ErrorConfig errors() {
        String letters = values.given(SourceSettings.DEAD_LETTERS)
                .or(() -> values.given(TableSettings.BASE_PATH).map(base -> new Path(base, "_dead_letters").toString()))
                .map(this::folderUnder)
                .orElse(null);
        if (values.get(SourceSettings.LETTERS_KEEP_PRIVATE) && !values.isSet(SourceSettings.LETTERS_EXPIRY)) {
            values.refuse(
                    SourceSettings.LETTERS_KEEP_PRIVATE,
                    "private values must not stay for good; set ingest.dead.letters.expiry");
        }
        return new ErrorConfig(
                values.get(SourceSettings.ERROR_POLICY),
                Math.toIntExact(values.get(SourceSettings.RETRIES)),
                values.get(SourceSettings.RETRY_INTERVAL),
                values.orNull(SourceSettings.MAX_BAD_SHARE),
                letters,
                values.orNull(SourceSettings.LETTERS_EXPIRY),
                values.get(SourceSettings.LETTERS_KEEP_PRIVATE),
                values.get(SourceSettings.STALL_TIMEOUT));
    }

    private MetastoreConfig metastore() {
        boolean sync = values.given(TableSettings.SYNC).orElse(format.traits().syncsByDefault());
        SortedMap<String, String> properties = new TreeMap<>(values.selectUndeclared(TableReader::isHiveKey));
        values.given(TableSettings.METASTORE)
                .ifPresent(uris -> properties.put(TableSettings.METASTORE.key(), String.join(",", uris)));
        return new MetastoreConfig(sync, Collections.unmodifiableSortedMap(properties));
    }

    private String folderUnder(String base) {
        return new Path(new Path(base, name.database()), name.table()).toString();
    }

    /** A file that the configuration names is looked for beside the table files first. */
    private String locate(String path) {
        try {
            Path beside = new Path(folder, new Path(path));
            return storage.exists(beside) ? beside.toString() : path;
        } catch (Failure | IllegalArgumentException e) {
            values.problem(where + ": " + e.getMessage());
            return path;
        }
    }

    private List<TableSetup.Effective> effective() {
        List<TableSetup.Effective> shown = new ArrayList<>();
        List<Setting<?>> ofOtherFormats = otherFormats()
                .flatMap(other -> other.settings().settings().stream())
                .toList();
        for (Setting<?> setting : Settings.all()) {
            Optional<Entry> entry = values.entry(setting);
            if (RowSettings.ADDING_UP.contains(setting)) {
                values.all(setting)
                        .forEach(line ->
                                shown.add(new TableSetup.Effective(setting.key(), line.shownValue(), line.origin())));
            } else if (entry.isPresent() && !setting.jobWide()) {
                shown.add(new TableSetup.Effective(
                        setting.key(), entry.get().shownValue(), entry.get().origin()));
            } else if (setting.fallback() != null && !setting.jobWide() && !ofOtherFormats.contains(setting)) {
                shown.add(new TableSetup.Effective(setting.key(), setting.fallback(), TableSetup.Effective.DEFAULT));
            }
        }
        values.winners().stream()
                .filter(entry -> Settings.find(entry.key()).isEmpty())
                .forEach(entry -> shown.add(new TableSetup.Effective(entry.key(), entry.shownValue(), entry.origin())));
        return List.copyOf(shown);
    }
}
