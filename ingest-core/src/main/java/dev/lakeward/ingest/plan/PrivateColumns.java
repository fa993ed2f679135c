package dev.lakeward.ingest.plan;

import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.json.RescuedText;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Facts;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.StructType;

/**
 * Makes the rules for columns fail closed. Before each commit it holds them against the fields that the records have, so that neither
 * a slip in a rule nor a rename in the source lets a private value through.
 */
final class PrivateColumns {
    private static final List<String> OF_WHOLE_RECORD =
            List.of("_kafka_key", "_kafka_headers", "_hoodie_kafka_source_key");
    private static final Pattern HIDING_FUNCTION =
            Pattern.compile("(?i)\\b(sha\\d?|md5|crc32|hash|xxhash64|mask|aes_encrypt)\\s*\\(");
    /** Shorter names are too often alike by chance. */
    private static final int SHORTEST_MISSPELLED = 4;

    private final TableConfig config;
    private final ColumnRules rules;
    private final TableSchemas schemas;
    private final OtherTables others;

    PrivateColumns(TableConfig config, TableSchemas schemas, OtherTables others) {
        this.config = config;
        this.rules = config.decode().rules().columns();
        this.schemas = schemas;
        this.others = others;
    }

    /** The paths of the fields that the known schemas and Kafka keys have, or that the table has stored as known. */
    List<String> fields(BatchPlan plan, Facts.Fields stored) {
        Stream<StructType> types = Stream.concat(
                plan.versions().stream()
                        .map(version ->
                                plan.flattener().fields(version.compile().type())),
                schemas.kafkaKeys().stream());
        return Stream.of(
                        types.flatMap(type -> FieldNames.of(type, rules).stream()),
                        schemas.observations().empty().stream(),
                        stored.current().stream(),
                        stored.others().stream())
                .flatMap(paths -> paths)
                .distinct()
                .toList();
    }

    /** Whether some rule keeps values of this table's records out of it. */
    boolean hideValues(List<String> fields) {
        return !rules.keep().isEmpty()
                || rules.hideValues()
                || rules.set().keySet().stream().anyMatch(name -> FieldNames.has(fields, name));
    }

    /** Stops the table unless the rules fit its records, and returns what it must store of their fields. */
    Facts.Fields requireFit(BatchPlan plan, Facts.Fields stored) {
        if ((rules.named().isEmpty() && !rules.mayHideValues())
                || plan.versions().isEmpty()
                || schemas.awaitsRow()) {
            return stored;
        }
        Facts.Fields before = stored.current().isEmpty() && stored.others().isEmpty() ? recalled(plan, stored) : stored;
        List<String> fields = fields(plan, before);
        rules.drop().forEach(path -> requireReachable(path, plan));
        others.note(config.name(), fields);
        List<String> elsewhere = rules.named().stream()
                .filter(named -> !FieldNames.has(fields, named.path()) && !isAdded(named.path()))
                .map(named -> requireElsewhere(named, fields))
                .toList();
        rules.set().forEach((name, sql) -> requireNoMisspelledMask(name, sql, fields));
        boolean hides =
                !rules.keep().isEmpty() || rules.hidden().stream().anyMatch(path -> FieldNames.has(fields, path));
        List<String> current = before.current();
        if (hides) {
            requireNoWholeRecord(fields);
            SourceRenames renames = new SourceRenames(rules, schemas);
            current = schemas.isInferred()
                    ? renames.followKeys(fields, before, config.hasChangeColumns())
                    : ListUtils.union(renames.followSchemas(plan, before), renames.followParsedKeys(fields, before));
        }
        Stream<String> known = hides
                ? fields.stream()
                : Stream.concat(
                        before.others().stream(),
                        rules.named().stream()
                                .map(ColumnRules.NamedField::path)
                                .filter(path -> FieldNames.has(fields, path)));
        List<String> others = ListUtils.removeAll(
                Stream.concat(known, elsewhere.stream()).distinct().toList(), Set.copyOf(current));
        return new Facts.Fields(withoutInsidesOfHidden(current), withoutInsidesOfHidden(others), stored.settled());
    }

    /** The keys inside a private object may be private too. */
    private List<String> withoutInsidesOfHidden(List<String> paths) {
        return paths.stream()
                .filter(path -> !path.contains(".")
                        || !ColumnPaths.covers(rules.hidden(), StringUtils.substringBeforeLast(path, ".")))
                .toList();
    }

