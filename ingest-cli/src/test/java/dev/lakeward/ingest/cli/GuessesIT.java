package dev.lakeward.ingest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Nothing is appended, or taken for a change, by a guess; and what no event can tell stays visible. */
class GuessesIT {
    private static final String SOURCE =
            "'source':{'connector':'%s','name':'db','table':'t','file':'bin.1','pos':%d,'row':0,'ts_ms':5,'snapshot':'%s'}";

    private final Lake lake =
            new Lake().common("ingest.source=debezium", "ingest.format=" + Lake.CDC_FORMAT, "ingest.raw.types=true");

    @Test
    void aTableThatOnlyAppendsNeedsToBeToldSo() {
        lake.table("t", "ingest.format=parquet").sendText("t", event("mysql", "c", 1, "false"));
        lake.run().fails("ingest.op=insert");

        lake.common("ingest.op=insert").run().succeeds();
    }

    @Test
    void eventsThatCouldBeMisreadStopTheirTable() {
        lake.common("ingest.key=id")
                .table("maxwell")
                .table("scylla")
                .table("untyped", "ingest.raw.types=")
                .table("messages");
        lake.sendText("maxwell", "{'database':'d','table':'t','type':'delete','id':1,'data':{'id':1}}");
        lake.sendText("scylla", event("scylla", "u", 1, "false")).sendText("untyped", event("mysql", "c", 1, "false"));
        lake.sendText(
                "messages",
                event("mysql", "c", 1, "false"),
                "{'op':'m'," + SOURCE.formatted("TiCDC", 2, "false") + "}",
                "{'ddl':'x'," + SOURCE.formatted("TiCDC", 3, "false") + "}");

        assertThat(lake.run()
                        .fails(
                                "ingest.debezium.flattened=true",
                                "ingest.debezium.connectors=scylla",
                                "ingest.raw.types=true")
                        .out())
                .containsPattern("messages +1 +1 +2 .* ok");
    }

    @Test
    void aLogWithNoKeysStopsWhereItCannotTellRepeats() {
        lake.common("ingest.op=insert").partitions("spread", 2).table("spread").table("twice");
        lake.sendText("spread", event("mysql", "c", 1, "false"))
                .sendText("twice", event("mysql", "r", 1, "true"), event("mysql", "r", 1, "last"))
                .run()
                .succeeds();
        lake.sendBytes(
                        "spread",
                        1,
                        event("mysql", "c", 1, "false").replace('\'', '"').getBytes(UTF_8))
                .sendText("twice", event("mysql", "r", 1, "true"));

        lake.run().fails("several Kafka partitions", "a second snapshot", "ingest.debezium.repeats=keep");
        lake.common("ingest.debezium.repeats=keep").run().succeeds();
    }

    @Test
    void aTableOfThePatternStaysWhenAnotherIsListedForItsTopic() {
        new SourceTopic(lake, "orders", "id int32").create(1);
        lake.common("ingest.topic.pattern=(?<db>" + lake.db + ")\\.(?<table>orders)")
                .run()
                .succeeds();
        lake.table("history", "ingest.topic=" + lake.topic("orders"), "ingest.op=insert");

        assertThat(lake.run().succeeds().out()).contains(lake.name("orders"), lake.name("history"));
    }

    @Test
    void aColumnThatCameBeforeAnotherWentIsNoRename() {
        SourceTopic source = new SourceTopic(lake.common("ingest.raw.types=").table("t"), "t", "id int32", "bin string")
                .create(1, "a");
        source.alter("id int32", "bin string", "checker string").create(2, "b", "c");
        source.alter("id int32", "checker string").create(3, "d");
        lake.run().succeeds();
        lake.run("status", "--strict").succeeds();
    }

    @Test
    void aDoubtStaysWithItsTableUntilItIsCleared() {
        SourceTopic source = new SourceTopic(
                        lake.common("ingest.raw.types=").table("t"), "t", "id int32", "name string")
                .create(1, "a");
        lake.run().succeeds();
        source.alter("id int32", "name string", "note string").create(2, "b", "c");
        lake.run().succeeds();
        lake.run("status", "--strict").succeeds();

        source.alter(
                        "id int32",
                        "full_name string",
                        "note string",
                        "at int64 'name':'io.debezium.time.MicroTimestamp','default':0")
                .create(3, "b", "c", 7);
        lake.run().succeeds();
        lake.run("status", "--strict")
                .fails("lost name and gained at, full_name", "added at with a default that may be computed");
        lake.run("trust").exits(0, "cleared 2 doubts");
        lake.run("status", "--strict").succeeds();
    }

    private static String event(String connector, String operation, int position, String snapshot) {
        return "{'before':null,'after':{'id':1},'op':'" + operation + "',"
                + SOURCE.formatted(connector, position, snapshot) + "}";
    }
}
