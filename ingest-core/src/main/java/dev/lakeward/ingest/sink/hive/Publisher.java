package dev.lakeward.ingest.sink.hive;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.metastore.HiveTable;
import dev.lakeward.ingest.metastore.Metastore;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.storage.ParallelCalls;
import dev.lakeward.ingest.util.Log;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.StructField;

/** Does what follows a commit. Each step is safe to repeat, so the next start finishes what a crash cut off. */
final class Publisher {
    /** The longest name and type of a column that every metastore holds. Beyond them it depends on its version and database. */
    private static final int LONGEST_SAFE_NAME = 128;

    private static final int LONGEST_SAFE_TYPE = 2000;
    static final String DONE_MARKER = "_SUCCESS";

    private static final Duration BETWEEN_CHECKS = Duration.ofMillis(500);

    private final HiveTableContext table;
    private final CommitLog log;
    private final PartitionFolders folders;
    private final OutdatedStatistics statistics;

    Publisher(HiveTableContext table, CommitLog log, PartitionFolders folders) {
        this.table = table;
        this.log = log;
        this.folders = folders;
        this.statistics = new OutdatedStatistics(table);
    }

    /** Publishes a commit that this writer has just made, to a table that had the {@code earlier} layout. */
    void publish(CommitRecord record, TableLayout earlier) {
        moveFiles(record, FileMove.Attempt.FIRST);
        TableLayout layout = record.table().layout();
        if (!layout.dataColumns().equals(earlier.dataColumns())) {
            register(layout, /* partitionsPending= */ false);
        }
        finish(record);
    }

    /** Publishes a commit that this writer has just made, and that gave columns other types. */
    void publishRetyped(CommitRecord record) {
        moveFiles(record, FileMove.Attempt.FIRST);
        registerWithTypes(record.table().layout(), /* partitionsPending= */ false);
        finish(record);
    }

    /** Registers new columns ahead of their commit if the metastore may refuse them, since a commit cannot be taken back. */
    void registerIfItMayBeRefused(TableLayout layout, TableLayout earlier) {
        List<StructField> known = List.of(earlier.columns().fields());
        Optional<StructField> doubtful = Arrays.stream(layout.columns().fields())
                .filter(column -> column.name().length() > LONGEST_SAFE_NAME
                        || column.dataType().catalogString().length() > LONGEST_SAFE_TYPE)
                .filter(column -> !known.contains(column))
                .findFirst();
        if (doubtful.isEmpty()) {
            return;
        }
        try {
            register(layout, /* partitionsPending= */ false);
        } catch (Failure e) {
            String message = e.getMessage() + ". The name or type of the column "
                    + StringUtils.abbreviate(doubtful.get().name(), 60)
                    + " may be too long for it. Nothing is committed; leave the column out with ingest.columns.drop, or widen the metastore's COLUMNS_V2";
            throw e.kind() == Failure.Kind.OUTAGE ? Failure.outage(message) : Failure.fault(message);
        }
    }

    /** Publishes a commit whose writer died, perhaps halfway through these steps. */
    void recover(CommitRecord record) {
        moveFiles(record, FileMove.Attempt.RECOVERY);
        TableLayout layout = record.table().layout();
        registerWithTypes(
                layout, /* partitionsPending= */ !layout.partitionColumns().isEmpty());
        finish(record);
    }

    /** Registers a table that the metastore lacks or is behind on, with every partition that its folders spell. */
    void registerWithAllPartitions(TableLayout layout) {
        boolean partitioned = !layout.partitionColumns().isEmpty();
        registerWithTypes(layout, /* partitionsPending= */ partitioned);
        Metastore metastore = table.metastore();
        if (metastore != null && partitioned) {
            metastore.addPartitions(table.config().name(), folders.onStorage(layout.partitionColumns()));
            metastore.markPartitionsRegistered(table.config().name());
        }
    }

    /** Tries again to withdraw the statistics that earlier commits outdated, if that failed. */
    void withdrawStatistics() {
        statistics.withdraw();
    }

