package dev.lakeward.ingest.sink.hive;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.file.FileFormat;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.sink.stored.StoredJson;
import dev.lakeward.ingest.sink.stored.StoredMove;
import dev.lakeward.ingest.sink.stored.StoredPosition;
import dev.lakeward.ingest.util.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link CommitRecord}: one JSON object, in {@code _ingest/log/<number>.json}. */
final class CommitRecordFormat {
    private static final int VERSION = 5;

    /**
     * Versions 1 and 2 differ only inside the position, and so do 3 and 4. Version 3 adds {@code removed} and {@code transformed}, and version 5 {@code emptied}.
     * Released tables hold these names, so they never change.
     *
     * @param time epoch milliseconds
     * @param schema the columns, partition columns included, as Spark's JSON
     * @param files the data files, and then the dead letters
     */
    private record Document(
            int version,
            long number,
            long time,
            StoredPosition position,
            String format,
            String schema,
            List<String> partitionColumns,
            boolean ownColumns,
            boolean synced,
            List<StoredMove> files,
            List<StoredPartition> partitions,
            List<String> consumedLetters,
            StoredEventTimes eventTimes,
            List<String> markers,
            @Nullable List<String> removed,
            @Nullable StoredTransformed transformed,
            @Nullable List<String> emptied) {}

    private record StoredTransformed(Map<Integer, Long> until, Map<Integer, Long> mixedUntil) {}

    private record StoredPartition(List<String> values, String folder) {}

    private record StoredEventTimes(Map<Integer, StoredClock> clocks, Map<String, Long> open) {}

    private record StoredClock(long latest, long heardAt) {}

    private CommitRecordFormat() {}

    static String write(CommitRecord record) {
        CommitRecord.Definition table = record.table();
        CommitRecord.Changes changes = record.changes();
        return Json.write(new Document(
                VERSION,
                record.number(),
                record.time().toEpochMilli(),
                StoredPosition.of(record.position()),
                table.format() == FileFormat.ORC ? "ORC" : "PARQUET",
                table.layout().columns().json(),
                table.layout().partitionColumns(),
                table.createdByLakeward(),
                table.synced(),
                StoredMove.of(
                        ListUtils.union(changes.dataFiles(), changes.letters().moves())),
                changes.partitions().stream()
                        .map(partition -> new StoredPartition(partition.values(), partition.folder()))
                        .toList(),
                changes.letters().replayed(),
                store(record.eventTimes()),
                changes.doneFolders(),
                changes.removed(),
                new StoredTransformed(
                        record.transformed().until(), record.transformed().mixedUntil()),
                changes.emptied()));
    }

    /** Refuses a record that is damaged or from a later release, and names the file. */
    static CommitRecord read(String json, Object file) {
        return StoredJson.read(json, VERSION, file, version -> restore(Json.read(json, Document.class)));
    }

    private static CommitRecord restore(Document stored) {
        TableLayout layout =
                new TableLayout((StructType) DataType.fromJson(stored.schema()), stored.partitionColumns(), List.of());
        FileFormat format = stored.format().equals("ORC") ? FileFormat.ORC : FileFormat.PARQUET;
        // A staged file of dead letters ends in .parquet, and a staged data file has no extension.
        Map<Boolean, List<FileMove>> isLetter = StoredMove.restore(stored.files()).stream()
                .collect(Collectors.partitioningBy(move -> move.from().endsWith(".parquet")));
        CommitRecord.Changes changes = new CommitRecord.Changes(
                isLetter.getOrDefault(false, List.of()),
                new PendingLetters(isLetter.getOrDefault(true, List.of()), stored.consumedLetters()),
                stored.partitions().stream()
                        .map(partition -> new CommitRecord.NewPartition(partition.values(), partition.folder()))
                        .toList(),
                stored.markers(),
                requireNonNullElse(stored.removed(), List.of()),
                requireNonNullElse(stored.emptied(), List.of()));
        StoredTransformed transformed = stored.transformed();
        return new CommitRecord(
                stored.number(),
                Instant.ofEpochMilli(stored.time()),
                stored.position().restore(),
                new CommitRecord.Definition(format, layout, stored.ownColumns(), stored.synced()),
                changes,
                restore(stored.eventTimes()),
                transformed == null
                        ? Transformed.NEVER
                        : new Transformed(transformed.until(), transformed.mixedUntil()));
    }

    private static StoredEventTimes store(EventTimes times) {
        Map<Integer, StoredClock> clocks = new TreeMap<>();
        times.clocks()
                .forEach((partition, clock) -> clocks.put(partition, new StoredClock(clock.latest(), clock.heardAt())));
        return new StoredEventTimes(clocks, times.open());
    }

    private static EventTimes restore(StoredEventTimes stored) {
        Map<Integer, EventTimes.Clock> clocks = new TreeMap<>();
        stored.clocks()
                .forEach((partition, clock) ->
                        clocks.put(partition, new EventTimes.Clock(clock.latest(), clock.heardAt())));
        return new EventTimes(clocks, stored.open());
    }
}
