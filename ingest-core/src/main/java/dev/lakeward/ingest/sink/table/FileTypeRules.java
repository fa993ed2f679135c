package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Widening;
import dev.lakeward.ingest.sink.TypeRules;
import org.apache.spark.sql.types.StructType;

/** The column types and names of a table whose format has all of Spark's types. */
public record FileTypeRules(ColumnNames names, Widening widening, Widening wideningByRewrite) implements TypeRules {
    @Override
    public StructType withStorableNames(StructType columns) {
        return Names.without(columns, names.dropped());
    }

    @Override
    public String storedName(String column) {
        return names.inTable(column);
    }

    @Override
    public boolean hasZonelessTimestamps() {
        return true;
    }
}
