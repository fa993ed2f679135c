package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.HudiStreamer;
import dev.lakeward.testkit.Records;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hudi's real streamer and we take turns at one table, with the same files and flags. */
class HandOverTrial {
    private static final Schema ROW =
            Records.schema("id int", "ts long", "part string", "at {'type':'long','logicalType':'timestamp-millis'}");
    private static final String U = "org.apache.hudi.utilities.";

    private final Lake lake = new Lake()
            .common(
                    HudiStreamer.settings(Stack.REGISTRY),
                    "auto.offset.reset=earliest",
                    "hoodie.datasource.write.recordkey.field=id",
                    "hoodie.datasource.write.partitionpath.field=part");

    @ParameterizedTest
    @CsvSource({
        "COPY_ON_WRITE, UPSERT, Complex, false",
        "MERGE_ON_READ, UPSERT, Simple, false",
        "COPY_ON_WRITE, INSERT, Simple, false",
        "COPY_ON_WRITE, UPSERT, Simple, true"
    })
    void eachResumesWhereTheOtherStopped(String type, String operation, String keys, boolean weStart) {
        configure(
                "hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen." + keys + "KeyGenerator",
                weStart ? "hoodie.write.table.version=6" : "");
        Map<Object, String> expected = new HashMap<>();
        for (long turn = 0; turn < 4; turn++) {
            for (int id : List.of(0, (int) turn + 1)) {
                lake.send("t", ROW, id, turn, "p" + id % 2, 1709294400123L);
                expected.put(
                        operation.equals("UPSERT") ? id : List.of(id, turn),
                        id + "|" + turn + "|2024-03-01 12:00:00.123");
            }
            take(
                    turn % 2 == 0 == weStart,
                    "--table-type",
                    type,
                    "--op",
                    operation,
                    "--source-class",
                    U + "sources.AvroKafkaSource",
                    "--schemaprovider-class",
                    U + "schema.SchemaRegistryProvider");
            assertThat(lake.hudi("t", "id, ts, at"))
                    .as("turn " + turn)
                    .containsExactlyInAnyOrderElementsOf(expected.values());
        }
    }

    /** The streamer dies of tombstones, so there are none. */
    @Test
    void aDebeziumTableKeepsItsPayloadAndRawTypes() {
        configure("hoodie.streamer.schemaprovider.registry.url=" + Stack.REGISTRY.url() + "/subjects/" + lake.topic("t")
                + "-value/versions/latest");
        String[] flags = {
            "--table-type",
            "COPY_ON_WRITE",
            "--source-class",
            U + "sources.debezium.MysqlDebeziumSource",
            "--payload-class",
            "org.apache.hudi.common.model.debezium.MySqlDebeziumAvroPayload",
            "--source-ordering-field",
            "_event_seq"
        };
        Changes changes = new Changes(
                lake, "t", "id int", "part string", "d {'type':'int','connect.name':'io.debezium.time.Date'}");
        changes.create(1, "a", 1).create(2, "a", 2).create(3, "b", 3).send();
        take(false, flags);
        changes.update(1, "a", 10)
                .event("d", new Object[] {2, "a", 2}, null)
                .create(4, "b", 4)
                .send();
        take(true, flags);
        assertThat(lake.hudi("t", "id, d")).containsExactlyInAnyOrder("1|10", "3|3", "4|4");
        changes.update(4, "b", 40).event("d", new Object[] {3, "b", 3}, null).send();
        take(false, flags);
        assertThat(lake.hudi("t", "id, d")).containsExactlyInAnyOrder("1|10", "4|40");
    }

    private void configure(String... lines) {
        lake.common(lines)
                .common("hoodie.streamer.ingestion.tablesToBeIngested=" + lake.name("t"))
                .table("t", "hoodie.streamer.source.kafka.topic=" + lake.topic("t"));
    }

    private void take(boolean ourTurn, String... flags) {
        String[] all = ArrayUtils.addAll(
                flags,
                "--config-folder",
                "file://" + lake.folder,
                "--base-path-prefix",
                "file://" + lake.folder.resolve("lake"));
        if (ourTurn) {
            lake.run(all).succeeds();
        } else {
            // It exits 0 when a table fails.
            assertThat(HudiStreamer.install()
                            .start(lake.folder, lake.arguments(all))
                            .succeed()
                            .err())
                    .doesNotContain("error while running MultiTable");
        }
    }
}
