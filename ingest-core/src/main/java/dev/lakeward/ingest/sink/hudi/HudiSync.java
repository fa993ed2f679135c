package dev.lakeward.ingest.sink.hudi;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.metastore.HiveSettings;
import dev.lakeward.ingest.model.Failure;
import dev.lakeward.ingest.storage.Storage;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.sync.common.util.SyncUtilHelpers;

/** Runs Hudi's catalog sync. We call it ourselves, so that a start can make up for one that a crash or an outage cut off. */
final class HudiSync {
    private static final String SYNC = "hoodie.datasource.hive_sync.";

    private HudiSync() {}

    static void run(HudiRules rules, Storage storage, Path location) {
        TableConfig config = rules.config();
        if (!config.metastore().sync() || rules.stored().columns().isEmpty()) {
            return;
        }
        HiveConf hive = HiveSettings.of(config.metastore(), storage.conf());
        TypedProperties properties = new TypedProperties();
        properties.putAll(rules.stored().properties());
        properties.putAll(Map.of(
                SYNC + "database",
                config.name().database(),
                SYNC + "table",
                config.name().table(),
                SYNC + "support_timestamp",
                Boolean.toString(rules.stored().isOurs()),
                SYNC + "partition_fields",
                String.join(",", HudiRules.names(rules.stored().partitionFields())),
                "hoodie.meta.sync.metadata_file_listing",
                "false",
                SYNC + "mode",
                config.hudi().properties().containsKey(SYNC + "jdbcurl") ? "jdbc" : "hms",
                "hoodie.meta_sync.spark.version",
                org.apache.spark.package$.MODULE$.SPARK_VERSION()));
        properties.putAll(config.hudi().properties());
        properties.put(SYNC + "metastore.uris", hive.getVar(HiveConf.ConfVars.METASTOREURIS));
        try {
            for (String tool : config.hudi().syncTools()) {
                SyncUtilHelpers.runHoodieMetaSync(
                        tool,
                        TypedProperties.copy(properties),
                        hive,
                        storage.fileSystem(location),
                        location.toString(),
                        "PARQUET");
            }
        } catch (HoodieException e) {
            String message = "Hudi's sync with " + config.metastore() + " failed";
            throw Failure.of(e).kind() == Failure.Kind.OUTAGE
                            || ExceptionUtils.getStackTrace(e).contains("MetaStoreClient")
                    ? Failure.outage(message, e)
                    : Failure.fault(message, e);
        }
    }
}
