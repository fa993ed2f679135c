package dev.lakeward.ingest.sink.iceberg;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.sink.table.ColumnNames;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.StructType;

/** A field with the name of one of Iceberg's metadata columns gets an underscore after it, since Spark refuses to read a column of such a name. */
final class ReservedNames {
    private static final List<String> RESERVED =
            List.of("_file", "_pos", "_deleted", "_spec_id", "_partition", "_row_id", "_last_updated_sequence_number");

    /** Lists the reserved names whose columns the table has, since a field may also end in an underscore by itself. */
    private static final String PROPERTY = "lakeward.reserved-names";

    private ReservedNames() {}

    static ColumnNames namesOf(TableConfig config, Optional<Table> table) {
        Set<String> stored = table.stream()
                .flatMap(found -> found.schema().columns().stream())
                .map(Types.NestedField::name)
                .collect(toSet());
        List<String> recorded = table.map(ReservedNames::recordedIn).orElse(List.of());
        ColumnNames common = ColumnNames.of(config, stored);
        Map<String, String> plain = new HashMap<>(common.plain());
        RESERVED.forEach(name -> plain.put(name, name + "_"));
        plain.keySet().removeAll(stored);
        Set<String> taken = RESERVED.stream()
                .filter(name -> !recorded.contains(name))
                .map(name -> name + "_")
                .filter(stored::contains)
                .collect(toSet());
        return new ColumnNames(plain, taken, common.dropped());
    }

    /** Notes in the table which of these columns of the pipeline have a reserved name. */
    static void recordIn(Transaction transaction, ColumnNames names, StructType columns) {
        List<String> renamed = Arrays.stream(columns.fieldNames())
                .filter(name -> RESERVED.contains(name) && names.plain().containsKey(name))
                .toList();
        if (!renamed.equals(recordedIn(transaction.table()))) {
            transaction
                    .updateProperties()
                    .set(PROPERTY, String.join(",", renamed))
                    .commit();
        }
    }

    /** The columns that Spark cannot read, because another program or an earlier release has given them a reserved name. */
    static List<String> unreadable(ColumnNames names) {
        return RESERVED.stream()
                .filter(name -> !names.plain().containsKey(name))
                .toList();
    }

    private static List<String> recordedIn(Table table) {
        return List.of(StringUtils.split(table.properties().getOrDefault(PROPERTY, ""), ','));
    }
}
