package dev.lakeward.ingest.batch;

import dev.lakeward.ingest.schema.Defaults;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How a batch's records become a table's rows.
 *
 * @param decoded the shape that records are decoded into: the table's, or with a transformer, that of its input
 * @param table null where no schema is known yet, so that there can be no rows
 * @param current the schema whose defaults fill the fields that older records lack
 */
record Plan(
        RowForm form,
        Shaper decoded,
        @Nullable Shaper table,
        boolean transformed,
        TableSchemas.@Nullable Current current)
        implements Serializable {
    Defaults defaults() {
        return form.defaults(current);
    }
}
