package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import org.junit.jupiter.api.Test;

class DedupIT {
    private final Lake lake = new Lake().common("ingest.format=" + Lake.CDC_FORMAT, "ingest.op=dedup", "ingest.key=id");

    @Test
    void theFirstRecordOfEachKeyIsAppendedAndCopiesAreCounted() {
        KeyedTopic topic = new KeyedTopic(lake, "t", 2);
        lake.table("t");
        topic.at(0, 10)
                .row(1, "copy")
                .row(2, "first")
                .row(2, "copy")
                .at(1, 0)
                .row(1, "first")
                .load();
        topic.at(0, 20).row(1, "copy").row(3, "first").tombstone(2).load();
        assertThat(lake.read("t", "id, v")).containsExactlyInAnyOrder("1|first", "2|first", "3|first");
        if (Lake.CDC_FORMAT.equals("delta")) {
            assertThat(DeltaTables.actions(lake, "t", "remove")).isEmpty();
        } else {
            assertThat(IcebergTables.HIVE.rows(lake, "t.snapshots", "DISTINCT operation"))
                    .containsExactly("append");
        }
        assertThat(
                        Json.read(lake.run("history", "--json").succeeds().out(), JsonNode.class)
                                .findValues("skipped")
                                .stream()
                                .mapToInt(JsonNode::asInt)
                                .sum())
                .isEqualTo(4);

        lake.run("rewind", "--to", lake.topic("t") + ",0:3").succeeds();
        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("1", "2");
        lake.run().succeeds();
        assertThat(lake.read("t", "id, v")).containsExactlyInAnyOrder("1|first", "2|first", "3|first");
        assertThat(lake.run("audit").succeeds().out()).containsPattern("t .* ok");

        lake.table("t", "ingest.op=insert");
        topic.row(3, "copy").load();
        lake.table("t").run("audit").fails("extra");
    }

    @Test
    void aWindowBoundsTheSearchAndARecordWithNoKeyIsBad() {
        KeyedTopic topic = new KeyedTopic(lake, "t", 1);
        lake.table("t", "ingest.key=v", "ingest.dedup.window=1m", "ingest.error.policy=NOOP");
        topic.at(0, 0).row(1, "a").row(2, null).load();
        topic.at(0, 59_000).row(3, "a").load();
        topic.at(0, 61_000).row(4, "a").load();
        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("1", "4");
        assertThat(lake.letters("t", "\"offset\"")).containsExactly("1");
        assertThat(lake.run("audit").succeeds().out()).containsPattern("t .* ok");
    }
}
