package dev.lakeward.ingest.plan;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.json.RescuedText;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaEvolution;
import dev.lakeward.ingest.sink.TypeRules;
import dev.lakeward.ingest.transform.ComputedColumns;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;

/** Resolves a table's {@link RowRules} against the fields that its records are known to have. */
final class RulePlanner {
    static final String CONDITION = "ingest.filter";

    private final TableConfig config;
    private final Supplier<SparkSession> session;
    private final SourceSchemas source;
    private final RowRules rules;

    RulePlanner(TableConfig config, SourceSchemas source, Supplier<SparkSession> session) {
        this.source = source;
        this.config = config;
        this.session = session;
        this.rules = config.decode().rules();
    }

    /**
     * Empty if no rule applies to single rows.
     *
     * @param versions the fields of each of the topic's schemas
     * @param others the fields of the Kafka keys, and then the table's columns. SQL may name them though no schema has them now.
     */
    Optional<RuleEvaluator> plan(
            List<StructType> versions,
            List<StructType> others,
            List<String> key,
            boolean followsKeys,
            TypeRules table) {
        Map<String, DataType> types = types(versions, others, table);
        ColumnRules columns = rules.columns();
        if (types.isEmpty() && columns.json().isEmpty() && !columns.mayHideValues() && rules.filter() == null) {
            return Optional.empty();
        }
        StructType known = SchemaEvolution.mergeVersions(versions.stream()
                .map(fields -> ColumnPaths.retyped(fields, types))
                .toList());

        StructType readable = readable(known, others, types);
        Map<String, String> sql = new LinkedHashMap<>(columns.set());
        if (versions.isEmpty()) {
            // With no schema only tombstones can come, which have nothing but a key.
            sql.keySet().removeIf(name -> !deletesByKey() || !isAmong(name, key));
            if (others.stream().allMatch(StructType::isEmpty)) {
                requireKeyFromKey(sql, key);
            }
        }
        sql.keySet()
                .removeIf(name ->
                        isAmong(name, columns.masks()) && !hasField(known, others, name) && !isAmong(name, key));
        ColumnRules withAliases = columns.withAliases(List.of(readable.fieldNames()), table::storedName);
        ComputedColumns set = ComputedColumns.of(session, readable, sql, withAliases);
        requireKeyFromKey(set, key);
        return Optional.of(new RuleEvaluator(
                config.decode(),
                followsKeys,
                config.hasChangeColumns(),
                types,
                versions.isEmpty() ? ComputedColumns.NONE : filter(readable, withAliases, followsKeys),
                set,
                Datasets.storable(set.results(), table.hasZonelessTimestamps())));
    }

    /** A field that only stands in for one that no record has had is of the type void. */
    private static boolean hasField(StructType known, List<StructType> others, String name) {
        boolean isInKafkaKey =
                others.subList(0, others.size() - 1).stream().anyMatch(key -> Names.indexOf(key, name) >= 0);
        return isInKafkaKey
                || Names.find(known, name)
                        .filter(field -> !(field.dataType() instanceof NullType))
                        .isPresent();
    }

    private Map<String, DataType> types(List<StructType> versions, List<StructType> others, TypeRules table) {
        Map<String, DataType> types = new LinkedHashMap<>(
                source.reconciledTypes(versions, config.transformers().isEmpty() ? others : List.of()));
        types.keySet().removeIf(name -> isAmong(name, rules.columns().hidden()));
        rules.types()
                .forEach((path, type) -> types.put(
                        path,
                        type instanceof TimestampNTZType && !table.hasZonelessTimestamps()
                                ? DataTypes.TimestampType
                                : type));
        return types;
    }

    private StructType readable(StructType known, List<StructType> others, Map<String, DataType> types) {
        StructType readable = known;
        for (StructType other : others) {
            StructType plain =
                    ColumnPaths.retyped((StructType) CharVarcharUtils.replaceCharVarcharWithString(other), types);
            readable = Names.concat(readable, Names.without(plain, List.of(readable.fieldNames())));
        }
        // A record with no schema may lack a dropped field that SQL reads. Whether any has it is checked before the
        // commit.
        for (String name : rules.columns().hidden()) {
            if (!name.contains(".") && Names.indexOf(readable, name) < 0) {
                readable = readable.add(Names.column(name), DataTypes.StringType);
            }
        }
        return readable;
    }

    private ComputedColumns filter(StructType readable, ColumnRules columns, boolean followsKeys) {
        String condition = rules.filter();
        if (condition == null) {
            return ComputedColumns.NONE;
        }
        for (String field :
                Names.indexOf(readable, RescuedText.COLUMN) < 0 ? List.<String>of() : SqlText.columnsOf(condition)) {
            if (Names.indexOf(readable, field) < 0
                    && !isAmong(field, List.copyOf(rules.columns().renames().keySet()))
                    && !field.startsWith("_")) {
                throw Failure.fault("ingest.filter reads " + field
                        + ", which no record has had yet; correct the name, or give it a type, as in ingest.columns.type="
                        + field + ":string");
            }
        }
        ComputedColumns filter = ComputedColumns.of(session, readable, Map.of(CONDITION, condition), columns);
        if (!(filter.results().fields()[0].dataType() instanceof BooleanType)) {
            throw Failure.fault("ingest.filter=" + condition
                    + " is not a condition; write one such as country = 'DE', with no quotes around it");
        }
        if (followsKeys
                && !source.identifiesRowsByKafkaKey()
                && !config.transformers().isEmpty()) {
            throw Failure.fault(
                    "ingest.filter deletes rows from an upsert table, and a transformer cannot pass deletes on; use ingest.columns.set in its place, or filter in the transformer");
        }
        return filter;
    }

    /** A delete may carry only its key, so a key that is computed from other columns would miss its row. */
    private void requireKeyFromKey(ComputedColumns set, List<String> key) {
        for (int i = 0; deletesByKey() && i < set.results().size(); i++) {
            String column = set.results().fields()[i].name();
            for (int place : isAmong(column, key) ? set.inputsOf(i) : List.<Integer>of()) {
                String input = set.inputs().fields()[place].name();
                if (!isAmong(input, key)) {
                    throw keyNeeds(column, input);
                }
            }
        }
    }

    /** While no field is known, only the text of the SQL tells what it reads. */
    private void requireKeyFromKey(Map<String, String> sqlOfKey, List<String> key) {
        sqlOfKey.forEach((column, sql) -> {
            for (String input : SqlText.columnsOf(sql)) {
                if (!isAmong(rules.columns().columnOf(Names.column(input)), key)) {
                    throw keyNeeds(column, input);
                }
            }
        });
    }

    private Failure keyNeeds(String column, String input) {
        return Failure.fault("ingest.columns.set computes the key column " + column + " from " + input
                + ", which a delete need not carry; compute it from the key alone"
                + (source.identifiesRowsByKafkaKey() ? "" : ", or set ingest.tombstones=skip"));
    }

    private boolean deletesByKey() {
        return source.identifiesRowsByKafkaKey() || rules.tombstones() == RowRules.Tombstones.DELETE;
    }

    private static boolean isAmong(String name, List<String> names) {
        return names.stream().map(Names::fold).anyMatch(Names.fold(name)::equals);
    }
}
