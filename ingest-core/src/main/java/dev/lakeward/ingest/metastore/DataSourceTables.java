package dev.lakeward.ingest.metastore;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.error.Failure;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.spark.sql.types.StructType;

/** The entries by which Spark and Trino find a table that keeps its own schema and partitions, such as one of Delta Lake. */
final class DataSourceTables {
    private static final String PROVIDER = "spark.sql.sources.provider";
    private static final String PATH = "path";

    private DataSourceTables() {}

    /** Refuses a table of another provider. */
    static String locationOf(Table table, String provider) {
        Map<String, String> parameters = requireNonNullElse(table.getParameters(), Map.of());
        String found = parameters.getOrDefault(PROVIDER, parameters.getOrDefault("table_type", "hive"));
        if (!found.equalsIgnoreCase(provider)) {
            throw Failure.fault(
                    "in the metastore, " + table.getDbName() + "." + table.getTableName() + " is a table of the format "
                            + found + ", and not " + provider + "; correct ingest.format, or use another name");
        }
        Map<String, String> options =
                requireNonNullElse(table.getSd().getSerdeInfo().getParameters(), Map.of());
        return options.getOrDefault(PATH, table.getSd().getLocation());
    }

    /** The column and the file format are Spark's placeholders. Hive then fails to read the table, and does not misread its files. */
    static Table describe(TableName name, String provider, String location) {
        StorageDescriptor storage = new StorageDescriptor(
                List.of(new FieldSchema("col", "array<string>", null)),
                location,
                "org.apache.hadoop.mapred.SequenceFileInputFormat",
                "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat",
                false,
                -1,
                new SerDeInfo(null, "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", Map.of(PATH, location)),
                List.of(),
                List.of(),
                Map.of());
        return HiveTableMapper.external(
                name, storage, List.of(), Map.of(PROVIDER, provider, SparkSchema.KEY, new StructType().json()));
    }
}
