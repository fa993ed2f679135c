package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

/** Routed tables that have keys. */
class RoutedKeysIT {
    private final Lake lake = new Lake().common("ingest.format=iceberg", "ingest.source=json");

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
}
