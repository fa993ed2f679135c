package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonColumnsIT {
    private static final Schema EVENT = Records.schema("id int", "payload string?");

    private final Lake lake = new Lake().common("ingest.format=iceberg", "ingest.columns.json=payload");

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "parquet"})
    void theTextGetsItsColumnWithItsFirstValueAndWidens(String format) {
        lake.table("t", "ingest.format=" + format)
                .send("t", EVENT, 1, null)
                .run()
                .succeeds();
        lake.send("t", EVENT, 2, json("{'price':10}")).run().succeeds();
        lake.send("t", EVENT, 3, json("{'price':10.5,'tags':['a']}")).send("t", EVENT, 4, json("{'price':[1]}"));
        lake.table("t", "ingest.format=" + format, "ingest.schema.conflicts=rescue")
                .run()
                .succeeds();
        assertThat(lake.read("t", "id, payload.price, payload.tags[0], _rescued"))
                .containsExactlyInAnyOrder(
                        "1|null|null|null",
                        "2|10|null|null",
                        json("3|null|a|{'payload.price':10.5}"),
                        json("4|null|null|{'payload.price':[1]}"));

        lake.table("t", "ingest.format=" + format)
                .send("t", EVENT, 5, json("{'price':0.5}"))
                .run()
                .succeeds();
        assertThat(lake.read("t", "id, payload.price")).contains("2|10.0", "5|0.5");
    }

    @Test
    void recordsWithNoSchemaMayHaveTextOrAnObject() {
        lake.table("t", "ingest.source=json", "ingest.error.policy=NOOP", "ingest.filter=payload.n > 0")
                .sendText(
                        "t",
                        "{'id':1,'payload':'{\\'n\\':1}'}",
                        "{'id':2,'payload':{'n':2}}",
                        "{'id':3,'payload':'{broken'}",
                        "{'id':4,'payload':'{\\'n\\':0}'}")
                .run()
                .succeeds();

        assertThat(lake.read("t", "id, payload.n")).containsExactlyInAnyOrder("1|1", "2|2");
        assertThat(lake.letters("t", "\"offset\"")).containsExactly("2");
    }

    @Test
    void anOutboxHasATableForEachKindOfEventWithThatKindsColumns() {
        lake.table(
                "t",
                "ingest.source=debezium",
                "ingest.op=insert",
                "ingest.route.by=payload.kind",
                "ingest.columns.type=payload.total:decimal(9,2)");

        Changes outbox = new Changes(lake, "t", "id int", "payload string");
        outbox.create(1, json("{'kind':'Order','total':9.5}"))
                .create(2, json("{'kind':'Login','user':'u'}"))
                .load();

        assertThat(lake.read("t_order", "id, payload.*")).containsExactly("1|Order|9.50");
        assertThat(lake.read("t_login", "id, payload.*")).containsExactly("2|Login|u");
        lake.run("audit").succeeds();
    }

    @Test
    void aMirrorFollowsItsJsonAndStopsAtALargeValueThatIsLeftOut() {
        lake.table("t", "ingest.source=debezium");
        Changes changes = new Changes(lake, "t", "id int", "payload string");
        changes.create(1, json("{'a':1}")).create(2, json("{'a':2}")).load();
        changes.update(1, json("{'b':true}")).delete(2, "").load();
        assertThat(lake.read("t", "id, payload.*")).containsExactly("1|null|true");
        assertThat(lake.run("audit").succeeds().out()).containsPattern("t .* ok");

        changes.update(1, KeyedTopic.TOAST).send();
        lake.run().fails("offset 5", "REPLICA IDENTITY FULL");
    }

    @Test
    void aPrivateFieldInsideTheTextStaysOutUnderAnotherNameToo() {
        lake.table("t", "ingest.columns.drop=payload.email")
                .send("t", EVENT, 1, json("{'email':'secret','n':1}"))
                .run()
                .succeeds();
        lake.send("t", EVENT, 2, json("{'email':'secret','n':2,'m':3}")).run().succeeds();
        lake.send("t", EVENT, 3, json("{'mail':'secret','n':3}"))
                .run()
                .fails("payload.email", "payload.mail", "may be a rename");

        assertThat(lake.read("t", "*")).containsExactlyInAnyOrder("1|{1, null}|null", "2|{2, 3}|null");
    }

    @Test
    void aColumnThatCannotBeParsedStopsItsTable() {
        lake.common("ingest.columns.json=")
                .table("t")
                .send("t", EVENT, 1, json("{'a':1}"))
                .run()
                .succeeds();
        lake.send("t", EVENT, 2, json("{'a':2}"));

        lake.table("t", "ingest.columns.json=payload").run().fails("which the table stores as text");
        lake.table("t", "ingest.columns.json=id").run().fails("which is no text");
        lake.table("t", "ingest.columns.json=paylod").run().fails("they have payload");
        assertThat(lake.read("t", "id")).containsExactly("1");
    }

    private static String json(String text) {
        return text.replace('\'', '"');
    }
}
