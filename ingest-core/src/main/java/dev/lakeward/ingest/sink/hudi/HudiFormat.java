package dev.lakeward.ingest.sink.hudi;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.FormatConfig;
import dev.lakeward.ingest.config.MetastoreConfig;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.metastore.HiveSettings;
import dev.lakeward.ingest.sink.Access;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableFormat;
import dev.lakeward.ingest.storage.Storage;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;

/** Apache Hudi tables, which are written by Hudi's own Spark bundle. */
public final class HudiFormat implements TableFormat {
    @Override
    public List<String> names() {
        return List.of("hudi");
    }

    @Override
    public Traits traits() {
        return new Traits(
                Upserts.BY_DEFAULT,
                /* hasAllModes= */ false,
                /* erasesRows= */ false,
                Duration.ofSeconds(1),
                /* syncsByDefault= */ false,
                /* hasPartitionTransforms= */ false,
                RowRules.Tombstones.BY_TABLE);
    }

    @Override
    public Section settings() {
        return HudiSettings.SECTION;
    }

    @Override
    public List<String> keyPrefixes() {
        return List.of("hoodie.");
    }

    @Override
    public boolean isImpliedBy(Values values) {
        return values.isSet(HudiSettings.TABLE_TYPE);
    }

    @Override
    public FormatConfig readSettings(Table table, Values values) {
        return HudiSettingsReader.read(table.target(), values);
    }

    @Override
    public void checkSettingsOfOtherTable(Values values) {
        refuseInTableFile(values);
        HudiSettingsReader.refuseUnsupportedKeys(values);
        HudiRowSettings.choosingRows(values).forEach(entry -> values.problem(entry.problem(notForThisTable())));
    }

    @Override
    public boolean isStoredAt(Storage storage, Path location) {
        return storage.exists(new Path(location, ".hoodie"));
    }

    @Override
    public Sink open(TableConfig table, SinkContext context, Access access) {
        if (access == Access.READ && syncsToMetastoreServer(table, context.storage())) {
            // A reader runs no sync, so nothing else would notice that the metastore is out of reach.
            context.metastore(table.target().metastore()).requireReachable();
        }
        if (!isBundlePresent()) {
            boolean spark3 = org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3.");
            throw Failure.fault(
                    "Hudi's Spark bundle is not on the class path; give spark-submit --packages org.apache.hudi:"
                            + (spark3 ? "hudi-spark3.5-bundle_2.12:1.2.0" : "hudi-spark4.0-bundle_2.13:1.2.1")
                            + ", or that jar with --jars");
        }
        return HudiSink.open(table, context, access);
    }

    @Override
    public Map<String, String> sparkSettings(boolean mayBeUsed) {
        Map<String, String> settings = new HashMap<>();
        // Hudi reads and writes through Spark's own Hadoop settings. A list of the old structure cannot hold a null.
        settings.put("spark.hadoop.parquet.avro.write-old-list-structure", "false");
        if (mayBeUsed && isBundlePresent()) {
            settings.put("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
            settings.put("spark.kryo.registrator", "org.apache.spark.HoodieSparkKryoRegistrar");
        }
        return settings;
    }

    /** Hudi's own exceptions say nothing by their type. They wrap the I/O error, or that of the metastore's client. */
    @Override
    public Optional<Failure.Kind> classify(Throwable exception) {
        return exception instanceof TException ? Optional.of(Failure.Kind.OUTAGE) : Optional.empty();
    }

    private static boolean isBundlePresent() {
        return requireNonNull(HudiFormat.class.getClassLoader()).getResource("org/apache/hudi/DefaultSource.class")
                != null;
    }

    private static boolean syncsToMetastoreServer(TableConfig table, Storage storage) {
        MetastoreConfig metastore = table.target().metastore();
        return metastore.sync()
                && HiveSettings.embeddedFolder(metastore, storage.conf()).isEmpty()
                && !HudiConfig.of(table).properties().containsKey("hoodie.datasource.hive_sync.jdbcurl");
    }
}
