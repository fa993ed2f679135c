package dev.lakeward.ingest.metastore;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.file.FileFormat;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Translates between our tables and the metastore's. */
final class HiveTableMapper {
    static final String CREATED_BY_LAKEWARD = "lakeward.created";
    static final String PARTITIONS_PENDING = "lakeward.partitions.pending";

    /** Impala lists an unpartitioned table's subfolders too, and would take the commit log for data. */
    static final String NO_RECURSIVE_LISTING = "impala.disable.recursive.listing";

    private static final String PARQUET = "org.apache.hadoop.hive.ql.io.parquet.";
    private static final String ORC = "org.apache.hadoop.hive.ql.io.orc.";

    private HiveTableMapper() {}

    static HiveTable read(Table table) {
        String name = table.getDbName() + "." + table.getTableName();
        Map<String, String> parameters = requireNonNullElse(table.getParameters(), Map.of());
        StorageDescriptor storage = table.getSd();
        if (String.valueOf(table.getTableType()).contains("VIEW")) {
            throw unsupported(name, "a view");
        }
        if (parameters.entrySet().stream()
                .anyMatch(entry ->
                        entry.getKey().equalsIgnoreCase("transactional") && Boolean.parseBoolean(entry.getValue()))) {
            throw unsupported(name, "a transactional (ACID) table");
        }
        if (storage.getBucketColsSize() > 0 || parameters.containsKey(SparkSchema.KEY + ".numBuckets")) {
            throw unsupported(name, "a bucketed table");
        }
        if (storage.isStoredAsSubDirectories()) {
            throw unsupported(name, "a list-bucketed table");
        }
        String provider =
                parameters.getOrDefault("table_type", parameters.getOrDefault("spark.sql.sources.provider", "hive"));
        if (!provider.matches("(?i)hive|parquet|orc")) {
            throw unsupported(name, "a table of the format " + provider);
        }
        return new HiveTable(
                storage.getLocation(),
                format(storage, name),
                struct(storage.getCols(), name),
                struct(requireNonNullElse(table.getPartitionKeys(), List.of()), name),
                parameters.containsKey(CREATED_BY_LAKEWARD),
                parameters.containsKey(PARTITIONS_PENDING));
    }

    static FileFormat format(StorageDescriptor storage, String name) {
        String input = String.valueOf(storage.getInputFormat());
        if (!input.startsWith(PARQUET) && !input.startsWith(ORC)) {
            throw unsupported(name, (input.contains("Text") ? "a text table" : "a table") + " stored as " + input);
        }
        return input.startsWith(ORC) ? FileFormat.ORC : FileFormat.PARQUET;
    }

    static Table describe(TableName name, HiveTable table) {
        boolean orc = table.format() == FileFormat.ORC;
        StorageDescriptor storage = new StorageDescriptor(
                fields(table.columns()),
                table.location(),
                orc ? ORC + "OrcInputFormat" : PARQUET + "MapredParquetInputFormat",
                orc ? ORC + "OrcOutputFormat" : PARQUET + "MapredParquetOutputFormat",
                false,
                -1,
                new SerDeInfo(
                        null,
                        orc ? ORC + "OrcSerde" : PARQUET + "serde.ParquetHiveSerDe",
                        new HashMap<>(Map.of("serialization.format", "1"))),
                List.of(),
                List.of(),
                Map.of());
        Map<String, String> parameters = new HashMap<>();
        if (table.createdByLakeward()) {
            parameters.put(CREATED_BY_LAKEWARD, "true");
        }
        if (table.partitionColumns().isEmpty()) {
            parameters.put(NO_RECURSIVE_LISTING, "true");
        }
        if (table.partitionsPending()) {
            parameters.put(PARTITIONS_PENDING, "true");
        }
        return external(name, storage, fields(table.partitionColumns()), parameters);
    }

    static Table external(
            TableName name, StorageDescriptor storage, List<FieldSchema> partitions, Map<String, String> own) {
        Map<String, String> parameters = new HashMap<>(own);
        parameters.putAll(Map.of("EXTERNAL", "TRUE", "DO_NOT_UPDATE_STATS", "true"));
        return new Table(
                name.table(),
                name.database(),
                System.getProperty("user.name"),
                (int) Instant.now().getEpochSecond(),
                0,
                0,
                storage,
                partitions,
                parameters,
                null,
                null,
                "EXTERNAL_TABLE");
    }

    /** The table with these columns. Those that stay the same keep their spelling and comments. */
    static Table withColumns(Table table, StructType columns) {
        Table changed = table.deepCopy();
        HiveTable before = read(table);
        List<FieldSchema> fields = fields(columns);
        for (int i = 0; i < Math.min(fields.size(), before.columns().size()); i++) {
            FieldSchema known = table.getSd().getCols().get(i);
            boolean same = DataType.equalsIgnoreCaseAndNullability(
                    before.columns().fields()[i].dataType(), columns.fields()[i].dataType());
            fields.set(
                    i,
                    same
                            ? known
                            : new FieldSchema(known.getName(), fields.get(i).getType(), known.getComment()));
        }
        changed.getSd().setCols(fields);
        ColumnChange.restoreComments(changed);
        SparkSchema.update(changed.getParameters(), columns, before.partitionColumns());
        return changed;
    }

    static boolean isListedRecursively(Table table) {
        return table.getPartitionKeysSize() == 0 && !table.getParameters().containsKey(NO_RECURSIVE_LISTING);
    }

    private static List<FieldSchema> fields(StructType columns) {
        return Arrays.stream(columns.fields())
                .map(column -> new FieldSchema(
                        column.name().toLowerCase(Locale.ROOT),
                        column.dataType().catalogString(),
                        null))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static StructType struct(List<FieldSchema> fields, String table) {
        return new StructType(fields.stream()
                .map(field -> {
                    try {
                        return Names.field(
                                field.getName(),
                                CatalystSqlParser$.MODULE$.parseDataType(
                                        field.getType().replaceAll("(?<=struct<|,)([^,<:()`]+)(?=:)", "`$1`")));
                    } catch (Exception e) {
                        throw unsupported(
                                table, "a table whose column " + field.getName() + " has the type " + field.getType());
                    }
                })
                .toArray(StructField[]::new));
    }

    private static Failure unsupported(String name, String what) {
        return Failure.fault("in the metastore, " + name + " is " + what
                + ", which Lakeward does not write; use a plain Parquet or ORC table, or another name");
    }
}
