package dev.lakeward.examples.bench;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The first load that a user would write: one INSERT ... SELECT from Parquet files. */
public final class HandWrittenInsert {
    private HandWrittenInsert() {}

    /** Takes the files' folder, the table's format, the run's folder and the table's name. */
    public static void main(String[] args) {
        boolean isDelta = args[1].equals("delta");
        SparkSession spark = isDelta ? HandWrittenDeltaMerge.session() : HandWrittenMerge.session(args[2]);
        String table = isDelta ? "delta.`" + args[2] + "/lake/bench/" + args[3] + "`" : "lake.bench." + args[3];
        Dataset<Row> rows = spark.read().parquet(args[0]);
        rows.createOrReplaceTempView("export");
        spark.sql(
                "CREATE TABLE " + table + " (" + rows.schema().toDDL() + ") USING " + args[1] + " PARTITIONED BY (day)"
                        + (isDelta ? "" : " TBLPROPERTIES ('write.parquet.compression-codec'='snappy')"));
        spark.sql("INSERT INTO " + table + " SELECT * FROM export");
    }
}
