package dev.lakeward.ingest.sink.hive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.Unchecked;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The document under stored/ was written by the release that introduced its version. */
class CommitRecordFormatTest {
    private final String released = Unchecked.get(
                    () -> IOUtils.resourceToString("/stored/commit-record-v1.json", UTF_8))
            .strip();

    @Test
    void aReleasedRecordIsReadWhole() {
        CommitRecord record = CommitRecordFormat.read(released, "the file");
        assertThat(record.number()).isEqualTo(4);
        assertThat(record.position()).hasToString("release_0_1_0.partitioned,0:15");
        assertThat(record.position().lost()).containsExactly(new OffsetRange(0, 5, 7));
        assertThat(record.table().layout().columns().fieldNames()).containsExactly("id", "day", "note", "tens");
        assertThat(record.changes().dataFiles())
                .map(FileMove::to)
                .containsExactly("tens=2/ingest_release_0_1_0.partitioned_0_14_14.parquet");
        assertThat(record.changes().letters().moves())
                .singleElement()
                .matches(move -> move.to().contains("/letters-v1-"));
        assertThat(record.changes().letters().replayed()).hasSize(1);
        assertThat(record.changes().doneFolders()).containsExactly("tens=1");
        assertThat(record.eventTimes().open()).isEqualTo(Map.of("tens=2", 259_200_000_000L));
    }

    @Test
    void laterVersionsOnlyAddToTheFirst() {
        CommitRecord record = CommitRecordFormat.read(released, "the file");
        String written = CommitRecordFormat.write(record);
        assertThat(CommitRecordFormat.read(written, "the file")).isEqualTo(record);
        List<String> changed = List.of("version", "position", "removed", "transformed", "emptied");
        assertThat((Object) Json.read(written, ObjectNode.class).without(changed))
                .isEqualTo(Json.read(released, ObjectNode.class).without(changed));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"version\":99} | upgrade Lakeward",
                "{\"version\":1} | is damaged",
                "{} | no format version",
                "{ | is damaged"
            })
    void aRecordThatCannotBeTrustedIsRefusedByName(String json, String words) {
        assertThatThrownBy(() -> CommitRecordFormat.read(json, "the file"))
                .hasMessageStartingWith("the file")
                .hasMessageContaining(words);
    }
}
