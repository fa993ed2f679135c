package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import dev.lakeward.testkit.Unchecked;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Routed tables that have keys. */
class RoutedKeysIT {
    private final Lake lake = new Lake().common("ingest.format=" + Lake.CDC_FORMAT, "ingest.source=json");

    @Test
    void aDeleteInOneSourceTableLeavesTheSameKeyOfAnother() {
        lake.table("t", "ingest.source=debezium", "ingest.route.by=source.table");
        SourceTopic topic = new SourceTopic(lake, "t", "id int32");
        topic.from("customers").create(1).from("orders").create(1).create(2).delete(1);
        lake.run().succeeds();

        assertThat(lake.read("t_customers", "id")).containsExactly("1");
        assertThat(lake.read("t_orders", "id")).containsExactly("2");
    }

    @Test
    void aReplayLeavesNoRowInTheHomeTableThatLaterChangesWouldMiss() {
        Schema row = Records.schema("id int", "type string");
        int laterId = 900_001;
        lake.table("t", "ingest.source=avro", "ingest.key=id", "ingest.route.by=type", "ingest.error.policy=NOOP")
                .send("t", row, 1, "old")
                .run()
                .succeeds();
        lake.sendBytes(
                        "t",
                        0,
                        Records.framed(laterId, Records.record(row, 2, "old")),
                        Records.framed(laterId, Records.record(row, 3, "new")))
                .send("t", row, 4, "")
                .run()
                .succeeds();
        Stack.REGISTRY.put(laterId, lake.db + "-later", "AVRO", row.toString());
        lake.run("replay").succeeds();

        assertThat(lake.read("t_old", "id")).containsExactlyInAnyOrder("1", "2");
        assertThat(lake.read("t", "id")).containsExactly("4");
        assertThat(lake.letters("t", "\"offset\"")).containsExactly("2");
    }

    @Test
    void aTombstoneWhoseDeleteIsGoneIsBadWhereNothingNamesItsSourceTable() {
        lake.table("t", "ingest.source=debezium", "ingest.route.by=source.table");
        SourceTopic topic = new SourceTopic(lake, "t", "id int32");
        topic.from("orders").create(1).create(2).deleteWithoutTombstone(1);
        lake.run().succeeds();
        topic.tombstone(1);
        lake.run().succeeds();

        topic.tombstone(2);
        lake.run().fails(lake.name("t_orders"), "offset 4", "tombstone", "key.enforce.uniqueness");
    }

    @Test
    void aTombstoneThatNamesItsSourceTableCountsNearTheStartOfTheLog() {
        lake.table("t", "ingest.source=debezium", "ingest.route.by=source.table");
        SourceTopic topic = new SourceTopic(lake, "t", "id int32").routedBy("__dbz__physicalTableIdentifier");
        topic.from("orders").create(1).create(2);
        lake.run().succeeds();
        Unchecked.run(() -> Stack.BROKER
                .admin()
                .deleteRecords(Map.of(new TopicPartition(lake.topic("t"), 0), RecordsToDelete.beforeOffset(1)))
                .all()
                .get());

        topic.tombstone(1);
        lake.run().succeeds();
        assertThat(lake.read("t_orders", "id")).containsExactly("2");
    }

    @Test
    void aNewTableKnowsTheDeletesThatCameBeforeItsValue() {
        KeyedTopic changes = new KeyedTopic(lake, "c", 2);
        KeyedTopic rows = new KeyedTopic(lake, "r", 2);
        lake.common("ingest.route.by=v")
                .table("c", "ingest.source=debezium")
                .table("r", "ingest.source=avro", "ingest.key=id");
        changes.at(0, 100).change('c', 9, "old", 1).change('d', 1, null, 20).send();
        rows.at(0, 100).row(9, "old").tombstone(1).load();

        changes.at(1, 10).change('c', 1, "late", 10).change('c', 2, "late", 11).send();
        rows.at(1, 10).row(1, "late").row(2, "late").load();

        assertThat(lake.read("c_late", "id")).containsExactly("2");
        assertThat(lake.read("r_late", "id")).containsExactly("2");
        lake.run("audit", "--tables", lake.name("c_late") + "," + lake.name("r_late"))
                .succeeds();
    }

    @Test
    void aRowThatMovesIsEndedInItsOldTableInEachMode() {
        KeyedTopic topic = new KeyedTopic(lake, "all", 1);
        lake.common("ingest.route.by=v", "ingest.source=debezium")
                .table("h", topic.setting(), "ingest.op=history")
                .table("s", topic.setting(), "ingest.deletes=soft")
                .table("u", topic.setting(), "ingest.format=hudi");
        topic.change('c', 1, "a", 1).change('c', 2, "a", 2).load();
        topic.change('u', 1, "b", 3).load();

        assertThat(lake.read("h_a", "id, _valid_to IS NULL")).containsExactlyInAnyOrder("1|false", "2|true");
        assertThat(lake.read("h_b", "id, _valid_to IS NULL")).containsExactly("1|true");
        assertThat(lake.read("s_a", "id, _deleted_at IS NULL")).containsExactlyInAnyOrder("1|false", "2|true");
        assertThat(lake.read("s_b", "id, _deleted_at IS NULL")).containsExactly("1|true");
        assertThat(lake.read("u_a", "id")).containsExactly("2");
        assertThat(lake.read("u_b", "id")).containsExactly("1");
    }
}
