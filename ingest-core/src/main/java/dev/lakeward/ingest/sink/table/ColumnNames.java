package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.schema.Names;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Translates the names that a table does not share with the pipeline. The pipeline knows the columns that describe a
 * Debezium change by the names of Hudi's streamer, and a table has plain ones. A table that already has a column under the
 * pipeline's name keeps it.
 *
 * @param plain the table's name for each of the pipeline's
 * @param taken the table's columns that only look like a translation
 * @param dropped the pipeline's columns that the table does without
 */
public record ColumnNames(Map<String, String> plain, Set<String> taken, Set<String> dropped) implements Serializable {
    private static final Map<String, String> PLAIN = Map.of(
            ChangeColumns.OPERATION,
            "_cdc_op",
            ChangeColumns.MADE_AT,
            "_cdc_ts_ms",
            ChangeColumns.LSN,
            "_cdc_lsn",
            ChangeColumns.FILE,
            "_cdc_binlog_file",
            ChangeColumns.POSITION,
            "_cdc_binlog_pos",
            ChangeColumns.ROW,
            "_cdc_binlog_row",
            ChangeColumns.KAFKA_PARTITION,
            "_cdc_kafka_partition",
            ChangeColumns.SOURCE_TABLE,
            "_cdc_source_table",
            ChangeColumns.LOG_POSITION,
            "_cdc_log_position",
            ChangeColumns.KAFKA_TIME,
            "_cdc_kafka_ts_ms");

    /** The names of a table that has these columns so far. */
    public static ColumnNames of(TableConfig config, Set<String> stored) {
        if (!config.hasChangeColumns()) {
            return new ColumnNames(Map.of(), Set.of(), Set.of());
        }
        Map<String, String> plain = new HashMap<>(PLAIN);
        plain.keySet().removeAll(stored);
        Set<String> dropped = new HashSet<>(ChangeColumns.ALL);
        dropped.removeAll(PLAIN.keySet());
        dropped.removeAll(stored);
        return new ColumnNames(plain, Set.of(), dropped);
    }

    /** Refuses two fields that would be one column. */
    public void requireDistinct(StructType columns) {
        Map<String, String> seen = new HashMap<>();
        for (String field : columns.fieldNames()) {
            String other = seen.put(Names.fold(inTable(field)), field);
            if (other != null) {
                throw Failure.fault("the fields " + other + " and " + field + " would both be the column "
                        + inTable(field) + "; give one another name by ingest.columns.rename");
            }
        }
    }

    public List<String> inTable(List<String> pipelineNames) {
        return pipelineNames.stream().map(this::inTable).toList();
    }

    public String inTable(String pipelineName) {
        return plain.getOrDefault(pipelineName, pipelineName);
    }

    public String inPipeline(String tableName) {
        return plain.entrySet().stream()
                .filter(entry -> entry.getValue().equals(tableName) && !taken.contains(tableName))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(tableName);
    }

    public StructType inTable(StructType columns) {
        return renamed(columns, this::inTable);
    }

    public StructType inPipeline(StructType columns) {
        return renamed(columns, this::inPipeline);
    }

    private static StructType renamed(StructType columns, UnaryOperator<String> rename) {
        return new StructType(Arrays.stream(columns.fields())
                .map(column -> Names.field(rename.apply(column.name()), column.dataType()))
                .toArray(StructField[]::new));
    }
}
