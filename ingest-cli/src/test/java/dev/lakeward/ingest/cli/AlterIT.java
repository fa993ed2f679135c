package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code alter} gives an existing table what its settings say. */
class AlterIT {
    private static final Schema NARROW = amounts(10, 2);
    private static final Schema WIDE = amounts(12, 4);
    private static final List<String> FORMATS = List.of("iceberg", "delta");

    private final Lake lake = new Lake();

    @Test
    void aColumnThatStopsItsTableIsRewrittenAsTheMessageSays() {
        lake.table("iceberg", "ingest.format=iceberg", "ingest.key=id")
                .table("delta", "ingest.format=delta", "ingest.sync=false", "ingest.schema.evolution=IGNORE");
        FORMATS.forEach(table -> lake.send(table, NARROW, 1, unscaled(150)));
        lake.run().succeeds();
        FORMATS.forEach(table -> lake.send(table, WIDE, 2, unscaled(12345)));
        lake.run().fails("run alter, or give it the type decimal(12,4)");

        lake.run("alter", "--dry-run").exits(0, "would change the column amount decimal(10,2) to amount decimal(12,4)");
        FORMATS.forEach(table -> assertThat(lake.read(table, "id, amount")).containsExactly("1|1.50"));
        lake.run("alter").succeeds();
        lake.run().succeeds();

        FORMATS.forEach(
                table -> assertThat(lake.read(table, "id, amount")).containsExactlyInAnyOrder("1|1.5000", "2|1.2345"));
        lake.run("alter").exits(0, "fits its settings already");
    }

    @Test
    @Tag("slow")
    void aTypeThatTheUserChoosesMustHoldEveryStoredValue() {
        Schema number = Records.schema("id int", "code long");
        Schema text = Records.schema("id int", "code string");
        lake.table("t", "ingest.format=iceberg")
                .send("t", number, 1, 3_000_000_000L)
                .run()
                .succeeds();
        lake.table("t", "ingest.format=iceberg", "ingest.columns.type=code:int")
                .run("alter")
                .fails("Nothing was changed");

        lake.table("t", "ingest.format=iceberg")
                .send("t", text, 2, "x")
                .run()
                .fails("ingest.columns.type=code:string and run alter");
        lake.table("t", "ingest.format=iceberg", "ingest.columns.type=code:string")
                .run("alter")
                .succeeds();
        lake.run().succeeds();

        assertThat(lake.read("t", "id, code")).containsExactlyInAnyOrder("1|3000000000", "2|x");
    }

    @Test
    @Tag("slow")
    void partitionsOrderAndPropertiesChangeBesideARunningJob() {
        Schema row = Records.schema("id int", "kind string");
        lake.common("ingest.key=id", "ingest.reload.interval=1s")
                .table("iceberg", "ingest.format=iceberg")
                .table("delta", "ingest.format=delta", "ingest.sync=false");
        FORMATS.forEach(table -> lake.send(table, row, 1, "a").send(table, row, 2, "b"));
        try (Running job = lake.start("--continuous")) {
            job.awaitThat(() ->
                    FORMATS.stream().allMatch(table -> lake.hasGauges(table) && lake.gauge(table, "rows") == 2));
            lake.table(
                            "iceberg",
                            "ingest.format=iceberg",
                            "ingest.partition.by=kind, odd:id % 2",
                            "ingest.sort.by=kind desc",
                            "iceberg.table.comment=new")
                    .table(
                            "delta",
                            "ingest.format=delta",
                            "ingest.sync=false",
                            "ingest.partition.by=kind",
                            "delta.table.delta.checkpointInterval=7");
            job.awaitLog("run alter");

            lake.run("alter")
                    .exits(
                            0,
                            "the partitions to kind, odd",
                            "the sort order to kind desc",
                            "the property comment to new",
                            "delta.checkpointInterval to 7");
            FORMATS.forEach(table -> lake.send(table, row, 1, "c"));
            job.awaitThat(() ->
                    FORMATS.stream().allMatch(table -> lake.read(table, "kind").contains("c")));
            job.stop().succeeds();
        }
        assertThat(lake.read("iceberg", "id, kind, odd")).containsExactlyInAnyOrder("1|c|1", "2|b|0");
        assertThat(lake.read("delta", "id, kind")).containsExactlyInAnyOrder("1|c", "2|b");
        assertThat(lake.path("delta").resolve("kind=b")).isDirectory();
        assertThat(lake.path("iceberg").resolve("data/kind=b/odd=0")).isDirectory();
        lake.run("audit").succeeds();

        lake.table("iceberg", "ingest.format=iceberg", "ingest.partition.by=kind, odd:id % 2 + 10")
                .run("alter")
                .exits(0, "the values of odd");
        assertThat(lake.read("iceberg", "id, odd")).containsExactlyInAnyOrder("1|11", "2|10");
    }

