package dev.lakeward.ingest.sink.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.sink.delta.files.DeltaChanges;
import dev.lakeward.ingest.sink.delta.log.Definition;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import dev.lakeward.ingest.sink.table.FileChanges;
import dev.lakeward.ingest.storage.Storage;
import java.io.File;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The log's part in a commit, with no data files. */
class DeltaTableTest {
    private static final Definition COLUMNS = Definition.ofNewTable(StructType.fromDDL("id long"), List.of(), Map.of());

    private final Storage storage = new Storage(new Configuration());

    @TempDir
    File folder;

    /** A failure in maintenance leaves the table open. */
    @Test
    void aRestoreIsNoticedThoughTheFirstLookAtItFailed() {
        DeltaTable table = open();
        commit(table, 5);
        commit(table, 9);
        storage.createOnce(
                inTable("_delta_log/00000000000000000002.json"),
                "{\"commitInfo\":{\"operation\":\"RESTORE\",\"operationParameters\":{\"version\":0}}}");
        Path first = inTable("_ingest/position/1.json");
        String json = storage.readText(first).orElseThrow();
        storage.replace(first, "unreadable");
        assertThatThrownBy(table::refresh).hasMessageContaining("1.json");

        storage.replace(first, json);
        table.refresh();
        assertThat(table.storedCommit().orElseThrow().position()).hasToString("t,0:5");
    }

    @Test
    void aTableHasNoPositionOnceCommitsThatMayHaveRestoredItAreGone() {
        DeltaTable table = open();
        commit(table, 5);
        for (String version : List.of("01", "02")) {
            storage.createOnce(inTable("_delta_log/000000000000000000" + version + ".json"), "{\"commitInfo\":{}}");
        }
        table.refresh();
        table.log().checkpoint();
        assertThat(open().position()).hasToString("t,0:5");

        storage.delete(inTable("_delta_log/00000000000000000000.json"));
        storage.delete(inTable("_delta_log/00000000000000000001.json"));
        assertThat(open().position()).isNull();
        assertThat(open().standing().note()).contains("RESTORE");
    }

    @Test
    void aStaleWriterCommitsNothing() {
        DeltaTable table = open();
        commit(table, 5);
        DeltaTable stale = open();
        commit(table, 9);

        assertThatThrownBy(() -> commit(stale, 7)).isInstanceOf(Write.Conflict.class);
        assertThat(open().position()).hasToString("t,0:9");
    }

    private DeltaTable open() {
        return new DeltaTable(
                new SinkContext(storage, () -> null, () -> null, null, List.of()), new Path(folder.toURI()));
    }

    private static void commit(DeltaTable table, long offset) {
        DeltaCommit next = new DeltaCommit(
                Position.of(Topics.named(List.of("t")), Map.of(0, offset)),
                "lakeward-1-x",
                PendingLetters.NONE,
                table.log().version(),
                Instant.EPOCH);
        table.commit(COLUMNS, new DeltaChanges(FileChanges.NONE), next, Optional.empty(), /* replacesTable= */ false);
    }

    private Path inTable(String name) {
        return new Path(new Path(folder.toURI()), name);
    }
}
