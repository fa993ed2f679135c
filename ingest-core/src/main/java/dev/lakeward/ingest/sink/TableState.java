package dev.lakeward.ingest.sink;

import java.util.List;
import org.jspecify.annotations.Nullable;
import dev.lakeward.ingest.model.Position;
import org.apache.spark.sql.types.StructType;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.schema.Widening;
/**
 * A table as it is stored.
 *
 * @param columns all of them, partition columns included; none where the table has yet to be made
 * @param key an existing table's record key, where the format has one
 * @param rawTypes whether Hudi's streamer made it, with Debezium's dates and times as numbers
 * @param committedAt epoch milliseconds; 0 where there is no commit
 */
public record TableState(String location, TableConfig.Format format, @Nullable Position position, boolean hasData, StructType columns, List<String> partitionColumns,
    List<String> key, Widening widening, boolean rawTypes, long committedAt) {}
