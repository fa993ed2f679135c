package dev.lakeward.ingest.erased;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.stored.StoredJson;
import dev.lakeward.ingest.sink.stored.StoredPosition;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Stores a table's {@link Purges}. Each purge writes them all into a new file, which counts once a commit names it. */
public record PurgeFiles(Storage storage, String workFolder) {
    private static final int VERSION = 1;

    /** Version 1. Released tables hold these names, so they never change. A record is its partition, offset and timestamp. */
    private record Document(
            int version,
            String salt,
            List<List<Long>> records,
            List<StoredDigests> rows,
            @Nullable StoredPosition floor) {}

    private record StoredDigests(List<String> columns, String rules, Set<String> digests) {}

    public Purges read(@Nullable Position position) {
        Life.Purge last = position == null ? null : position.life().purge();
        if (last == null) {
            return Purges.none();
        }
        Path file = new Path(folder(), last.file());
        String json = storage.readText(file)
                .orElseThrow(
                        () -> Failure.fault(
                                file
                                        + " is missing. It tells which records were purged, and without it their rows could come back; restore it from a backup"));
        return StoredJson.read(json, VERSION, file, version -> restore(Json.read(json, Document.class)));
    }

    /** Returns the file's name. */
    public String write(Purges purges) {
        Purges.Floor floor = purges.floor();
        Path file = new Path(folder(), UUID.randomUUID() + ".json");
        storage.replace(
                file,
                Json.write(new Document(
                        VERSION,
                        purges.salt(),
                        purges.records().stream()
                                .map(place -> List.of((long) place.partition(), place.offset(), place.timestamp()))
                                .toList(),
                        purges.rows().stream()
                                .map(rows -> new StoredDigests(rows.columns(), rows.rules(), rows.digests()))
                                .toList(),
                        floor == null ? null : StoredPosition.of(Position.of(floor.topics(), floor.offsets())))));
        storage.sync(List.of(file));
        return file.getName();
    }

    public void removeAllBut(String name) {
        storage.list(folder()).stream()
                .map(FileStatus::getPath)
                .filter(file -> !file.getName().equals(name))
                .forEach(storage::delete);
    }

    private Path folder() {
        return new Path(storage.qualify(workFolder), "_ingest/purges");
    }

    private static Purges restore(Document stored) {
        return new Purges(
                stored.salt(),
                stored.records().stream()
                        .map(place -> new Purges.Place(Math.toIntExact(place.get(0)), place.get(1), place.get(2)))
                        .collect(toSet()),
                stored.rows().stream()
                        .map(rows -> new Purges.Digests(rows.columns(), rows.rules(), rows.digests()))
                        .toList(),
                Optional.ofNullable(stored.floor())
                        .map(StoredPosition::restore)
                        .map(at -> new Purges.Floor(at.topics(), at.offsets()))
                        .orElse(null));
    }
}
