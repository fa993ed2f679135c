package dev.lakeward.ingest.storage;

import java.io.Serializable;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** Storage for tasks. The Hadoop configuration is large, so it reaches each executor once. */
public record SharedStorage(Broadcast<SerializableConfiguration> conf) implements Serializable {
    public static SharedStorage of(SparkSession spark, Storage storage) {
        return new SharedStorage(JavaSparkContext.fromSparkContext(spark.sparkContext())
                .broadcast(new SerializableConfiguration(storage.conf())));
    }

    public Storage open() {
        return new Storage(conf.value().value());
    }
}
