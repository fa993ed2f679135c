package dev.lakeward.ingest.plan;

import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Facts;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.StructType;

/** Stops a table at a rule under which new rows would not fit the stored ones: one for its key, or for the name or the form of a column. */
public record SettledRules(TableConfig config, StructType stored, List<String> key) {
    private static final String KEY = "key";
    private static final String RENAME = "rename ";
    private static final String PARSED = "json ";

    /** These give many values one result. */
    private static final Pattern MERGING_FUNCTION = Pattern.compile(
            "(?i)\\b(substr|substring|left|right|mask|regexp_\\w+|split\\w*|replace|translate|overlay|crc32|hash|round|floor|ceil|\\w*trunc|if)\\s*\\(|\\bcase\\b");

    /** Returns what the table must store of today's rules. */
    Map<String, String> requireSameAs(Map<String, String> before) {
        ColumnRules rules = config.decode().rules().columns();
        Map<String, String> now = new TreeMap<>();
        if (config.target().write().looksUpKeys()) {
            now.put(
                    KEY,
                    StringUtils.deleteWhitespace(String.join(",", keySql().values()))
                            .toLowerCase(Locale.ROOT));
            if (!stored.isEmpty() && !before.getOrDefault(KEY, now.get(KEY)).equals(now.get(KEY))) {
                throw Failure.fault(
                        "ingest.columns.mask or ingest.columns.set computes the key " + key
                                + " in another way than it did for the stored rows, so changes would miss them. Nothing was written; restore the rule, or build the table again, as reload does");
            }
        }
        rules.renames().forEach((field, column) -> {
            String earlier = before.get(RENAME + Names.fold(field));
            if (earlier != null
                    && Names.indexOf(stored, earlier) >= 0
                    && Names.indexOf(stored, column) < 0
                    && config.transformers().isEmpty()) {
                throw Failure.fault("ingest.columns.rename has put " + field + " in the column " + earlier
                        + ", and would now begin " + column
                        + ". Nothing was written; restore the rule, or first rename the column in another engine");
            }
            now.put(RENAME + Names.fold(field), column);
        });
        rules.json().forEach(column -> now.put(PARSED + Names.fold(column), ""));
        return now;
    }

    /** Whether two tables have computed their keys by the same rules. */
    public static boolean computeKeyAlike(Facts.Fields one, Facts.Fields other) {
        return one.settled().getOrDefault(KEY, "").equals(other.settled().getOrDefault(KEY, ""));
    }

    /** Refuses to parse a field that earlier batches have stored as its text. */
    static void requireNoneStoredAsText(TableConfig config, StructType stored, Map<String, String> before) {
        ColumnRules rules = config.decode().rules().columns();
        for (String column : config.transformers().isEmpty() ? rules.json() : List.<String>of()) {
            boolean isText = Names.find(stored, column)
                    .filter(field -> Primitives.isText(field.dataType()))
                    .isPresent();
            if (isText
                    && !before.containsKey(PARSED + Names.fold(column))
                    && !ColumnPaths.covers(rules.hidden(), column)) {
                throw Failure.fault(
                        "ingest.columns.json names " + column
                                + ", which the table stores as text. Nothing was written; remove it from that setting, or build the table again, as reload does");
            }
        }
    }

    /** Refuses a mask that would give two rows of the source one key. */
    void requireDistinctKeys() {
        keySql().forEach((column, sql) -> {
            if (MERGING_FUNCTION.matcher(sql).find() || SqlText.columnsOf(sql).isEmpty()) {
                throw Failure.fault("the rule for the key column " + column
                        + " can give two rows of the source one key, which would merge them; use a hash, as in ingest.columns.mask="
                        + column + ":sha2(string(" + column + "), 256)");
            }
        });
    }

    private Map<String, String> keySql() {
        Map<String, String> sql =
                new TreeMap<>(config.decode().rules().columns().set());
        sql.keySet().removeIf(column -> !ColumnPaths.covers(key, column));
        return sql;
    }
}