    @Test
    @Tag("slow")
    void aPropertyThatForbidsUpsertsIsChangedAsTheMessageSays() {
        Schema row = Records.schema("id int", "kind string");
        lake.table("iceberg", "ingest.format=iceberg", "iceberg.table.format-version=1")
                .table("delta", "ingest.format=delta", "ingest.sync=false", "delta.table.delta.appendOnly=true");
        FORMATS.forEach(table -> lake.send(table, row, 1, "a"));
        lake.run().succeeds();
        lake.common("ingest.key=id")
                .run()
                .fails(
                        "iceberg.table.format-version=2, and run alter",
                        "delta.table.delta.appendOnly=false and run alter");

        lake.table("iceberg", "ingest.format=iceberg", "iceberg.table.format-version=2")
                .table("delta", "ingest.format=delta", "ingest.sync=false", "delta.table.delta.appendOnly=false");
        lake.run("alter").succeeds();

        FORMATS.forEach(table -> lake.send(table, row, 1, "b"));
        lake.run().succeeds();
        FORMATS.forEach(table -> assertThat(lake.read(table, "id, kind")).containsExactly("1|b"));
    }

    @Test
    @Tag("slow")
    void whatForbidsANewTypeIsChangedFirst() {
        lake.table("iceberg", "ingest.format=iceberg", "ingest.sort.by=amount,id")
                .table("delta", "ingest.format=delta", "ingest.sync=false", "delta.table.delta.appendOnly=true");
        FORMATS.forEach(table -> lake.send(table, NARROW, 1, unscaled(150)));
        lake.run().succeeds();
        lake.common("ingest.columns.type=amount:decimal(12,4)")
                .run("alter")
                .fails("in ingest.sort.by and run alter", "appendOnly=false and run alter");

        lake.table("iceberg", "ingest.format=iceberg", "ingest.sort.by=id")
                .table(
                        "delta",
                        "ingest.format=delta",
                        "ingest.sync=false",
                        "delta.table.delta.appendOnly=false",
                        "ingest.partition.by=id");
        lake.run("alter").succeeds();

        FORMATS.forEach(table -> lake.send(table, WIDE, 2, unscaled(12345)));
        lake.run().succeeds();
        FORMATS.forEach(
                table -> assertThat(lake.read(table, "id, amount")).containsExactlyInAnyOrder("1|1.5000", "2|1.2345"));
    }

    @Test
    @Tag("slow")
    void aNewPartitionMayReadAColumnByAnyNameThatABatchKnows() {
        lake.common("ingest.format=iceberg", "ingest.source=debezium", "ingest.columns.rename=v:value")
                .table("t");
        new KeyedTopic(lake, "t", 1).change('c', 1, "a", 1).load();

        lake.table("t", "ingest.partition.by=kind:concat(_cdc_op, v)")
                .run("alter")
                .succeeds();

        assertThat(lake.read("t", "id, value, kind")).containsExactly("1|a|ca");
    }

    @Test
    @Tag("slow")
    void aPropertyThatItCannotSetIsNotLeftToIt() {
        lake.common("ingest.format=delta", "ingest.sync=false")
                .table("t")
                .events("t", 0, 1)
                .run()
                .succeeds();

        lake.table("t", "delta.table.delta.enableRowTracking=true")
                .run()
                .fails("set it by ALTER TABLE in another engine");
    }

    private static Schema amounts(int precision, int scale) {
        return SchemaBuilder.record("Row")
                .fields()
                .requiredInt("id")
                .name("amount")
                .type(LogicalTypes.decimal(precision, scale).addToSchema(Schema.create(Schema.Type.BYTES)))
                .noDefault()
                .endRecord();
    }

    private static ByteBuffer unscaled(long value) {
        return ByteBuffer.wrap(BigInteger.valueOf(value).toByteArray());
    }
}
