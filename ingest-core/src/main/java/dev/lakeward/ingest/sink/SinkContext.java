package dev.lakeward.ingest.sink;

import dev.lakeward.ingest.config.MetastoreConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.metastore.Metastore;
import dev.lakeward.ingest.storage.SharedStorage;
import dev.lakeward.ingest.storage.Storage;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * What the job lends to a sink.
 *
 * @param taskStorage the storage as tasks reach it. Asking for it waits for Spark to start.
 * @param session the table's own Spark session. Asking for it waits for Spark to start.
 * @param clients the clients that the job's tables share
 * @param otherFormats the table formats that this table does not have
 */
public record SinkContext(
        Storage storage,
        Supplier<SharedStorage> taskStorage,
        Supplier<SparkSession> session,
        SharedClients clients,
        List<TableFormat> otherFormats) {

    public Metastore metastore(MetastoreConfig config) {
        return clients.get(config, Metastore.class, () -> new Metastore(config, storage.conf()));
    }

    /** Refuses a store on which two jobs could both win one commit. A sink calls this if its commit is a file's creation. */
    public void requireFence(TableConfig table, Path location, Access access) {
        if (!table.target().hasSingleWriter()
                && !storage.createsOnlyOnce(new Path(location, "_ingest"), access == Access.WRITE)) {
            throw Failure.fault(
                    "the store of " + location
                            + " cannot refuse a second writer, so two jobs at once could repeat or lose rows; "
                            + "if only one job ever runs, also during a deployment, set ingest.single.writer=true, and no ingest.instances.group");
        }
    }

    /** Refuses a folder that holds a table of another format. A sink calls this if it finds no table of its own there. */
    public void requireNoOtherTableAt(Path location) {
        for (TableFormat format : otherFormats) {
            if (format.isStoredAt(storage, location)) {
                throw Failure.fault(location + " holds a " + format.settings().title() + " table; set ingest.format="
                        + String.join(" or ", format.names()) + ", or give this table another path");
            }
        }
    }
}
