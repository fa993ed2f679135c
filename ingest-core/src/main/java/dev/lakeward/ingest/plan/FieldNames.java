package dev.lakeward.ingest.plan;

import static java.util.stream.Collectors.toCollection;

import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Lists and finds the paths of fields, such as {@code address.zip}. */
final class FieldNames {
    private FieldNames() {}

    /** Those of the records' own fields. A stand-in for a field that no record has had is of the type void. */
    static List<String> of(StructType type) {
        return ColumnPaths.all(new StructType(Arrays.stream(type.fields())
                .filter(field -> !(field.dataType() instanceof NullType) && !ChangeColumns.ALL.contains(field.name()))
                .toArray(StructField[]::new)));
    }

    static boolean has(Collection<String> paths, String path) {
        String folded = Names.fold(path);
        return paths.stream().anyMatch(other -> Names.fold(other).equals(folded));
    }

    static Set<String> folded(Collection<String> paths) {
        return paths.stream().map(Names::fold).collect(toCollection(HashSet::new));
    }

    /** The paths of the fields, with the parsed columns of which no record has told the type yet. */
    static List<String> of(StructType fields, ColumnRules rules) {
        return Stream.concat(
                        of(fields).stream(),
                        Arrays.stream(fields.fieldNames()).filter(name -> ColumnPaths.covers(rules.json(), name)))
                .distinct()
                .toList();
    }
}