    /** A table that has noted no fields yet may have had rules before, so its topic is asked for the fields that today's records lack. */
    private Facts.Fields recalled(BatchPlan plan, Facts.Fields stored) {
        List<String> fields = fields(plan, stored);
        List<String> missing = rules.named().stream()
                .map(ColumnRules.NamedField::path)
                .filter(path -> !FieldNames.has(fields, path))
                .toList();
        if (missing.isEmpty() || plan.stored().isEmpty()) {
            return stored;
        }
        List<String> inTopic = others.fieldsOf(config);
        List<String> had =
                missing.stream().filter(path -> FieldNames.has(inTopic, path)).toList();
        return had.isEmpty() ? stored : new Facts.Fields(had, FieldNames.of(plan.stored()), stored.settled());
    }

    /** A path leads only through fields, so one into text or to the key of a map would drop nothing. Inferred maps are the exception. */
    private void requireReachable(String path, BatchPlan plan) {
        for (TableSchemas.Version version : plan.versions()) {
            StructType fields = plan.flattener().fields(version.compile().type());
            ColumnPaths.blockingField(fields, path, schemas.isInferred() || ColumnPaths.covers(rules.json(), path))
                    .filter(field -> !ColumnPaths.covers(rules.hidden(), field))
                    .ifPresent(field -> {
                        throw Failure.fault("ingest.columns.drop names " + path + ", and " + field
                                + " has no fields that could be dropped. Nothing was written; drop all of " + field
                                + ", or compute it without that part by ingest.columns.mask");
                    });
        }
    }

    /** Returns the path of a field that this table lacks, once another table is known to have it. */
    private String requireElsewhere(ColumnRules.NamedField named, List<String> fields) {
        Optional<String> similar = fields.stream()
                .filter(field -> isNested(field, named.path()) || Names.isMisspelling(field, named.path()))
                .filter(this::isStoredInClear)
                .findFirst();
        boolean isOneLevelDown = similar.filter(
                        field -> isNested(field, named.path()) && ColumnPaths.covers(rules.hidden(), named.path()))
                .isPresent();
        if (named.isCommon() && !isOneLevelDown && others.have(named.path())) {
            return named.path();
        }
        throw Failure.fault(named.rule() + " names " + named.path() + ", which "
                + (named.isCommon() && !isOneLevelDown
                        ? "the records of no table have"
                        : "the table's records do not have")
                + similar.map(field -> " (they have " + field + ")").orElse("")
                + ". Nothing was written; correct the name, or write " + named.path()
                + "? for a field that may not exist yet");
    }

    /** A mask whose own name is misspelled would add a column, and leave its field as it is. */
    private void requireNoMisspelledMask(String name, String sql, List<String> fields) {
        if (FieldNames.has(fields, name)) {
            return;
        }
        // A constant reads no field, so it may be meant for any.
        Collection<String> read = SqlText.columnsOf(sql);
        boolean surelyHides = HIDING_FUNCTION.matcher(sql).find();
        (read.isEmpty() ? fields : read)
                .stream()
                        .filter(field -> Names.isMisspelling(field, name) && isStoredInClear(field))
                        .filter(field -> surelyHides
                                || (field.length() >= SHORTEST_MISSPELLED
                                        && !Names.fold(name).contains(Names.fold(field))))
                        .findFirst()
                        .ifPresent(field -> {
                            throw Failure.fault("ingest.columns.set would add the column " + name + ", and store "
                                    + field
                                    + " as it is. Nothing was written; to replace that field write ingest.columns.mask="
                                    + field + ":" + sql + ", and to store both, ingest.columns.public=" + field);
                        });
    }

    /** Producers often key a record by a private field, or repeat one in a header. */
    private void requireNoWholeRecord(List<String> fields) {
        for (String column : OF_WHOLE_RECORD) {
            if (FieldNames.has(fields, column)
                    && !ColumnPaths.covers(rules.hidden(), column)
                    && !ColumnPaths.covers(ListUtils.union(rules.cleared(), rules.keep()), column)) {
                throw Failure.fault("the column " + column
                        + " may repeat values that the table's rules hide. Nothing was written; mask or drop it, or say that it has none with ingest.columns.public="
                        + column);
            }
        }
    }

    private boolean isAdded(String path) {
        return FieldNames.has(ListUtils.removeAll(rules.set().keySet(), rules.masks()), path)
                || path.equals(RescuedText.COLUMN);
    }

    private boolean isStoredInClear(String path) {
        return !ColumnPaths.covers(ListUtils.union(rules.hidden(), rules.cleared()), path)
                && (rules.keep().isEmpty() || ColumnPaths.covers(rules.keep(), path));
    }

    private static boolean isNested(String field, String name) {
        return Names.fold(StringUtils.substringAfterLast(field, ".")).equals(Names.fold(name)) && field.contains(".");
    }
}
