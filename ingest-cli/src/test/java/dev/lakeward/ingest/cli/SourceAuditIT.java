package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code audit --source} compares a mirror with its source. The live trial does so with a real database. */
class SourceAuditIT {
    private final Lake lake = new Lake();

    @Test
    @Tag("slow")
    void keysThatDifferAreNamedAndThoseWithAChangeOnItsWayAreNot() {
        KeyedTopic topic = new KeyedTopic(lake, "t", 1);
        lake.common(
                        "ingest.source=debezium",
                        source("(1, 'same'), (2, 'old'), (3, 'dropped'), (5, 'old'), (6, 'deleted'), (7, 'purged')"))
                .table("t", "ingest.format=iceberg")
                .table("history", topic.setting(), "ingest.op=history", "ingest.format=delta", "ingest.sync=false");
        topic.change('u', 1, "same", 1).load();
        lake.run("purge", "--where", "id = 7").succeeds();
        assertThat(results(lake.run("audit", "--source", "--json").succeeds())).containsOnly("ok");

        source("(1, 'same'), (2, 'untold'), (4, 'untold'), (5, 'told'), (7, 'purged'), (8, 'told')");
        topic.change('u', 5, "told", 2)
                .change('d', 6, null, 3)
                .change('c', 8, "told", 4)
                .send();
        Outcome audit = lake.run("audit", "--source").fails();

        for (String table : List.of("t", "history")) {
            assertThat(audit.out()
                            .lines()
                            .filter(line -> line.startsWith(lake.name(table) + ": "))
                            .map(line -> StringUtils.substringAfter(line, ": ")))
                    .containsExactly(
                            "changed: id=2 differs from the source in v",
                            "extra: id=3 is in the table and not in the source",
                            "missing: id=4 is in the source and not in the table");
        }
    }

    @Test
    @Tag("slow")
    void aDoubtIsClearedOnlyIfEveryColumnAgrees() {
        lake.table("t", "ingest.format=iceberg", "ingest.source=debezium", "ingest.debezium.unavailable=null");
        new KeyedTopic(lake, "t", 1)
                .change('u', 1, "__debezium_unavailable_value", 1)
                .load();
        lake.run("status", "--strict").fails("in doubt");

        lake.common(Exports.parquet(lake, "SELECT 1 AS id", 1))
                .run("audit", "--source")
                .exits(0, "the column v: the source lacks it");
        lake.run("status", "--strict").fails("in doubt");

        source("(1, string(NULL))");
        lake.run("audit", "--source").exits(0, "cleared 1 doubts");
        lake.run("status", "--strict").succeeds();
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(strings = {"ingest.op=upsert", "ingest.op=history", "ingest.deletes=soft"})
    void ofTheSourcesRowsOfAKeyTheHighestRankedCounts(String mode) {
        // Each key has ten rows, and the last row of key 0 deletes it.
        String versions =
                "SELECT id % 10 AS id, id AS rank, md5(string(id)) AS v, id = 90 AS _hoodie_is_deleted FROM range(100)";
        lake.table("t", "ingest.format=iceberg", "ingest.key=id", "ingest.source.ordering.field=rank", mode)
                .common(Exports.parquet(lake, versions, 2))
                .run()
                .succeeds();
        assertThat(results(lake.run("audit", "--source", "--json").succeeds())).containsOnly("ok");

        Exports.parquet(lake, versions + " UNION ALL SELECT 1, 100, 'untold', false", 2);

        assertThat(lake.run("audit", "--source").fails().out().lines().filter(line -> line.contains(": id=")))
                .containsExactly(lake.name("t") + ": changed: id=1 differs from the source in rank, v");
    }

    @Test
    void aTableWithNoSourceIsRefused() {
        lake.table("t", "ingest.format=iceberg", "ingest.key=id")
                .run("audit", "--source")
                .fails("set ingest.initial.format");
    }

    private String source(String rows) {
        return Exports.parquet(lake, "SELECT *, int(NULL) AS rank FROM VALUES " + rows + " AS t(id, v)", 1);
    }

    private static List<String> results(Outcome audit) {
        return Json.read(audit.out(), JsonNode.class).findValuesAsText("result");
    }
}
