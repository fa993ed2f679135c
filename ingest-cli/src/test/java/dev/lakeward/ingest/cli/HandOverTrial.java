package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.HudiStreamer;
import dev.lakeward.testkit.Records;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hudi's real streamer and we take turns at one table, with the same files and flags. */
class HandOverTrial {
    private static final String[] FIELDS = {
        "id int",
        "ts long",
        "part string",
        "at {'type':'long','logicalType':'timestamp-millis'}",
        "kind {'type':'enum','name':'Kind','symbols':['A','B']}",
        "u {'type':'string','logicalType':'uuid'}",
        "times {'type':'array','items':{'type':'long','logicalType':'timestamp-millis'}}",
        "added string?"
    };
    private static final String SEVENTH = "00000000-0000-0000-0000-000000000007";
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
        "COPY_ON_WRITE, BULK_INSERT, Simple, false",
        "COPY_ON_WRITE, UPSERT, Simple, true"
    })
    void eachResumesWhereTheOtherStopped(String type, String operation, String keys, boolean weStart) {
        configure(
                "hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen." + keys + "KeyGenerator",
                weStart ? "hoodie.write.table.version=6" : "");
        Map<Integer, String> expected = new HashMap<>();
        for (long turn = 0; turn < 4; turn++) {
            // A table of our making has microseconds, which the streamer would take for its schema's milliseconds.
            Schema row = Records.schema(Arrays.stream(FIELDS)
                    .limit(turn < 3 ? FIELDS.length - 1 : FIELDS.length)
                    .map(field -> weStart ? field.replace("millis", "micros") : field)
                    .toArray(String[]::new));
            long unit = weStart ? 1000 : 1;
            // The streamer merges inserts of one key.
            for (int id : List.of(operation.equals("UPSERT") ? 0 : 10 + (int) turn, (int) turn + 1)) {
                lake.send(
                        "t",
                        row,
                        id,
                        turn,
                        "p" + id % 2,
                        1709294400123L * unit,
                        new GenericData.EnumSymbol(row.getField("kind").schema(), "B"),
                        SEVENTH,
                        List.of(unit));
                expected.put(
                        id, id + "|" + turn + "|2024-03-01 12:00:00.123|B|" + SEVENTH + "|[1970-01-01 00:00:00.001]");
            }
            take(turn % 2 == 0 == weStart, avroFlags(type, operation));
            assertThat(lake.hudi("t", "id, ts, at, kind, u, times"))
                    .as("turn " + turn)
                    .containsExactlyInAnyOrderElementsOf(expected.values());
        }
    }

    @Test
    void decimalsAreTakenOverAndAMillisecondColumnRefusesFinerTimes() {
        configure();
        String decimal = "m {'type':'bytes','logicalType':'decimal','precision':20,'scale':2}";
        Schema millis = Records.schema(FIELDS[0], FIELDS[1], FIELDS[2], FIELDS[3], decimal);
        Schema micros = Records.parse(millis.toString().replace("millis", "micros"));
        String[] flags = avroFlags("COPY_ON_WRITE", "UPSERT");
        lake.send("t", millis, 1, 1L, "p", 1L, ByteBuffer.wrap(new byte[] {125}));
        take(false, flags);
        lake.send("t", micros, 2, 1L, "p", 2000L, ByteBuffer.wrap(new byte[] {-1}))
                .send("t", micros, 3, 1L, "p", 3001L, ByteBuffer.wrap(new byte[] {0}));
        take(true, ArrayUtils.add(flags, "--commit-on-errors"));
        assertThat(lake.hudi("t", "id, unix_micros(at), m")).containsExactlyInAnyOrder("1|1000|1.25", "2|2000|-0.01");
        assertThat(lake.letters("t", "error")).singleElement().asString().contains("field at", "keeps milliseconds");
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

    private static String[] avroFlags(String type, String operation) {
        return new String[] {
            "--table-type",
            type,
            "--op",
            operation,
            "--source-class",
            U + "sources.AvroKafkaSource",
            "--schemaprovider-class",
            U + "schema.SchemaRegistryProvider"
        };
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
