package dev.lakeward.ingest.sink.iceberg;

import dev.lakeward.ingest.sink.TableLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.collections4.SetUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.types.Types;

/** Defines a table anew. Where the settings are silent, it keeps the partitions, the order and the properties that its owner has given it. */
final class Replacement {
    private static final Pattern OF_A_COLUMN = Pattern.compile("write\\..*\\.column\\.(.+)");
    private static final Set<String> OF_THE_OLD_COLUMNS = Set.of(TableDefinition.KEY_PROPERTY, TypeChange.REPLACED_IDS);

    private Replacement() {}

    static Transaction begin(BaseVersion version, TableDefinition today, TableLayout layout) {
        Table old = version.table();
        NewTable fresh = today.newTable(layout);
        Map<String, String> properties = new HashMap<>(fresh.properties());
        properties
                .keySet()
                .removeIf(key -> !OF_A_COLUMN.matcher(key).matches() && !key.equals(TableDefinition.KEY_PROPERTY));
        if (today.config().target().write().replacesRows() && TableUtil.formatVersion(old) < 2) {
            properties.put(TableProperties.FORMAT_VERSION, "2");
        }
        properties.putAll(IcebergConfig.of(today.config()).newTable());
        boolean keepsPartitions = fresh.spec().isUnpartitioned()
                && old.spec().fields().stream()
                        .allMatch(field -> stays(field.sourceId(), field.transform(), old, fresh));
        boolean keepsOrder = fresh.order().isUnsorted()
                && old.sortOrder().fields().stream()
                        .allMatch(field -> stays(field.sourceId(), field.transform(), old, fresh));
        Transaction replacement = version.newReplacement(new NewTable(
                fresh.schema(),
                keepsPartitions ? old.spec() : fresh.spec(),
                keepsOrder ? old.sortOrder() : fresh.order(),
                properties));
        UpdateProperties outdated = replacement.updateProperties();
        for (String key : SetUtils.difference(old.properties().keySet(), properties.keySet())) {
            Matcher ofColumn = OF_A_COLUMN.matcher(key);
            if (OF_THE_OLD_COLUMNS.contains(key)
                    || (ofColumn.matches() && fresh.schema().findField(ofColumn.group(1)) == null)) {
                outdated.remove(key);
            }
        }
        outdated.commit();
        return replacement;
    }

    private static boolean stays(
            int column, org.apache.iceberg.transforms.Transform<?, ?> transform, Table old, NewTable fresh) {
        String name = old.schema().findColumnName(column);
        Types.NestedField field = name == null ? null : fresh.schema().findField(name);
        return field != null && transform.canTransform(field.type());
    }
}
