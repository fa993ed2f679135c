package dev.lakeward.ingest.sink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.sink.stored.StoredJson;
import dev.lakeward.ingest.sink.stored.StoredMove;
import dev.lakeward.ingest.sink.stored.StoredPosition;
import dev.lakeward.ingest.sink.table.KnownTable;
import dev.lakeward.ingest.util.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.DeflaterInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/**
 * What Lakeward stores with an Iceberg snapshot.
 *
 * @param staging the folder in which the letters were staged. While it exists, they may be unpublished.
 */
record IcebergCommit(Position position, String staging, PendingLetters letters) implements KnownTable.Commit {
    private static final int VERSION = 3;

    /**
     * The words that most commits have, from which the compression starts. A stored commit cannot be unpacked without these
     * very bytes, so they never change.
     */
    private static final byte[] DICTIONARY = """
            "laterTopics":[{"name":"","id":""}],"appliedCheckpoint":"","marks":[{"source":"","partition":0,"offset":0,"place":"",\
            "millis":0,"events":0,"first":0,"due":0}],{"source":"","partition":0,"offset":0,"log":{"file":0,"offset":0,"row":0,"millis":0}}\
            {"version":2,"position":{"topic":"","topicId":"","offsets":{"0":0,"1":0,"2":0},"lost":[],"epochs":{"0":0,"1":0,"2":0},\
            "earlierCheckpoints":[],"changes":{"truncations":[],"sources":[],"missingColumns":[],"awaitedTombstones":{}},\
            "accounts":{"commits":0,"from":{"0":0},"last":{"records":0,"skipped":0,"filtered":0,"deadLetters":0,"rows":0,"deletes":0,\
            "truncates":0},"total":{"records":0,"skipped":0,"filtered":0,"deadLetters":0,"rows":0,"deletes":0,"truncates":0},\
            "coverage":{"origin":"NOTHING","inherited":{},"unread":[],"wentBackFrom":{},"changedTopics":false}}},"staging":"lakeward-",\
            "letters":[],"consumedLetters":[]}""".getBytes(UTF_8);

    /** Versions 2 and 3, which differ only inside the position, store the document compressed by raw DEFLATE, in Base64, since every snapshot in the table's metadata has one. */
    private record Packed(int version, String packed) {}

    /** Version 1 stores this as it is. Released tables hold these names, so they never change. */
    private record Document(
            int version,
            StoredPosition position,
            String staging,
            List<StoredMove> letters,
            List<String> consumedLetters) {}

    static IcebergCommit read(String json, Object source) {
        return StoredJson.read(json, VERSION, source, version -> {
            Document stored = Json.read(
                    version == 1 ? json : unpack(Json.read(json, Packed.class).packed()), Document.class);
            return new IcebergCommit(
                    stored.position().restore(),
                    stored.staging(),
                    new PendingLetters(StoredMove.restore(stored.letters()), stored.consumedLetters()));
        });
    }

    String toJson() {
        Document document = new Document(
                VERSION, StoredPosition.of(position), staging, StoredMove.of(letters.moves()), letters.replayed());
        return Json.write(new Packed(VERSION, pack(Json.write(document))));
    }

    private static String pack(String json) {
        Deflater deflater = new Deflater(Deflater.BEST_COMPRESSION, /* nowrap= */ true);
        deflater.setDictionary(DICTIONARY);
        try (InputStream packed = new DeflaterInputStream(new ByteArrayInputStream(json.getBytes(UTF_8)), deflater)) {
            return Base64.getEncoder().encodeToString(packed.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            deflater.end();
        }
    }

    private static String unpack(String packed) {
        Inflater inflater = new Inflater(/* nowrap= */ true);
        inflater.setDictionary(DICTIONARY);
        try (InputStream json = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(packed)), inflater)) {
            return new String(json.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            inflater.end();
        }
    }
}
