package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.sink.KeyRules;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.TableLayout;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StructType;

/** Holds a table's configured key and write mode against its columns, and against the key that it stores. */
public record TableKey(TableConfig config) {
    /** Holds the key of a table whose format has no place for it. */
    public static final String PROPERTY = "lakeward.key";

    /**
     * The layout of an existing table. It is refused if its key contradicts the configuration.
     *
     * @param namesOperation whether the user has set {@code ingest.op}
     */
    public TableLayout layoutOf(StructType columns, List<String> storedKey, boolean namesOperation) {
        if (!config.target().write().replacesRows()) {
            if (!storedKey.isEmpty() && !namesOperation) {
                throw Failure.fault(
                        "the table has the key " + String.join(",", storedKey)
                                + ", which appending would repeat; set ingest.op=upsert for one row of each key, or ingest.op=insert for a row of each record");
            }
            return new TableLayout(columns, List.of(), List.of());
        }
        List<String> configured = config.target().write().key();
        if (!storedKey.isEmpty() && !configured.isEmpty() && !Names.areSame(storedKey, configured)) {
            throw Failure.fault("the key is " + String.join(",", configured) + " in the configuration and "
                    + String.join(",", storedKey) + " in the existing table; change the setting, or run reload");
        }
        return new TableLayout(columns, List.of(), storedKey);
    }

    /** Refuses columns by which the rows of a table with a key cannot be replaced. */
    public void requireUsableIn(TableLayout layout) {
        if (!config.target().write().replacesRows()) {
            return;
        }
        for (String name : ListUtils.union(
                layout.key(),
                config.hasChangeColumns() ? List.of() : config.target().write().ordering())) {
            DataType type = Names.find(layout.columns(), name)
                    .orElseThrow(() -> Failure.fault("the key or ordering field " + name + " is not among the columns ("
                            + StringUtils.abbreviate(
                                    String.join(", ", layout.columns().fieldNames()), 400) + "); correct its name"))
                    .dataType();
            boolean isFloating = type instanceof FloatType || type instanceof DoubleType;
            if (layout.key().contains(name) && (Primitives.isNested(type) || isFloating)) {
                throw Failure.fault("the key field " + name + " is " + type.catalogString()
                        + ", which the table does not take as an identifier; cast it in a transformer");
            }
        }
        if (config.hasChangeColumns() && Names.indexOf(layout.columns(), ChangeColumns.OPERATION) < 0) {
            throw Failure.fault(
                    "the table lacks the columns that describe a change, such as _cdc_op; run once with ingest.schema.evolution=ADD, which adds them");
        }
    }

    /** Refuses a row with no key, since all such rows would replace each other. A part of a longer key may be NULL. */
    public RowCheck rowCheck(TableLayout layout) {
        if (!config.target().write().replacesRows() || layout.key().isEmpty()) {
            return RowCheck.NONE;
        }
        int[] places = layout.places(layout.key());
        String first = layout.key().get(0);
        RowLayout cells = RowLayout.of(layout.columns());
        return row -> {
            for (int place : places) {
                if (row[place] != null) {
                    return;
                }
            }
            if (!cells.removesKey(row)) {
                throw new BadValue("it is null, and the table requires it as its key").in(first);
            }
        };
    }

    public KeyRules rules(TableLayout layout) {
        return KeyRules.rankedBy(List.of(
                        layout.select(config.target().write().ordering()).fieldNames()))
                .obeyingHudisMarkerIn(layout.columns());
    }
}
