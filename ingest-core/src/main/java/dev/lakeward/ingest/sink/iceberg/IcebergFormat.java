package dev.lakeward.ingest.sink.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.FormatConfig;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.Access;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableFormat;
import dev.lakeward.ingest.storage.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.Table;

/** Apache Iceberg tables, which append or upsert. */
public final class IcebergFormat implements TableFormat {
    @Override
    public List<String> names() {
        return List.of("iceberg");
    }

    @Override
    public Traits traits() {
        return new Traits(
                Upserts.IF_KEYED,
                /* hasAllModes= */ true,
                /* erasesRows= */ true,
                Duration.ofSeconds(60),
                /* syncsByDefault= */ true,
                /* hasPartitionTransforms= */ true,
                RowRules.Tombstones.DELETE);
    }

    @Override
    public Section settings() {
        return IcebergSettings.SECTION;
    }

    @Override
    public List<String> keyPrefixes() {
        return List.of("iceberg.");
    }

    @Override
    public FormatConfig readSettings(Table table, Values values) {
        return IcebergSettings.read(table, values);
    }

    @Override
    public boolean isStoredAt(Storage storage, Path location) {
        Path metadata = new Path(location, "metadata");
        return storage.exists(metadata)
                && storage.list(metadata).stream()
                        .anyMatch(file -> file.getPath().getName().endsWith(".metadata.json"));
    }

    @Override
    public Sink open(TableConfig table, SinkContext context, Access access) {
        if (!isRuntimePresent()) {
            boolean spark3 = org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3.");
            throw Failure.fault(
                    "Iceberg's Spark runtime, of version 1.12 or later, is not on the class path; give spark-submit --packages org.apache.iceberg:iceberg-spark-runtime-"
                            + (spark3 ? "3.5_2.12" : "4.0_2.13") + ":1.12.0, or that jar with --jars");
        }
        return IcebergSink.open(table, context, access);
    }

    @Override
    public Optional<Failure.Kind> classify(Throwable exception) {
        return isRuntimePresent() ? IcebergErrors.classify(exception) : Optional.empty();
    }

    /** Earlier versions, such as those that some Spark distributions bring, lack this class. */
    private static boolean isRuntimePresent() {
        return requireNonNull(IcebergFormat.class.getClassLoader())
                        .getResource("org/apache/iceberg/formats/FormatModelRegistry.class")
                != null;
    }
}
