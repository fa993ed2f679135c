package dev.lakeward.ingest.sink.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.storage.Storage;
import java.io.File;
import java.time.Instant;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PositionFilesTest {
    private static final DeltaCommit COMMIT = new DeltaCommit(
            Position.parse("t,0:5").orElseThrow(), "lakeward-1-x", PendingLetters.NONE, 3, Instant.ofEpochMilli(7));

    @TempDir
    File folder;

    @Test
    void numbersGoOnRisingAfterTheLogHasLostItsTransaction() {
        PositionFiles files = new PositionFiles(new Storage(new Configuration()), new Path(folder.toURI()));
        assertThat(files.add(COMMIT, 41)).isEqualTo(42);
        assertThat(files.add(COMMIT, 41)).isEqualTo(43);
        assertThat(files.add(COMMIT, 0)).isEqualTo(44);
    }

    /** Tables hold such files, so a later release must read them. */
    @Test
    void version1IsRead() {
        String json = """
                {"version":1,"position":{"topic":"t","offsets":{"0":5},"lost":[]},"staging":"lakeward-1-x","letters":[],"consumedLetters":[],\
                "follows":3,"time":7}""";

        assertThat(DeltaCommit.read(json, "the test")).hasToString(COMMIT.toString());
    }
}
