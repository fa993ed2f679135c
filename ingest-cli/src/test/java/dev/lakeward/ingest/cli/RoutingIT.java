package dev.lakeward.ingest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeward.testkit.Records;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingIT {
    private final Lake lake = new Lake().common("ingest.format=iceberg", "ingest.source=json");

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "parquet", "orc", "hudi"})
    void eachValueHasATableWithOnlyItsOwnRecordsAndColumns(String format) {
        lake.table("t", "ingest.format=" + format, "ingest.op=insert", "ingest.route.by=type")
                .sendText(
                        "t",
                        "{'type':'Page-View','id':1,'url':'/a'}",
                        "{'id':2,'type':'buy','price':5}",
                        "{'id':3}",
                        "{'type':'page view','id':4}")
                .run()
                .succeeds();
        lake.sendText("t", "{'type':'buy','id':5,'price':6}").run().succeeds();

        assertThat(lake.read("t_page_view", "id, url")).containsExactlyInAnyOrder("1|/a", "4|null");
        assertThat(lake.read("t_buy", "id, price")).containsExactlyInAnyOrder("2|5", "5|6");
        assertThat(lake.read("t", "id")).containsExactly("3");
        assertThatThrownBy(() -> lake.read("t_buy", "url")).isInstanceOf(AnalysisException.class);
        assertAuditPasses("t", "t_buy", "t_page_view");
    }

    @Test
    void everyCommandTakesARoutedTablesName() {
        String buys = lake.name("t_buy");
        lake.table(
                        "t",
                        "ingest.route.by=type",
                        "ingest.error.policy=NOOP",
                        "ingest.columns.type=id:int",
                        "ingest.kafka.columns=partition,offset")
                .sendText(
                        "t",
                        "{'type':'view','id':1}",
                        "{'type':'buy','id':2}",
                        "{'type':'buy','id':'x'}",
                        "{'type':'buy','id':4}");
        assertThat(lake.run("check").succeeds().out()).contains(buys, lake.name("t_view"));
        assertThat(lake.run("preview").succeeds().out()).contains(buys).containsOnlyOnce("|view|");
        assertThat(lake.folder.resolve("lake/_routes")).doesNotExist();
        lake.run().succeeds();

        assertThat(lake.run("status").succeeds().out()).contains(buys, lake.name("t_view"));
        assertThat(lake.run("preview", "--tables", buys).succeeds().out())
                .contains(" buy|")
                .doesNotContain("|view");
        assertThat(lake.run("history", "--tables", buys).succeeds().out()).contains(buys);
        assertThat(lake.letters("t_buy", "\"offset\"")).containsExactly("2");

        lake.write(lake.db + "_t_buy_config.properties", "ingest.columns.type=id:string");
        lake.run("replay", "--tables", buys).succeeds();
        assertThat(lake.read("t_buy", "id")).containsExactlyInAnyOrder("2", "x", "4");

        lake.run("rewind", "--tables", buys, "--to", lake.topic("t") + ",0:2").succeeds();
        assertThat(lake.read("t_buy", "id")).containsExactly("2");
        lake.run().succeeds();
        assertThat(lake.read("t_buy", "id")).containsExactlyInAnyOrder("2", "x", "4");
        assertThat(lake.read("t_view", "id")).containsExactly("1");
        assertAuditPasses("t", "t_buy", "t_view");
    }

    @Test
    void aRunningJobGivesANewValueItsTableAndAQuietTableCostsNoCommits() {
        lake.table("t", "ingest.route.by=type").sendText("t", "{'type':'a','id':1}");
        try (Running job = lake.start("--continuous")) {
            job.awaitThat(() -> hasRows("t_a", 1));
            for (int rows = 1; rows <= 3; rows++) {
                int expected = rows;
                lake.sendText("t", "{'type':'b','id':" + rows + "}");
                job.awaitThat(() -> hasRows("t_b", expected));
            }
            assertThat(lake.read("t_a", "id")).containsExactly("1");
            assertThat(IcebergTables.HIVE.rows(lake, "t_a.snapshots", "count(*) < 3"))
                    .containsExactly("true");
            job.stop().succeeds();
        }
    }

    @Test
    void aValueIsNeverAPathOrAnotherTablesName() {
        lake.table("t_other").sendText("t_other", "{'id':0}");
        lake.table("t", "ingest.route.by=type", "ingest.route.max.tables=2")
                .sendText(
                        "t",
                        "{'type':'other','id':1}",
                        "{'type':'../x;`','id':2}",
                        "{'type':'" + "y".repeat(200) + "','id':3}",
                        "{'type':7,'id':4}",
                        "{'type':'third','id':5}",
                        "{'type':'','id':6}")
                .run()
                .exits(0, "ingest.route.max.tables=2 is reached");

        assertThat(lake.path("t").getParent().toFile().list())
                .containsExactlyInAnyOrder("t", "t_other", "t____x__", "t_7");
        assertThat(lake.read("t_other", "id")).containsExactly("0");
        assertThat(lake.read("t____x__", "id")).containsExactly("2");
        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("1", "3", "5", "6");

        lake.table("t", "ingest.route.by=type")
                .sendText("t", "{'type':'third','id':7}")
                .run()
                .succeeds();
        assertThat(lake.read("t_third", "id")).containsExactly("7");
        assertAuditPasses("t", "t_third");
    }

    @Test
    void aHeaderOrSqlGivesTheValue() {
        lake.table("h", "ingest.route.by=header:kind", "ingest.route.table=kind_{value}")
                .table("s", "ingest.route.by=IF(order.total > 100, 'large', 'small')")
                .sendText("s", "{'id':1,'order':{'total':500}}", "{'id':2,'order':{'total':0.5}}");
        Stack.BROKER.send(Stream.of(new ProducerRecord<>(
                lake.topic("h"),
                0,
                (byte[]) null,
                "{\"id\":1,\"kind\":\"b\"}".getBytes(UTF_8),
                List.of(new RecordHeader("kind", "a".getBytes(UTF_8))))));
        lake.run().succeeds();

        assertThat(lake.read("kind_a", "id")).containsExactly("1");
        assertThat(lake.read("s_large", "id")).containsExactly("1");
        assertThat(lake.read("s_small", "id")).containsExactly("2");
    }

    @Test
    void eachAvroOrProtobufTypeHasItsTable() {
        Schema view =
                Records.parse(Records.schema("id int", "url string").toString().replace("Row", "View"));
        Schema buy = Records.parse(
                Records.schema("id long", "price double").toString().replace("Row", "Buy"));
        Schema union = Schema.createUnion(view, buy);
        lake.table("a", "ingest.source=avro", "ingest.route.by=_event_type")
                .send("a", view, 1, "/a")
                .send("a", buy, 2L, 0.5);
        lake.table("u", "ingest.source=avro", "ingest.route.by=_event_type")
                .sendBytes(
                        "u",
                        0,
                        Records.framed(lake.id("u", union), Records.bare(union, Records.record(view, 1, "/a"))),
                        Records.framed(lake.id("u", union), Records.bare(union, Records.record(buy, 2L, 0.5))));
        int proto = Stack.REGISTRY.register(
                lake.topic("p") + "-value",
                "PROTOBUF",
                "syntax = \"proto3\"; message View { int32 id = 1; } message Buy { bool paid = 1; }");
        lake.table("p", "ingest.source=protobuf", "ingest.route.by=_event_type")
                .sendBytes("p", 0, Records.framed(proto, new byte[] {0, 8, 7}), Records.framed(proto, new byte[] {
                    2, 2, 8, 1
                }));
        lake.run().succeeds();

        for (String topic : List.of("a", "u")) {
            assertThat(lake.read(topic + "_view", "*")).containsExactly("1|/a");
            assertThat(lake.read(topic + "_buy", "*")).containsExactly("2|0.5");
        }
        assertThat(lake.read("p_view", "*")).containsExactly("7");
        assertThat(lake.read("p_buy", "*")).containsExactly("true");
    }

    @Test
    void aDatabasesRowMovesToTheTableOfItsNewValue() {
        lake.table("t", "ingest.source=debezium", "ingest.route.by=region");
        Changes changes = new Changes(lake, "t", "id int", "region string?");
        changes.create(1, "eu").create(2, "eu").create(3, "us").create(4, null).load();
        changes.update(1, "us").delete(3, "").update(4, "asia").load();

        assertThat(lake.read("t_eu", "id")).containsExactly("2");
        assertThat(lake.read("t_us", "id")).containsExactly("1");
        assertThat(lake.read("t_asia", "id")).containsExactly("4");
        assertThat(lake.read("t", "id")).isEmpty();
        assertAuditPasses("t", "t_eu", "t_us", "t_asia");

        changes.truncate().create(5, "eu").load();
        assertThat(lake.read("t_eu", "id")).containsExactly("5");
        assertThat(lake.read("t_us", "id")).isEmpty();
    }

    @Test
    void aSecondValueOfOneNameIsBadInATableWithAKey() {
        lake.table("t", "ingest.route.by=type", "ingest.op=dedup", "ingest.key=id")
                .sendText("t", "{'type':'a-b','id':1}", "{'type':'a-b','id':1}", "{'type':'c','id':1}")
                .run()
                .succeeds();
        lake.sendText("t", "{'type':'A B','id':1}")
                .run()
                .fails(lake.name("t_a_b"), "offset 3", "names the same table as");

        assertThat(lake.read("t_a_b", "id, type")).containsExactly("1|a-b");
        assertThat(lake.read("t_c", "id")).containsExactly("1");
    }

    @Test
    void aStoppedTableHoldsUpNoOtherAndCatchesUpAlone() {
        lake.table("t", "ingest.route.by=type").sendText("t", "{'type':'a','id':1}", "{'type':'b','id':2}");
        lake.write(lake.db + "_t_a_config.properties", "ingest.topic=other");
        lake.run().fails(lake.name("t_a"), "whose file decides this");
        assertThat(lake.read("t_b", "id")).containsExactly("2");

        lake.write(lake.db + "_t_a_config.properties", "ingest.columns.set=twice:id * 2");
        lake.sendText("t", "{'type':'a','id':3}").run().succeeds();
        assertThat(lake.read("t_a", "id, twice")).containsExactlyInAnyOrder("1|2", "3|6");
        assertThat(lake.read("t_b", "id")).containsExactly("2");
    }

    @Test
    void tablesStopWhereRecordsWouldBeSharedOutInAnotherWay() throws IOException {
        lake.table("t", "ingest.route.by=type")
                .sendText("t", "{'type':'a','id':1}", "{'id':2}")
                .run()
                .succeeds();
        lake.sendText("t", "{'type':'a','id':3}");

        lake.table("t", "ingest.route.by=id").run().fails("ingest.route.by=type", "restore those settings");
        lake.table("t").run().fails("has only its share");
        FileUtils.deleteDirectory(lake.folder.resolve("lake/_routes").toFile());
        lake.table("t", "ingest.route.by=type").run().fails("restore that folder");

        assertThat(lake.read("t_a", "id")).containsExactly("1");
        assertThat(lake.read("t", "id")).containsExactly("2");
    }

    @Test
    void waitAlsoAwaitsTheTablesThatAreMadeMeanwhile() {
        lake.table("t", "ingest.route.by=type", "ingest.partition.done.delay=0s")
                .sendText("t", "{'type':'a','id':1}");
        lake.write(lake.db + "_t_a_config.properties", "ingest.filter=unknown = 1");
        String now = Instant.now().plusMillis(1).toString();
        Running wait = lake.start("wait", "--tables", lake.name("t"), "--until", now, "--timeout", "15s");
        lake.run().fails(lake.name("t_a"));

        wait.finish().fails(lake.name("t_a") + " is complete through only");
    }

    @Test
    void unreadableRecordsCountAsAShareOfTheWholeTopic() {
        lake.table("t", "ingest.route.by=type", "ingest.error.policy=NOOP", "ingest.error.max.bad.share=30%")
                .sendText("t", "junk", "{'type':'a'}", "{'type':'a'}", "{'type':'a'}")
                .run()
                .succeeds();
        assertThat(lake.letters("t", "\"offset\"")).containsExactly("0");

        lake.sendText("t", "junk", "junk", "{'type':'a'}").run().fails("2 of the batch's 3 records are bad");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void twoTopicsNeverShareATableThatTheirValuesName(boolean areInTwoJobs) {
        lake.common("ingest.route.by=type", "ingest.route.table=kind_{value}");
        for (String table : List.of("a", "b")) {
            lake.table(table).sendText(table, "{'type':'x','id':'" + table + "'}", "{'id':'none'}");
            if (areInTwoJobs) {
                lake.run().succeeds();
                lake.drop(table);
            }
        }
        lake.table("a").table("b").run().succeeds();
        lake.run().succeeds();

        assertThat(Stream.of("a", "b", "kind_x").flatMap(table -> lake.read(table, "id").stream()))
                .containsExactlyInAnyOrder("a", "b", "none", "none");
    }

    @Test
    void timeGoesOnForAQuietTableWhenAHeaderGivesTheValue() {
        Schema row = Records.schema("at string");
        lake.table(
                "t",
                "ingest.source=avro",
                "ingest.route.by=header:kind",
                "ingest.partition.done.time=at",
                "ingest.partition.done.delay=0s");
        Stack.BROKER.send(Stream.of(new ProducerRecord<>(
                lake.topic("t"),
                0,
                (byte[]) null,
                lake.avro("t", row, "2024-03-01T12:00:00Z"),
                List.of(new RecordHeader("kind", "a".getBytes(UTF_8))))));
        lake.run().succeeds();

        lake.run("wait", "--until", "2024-03-01T11:00:00Z", "--timeout", "1s").succeeds();
    }

    @Test
    void aRoutedTablesFileIsRefusedWhereItWouldLeakOrLoseRecords() {
        lake.table("t", "ingest.source=debezium", "ingest.route.by=region");
        new Changes(lake, "t", "id int", "region string", "card string")
                .create(1, "eu", "secret")
                .send();
        String file = lake.db + "_t_eu_config.properties";

        lake.write(file, "ingest.columns.drop=card");
        lake.run("check").fails("other tables may set its records aside");
        lake.write(file, "ingest.op=insert");
        lake.run("check").fails("would lack its deletes");
    }

    private boolean hasRows(String table, int count) {
        return IcebergTables.HIVE.session(lake).catalog().tableExists(lake.name(table))
                && lake.read(table, "id").size() == count;
    }

    private void assertAuditPasses(String... tables) {
        String report = lake.run("audit").succeeds().out();
        for (String table : tables) {
            assertThat(report).containsPattern(lake.name(table) + " .* ok");
        }
    }
}
