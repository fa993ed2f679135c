package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.DuckDb;
import dev.lakeward.testkit.Records;
import dev.lakeward.testkit.Unchecked;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Old rows go, and the audit still proves the rest. */
class RetentionIT {
    private static final Schema EVENT =
            Records.schema("id int", "at {\"type\":\"long\",\"logicalType\":\"timestamp-millis\"}?");

    private final Lake lake = new Lake().common("ingest.retention.time=at").partitions("events", 1);

    @Test
    void eachFormatLosesItsOldRowsAndNoOthers() {
        List<String> tables = List.of("parquet", "orc", "iceberg", "delta", "keyed");
        String topic = "ingest.topic=" + lake.topic("events");
        lake.table("parquet", topic, "ingest.partition.by=day:date(at)")
                .table("orc", topic, "ingest.format=orc")
                .table("iceberg", topic, "ingest.format=iceberg")
                .table("delta", topic, "ingest.format=delta")
                .table("keyed", topic, "ingest.format=delta", "ingest.key=id");
        send(1, 50).send(2, 40).lake.run().succeeds();
        // A file whose rows are all old goes unread, so it may as well be unreadable.
        Stream.of("iceberg", "delta")
                .flatMap(table -> DuckDb.files(lake.path(table)).stream())
                .filter(file -> file.toString().endsWith(".parquet"))
                .forEach(file -> Unchecked.run(() -> Files.write(file, new byte[(int) Files.size(file)])));
        send(3, 31).send(4, 29).lake.send("events", EVENT, 5, null);

        assertThat(lake.common("ingest.retention=30d").run().succeeds().log()).doesNotContain("maintenance failed");

        tables.forEach(table -> assertThat(lake.read(table, "id")).as(table).containsExactlyInAnyOrder("4", "5"));
        assertThat(Stack.sql("SHOW PARTITIONS " + lake.name("parquet"))).hasSize(2);
        Outcome audit = lake.run("audit", "--json").succeeds();
        assertThat(Json.read(audit.out(), JsonNode.class).findValuesAsText("proved"))
                .as(audit.out())
                .containsOnly("2");
        IcebergTables.HIVE.sql(lake, "DELETE FROM <db>.iceberg WHERE id = 4");
        lake.run("audit", "--tables", lake.name("iceberg")).fails("missing at " + lake.topic("events") + ",0:3");
    }

    @Test
    @Tag("slow")
    void rowsThatWentByTheTimeOfTheirIngestionAreNotReportedAsMissing() {
        lake.table(
                "events",
                "ingest.format=iceberg",
                "ingest.columns.set=seen:current_timestamp()",
                "ingest.retention.time=seen",
                "ingest.retention=3s");
        send(1, 0);
        try (Running job = lake.start("--continuous")) {
            job.awaitLog("as ingest.retention says");
            job.stop().succeeds();
        }

        lake.run("audit").exits(0, "retention goes by a time that is computed from the clock");
    }

    @Test
    void aSettingThatCouldRemoveTheWrongRowsIsRefused() {
        send(1, 1).lake.table("events", "ingest.retention=30").run().fails("with its unit");
        lake.table("events", "ingest.retention=30d", "ingest.retention.time=id")
                .run("check")
                .fails("int and tells no time");
        lake.table("events", "ingest.retention=30d", "ingest.format=hudi").run().fails("not built for Hudi");
    }

    private RetentionIT send(int id, int daysAgo) {
        lake.send(
                "events",
                EVENT,
                id,
                Instant.now().minus(Duration.ofDays(daysAgo)).toEpochMilli());
        return this;
    }
}
