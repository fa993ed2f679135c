package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** History and soft deletes, from the topic to a reader of Iceberg. {@code VersionProperties} has their rules. */
class VersionsIT {
    private static final String HISTORY = "ingest.op=history";
    private static final String SOFT = "ingest.deletes=soft";
    private static final String TOAST = KeyedTopic.TOAST;

    private final Lake lake = new Lake().common("ingest.format=" + Lake.CDC_FORMAT);

    @Test
    void aMirrorItsHistoryAndItsSoftCopyShareATopic() {
        SourceTopic topic = new SourceTopic(
                lake.common("ingest.source=debezium").table("t"), "t", "id int32", "n int32", "body string");
        String shared = "ingest.topic=" + lake.topic("t");
        lake.table("history", shared, HISTORY).table("soft", shared, SOFT);
        topic.create(1, 1, "large")
                .update(1, 2, TOAST)
                .create(2, 1, "b")
                .delete(2, 1, "b")
                .create(3, 1, "c");
        lake.run().succeeds();
        topic.snapshot(3, 1, "c").update(1, 3, TOAST).truncate().create(3, 2, "again");
        topic.alter("id int32", "n int32", "body string", "more int32 'default':5")
                .create(4, 1, "d", 6);
        lake.run().succeeds();
        assertVersions();

        lake.run("rewind", "--tables", lake.name("history") + "," + lake.name("soft"), "--to", lake.topic("t") + ",0:1")
                .succeeds();
        lake.run().succeeds();
        assertVersions();
        assertThat(lake.run("audit").succeeds().out())
                .containsPattern("history .* ok")
                .containsPattern("soft .* ok");
    }

    private void assertVersions() {
        assertThat(lake.read("t", "id, n, body, more")).containsExactlyInAnyOrder("3|2|again|5", "4|1|d|6");
        assertThat(lake.read("history", "id, n, body, more, _valid_to > _valid_from"))
                .containsExactlyInAnyOrder(
                        "1|1|large|5|true",
                        "1|2|large|5|true",
                        "1|3|large|5|true",
                        "2|1|b|5|true",
                        "3|1|c|5|true",
                        "3|2|again|5|null",
                        "4|1|d|6|null");
        assertThat(lake.read("soft", "id, n, body, _deleted_at IS NOT NULL"))
                .containsExactlyInAnyOrder("1|3|large|true", "2|1|b|true", "3|2|again|false", "4|1|d|false");
    }

    @Test
    void aLateRowTakesItsPlaceByItsOwnTime() {
        String[] plain = {
            "ingest.source=json",
            "ingest.key=id",
            "ingest.source.ordering.field=at",
            "ingest.columns.type=at:timestamp",
            "ingest.history.ignore=at?, later?"
        };
        lake.common(plain).common("ingest.error.policy=NOOP").table("t", HISTORY);
        lake.sendText(
                        "t",
                        "{'id':1,'v':'a','at':'2024-01-01T00:00:00Z'}",
                        "{'id':1,'v':'a','at':'2024-01-05T00:00:00Z'}",
                        "{'id':1,'v':'timeless'}")
                .run()
                .succeeds();
        lake.sendText(
                        "t",
                        "{'id':1,'v':'late','at':'2024-01-03T00:00:00Z'}",
                        "{'v':'keyless','at':'2024-01-03T00:00:00Z'}")
                .run()
                .succeeds();

        assertThat(lake.read("t", "v, day(_valid_from), day(_valid_to)"))
                .containsExactlyInAnyOrder("a|1|3", "late|3|5", "a|5|null");
        assertThat(lake.letters("t", "\"offset\"")).containsExactlyInAnyOrder("2", "4");
        lake.table("t")
                .sendText("t", "{'id':1,'v':'b','at':'2024-01-06T00:00:00Z'}")
                .run()
                .fails("another ingest.op or ingest.deletes");
    }

    @Test
    void aRowThatMovesToAnotherKeyKeepsItsLargeValue() {
        KeyedTopic topic = new KeyedTopic(lake, "t", 2);
        lake.table("t", "ingest.source=debezium", HISTORY);
        topic.change('c', 1, "large", 10).load();
        topic.change('d', 1, null, 20).at(1, 5).change('c', 2, TOAST, 20).load();
        assertThat(lake.read("t", "id, v, _valid_to IS NULL"))
                .containsExactlyInAnyOrder("1|large|false", "2|large|true");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ingest.format=parquet | ingest.op=history | set ingest.format=iceberg",
                "ingest.format=hudi | ingest.deletes=soft | has no soft deletes",
                "ingest.format=hudi | ingest.op=dedup | set ingest.format=iceberg",
                "ingest.op=insert | ingest.deletes=soft | no other ingest.op than upsert",
                "ingest.op=history | ingest.transformer.sql=SELECT * FROM <SRC> | a transformer does not go with history",
                "ingest.op=history | ingest.history.ignore=nope | ingest.history.ignore names nope",
                "ingest.op=upsert | ingest.dedup.window=7d | only for ingest.op=dedup"
            })
    void whatIsNotBuiltIsRefusedByName(String one, String other, String message) {
        lake.table("t", "ingest.key=id", one, other)
                .events("t", 0, 1)
                .run("check")
                .fails(message);
    }
}
