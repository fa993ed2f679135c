package dev.lakeward.ingest.sink.delta;

import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.sink.stored.StoredJson;
import dev.lakeward.ingest.sink.stored.StoredMove;
import dev.lakeward.ingest.sink.stored.StoredPosition;
import dev.lakeward.ingest.sink.table.KnownTable;
import dev.lakeward.ingest.util.Json;
import java.time.Instant;
import java.util.List;

/**
 * What Lakeward stores beside a version of the log.
 *
 * @param staging the folder in which the letters were staged. While it exists, they may be unpublished.
 * @param follows the log's version just before the commit was tried
 */
record DeltaCommit(Position position, String staging, PendingLetters letters, long follows, Instant time)
        implements KnownTable.Commit {
    private static final int VERSION = 2;

    /** Versions 1 and 2 differ only inside the position. Released tables hold these names, so they never change. The time is in epoch milliseconds. */
    private record Document(
            int version,
            StoredPosition position,
            String staging,
            List<StoredMove> letters,
            List<String> consumedLetters,
            long follows,
            long time) {}

    static DeltaCommit read(String json, Object source) {
        return StoredJson.read(json, VERSION, source, version -> {
            Document stored = Json.read(json, Document.class);
            return new DeltaCommit(
                    stored.position().restore(),
                    stored.staging(),
                    new PendingLetters(StoredMove.restore(stored.letters()), stored.consumedLetters()),
                    stored.follows(),
                    Instant.ofEpochMilli(stored.time()));
        });
    }

    String toJson() {
        return Json.write(new Document(
                VERSION,
                StoredPosition.of(position),
                staging,
                StoredMove.of(letters.moves()),
                letters.replayed(),
                follows,
                time.toEpochMilli()));
    }
}
