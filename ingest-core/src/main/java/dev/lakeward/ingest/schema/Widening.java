package dev.lakeward.ingest.schema;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.ShortType;

/** Which changes of a column's type leave a table's old files readable. */
public enum Widening {
    /** The user chose the types. */
    NONE,
    /** Spark 3.5 reads no INT32 as bigint, no float as double, and no decimal at another scale. */
    PARQUET,
    /** ORC's and Hudi's readers convert. */
    FULL;

    boolean allows(DataType stored, DataType wider) {
        return switch (this) {
            case NONE -> false;
            case PARQUET ->
                wider instanceof IntegerType
                        || wider instanceof ShortType
                        || (stored instanceof DecimalType from
                                && wider instanceof DecimalType to
                                && from.scale() == to.scale());
            // Hudi promotes no integer to a decimal.
            case FULL -> stored instanceof DecimalType || !(wider instanceof DecimalType);
        };
    }
}
