package dev.lakeward.ingest.sink;

import org.apache.spark.sql.Dataset;
import dev.lakeward.ingest.schema.Datasets;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.api.java.JavaRDD;
import java.util.List;
import dev.lakeward.ingest.model.OffsetRange;
import dev.lakeward.ingest.model.Origin;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
/**
 * A batch on its way to a sink. After the layout's columns, each row has the cells of {@link Origin}.
 *
 * @param taskRanges empty where rows have their own offsets; after a transformer, the ranges that the batch was read in
 * @param count about how many rows there are
 */
public record Rows(SparkSession spark, JavaRDD<InternalRow> rdd, Layout layout, List<OffsetRange> taskRanges, long count) {
  public Dataset<Row> dataset() { return Datasets.of(spark, rdd, Origin.after(layout.columns())); }
}
