package dev.lakeward.ingest.sink.delta.files;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.config.Compression;
import dev.lakeward.ingest.config.FlushConfig;
import dev.lakeward.ingest.config.TargetConfig;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.RowFiles;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.delta.log.Definition;
import dev.lakeward.ingest.sink.delta.log.DeletionVector;
import dev.lakeward.ingest.sink.delta.log.LogFile;
import dev.lakeward.ingest.sink.file.FileFormat;
import dev.lakeward.ingest.sink.table.FileChanges;
import dev.lakeward.ingest.sink.table.FileOutput;
import dev.lakeward.ingest.sink.table.WorkFolder;
import dev.lakeward.ingest.sink.table.task.OwnFiles;
import dev.lakeward.ingest.sink.table.task.TaskFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** How one write makes a Delta table's data files and deletion vectors. */
public final class DeltaOutput implements FileOutput {
    private static final String STATISTICS_COLUMNS = "delta.dataSkippingStatsColumns";
    private static final int LENGTH_OF_UUID = 36;
    private static final int LENGTH_OF_ITS_FIRST_HALF = 18;

    private final DeltaFiles table;
    private final String writeId;
    private final WorkFolder.Marker repeats;
    private final FlushConfig flush;
    private final Compression compression;
    private final FileStatistics statistics;
    private final boolean hasVectors;
    private final boolean repeatsPartitions;

    public DeltaOutput(
            DeltaFiles table, Definition definition, TargetConfig target, String writeId, WorkFolder.Marker repeats) {
        this.table = table;
        this.writeId = writeId;
        this.repeats = repeats;
        this.flush = target.flush();
        this.compression = target.compression();
        this.statistics = statisticsOf(table, definition);
        this.hasVectors = definition.supports("deletionVectors") && definition.isEnabled("delta.enableDeletionVectors");
        this.repeatsPartitions = definition.supports("materializePartitionColumns");
    }

    /** What the names of all of a write's files hold. The name of a deletion vector has room for only half of the write's UUID. */
    public static String markOf(String writeId) {
        return StringUtils.left(StringUtils.right(writeId, LENGTH_OF_UUID), LENGTH_OF_ITS_FIRST_HALF);
    }

    @Override
    public DeltaFiles table() {
        return table;
    }

    @Override
    public Rules rules() {
        return new Rules(flush.size(), flush.count(), table.translation().partitions(), !hasVectors);
    }

    @Override
    public Optional<JavaRDD<InternalRow>> sorted(SparkSession spark, JavaRDD<InternalRow> rows, StructType columns) {
        return Optional.empty();
    }

    @Override
    public TaskFiles<FileChanges.NewFile> newFiles(StructType columns) {
        repeats.run();
        TableLayout layout = new TableLayout(columns, table.translation().partitions(), List.of());
        return new DeltaTaskFiles(
                new OwnFiles.Spec(
                        table.storage(), table.root().toString(), FileFormat.PARQUET, compression, flush, layout),
                repeatsPartitions ? columns : layout.dataColumns(),
                table.translation(),
                statistics,
                writeId);
    }

    /** A joined file's statistics would be only as exact as those of its parts, so rows are always decoded. */
    @Override
    public Optional<FileChanges.NewFile> join(List<RowFiles.FileRef> files) {
        return Optional.empty();
    }

    @Override
    public FileChanges.Deletes markDeleted(List<FoundRows> rows) throws IOException {
        repeats.run();
        long ofWrite =
                UUID.fromString(StringUtils.right(writeId, LENGTH_OF_UUID)).getMostSignificantBits();
        List<LogFile> before = new ArrayList<>();
        List<LogFile> after = new ArrayList<>();
        for (FoundRows found : rows) {
            Roaring64NavigableMap deleted = table.deleted(found.file());
            deleted.or(found.positions());
            UUID name = new UUID(ofWrite, UUID.randomUUID().getLeastSignificantBits());
            LogFile file = DeltaFile.loggedOf(found.file());
            before.add(file);
            after.add(file.withDeleted(DeletionVector.write(table.storage().open(), table.root(), name, deleted)));
        }
        return new DeltaChanges.Marked(before, after);
    }

    /** Beside the columns that the table asks for, those by which Lakeward skips files: the key, and Kafka's offsets and time. */
    private static FileStatistics statisticsOf(DeltaFiles table, Definition definition) {
        String listed = definition.properties().get(STATISTICS_COLUMNS);
        List<String> asked = Arrays.stream(StringUtils.split(StringUtils.defaultString(listed), ','))
                .map(path -> StringUtils.strip(StringUtils.substringBefore(path, "."), "` "))
                .toList();
        int leading = Integer.parseInt(definition.properties().getOrDefault("delta.dataSkippingNumIndexedCols", "32"));
        if (definition.supports("clustering") || (listed == null && leading < 0)) {
            return new FileStatistics(Integer.MAX_VALUE, Set.of());
        }
        DeltaColumns columns = table.translation();
        Set<String> named = Arrays.stream(table.columns().fieldNames())
                .filter(name -> table.key().contains(name)
                        || name.matches("(_kafka|_hoodie_kafka_source)_(partition|offset|timestamp)")
                        || asked.stream().anyMatch(columns.names().inTable(name)::equalsIgnoreCase))
                .map(columns::physicalName)
                .collect(toSet());
        return new FileStatistics(listed == null ? leading : 0, named);
    }
}
