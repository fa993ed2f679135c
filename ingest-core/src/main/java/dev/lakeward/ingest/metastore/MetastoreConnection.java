package dev.lakeward.ingest.metastore;

import dev.lakeward.ingest.config.MetastoreConfig;
import dev.lakeward.ingest.error.Failure;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.InvalidObjectException;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * A connection that is made when needed and dropped at any error. Calls take turns on it. A slow call keeps the
 * connection for itself, and the others go on with a new one.
 */
final class MetastoreConnection implements AutoCloseable {
    private static final Duration SLOW = Duration.ofSeconds(5);

    /** With more slow calls than this, the metastore itself hangs. Further calls then fail at once, and hold no thread. */
    static final int MOST_SLOW_CALLS = 4;

    @FunctionalInterface
    interface Call<T> {
        T on(Catalog catalog) throws TException;
    }

    @FunctionalInterface
    interface Connector {
        Catalog connect() throws TException, IOException;
    }

    /** One client, and the call that is using it. */
    private static final class Session {
        private @Nullable Catalog client;
        private boolean isBusy;
        private long busySince;

        void disconnect() {
            Catalog open = client;
            client = null;
            if (open != null) {
                open.close();
            }
        }
    }

    private final MetastoreConfig config;
    private final Connector connector;
    private final BooleanSupplier isEmbedded;
    private final Duration slow;
    private Session session = new Session();
    private int slowCalls;

    /** Whether the last call to end had timed out. One caller then probes the metastore, and the others fail at once. */
    private boolean hangs;

    MetastoreConnection(MetastoreConfig config, Configuration hadoop) {
        this(
                config,
                () -> connect(config, hadoop),
                () -> HiveSettings.embeddedFolder(config, hadoop).isPresent(),
                SLOW);
    }

    MetastoreConnection(MetastoreConfig config, Connector connector, BooleanSupplier isEmbedded, Duration slow) {
        this.config = config;
        this.connector = connector;
        this.isEmbedded = isEmbedded;
        this.slow = slow;
    }

    <T> T call(String purpose, Call<T> call) {
        Session taken = take();
        boolean timedOut = false;
        try {
            return attempt(taken, purpose, call);
        } catch (Failure e) {
            timedOut = ExceptionUtils.indexOfType(e, SocketTimeoutException.class) >= 0;
            throw e;
        } finally {
            if (!giveBack(taken, timedOut)) {
                taken.disconnect();
            }
        }
    }

    private synchronized Session take() {
        boolean mustWait = session.isBusy;
        try {
            while (session.isBusy && !hangs) {
                long left = session.busySince + slow.toNanos() - System.nanoTime();
                if (left > 0) {
                    TimeUnit.NANOSECONDS.timedWait(this, left);
                } else if (isEmbedded.getAsBoolean()) {
                    // Derby takes long to start, and two clients must not create its tables at once.
                    wait();
                } else if (slowCalls >= MOST_SLOW_CALLS) {
                    throw Failure.outage("the metastore (" + config + ") does not answer");
                } else {
                    slowCalls++;
                    session = new Session();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.outage("interrupted while waiting for the metastore (" + config + ")");
        }
        if (mustWait && hangs) {
            throw Failure.outage("the metastore (" + config + ") does not answer");
        }
        session.isBusy = true;
        session.busySince = System.nanoTime();
        return session;
    }

    /** Returns whether the session is still the one that calls share. */
    private synchronized boolean giveBack(Session taken, boolean timedOut) {
        hangs = timedOut;
        taken.isBusy = false;
        notifyAll();
        if (taken != session) {
            slowCalls--;
        }
        return taken == session;
    }

    private <T> T attempt(Session taken, String purpose, Call<T> call) {
        boolean reused = taken.client != null;
        try {
            if (taken.client == null) {
                taken.client = connector.connect();
            }
            return call.on(taken.client);
        } catch (InvalidObjectException | InvalidOperationException e) {
            throw Failure.fault("the metastore refuses to " + purpose, e);
        } catch (Failure e) {
            throw e;
        } catch (TException | IOException | RuntimeException e) {
            taken.disconnect();
            if (ExceptionUtils.indexOfType(e, SocketTimeoutException.class) >= 0) {
                throw Failure.outage("the metastore (" + config + ") does not answer", e);
            }
            // A connection that sat idle may have been cut. Every call is safe to repeat.
            if (reused) {
                return attempt(taken, purpose, call);
            }
            // XSDB6 is Derby's code for a database that another process has open. It has no exception type of its own,
            // and the layers between Derby and Hive's client may pass it on only as text.
            if (ExceptionUtils.getStackTrace(e).contains("XSDB6")) {
                throw Failure.embeddedMetastoreInUse();
            }
            throw Failure.outage("cannot " + purpose + " in the metastore (" + config + ")", e);
        }
    }

    private static Catalog connect(MetastoreConfig config, Configuration hadoop) throws TException, IOException {
        // Hadoop's own clients renew a keytab's ticket, but Thrift's does not.
        UserGroupInformation.getLoginUser().checkTGTAndReloginFromKeytab();
        HiveConf conf = HiveSettings.of(config, hadoop);
        Optional<ClientFactory> factory = ClientFactory.of(conf);
        if (factory.isEmpty()) {
            return new ThriftCatalog(conf);
        }
        IMetaStoreClient client = factory.get().connect(conf);
        return () -> client;
    }

    /** A call that is under way closes its client when it ends. */
    @Override
    public synchronized void close() {
        if (session.isBusy) {
            slowCalls++;
            session = new Session();
        } else {
            session.disconnect();
        }
    }
}
