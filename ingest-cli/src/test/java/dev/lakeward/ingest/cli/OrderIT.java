package dev.lakeward.ingest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** A key's versions have one order, whatever partitions, batches, transformers and rewinds they pass through. */
class OrderIT {
    private final Lake lake = new Lake().common("ingest.format=" + Lake.CDC_FORMAT);
    private final KeyedTopic topic = new KeyedTopic(lake, "t", 2);

    @Test
    void betweenPartitionsTheLaterKafkaTimeWinsEvenIfItsRecordCameFirst() {
        lake.common("ingest.key=id").table("t").table("hudi", topic.setting(), "ingest.format=hudi");
        topic.at(0, 10).row(9, "x").row(1, "old").row(2, "old");
        topic.at(1, 20).row(1, "new").tombstone(2).row(3, "new").tombstone(4).load();
        topic.at(0, 13).row(3, "late").row(4, "late").tombstone(1).load();

        assertThat(lake.read("t", "id, v")).containsExactlyInAnyOrder("9|x", "1|new", "3|new");
        assertThat(lake.read("hudi", "id, v")).containsExactlyInAnyOrder("9|x", "1|new", "3|new");
        lake.run("audit").exits(0, "ok");
    }

    @Test
    void aRecordWithNoKeyIsBadAlsoWhereTheColumnTakesNull() {
        Stack.sql("CREATE DATABASE " + lake.db);
        IcebergTables.HIVE.sql(lake, "CREATE TABLE <db>.made (id bigint, v string) USING iceberg");
        lake.common("ingest.source=json", "ingest.key=id")
                .table("made", "ingest.format=iceberg")
                .table("delta", "ingest.format=delta");
        for (String table : List.of("made", "delta")) {
            lake.sendText(table, "{'id':1,'v':'a'}", "{'v':'b'}");
            lake.run("--tables", lake.name(table)).fails("offset 1", "field id: it is null");
        }
    }

    @Test
    void auditRefusesTheOlderRowOfAnotherPartition() {
        lake.common("ingest.key=id", "ingest.format=iceberg").table("t");
        topic.at(0, 10).row(1, "old").at(1, 20).row(1, "new").load();
        Table table = IcebergTables.HIVE.table(lake, "t");
        table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
        IcebergTables.HIVE.sql(lake, "INSERT INTO <db>.t VALUES (1, 'old', NULL)");

        lake.run("audit").fails("v is 'old' and should be 'new'");
    }

    @Test
    void aTransformerThatShufflesKeepsTheOrder() {
        lake.common("ingest.key=id")
                .table("t", "ingest.transformer.sql=SELECT DISTINCT id, v FROM <SRC>")
                .table(
                        "joined",
                        topic.setting(),
                        "ingest.transformer.sql=WITH s AS (SELECT * FROM <SRC>) SELECT /*+ MERGE(r) */ s.id, v FROM s JOIN range(100) r ON r.id = length(v)")
                .table(
                        "grouped",
                        topic.setting(),
                        "ingest.transformer.sql=SELECT id, v, count(*) AS n FROM <SRC> GROUP BY id, v");
        IntStream.range(0, 20)
                .forEach(id ->
                        topic.at(1, 10).row(id, "first").row(id, "bb").at(0, 20).row(id, "c"));
        topic.send();

        lake.run().fails("grouped", "ingest.source.ordering.field");
        assertThat(lake.read("t", "v")).hasSize(20).containsOnly("c");
        assertThat(lake.read("joined", "v")).hasSize(20).containsOnly("c");
    }

    @Test
    void aRowThatFailsTheFilterOutranksAnOlderOneThatComesLater() {
        lake.table("t", "ingest.key=id", "ingest.source.ordering.field=rank", "ingest.filter=v <> 'closed'");
        topic.row(1, "open", 1)
                .row(1, "closed", 3)
                .row(2, "open", 1)
                .load()
                .row(1, "open", 2)
                .load();

        assertThat(lake.read("t", "id")).containsExactly("2");
        lake.run("audit").exits(0, "ok");
    }

    @Test
    void aTombstoneIsBadWhereKafkaKeysAreNotTheTablesKey() {
        Schema order = Records.schema("id int", "customer int");
        lake.table("t", "ingest.key=id");
        Stack.BROKER.send(Stream.of(keyed("7", lake.avro("t", order, 1, 7)), keyed("9", lake.avro("t", order, 7, 9))));
        lake.run().succeeds();
        Stack.BROKER.send(Stream.of(keyed("7", null)));

        lake.run().fails("offset 2", "ingest.tombstones=skip");
        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("1", "7");
    }

    @Test
    void anOlderChangeNeitherBringsARowBackNorReplacesIt() {
        lake.table("t", "ingest.source=debezium");
        topic.at(0, 0)
                .change('c', 1, "a", 1)
                .change('c', 2, "a", 2)
                .change('u', 2, "b", 3)
                .change('d', 2, null, 4);
        topic.change('c', 3, "a", 5).change('d', 3, null, 6).change('c', 3, "again", 7);
        topic.at(1, 20).change('d', 1, null, 9).load();
        topic.at(0, 30)
                .change('u', 1, "late", 8)
                .change('u', 2, "b", 3)
                .change('c', 3, "a", 5)
                .change('d', 3, null, 6)
                .load();

        assertThat(lake.read("t", "id, v")).containsExactly("3|again");
        lake.run("audit").exits(0, "ok");
        lake.run("rewind", "--to", lake.topic("t") + ",0:0").succeeds();
        lake.run("--source-limit", "4").succeeds();
        assertThat(lake.read("t", "id, v")).containsExactly("3|again");
    }

    @Test
    void aTruncateAndALaterSnapshotBothHoldInOneBatch() {
        lake.table("t", "ingest.source=debezium", "ingest.debezium.snapshot.removes=true");
        topic.at(1, 0)
                .snapshot(1, "a", 10, false)
                .at(0, 1)
                .snapshot(2, "a", 10, true)
                .truncate(20);
        topic.at(1, 5)
                .change('c', 3, "deleted unseen", 30)
                .change('c', 4, "a", 40)
                .snapshot(4, "a", 50, false);
        topic.at(0, 10).snapshot(5, "a", 50, true);
        topic.at(1, 20).change('c', 6, "of an open transaction", 45).load();

        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("4", "5", "6");
        lake.run("audit").exits(0, "ok");
        lake.run("rewind", "--to", lake.topic("t") + ",0:0").succeeds();
        lake.run().succeeds();
        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("4", "5", "6");
    }

    @Test
    void aLargeValueFollowsItsRowToANewKeyOrTheTableStops() {
        lake.table("t", "ingest.source=debezium");
        topic.change('c', 1, "large", 1).load();
        topic.change('d', 1, null, 2)
                .at(1, 10)
                .change('c', 2, KeyedTopic.TOAST, 2)
                .change('d', 2, null, 3);
        topic.at(0, 20).change('c', 3, KeyedTopic.TOAST, 3).load();
        assertThat(lake.read("t", "id, v")).containsExactly("3|large");

        topic.change('u', 4, KeyedTopic.TOAST, 4).send();
        lake.run().fails("ingest.debezium.unavailable=null");
        lake.common("ingest.debezium.unavailable=null").run().succeeds();
        assertThat(lake.read("t", "id, v")).containsExactlyInAnyOrder("3|large", "4|null");
    }

    private ProducerRecord<byte[], byte[]> keyed(String key, byte[] value) {
        return new ProducerRecord<>(lake.topic("t"), 0, key.getBytes(UTF_8), value);
    }
}
