package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

/** Follows the runbook's remedies that no test of the feature itself follows. Each must leave the table right. */
class RunbookIT {
    private final Lake lake = new Lake();

    @Test
    void aStoppedTableGoesOnOnceItsRemedyIsApplied() {
        Schema number = Records.schema("id int", "v int");
        lake.table("share", "ingest.error.policy=NOOP", "ingest.error.max.bad.share=10%")
                .events("share", 0, 2)
                .sendText("share", "junk");
        lake.table("many", "ingest.partition.by=day", "ingest.partition.max.new=2")
                .events("many", 0, 3);
        lake.table("match", "ingest.schema.evolution=MATCH").send("match", number, 1, 1);
        lake.table("narrow").send("narrow", number, 1, 1);
        lake.table("hudi", "ingest.format=hudi", "ingest.key=id").events("hudi", 0, 2);
        lake.run().fails("records are bad, a share of", "the batch would create");
        lake.send("match", Records.schema("id int", "v int", "w int"), 2, 2, 2);
        lake.send("narrow", Records.schema("id int", "v long"), 2, 1L << 40);
        lake.table("hudi", "ingest.table.type=MERGE_ON_READ").events("hudi", 2, 3);
        lake.run().fails("MATCH refuses", "does not fit the column's type", "in the existing table");

        lake.table("share", "ingest.error.policy=NOOP", "ingest.error.max.bad.share=50%");
        lake.table("many", "ingest.partition.by=day", "ingest.partition.max.new=3");
        lake.table("match");
        lake.table("narrow", "ingest.transformer.sql=SELECT id, CAST(v AS BIGINT) AS v_wide FROM <SRC>");
        lake.table("hudi", "ingest.format=hudi").run().succeeds();
        Events.assertRows(lake.select("share", Events.COLUMNS), 0, 2);
        Events.assertRows(lake.select("many", Events.COLUMNS), 0, 3);
        assertThat(lake.select("match", "id, w")).containsExactlyInAnyOrder("1|null", "2|2");
        assertThat(lake.select("narrow", "id, coalesce(v_wide, v)"))
                .containsExactlyInAnyOrder("1|1", "2|" + (1L << 40));
        Events.assertRows(lake.hudi("hudi", Events.COLUMNS), 0, 3);
    }

    @Test
    void aColumnThatCannotWidenInPlaceIsRewrittenAsTheMessageSays() {
        String decimal = "v {'type':'bytes','logicalType':'decimal','precision':%d,'scale':%d}";
        ByteBuffer digits = ByteBuffer.wrap(BigInteger.valueOf(12345).toByteArray());
        lake.table("i", "ingest.format=iceberg")
                .send("i", Records.schema("id int", decimal.formatted(10, 2)), 1, digits.duplicate());
        lake.table("p").send("p", Records.schema("id int", "v int"), 1, 1);
        lake.run().succeeds();
        lake.send("i", Records.schema("id int", decimal.formatted(12, 4)), 2, digits.duplicate());
        lake.send("p", Records.schema("id int", "v long"), 2, 1L << 40);
        lake.run().fails("the type decimal(12,4) in ingest.columns.type", "the type bigint in ingest.columns.type");

        lake.table("i", "ingest.format=iceberg", "ingest.columns.type=v:decimal(12,4)");
        lake.run("alter", "--tables", lake.name("p")).exits(0, "changed the column v int to v bigint");
        lake.run().succeeds();
        assertThat(IcebergTables.HIVE.rows(lake, "i", "id, v")).containsExactlyInAnyOrder("1|123.4500", "2|1.2345");
        assertThat(lake.select("p", "id, v")).containsExactlyInAnyOrder("1|1", "2|" + (1L << 40));
    }

    @Test
    void theAdviceForABadRecordNeverSetsAWholeTopicAside() {
        lake.table("t").sendText("t", "{'id':1}", "{'id':2}").id("t", Events.SCHEMA);
        String[] advice = Pattern.compile("ingest\\.error\\.[a-z.]+=[\\w%]+")
                .matcher(lake.run().fails("bad record").out())
                .results()
                .map(MatchResult::group)
                .toArray(String[]::new);
        assertThat(advice).contains("ingest.error.policy=NOOP");
        lake.table("t", advice).run().fails("2 of the batch's 2");
        assertThat(lake.letters("t", "error")).isEmpty();
    }

    @Test
    void aContinuousJobWaitsForATopicAndItsSubject() {
        lake.existingTopic("t").table("t");
        try (Running job = lake.start("--continuous")) {
            job.awaitLog("has no topic");
            Stack.BROKER.create(lake.topic("t"), 1);
            job.awaitLog("has no subject");
            lake.events("t", 0, 2);
            job.awaitLog("committed 2 rows");
        }
        Events.assertRows(lake.select("t", Events.COLUMNS), 0, 2);
    }

    /** The remedy for a table whose rows cannot be traced. */
    @Test
    void anAppendTableIsRewoundByDeletingFilesFirst() throws IOException {
        lake.table("t").events("t", 0, 6).run("--source-limit", "3").succeeds();
        Files.delete(lake.path("t").resolve("ingest_" + lake.topic("t") + "_0_3_5.parquet"));
        lake.run("--checkpoint", lake.topic("t") + ",0:3").succeeds();
        Events.assertRows(lake.select("t", Events.COLUMNS), 0, 6);
    }
}