    /** Sets what Impala and Spark need to read a table that someone else, or an earlier release, registered. The rows do not depend on it. */
    void keepReadable() {
        Metastore metastore = table.metastore();
        if (metastore == null) {
            return;
        }
        try {
            metastore.keepReadable(
                    table.config().name(),
                    () -> table.storage().list(table.location()).stream()
                            .noneMatch(child -> child.isDirectory()
                                    && PartitionFolders.holdsData(
                                            child.getPath().getName())));
        } catch (Failure e) {
            Log.warn(
                    table.config().name(),
                    "the table may lack properties that Impala or Spark needs to read it, and the next start tries again: "
                            + e.getMessage());
        }
    }

    private void moveFiles(CommitRecord record, FileMove.Attempt attempt) {
        ParallelCalls.forEach(
                record.changes().dataFiles(), file -> file.publish(table.storage(), table.location(), attempt));
        removeFiles(record);
    }

    /** After a rewind, new files take the old names. So a writer that has been paused must see that its record is still the last. */
    private void removeFiles(CommitRecord record) {
        Instant checkAt = Instant.MIN;
        for (String file : record.changes().removed()) {
            if (Instant.now().isAfter(checkAt)) {
                checkAt = Instant.now().plus(BETWEEN_CHECKS);
                log.requireNewest(record.number());
            }
            table.storage().delete(resolve(file));
        }
    }

    /** The files may have been rewritten in types that the metastore has yet to hear of. A stale writer must not undo that. */
    private void registerWithTypes(TableLayout layout, boolean partitionsPending) {
        Metastore metastore = table.metastore();
        if (metastore != null && table.createdByLakeward()) {
            log.requireNewest(log.head().orElseThrow().number());
            metastore.retype(table.config().name(), layout.dataColumns());
        }
        register(layout, partitionsPending);
    }

    /** With {@code partitionsPending}, a table that this creates is marked as lacking its older partitions. */
    private void register(TableLayout layout, boolean partitionsPending) {
        Metastore metastore = table.metastore();
        if (metastore != null && !layout.columns().isEmpty()) {
            metastore.ensure(
                    table.config().name(),
                    new HiveTable(
                            table.location().toString(),
                            table.format(),
                            layout.dataColumns(),
                            layout.select(layout.partitionColumns()),
                            table.createdByLakeward(),
                            partitionsPending));
        }
    }

    private void finish(CommitRecord record) {
        Metastore metastore = table.metastore();
        if (metastore != null) {
            metastore.addPartitions(
                    table.config().name(),
                    record.changes().partitions().stream()
                            .collect(toMap(
                                    CommitRecord.NewPartition::values,
                                    partition -> resolve(partition.folder()).toString())));
        }
        outdateStatistics(record);
        dropEmptied(record);
        ParallelCalls.forEach(
                record.changes().doneFolders(),
                folder -> table.storage().touch(new Path(resolve(folder), DONE_MARKER)));
        log.markPublished(record.number());
    }

    /** A partition's name holds values. One that the user had to add stays. */
    private void dropEmptied(CommitRecord record) {
        Set<Path> emptied =
                record.changes().emptied().stream().map(this::resolve).collect(toSet());
        if (emptied.isEmpty() || table.settings().partitions().policy() == HiveConfig.PartitionPolicy.STRICT) {
            return;
        }
        log.requireNewest(record.number());
        emptied.removeIf(folder -> !new TableFolders(table).children(folder).isEmpty());
        Metastore metastore = table.metastore();
        if (metastore != null) {
            metastore.dropPartitions(table.config().name(), folders.partitionsAt(emptied));
            folders.forgetRegistered();
        }
        for (Path folder : emptied) {
            table.storage().delete(folder);
            Path parent = folder.getParent();
            while (parent.toString().startsWith(table.location() + "/")
                    && table.storage().deleteIfEmpty(parent)) {
                parent = parent.getParent();
            }
        }
    }

    private void outdateStatistics(CommitRecord record) {
        Set<Path> changed = Stream.concat(
                        record.changes().dataFiles().stream().map(FileMove::to), record.changes().removed().stream())
                .map(file -> resolve(file).getParent())
                .collect(toSet());
        if (table.metastore() == null || changed.isEmpty()) {
            return;
        }
        List<String> columns = record.table().layout().partitionColumns();
        statistics.add(columns, columns.isEmpty() ? List.of() : folders.partitionsAt(changed));
        statistics.withdraw();
    }

    private Path resolve(String folder) {
        return FileMove.resolve(table.location(), folder);
    }
}
