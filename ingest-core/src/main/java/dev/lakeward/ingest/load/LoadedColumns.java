package dev.lakeward.ingest.load;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Jdbc;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.decode.KafkaColumns;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.schema.Retyping;
import dev.lakeward.ingest.sink.TypeRules;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Gives the columns of a first load the names and types that the topic's records have, so that a rule makes the same of both.
 *
 * @param ofTopic the fields of the topic's rows; none while it has no schema
 * @param areInferred whether a few records have decided those types, so that a loaded number may rightly be wider
 */
record LoadedColumns(DecodeConfig config, StructType ofTopic, boolean areInferred, TypeRules table) {
    /** A table that Hudi or Lakeward wrote has these beside the source's own. */
    private static final Pattern OF_OTHER_WRITERS =
            Pattern.compile("(?i)_hoodie_(commit_time|commit_seqno|record_key|partition_path|file_name)");

    /** The source's columns that are loaded. */
    List<String> chosenOf(StructType source) {
        StructType ofKafka = new KafkaColumns(config).appendedTo(new StructType());
        return Arrays.stream(source.fieldNames())
                .filter(name -> !OF_OTHER_WRITERS.matcher(name).matches() && Names.indexOf(ofKafka, name) < 0)
                .filter(name -> !config.isDebezium() || !(name.startsWith("_cdc_") || ChangeColumns.ALL.contains(name)))
                .toList();
    }

    /** The columns of a database whose text is parsed. It refuses one that would not be like its changes. */
    Map<String, DatabaseText> textsOf(DataSource source) {
        Map<String, DatabaseText> texts = new HashMap<>();
        ColumnRules rules = config.rules().columns();
        for (Jdbc.Column column : source.databaseColumns()) {
            String path = rules.columnOf(Names.column(column.name()));
            boolean isStored = !ColumnPaths.covers(rules.drop(), path)
                    && (rules.keep().isEmpty() || ColumnPaths.covers(rules.keep(), path));
            if (config.isDebezium() && isStored && DatabaseText.isUnlikeChanges(column, source.vendor())) {
                throw Failure.fault(
                        "the first load cannot give the column " + column.name() + " of the type " + column.type()
                                + " the values that its changes have; convert it in ingest.initial.option.query, or leave it out by ingest.columns.drop");
            }
            if (!source.hasChosenType(column.name())) {
                DatabaseText.of(column, source.vendor()).ifPresent(kind -> texts.put(column.name(), kind));
            }
        }
        return texts;
    }

    List<String> askedAsText(DataSource source, Set<String> parsed) {
        if (!source.initial().isDatabase()) {
            return List.of();
        }
        return Stream.concat(
                        parsed.stream(),
                        wantedAsText(source.read(Map.of(), List.of()).schema()).stream())
                .filter(column -> !source.hasChosenType(column))
                .distinct()
                .toList();
    }

    /** The columns that the topic has as text and the database does not, such as a number with no fixed scale. Only the database knows their text. */
    private List<String> wantedAsText(StructType source) {
        return Arrays.stream(source.fields())
                .filter(column -> !areInferred
                        && !Primitives.isText(column.dataType())
                        && !Primitives.isNested(column.dataType())
                        && !(column.dataType() instanceof BinaryType))
                .map(StructField::name)
                .filter(name -> Names.find(ofTopic, config.rules().columns().columnOf(Names.column(name)))
                        .filter(field -> Primitives.isText(field.dataType()))
                        .isPresent())
                .toList();
    }

    /** The same fields in the same places, under names that a column can have. */
    static StructType named(StructType source) {
        return (StructType) named(CharVarcharUtils.replaceCharVarcharWithString(source));
    }

    /** The types of the {@link #named} fields. A field that the user gives a type, or has parsed, keeps its own for that rule. */
    StructType typed(StructType named) {
        StructType own = Datasets.storable(named, table.hasZonelessTimestamps());
        ColumnRules rules = config.rules().columns();
        List<String> ruled =
                ListUtils.union(rules.json(), List.copyOf(config.rules().types().keySet()));
        StructType renamed = ColumnPaths.retyped(
                ColumnPaths.renamed(own, rules.renames()),
                ColumnPaths.without(ofTopic, ruled),
                (path, loaded, sent) -> {
                    boolean mayBeWider = areInferred && loaded instanceof NumericType && sent instanceof NumericType;
                    return !mayBeWider && new Retyping(config.zone()).converts(loaded, sent) ? sent : loaded;
                });
        return Names.struct(IntStream.range(0, own.size())
                .mapToObj(i -> Names.field(own.fields()[i].name(), renamed.fields()[i].dataType()))
                .toList());
    }

    private static DataType named(DataType type) {
        if (type instanceof StructType struct) {
            return Names.struct(Arrays.stream(struct.fields())
                    .map(field -> Names.field(Names.column(field.name()), named(field.dataType())))
                    .toList());
        }
        if (type instanceof ArrayType array) {
            return new ArrayType(named(array.elementType()), true);
        }
        return type instanceof MapType map ? new MapType(named(map.keyType()), named(map.valueType()), true) : type;
    }
}
