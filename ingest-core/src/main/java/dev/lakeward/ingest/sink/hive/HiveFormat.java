package dev.lakeward.ingest.sink.hive;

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
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;

/** Hive tables of Parquet or ORC files, which only append. */
public final class HiveFormat implements TableFormat {
    @Override
    public List<String> names() {
        return List.of("parquet", "orc");
    }

    @Override
    public Traits traits() {
        return new Traits(
                Upserts.NEVER,
                /* hasAllModes= */ false,
                /* erasesRows= */ true,
                Duration.ofSeconds(60),
                /* syncsByDefault= */ true,
                /* hasPartitionTransforms= */ false,
                RowRules.Tombstones.SKIP);
    }

    @Override
    public Section settings() {
        return HiveTableSettings.SECTION;
    }

    @Override
    public FormatConfig readSettings(Table table, Values values) {
        return new HiveSettingsReader(table, values).read();
    }

    @Override
    public void checkSettingsOfOtherTable(Values values) {
        // The other keys for completeness hold for every format, so the period may come along with them.
        settings().settings().stream()
                .filter(setting ->
                        !setting.equals(HiveTableSettings.DONE_PERIOD) && values.isChangedInTableFile(setting))
                .forEach(setting -> values.refuse(setting, notForThisTable()));
        if (values.get(HiveTableSettings.PARTITION_POLICY) == HiveConfig.PartitionPolicy.STRICT) {
            values.refuse(HiveTableSettings.PARTITION_POLICY, notForThisTable());
        }
    }

    @Override
    public boolean isStoredAt(Storage storage, Path location) {
        return storage.exists(CommitLog.folder(location));
    }

    @Override
    public Sink open(TableConfig table, SinkContext context, Access access) {
        MetastoreConfig metastore = table.target().metastore();
        if (!metastore.sync() || (access == Access.READ && canSpareEmbeddedMetastore(table, context.storage()))) {
            return HiveSink.open(table, context, null, access);
        }
        return HiveSink.open(table, context, context.metastore(metastore), access);
    }

    @Override
    public Optional<Failure.Kind> classify(Throwable exception) {
        return exception instanceof TException ? Optional.of(Failure.Kind.OUTAGE) : Optional.empty();
    }

    /** Merely opening the embedded metastore would create it, and a running job has it locked. So readers avoid it. */
    private boolean canSpareEmbeddedMetastore(TableConfig table, Storage storage) {
        Optional<File> embedded = HiveSettings.embeddedFolder(table.target().metastore(), storage.conf());
        if (embedded.isEmpty()) {
            return false;
        }
        String path = table.target().path();
        return !embedded.get().exists() || (path != null && isStoredAt(storage, new Path(path)));
    }
}
