package dev.lakeward.ingest.sink.hive;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.config.TargetConfig;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Progress;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.sink.table.task.OwnFiles;
import dev.lakeward.ingest.sink.table.task.PartitionedWriter;
import dev.lakeward.ingest.storage.SharedStorage;
import dev.lakeward.ingest.util.Log;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.jspecify.annotations.Nullable;

/** Stages a batch's files, commits them by appending a record to the log, and then moves them into place. */
final class HiveWrite implements Write {
    private final HiveTableContext table;
    private final CommitLog log;
    private final PartitionFolders folders;
    private final Publisher publisher;
    private final Supplier<SharedStorage> taskStorage;
    private final TableLayout storedLayout;
    private final long number;
    private final Path staging;
    private TableLayout layout;
    private List<StagedFile> files = List.of();
    private Set<List<String>> partitions = Set.of();
    private Set<Integer> mixedPartitions = Set.of();
    private Transformed transformed;

    /** Set just before the commit is tried. From then on the staged files may be committed, and must stay. */
    private @Nullable CommitRecord record;

    HiveWrite(
            HiveTableContext table,
            CommitLog log,
            PartitionFolders folders,
            Publisher publisher,
            Supplier<SharedStorage> taskStorage,
            TableLayout storedLayout) {
        this.table = table;
        this.log = log;
        this.folders = folders;
        this.publisher = publisher;
        this.taskStorage = taskStorage;
        this.storedLayout = storedLayout;
        this.layout = storedLayout;
        this.number = log.nextNumber();
        this.staging = log.newStaging(number);
        this.transformed =
                log.head().map(head -> Transformed.asOf(head, table.config())).orElse(Transformed.NEVER);
    }

    @Override
    public Path staging() {
        return staging;
    }

    @Override
    public void stage(Rows rows) {
        layout = rows.layout();
        mixedPartitions = rows.mixedPartitions();
        transformed = transformed.plus(rows.taskRanges(), rows.wereMovedBetweenTasks());
        TargetConfig target = table.config().target();
        OwnFiles.Spec spec = new OwnFiles.Spec(
                taskStorage.get(), staging.toString(), table.format(), target.compression(), target.flush(), layout);
        ZoneId zone = table.config().decode().zone();
        List<OffsetRange> ranges = rows.taskRanges();
        PartitionedWriter.Result<StagedFile> result;
        try {
            result = PartitionedWriter.write(
                    rows.rdd(),
                    RowLayout.schemaOf(layout.columns()),
                    folders.mostOfOneTask(rows.rdd().getNumPartitions()),
                    task -> new StagingFiles(spec, zone, ranges.isEmpty() ? null : ranges.get(task % ranges.size())));
        } catch (Exception e) {
            // If another writer has committed, it removed this staging folder, and that is why the tasks failed.
            log.requireHeadIsNewest();
            throw e;
        }
        files = result.files();
        partitions = result.partitions();
        if (!result.isComplete()) {
            folders.allowMany(
                    layout.partitionColumns(),
                    partitions,
                    !storedLayout.columns().isEmpty());
            throw new Repeat();
        }
    }

    @Override
    public Written commit(Commit commit) {
        Instant now = Instant.now();
        Map<List<String>, PartitionFolders.Folder> places = folders.of(
                layout.partitionColumns(), partitions, !storedLayout.columns().isEmpty());
        publisher.registerIfItMayBeRefused(layout, storedLayout);
        EventTimes times = advancedEventTimes(places, now);
        List<String> doneFolders = doneFolders(times, commit.behind(), now);
        table.storage()
                .sync(files.stream().map(file -> new Path(staging, file.name())).toList());
        record = new CommitRecord(
                number,
                now,
                commit.position(),
                table.definition(layout),
                new CommitRecord.Changes(
                        moves(places, commit.position().topics()),
                        commit.letters(),
                        newPartitions(places),
                        doneFolders,
                        List.of(),
                        List.of()),
                times.without(doneFolders),
                transformed);
        log.append(record);
        return new Written(
                files.size(), files.stream().mapToLong(StagedFile::bytes).sum());
    }

    @Override
    public void publish() {
        publisher.publish(requireNonNull(record), storedLayout);
    }

    @Override
    public void close() {
        if (record == null) {
            table.storage().delete(staging);
        }
    }

    private List<FileMove> moves(Map<List<String>, PartitionFolders.Folder> places, Topics topics) {
        List<Path> targets = new FileNamer(table, topics, number)
                .freeNames(files.stream()
                        .map(file -> new FileNamer.Wanted(
                                requireNonNull(places.get(file.values())).path(),
                                file.partition(),
                                file.first(),
                                file.last()))
                        .toList());
        return IntStream.range(0, files.size())
                .mapToObj(i -> FileMove.of(
                        table.location(), new Path(staging, files.get(i).name()), targets.get(i)))
                .toList();
    }

    private List<CommitRecord.NewPartition> newPartitions(Map<List<String>, PartitionFolders.Folder> places) {
        return places.entrySet().stream()
                .filter(place -> place.getValue().isNew())
                .map(place -> new CommitRecord.NewPartition(place.getKey(), relative(place.getValue())))
                .toList();
    }

    private EventTimes advancedEventTimes(Map<List<String>, PartitionFolders.Folder> places, Instant now) {
        HiveConfig.DoneMarkers markers = table.settings().doneMarkers();
        if (markers == null) {
            return EventTimes.NONE;
        }
        Map<StagedFile, String> folderOfFile = files.stream()
                .collect(toMap(file -> file, file -> relative(requireNonNull(places.get(file.values())))));
        long millis = now.toEpochMilli();
        files.stream()
                .filter(file -> Progress.isFarAhead(file.latestEvent(), millis))
                .findFirst()
                .ifPresent(
                        file -> Log.warn(
                                table.config().name(),
                                "an event in " + folderOfFile.get(file) + " is dated "
                                        + DateTimeUtils.microsToInstant(file.latestEvent())
                                        + ", far in the future; it is stored, but its time does not count for _SUCCESS markers"));
        EventTimes before = log.head().map(CommitRecord::eventTimes).orElse(EventTimes.NONE);
        ZoneId zone = table.config().decode().zone();
        return mixedPartitions.isEmpty()
                ? before.with(folderOfFile, markers, zone, millis)
                : before.withMixed(folderOfFile, mixedPartitions, markers, zone, millis);
    }

    private List<String> doneFolders(EventTimes times, Set<Integer> behind, Instant now) {
        HiveConfig.DoneMarkers markers = table.settings().doneMarkers();
        if (markers == null || layout.partitionColumns().isEmpty()) {
            return List.of();
        }
        return times.done(markers, behind, now.toEpochMilli());
    }

    private String relative(PartitionFolders.Folder folder) {
        return FileMove.relative(table.location(), folder.path());
    }
}
