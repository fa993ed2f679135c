package dev.lakeward.ingest.metastore;

import dev.lakeward.ingest.config.MetastoreConfig;
import dev.lakeward.ingest.model.Failure;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.InvalidObjectException;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * A connection that is made when needed and dropped at any error. Hive's client makes it, with its failover and Kerberos, and we
 * call the Thrift service under it, because the client's own calls are not those that every server has.
 */
final class MetastoreConnection implements AutoCloseable {
    @FunctionalInterface
    interface Call<T> {
        T on(ThriftHiveMetastore.Iface service) throws TException;
    }

    private final MetastoreConfig config;
    private final Configuration hadoop;
    private @Nullable HiveMetaStoreClient client;

    MetastoreConnection(MetastoreConfig config, Configuration hadoop) {
        this.config = config;
        this.hadoop = hadoop;
    }

    synchronized <T> T call(String purpose, Call<T> call) {
        boolean reused = client != null;
        try {
            if (client == null) {
                client = new HiveMetaStoreClient(HiveSettings.of(config, hadoop));
            }
            return call.on((ThriftHiveMetastore.Iface) FieldUtils.readField(client, "client", true));
        } catch (InvalidObjectException | InvalidOperationException e) {
            throw Failure.fault("the metastore refuses to " + purpose, e);
        } catch (Failure e) {
            throw e;
        } catch (TException | RuntimeException e) {
            close();
            // A connection that sat idle may have been cut. Every call is safe to repeat.
            if (reused) {
                return call(purpose, call);
            }
            if (ExceptionUtils.getStackTrace(e).contains("XSDB6")) {
                throw Failure.outage(
                        "another process has the embedded metastore in ./metastore_db open; stop it, or share one by hive.metastore.uris");
            }
            throw Failure.outage("cannot " + purpose + " in the metastore (" + config + ")", e);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public synchronized void close() {
        try {
            if (client != null) {
                client.close();
            }
        } finally {
            client = null;
        }
    }
}
