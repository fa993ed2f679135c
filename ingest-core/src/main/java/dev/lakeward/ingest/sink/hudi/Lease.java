package dev.lakeward.ingest.sink.hudi;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.storage.NumberedFiles;
import dev.lakeward.ingest.storage.SharedStorage;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Log;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.nio.channels.FileChannel;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The right to write a Hudi table, held for one commit. Without it, Hudi would let a second writer roll the first one back. */
final class Lease implements AutoCloseable {
    private static final Duration EXPIRY = Duration.ofSeconds(40);

    /** Closing any channel of a file drops all of this process's locks on it, so the process must not try twice. */
    private static final Set<Path> LOCKED_HERE = ConcurrentHashMap.newKeySet();

    /** Lets a task check that its driver still holds the lease. */
    @FunctionalInterface
    interface Proof extends Serializable {
        void require();
    }

    private final Path table;
    private final Closeable release;
    private final @Nullable Heartbeat heartbeat;

    private Lease(Path table, Closeable release, @Nullable Heartbeat heartbeat) {
        this.table = table;
        this.release = release;
        this.heartbeat = heartbeat;
    }

    static Lease take(Storage storage, Path table) {
        if ("file".equals(table.toUri().getScheme())) {
            return new Lease(table, lockFile(storage, table), null);
        }
        Heartbeat heartbeat = new Heartbeat(files(storage, table), table, EXPIRY);
        return new Lease(table, heartbeat, heartbeat);
    }

    /** Renews the lease now, and fails if another writer has taken it. A file lock cannot be lost. */
    void requireHeld() {
        if (!isHeld()) {
            throw Failure.fenced(table);
        }
    }

    boolean isHeld() {
        return heartbeat == null || heartbeat.renew();
    }

    Proof proof(Supplier<SharedStorage> taskStorage) {
        if (heartbeat == null) {
            return () -> {};
        }
        SharedStorage storage = taskStorage.get();
        String location = table.toString();
        String held = heartbeat.content();
        return () -> {
            if (!files(storage.open(), new Path(location)).readNewest().equals(Optional.of(held))) {
                throw Failure.fenced(location);
            }
        };
    }

    @Override
    public void close() {
        try {
            release.close();
        } catch (IOException | Failure e) {
            // A lease that could not be released expires by itself.
            Log.trace(table, e);
        }
    }

    private static NumberedFiles files(Storage storage, Path table) {
        return new NumberedFiles(storage, new Path(table, "_ingest/lease"));
    }

    /** On local disk the lease is a file lock, which the operating system frees when the process dies. */
    private static Closeable lockFile(Storage storage, Path table) {
        storage.createFolder(new Path(table, "_ingest"));
        if (!LOCKED_HERE.add(table)) {
            throw Failure.fenced(table);
        }
        try {
            FileChannel file = FileChannel.open(
                    Paths.get(table.toUri().getPath(), "_ingest", "lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE);
            Closeable release = () -> {
                try {
                    file.close();
                } finally {
                    LOCKED_HERE.remove(table);
                }
            };
            if (file.tryLock() == null) {
                release.close();
                throw Failure.fenced(table);
            }
            return release;
        } catch (IOException e) {
            LOCKED_HERE.remove(table);
            throw Failure.outage("cannot lock " + table, e);
        }
    }
}
