package dev.lakeward.ingest.schedule;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.storage.Storage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The schema and SQL files that a table's settings name. A change of one is an edit of the table. */
final class ReferencedFiles {
    private final List<String> paths;
    private final Storage storage;
    private final AtomicBoolean isReading = new AtomicBoolean();
    private volatile @Nullable List<String> atStart;
    private volatile List<String> lastRead = List.of();

    ReferencedFiles(TableConfig table, Storage storage) {
        this.paths = table.referencedFiles();
        this.storage = storage;
    }

    void noteOnce() {
        if (atStart == null) {
            atStart = read();
        }
    }

    /** As with the configuration, a change counts once two readings in a row agree on it, and a file that is gone or empty is none. */
    CompletableFuture<Boolean> haveChanged(Executor background) {
        if (paths.isEmpty() || atStart == null || isReading.getAndSet(true)) {
            return CompletableFuture.completedFuture(false);
        }
        return CompletableFuture.supplyAsync(
                        () -> {
                            List<String> before = lastRead;
                            lastRead = read();
                            return lastRead.equals(before) && !before.equals(atStart) && !before.contains("");
                        },
                        background)
                .whenComplete((changed, thrown) -> isReading.set(false));
    }

    private List<String> read() {
        return paths.stream().map(this::textOf).toList();
    }

    private String textOf(String path) {
        try {
            return storage.readText(new Path(path)).orElse("").strip();
        } catch (Failure | IllegalArgumentException e) {
            return "";
        }
    }
}
