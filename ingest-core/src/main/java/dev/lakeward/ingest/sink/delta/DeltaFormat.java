package dev.lakeward.ingest.sink.delta;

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
import dev.lakeward.ingest.sink.delta.log.DeltaLog;
import dev.lakeward.ingest.storage.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** Delta Lake tables, which append or upsert. Delta Kernel is in Lakeward's own jar. */
public final class DeltaFormat implements TableFormat {
    @Override
    public List<String> names() {
        return List.of("delta");
    }

    @Override
    public Traits traits() {
        return new Traits(
                Upserts.IF_KEYED,
                /* hasAllModes= */ true,
                /* erasesRows= */ true,
                Duration.ofSeconds(60),
                /* syncsByDefault= */ true,
                /* hasPartitionTransforms= */ false,
                RowRules.Tombstones.DELETE);
    }

    @Override
    public Section settings() {
        return DeltaSettings.SECTION;
    }

    @Override
    public List<String> keyPrefixes() {
        return List.of(DeltaSettings.PREFIX);
    }

    @Override
    public FormatConfig readSettings(Table table, Values values) {
        return DeltaSettings.read(table, values);
    }

    @Override
    public boolean isStoredAt(Storage storage, Path location) {
        return DeltaLog.existsAt(storage, location);
    }

    @Override
    public Sink open(TableConfig table, SinkContext context, Access access) {
        return DeltaSink.open(table, context, access);
    }

    /** Kernel reaches storage only through Lakeward's own classes, whose failures tell their kind. */
    @Override
    public Optional<Failure.Kind> classify(Throwable exception) {
        return Optional.empty();
    }
}
