package dev.lakeward.ingest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** What databases other than MySQL and PostgreSQL do in their own way. The events follow Debezium's source code. */
class OtherDatabasesIT {
    private final Lake lake = new Lake().common("ingest.source=debezium", "ingest.format=" + Lake.CDC_FORMAT);

    @Test
    void sqlServerLeavesOlderRowsNullInANullableColumn() {
        SourceTopic source = new SourceTopic(lake.table("t"), "t", "id int32")
                .withSource("commit_lsn", "00000027:00000001:0001")
                .create(1);
        lake.run().succeeds();
        source.alter("id int32", "tier int32 'default':5").create(2, 5);
        lake.run().succeeds();
        assertThat(lake.read("t", "id, tier")).containsExactlyInAnyOrder("1|null", "2|5");
    }

    @Test
    void oracleSpellsAnUnchangedBlobInBase64() {
        String unchanged = Base64.getEncoder().encodeToString("__debezium_unavailable_value".getBytes(UTF_8));
        new SourceTopic(lake.table("t"), "t", "id int32", "scan string", "n int32")
                .withSource("connector", "oracle")
                .create(1, "AAEC", 1)
                .update(1, unchanged, 2);
        lake.run().succeeds();
        assertThat(lake.read("t", "scan, n")).containsExactly("AAEC|2");
    }

    @Test
    void anOracleUpdateOfOnlyItsChangedColumnsIsADoubtThatAGaugeCounts() {
        new SourceTopic(lake.table("t"), "t", "id int32", "name string", "n int32")
                .withSource("connector", "oracle")
                .create(1, "a", 1)
                .change(new Object[] {1, null, 1}, new Object[] {1, null, 2});
        try (Running job = lake.start("--continuous")) {
            job.awaitThat(() -> lake.hasGauges("t") && lake.gauge("t", "doubts") == 1);
        }
        lake.run("status", "--strict").fails("supplemental logging");
    }

    @Test
    void aDefaultThatOneShardAddsIsADoubtForTheOthers() {
        SourceTopic east = new SourceTopic(lake, "east", "id int32").create(1);
        new SourceTopic(lake, "west", "id int32").create(1);
        lake.table("t", "ingest.topic=" + lake.topic("east") + "," + lake.topic("west"))
                .run()
                .succeeds();
        east.alter("id int32", "tier int32 'default':3").create(2, 3);
        lake.run().succeeds();
        lake.run("status", "--strict").fails("the default of tier from the first shard");
    }

    @Test
    void aFlattenedDocumentsOwnIdIsNotTakenForItsKey() {
        lake.table("t", "ingest.debezium.flattened=true", "ingest.raw.types=true");
        send("{'id':'a1'}", "{'_id':'a1','id':7}");
        send("{'id':'b2'}", "{'_id':'b2','id':7}");
        lake.run().fails("the row and its Kafka key have different values");
    }

    @Test
    void anUpdateWithNoDocumentStopsTheTableUnlessItsDeleteFollows() {
        lake.table("t");
        document("1", "c", "'{a:1}'", 1);
        document("2", "c", "'{a:2}'", 2);
        document("2", "u", "null", 3);
        document("2", "d", "null", 4);
        lake.run().succeeds();
        document("1", "u", "null", 5);
        lake.run().fails("capture.mode=change_streams_update_full");
        assertThat(lake.read("t", "id, document")).containsExactly("1|{a:1}");
    }

    @Test
    void aDocumentIsParsedIntoItsColumn() {
        lake.table("t", "ingest.columns.json=document");
        document("1", "c", "'{\\'a\\':1}'", 1);
        document("2", "c", "'{\\'a\\':2}'", 2);
        lake.run().succeeds();
        document("1", "u", "'{\\'a\\':3,\\'b\\':true}'", 3);
        document("2", "u", "null", 4);
        document("2", "d", "null", 5);
        lake.run().succeeds();
        assertThat(lake.read("t", "id, document.*")).containsExactly("1|3|true");
    }

    private void document(String id, String operation, String document, int order) {
        String schema =
                "{'type':'struct','fields':[{'field':'before','optional':true,'type':'string'},{'field':'after','optional':true,'type':'string'},{'field':'op','type':'string'},"
                        + "{'field':'source','type':'struct','fields':[{'field':'ts_ms','type':'int64'},{'field':'collection','type':'string'},{'field':'ord','type':'int32'}]}]}";
        send(
                "{'schema':{'type':'struct','fields':[{'field':'id','type':'string'}]},'payload':{'id':'" + id + "'}}",
                "{'schema':%s,'payload':{'after':%s,'op':'%s','source':{'ts_ms':1000,'collection':'c','ord':%d}}}"
                        .formatted(schema, document, operation, order));
    }

    private void send(String key, String value) {
        Stack.BROKER.send(Stream.of(new ProducerRecord<>(
                lake.topic("t"),
                key.replace('\'', '"').getBytes(UTF_8),
                value.replace('\'', '"').getBytes(UTF_8))));
    }
}
