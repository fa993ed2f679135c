package dev.lakeward.ingest.sink.delta;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.metastore.HiveSettings;
import dev.lakeward.ingest.metastore.Metastore;
import dev.lakeward.ingest.sink.Access;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.storage.Storage;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a table is, and its entry in the metastore. The entry has only the table's format and place, as Spark's own has, so it never changes.
 *
 * @param metastore null if the table is not registered by this sink
 */
record Registration(TableName name, Path root, @Nullable Metastore metastore) {
    private static final String PROVIDER = "delta";

    static Registration of(TableConfig table, SinkContext context, Access access) {
        String path = table.target().path();
        Storage storage = context.storage();
        if (!table.target().metastore().sync()
                || (access == Access.READ && canSpareEmbeddedMetastore(table, storage))) {
            return new Registration(table.name(), storage.qualify(requireNonNull(path)), null);
        }
        Metastore metastore = context.metastore(table.target().metastore());
        Optional<Path> registered =
                metastore.dataSourceLocation(table.name(), PROVIDER).map(storage::qualify);
        if (path == null) {
            return new Registration(
                    table.name(), registered.orElseThrow(() -> Failure.fault(TableSettings.NO_LOCATION)), metastore);
        }
        Path configured = storage.qualify(path);
        if (DeltaConfig.of(table).namesPath()
                && registered.isPresent()
                && !registered.get().equals(configured)) {
            throw Failure.fault("ingest.path is " + configured + ", and the metastore has the table at "
                    + registered.get() + "; remove the setting, or drop the table from the metastore");
        }
        return new Registration(table.name(), registered.orElse(configured), metastore);
    }

    void ensure() {
        if (metastore != null) {
            metastore.ensureDataSource(name, PROVIDER, root.toString());
        }
    }

    /** Merely opening the embedded metastore would create it, and a running job has it locked. */
    private static boolean canSpareEmbeddedMetastore(TableConfig table, Storage storage) {
        String path = table.target().path();
        return path != null
                && HiveSettings.embeddedFolder(table.target().metastore(), storage.conf())
                        .filter(embedded -> !embedded.exists() || storage.exists(new Path(path, "_ingest")))
                        .isPresent();
    }
}
