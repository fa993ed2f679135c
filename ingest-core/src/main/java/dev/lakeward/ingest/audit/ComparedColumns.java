package dev.lakeward.ingest.audit;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.batch.Sources;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.mode.WriteMode;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.RowTime;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.AuditRules;
import dev.lakeward.ingest.sink.KeyRules;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.TableLayout;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Decides which of a table's columns are compared, and how leniently. */
record ComparedColumns(TableConfig config, Sink sink, AuditRules rules, DueRows.Due due) {
    /** An earlier release left these empty, and a connector's second copy of a change has other values in them. */
    private static final Set<String> BOOKKEEPING = Set.of(
            ChangeColumns.KAFKA_PARTITION,
            ChangeColumns.SOURCE_TABLE,
            ChangeColumns.LOG_POSITION,
            ChangeColumns.PROCESSED_AT);

    RowDigester digester() {
        TableLayout layout = due.rows().layout();
        Set<String> leftOut = new HashSet<>(notCompared().keySet());
        if (Sources.of(config).identifiesRowsByKafkaKey()) {
            // A table that ranks by the log's position gives the rows of a snapshot the place of those that they
            // replace.
            leftOut.addAll(sink.capabilities().ranksByLogPosition() ? ChangeColumns.ALL : BOOKKEEPING);
        }
        leftOut.addAll(List.of(VersionColumns.VERSION, VersionColumns.ENDED_BY));
        Optional.ofNullable(keyRules().deleteMarker()).ifPresent(leftOut::add);
        RowDigester.Keyed keyed = isKeyed()
                ? new RowDigester.Keyed(
                        layout.key(),
                        keyRules().scope(),
                        keyRules().ordering(),
                        keyRules().deleteMarker())
                : null;
        return new RowDigester(layout.columns(), leftOut, leniency(), keyed, expiry(layout.columns()));
    }

    private RowDigester.@Nullable Expiry expiry(StructType columns) {
        Life.Expiry stored = requireNonNull(sink.state().position()).life().expiry();
        if (stored == null) {
            return null;
        }
        String column = Names.indexOf(columns, stored.column()) >= 0
                ? stored.column()
                : config.decode().rules().columns().columnOf(stored.column());
        return Names.indexOf(columns, column) < 0
                ? null
                : new RowDigester.Expiry(
                        RowTime.of(columns, column, config.decode().zone()), stored.before());
    }

    /** The folded names of the columns that cannot be proved, each with the reason. */
    SortedMap<String, String> notCompared() {
        SortedMap<String, String> reasons = new TreeMap<>();
        rules.misread().forEach((column, why) -> reasons.put(Names.fold(column), why));
        due.unrepeatable()
                .columns()
                .forEach(column -> reasons.put(column, "it is computed from the clock or by chance"));
        reasons.keySet().removeIf(column -> Names.indexOf(due.rows().layout().columns(), column) < 0);
        return reasons;
    }

    /** Why the table may rightly have other rows than those that are due. */
    @Nullable
    String doubt() {
        boolean keyVaries = !WriteModes.of(config).passesRowsOn()
                && Stream.of(due.rows().layout().key(), keyRules().scope())
                        .flatMap(List::stream)
                        .anyMatch(field -> due.unrepeatable().columns().contains(Names.fold(field)));
        if (keyVaries) {
            return "the key, or the partition within which it is unique, is computed from the clock or by chance";
        }
        RowDigester.Expiry expiry = expiry(due.rows().layout().columns());
        if (expiry != null
                && due.unrepeatable()
                        .columns()
                        .contains(Names.fold(expiry.time().column().name()))) {
            return "retention goes by a time that is computed from the clock, so no record tells whether its row is still due";
        }
        return rules.doubt() != null ? rules.doubt() : due.unrepeatable().rows();
    }

    /** Makes the judge of one task, given the type of the rows' ranks. */
    Judge.Factory judges() {
        if (!isKeyed()) {
            return rank -> new AppendJudge();
        }
        Duration window = config.target().write().keeping().window();
        if (WriteModes.of(config).proof() == WriteMode.Proof.ONE_OF_KEY) {
            return rank -> new DedupJudge(window == null ? Long.MAX_VALUE : window.toMillis());
        }
        return rank -> new UpsertJudge(TypeUtils.getInterpretedOrdering(rank));
    }

    /** Whether rows are judged key by key. */
    boolean isKeyed() {
        TableLayout layout = due.rows().layout();
        WriteMode.Proof proof = WriteModes.of(config).proof();
        return (proof == WriteMode.Proof.LATEST_OF_KEY || proof == WriteMode.Proof.ONE_OF_KEY)
                && !layout.columns().isEmpty()
                && !layout.key().isEmpty();
    }

    /** Debezium's changes have no ranks. */
    private KeyRules keyRules() {
        return isKeyed()
                        && WriteModes.of(config).followsKeys()
                        && !Sources.of(config).identifiesRowsByKafkaKey()
                ? sink.keyRules(due.rows().layout())
                : KeyRules.rankedBy(List.of());
    }

    private Supplier<RowHash.Leniency> leniency() {
        Supplier<List<Defaults>> late = due.lateDefaults();
        boolean areInferred = due.areInferred();
        SchemaConverter converter = new SchemaConverter(config.decode().zone(), false);
        String firstTopic =
                config.decode().namesTopic() ? config.decode().topics().at(0).name() : null;
        return (Supplier<RowHash.Leniency> & Serializable) () -> {
            List<Defaults> defaults = new ArrayList<>(late.get());
            if (firstTopic != null) {
                // Rows from before the table had several topics do not name theirs.
                Defaults.Value name = new Defaults.Value(DataTypes.StringType, UTF8String.fromString(firstTopic));
                defaults.add(new Defaults(Map.of(Topics.COLUMN, name), Map.of()));
            }
            return new RowHash.Leniency(defaults, areInferred, converter);
        };
    }
}
