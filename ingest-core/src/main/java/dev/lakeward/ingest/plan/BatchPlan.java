package dev.lakeward.ingest.plan;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.sink.RowCheck;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * How a batch's records become a table's rows. Tasks get a copy.
 *
 * @param decoded the columns that records are decoded into: the table's, or with a transformer, those of its input
 * @param table the table's columns; null if no schema is known yet, so that there can be no rows
 * @param versions the topic's schemas, oldest first, whose defaults fill the fields that older records lack
 * @param stored the table's columns with the names and types that they must have before the batch is written
 */
public record BatchPlan(
        DecodeConfig config,
        RecordFlattener flattener,
        RowProjector decoded,
        @Nullable RowProjector table,
        List<TableSchemas.Version> versions,
        StructType stored)
        implements Serializable {
    /** The table's columns, for code that has rows and so must have a schema. */
    public RowProjector requireTable() {
        return requireNonNull(table);
    }

    public Defaults defaults() {
        Defaults declared = flattener.defaults(versions);
        return decoded.rules() == null ? declared : decoded.rules().retyped(declared);
    }

    /** What stored rows get in a column that has one of these defaults. */
    public Defaults forStoredRows(Defaults declared) {
        return decoded.rules() == null ? declared : decoded.rules().masked(declared);
    }

    /** Spark replaces now() and similar functions by the time of planning, so a plan with one of them serves one batch. */
    boolean readsClock() {
        return (table != null && table.computed().readsClock())
                || (decoded.rules() != null && decoded.rules().readsClock());
    }

    /** This plan with one more check of each decoded row. */
    public BatchPlan checking(RowCheck more) {
        RowProjector checked = new RowProjector(
                decoded.layout(),
                decoded.computed(),
                decoded.converter(),
                more.andThen(decoded.check()),
                decoded.rules());
        return new BatchPlan(config, flattener, checked, table, versions, stored);
    }
}
