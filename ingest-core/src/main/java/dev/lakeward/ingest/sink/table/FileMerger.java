package dev.lakeward.ingest.sink.table;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles.FileRef;
import dev.lakeward.ingest.sink.table.task.Tasks;
import dev.lakeward.ingest.util.Log;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** Merges a table's small files, and those with many deleted rows, in bounded steps. */
public final class FileMerger {
    private static final long MOST_BYTES_IN_A_STEP = 256L << 20;
    private static final int MOST_GROUPS_IN_A_STEP = 32;
    /** Looking for small files lists them all, so a table with more files than this is not looked at after every commit. */
    private static final long FILES_FOR_EACH_COMMIT_BETWEEN_LOOKS = 1000;

    private final TableName name;
    private final Supplier<SparkSession> spark;
    private final WorkFolder folder;
    private final int fewestFiles;
    private long stepsUntilLook;
    private Merged merged = Merged.NOTHING;

    /** @param isThorough whether it merges whatever can be merged, and not only what is worth it between batches */
    public FileMerger(TableName name, Supplier<SparkSession> spark, WorkFolder folder, boolean isThorough) {
        this.name = name;
        this.spark = spark;
        this.folder = folder;
        this.fewestFiles = isThorough ? 2 : CompactionPlan.FEWEST_FILES;
    }

    /** What all steps have done. */
    public Merged merged() {
        return merged;
    }

    /**
     * Returns whether there is more to do.
     *
     * @param outputOf is given the write's id
     * @param commit must keep the position, and fail if the removed files have changed
     */
    public boolean step(Position position, Function<String, FileOutput> outputOf, Consumer<FileChanges> commit) {
        if (stepsUntilLook-- > 0) {
            return false;
        }
        String writeId = WorkFolder.newWriteId(position);
        FileOutput output = outputOf.apply(writeId);
        List<FileRef> files = output.table().files(List.of());
        List<List<FoundRows>> groups = groups(files, output.rules());
        List<List<FoundRows>> now = Tasks.shares(groups, FileMerger::weight, MOST_BYTES_IN_A_STEP).stream()
                .findFirst()
                .orElse(List.of());
        boolean hasMore = groups.size() > now.size();
        stepsUntilLook = hasMore ? 0 : files.size() / FILES_FOR_EACH_COMMIT_BETWEEN_LOOKS;
        if (now.isEmpty()) {
            return false;
        }

        folder.begin(writeId);
        FileChanges changes = FileChanges.removing(
                        now.stream().flatMap(List::stream).toList())
                .plus(new FileRewriter(spark.get(), output).merge(now));
        commit.accept(changes);
        folder.end(writeId);

        Merged step = new Merged(changes.removed().size(), changes.added().size());
        Log.info(name, step.toString());
        merged = merged.plus(step);
        // A merge that gave no fewer files and dropped no deletes would be chosen again and again.
        return hasMore
                && (step.into() < step.files() || changes.removed().stream().anyMatch(file -> file.deletedRows() > 0));
    }

    /** Files are merged within a partition and in the order of their writing, which keeps rising keys in files apart. */
    private List<List<FoundRows>> groups(List<FileRef> files, FileOutput.Rules rules) {
        return files.stream().collect(groupingBy(FileRef::partition, LinkedHashMap::new, toList())).values().stream()
                .flatMap(partition ->
                        CompactionPlan.groups(partition, rules.targetBytes(), rules.maxRows(), fewestFiles).stream())
                .map(group -> group.stream().map(FoundRows::noneOf).toList())
                .toList();
    }

    private static long weight(List<FoundRows> group) {
        return Math.max(
                MOST_BYTES_IN_A_STEP / MOST_GROUPS_IN_A_STEP,
                group.stream().mapToLong(found -> found.file().bytes()).sum());
    }
}
