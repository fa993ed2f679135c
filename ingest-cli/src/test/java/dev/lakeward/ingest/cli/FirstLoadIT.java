package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import dev.lakeward.testkit.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A new table gets the rows of a data source, and then follows its topic. */
class FirstLoadIT {
    private final Lake lake = new Lake().common("ingest.format=iceberg");

    @AfterEach
    void mendStorage() {
        FaultyFileSystem.mend();
    }

    @Test
    void loadedRowsGetTheTypesAndMasksOfTheChangesWhichOutrankThem() {
        KeyedTopic topic = new KeyedTopic(lake, "mirror", 2);
        // The hash of a bigint is not that of the topic's int.
        lake.common(
                        "ingest.source=debezium",
                        "ingest.columns.mask=id:xxhash64(id)",
                        Exports.parquet(lake, "SELECT id, 'loaded' AS V FROM range(1, 5)", 2))
                .table("mirror")
                .table("history", topic.setting(), "ingest.op=history", "ingest.format=delta", "ingest.sync=false");
        topic.change('u', 1, "before the load", 1)
                .at(1, 10)
                .change('d', 2, null, 2)
                .load();
        topic.change('u', 3, "after the load", 3).change('c', 5, "new", 4).load();

        assertThat(lake.read("mirror", "id, v"))
                .containsExactlyInAnyOrder(
                        hashed(1) + "|before the load",
                        hashed(3) + "|after the load",
                        hashed(4) + "|loaded",
                        hashed(5) + "|new");
        assertThat(lake.read("history", "v, _valid_to IS NULL"))
                .containsExactlyInAnyOrder(
                        "loaded|false",
                        "loaded|false",
                        "loaded|false",
                        "loaded|true",
                        "before the load|true",
                        "after the load|true",
                        "new|true");
        lake.run("audit").exits(0, "the table began with a first load");
    }

    @Test
    void anAppendTableIsToldWhereItsTopicTakesOverFromAnIcebergTable() {
        IcebergTables.HADOOP.sql(
                lake, "CREATE TABLE <db>.old USING iceberg AS SELECT int(id) AS id, 'old' AS name FROM range(3)");
        Schema row = Records.schema("id int", "name string");
        lake.table(
                        "t",
                        "ingest.initial.format=iceberg",
                        "ingest.initial.path=" + lake.path("old"),
                        "ingest.kafka.columns=offset")
                .send("t", row, 2, "old")
                .send("t", row, 3, "new");

        lake.run().fails("say where the topic takes over");
        lake.run("--checkpoint", lake.topic("t") + ",0:1").exits(0, "parts of its first load, with 3 rows");

        assertThat(lake.read("t", "id, name, _kafka_offset"))
                .containsExactlyInAnyOrder("0|old|null", "1|old|null", "2|old|null", "3|new|1");
        lake.run("audit").exits(0, "the accounts add up to the table's 4 rows");
    }

    @Test
    @Tag("slow")
    void aLoadThatDiesResumesUnlessItsSourceHasChanged() {
        lake.deltaOnFaultyStorage()
                .table("t", "auto.offset.reset=latest", Exports.parquet(lake, "SELECT id FROM range(1000)", 130));
        FaultyFileSystem.dieAt((change, path) -> path.getName().startsWith("lakeward-3-"));
        lake.run().fails();
        FaultyFileSystem.mend();
        assertThat(lake.read("t", "id")).isNotEmpty().hasSizeLessThan(1000);
        lake.run("status").exits(0, "parts of its first load");

        Path export = lake.folder.resolve("export");
        Unchecked.run(() -> Files.move(export, export.resolveSibling("kept")));
        Exports.parquet(lake, "SELECT id FROM range(1, 1001)", 130);
        lake.run().fails("has changed since the load began");
        Unchecked.run(() -> FileUtils.deleteDirectory(export.toFile()));
        Unchecked.run(() -> Files.move(export.resolveSibling("kept"), export));

        lake.run().exits(0, "resumes its first load");
        assertThat(lake.read("t", "count(*), count(DISTINCT id), max(id)")).containsExactly("1000|1000|999");
    }

    /** A row that is there twice makes the load merge its rows, which it otherwise need not. */
    @ParameterizedTest
    @Tag("slow")
    @CsvSource({"iceberg, 0", "iceberg, 1", "delta, 0", "delta, 1"})
    void laterRecordsReplaceLoadedRowsWhetherOrNotTheLoadMergedThem(String format, int repeats) {
        KeyedTopic changes = new KeyedTopic(lake, "mirror", 2);
        KeyedTopic rows = new KeyedTopic(lake, "plain", 2);
        String query = "SELECT int(id % 100) AS id, 'loaded' AS v FROM range(" + (100 + repeats) + ")";
        lake.common("ingest.format=" + format, "ingest.sync=" + format.equals("iceberg"), "ingest.key=id")
                .common(Exports.parquet(lake, query, 40))
                .table("mirror", "ingest.source=debezium")
                .table("plain");
        rows.row(0, "first").send();
        changes.change('u', 0, "first", 1).load();

        rows.row(1, "new").at(1, 10).row(2, "new").tombstone(3).tombstone(4).send();
        changes.change('u', 1, "new", 2)
                .at(1, 10)
                .snapshot(2, "new", 3, /* isLast= */ false)
                .change('d', 3, null, 4)
                .tombstone(4)
                .change('u', 5, KeyedTopic.TOAST, 5)
                .load();

        List<String> expected = new ArrayList<>(List.of("0|first", "1|new", "2|new"));
        IntStream.range(5, 100).forEach(id -> expected.add(id + "|loaded"));
        assertThat(lake.read("plain", "id, v")).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(lake.read("mirror", "id, v")).containsExactlyInAnyOrderElementsOf(expected);
        lake.run("audit").exits(0, "the table began with a first load");
    }

    @Test
    @Tag("slow")
    void aLoadWithUniqueKeysIsWrittenAgainIfARowNeedsMerging() {
        String query = "SELECT int(id) AS id, if(id = 1, '" + KeyedTopic.TOAST + "', 'loaded') AS v FROM range(3)";
        lake.table("t", "ingest.source=debezium", "ingest.key=id", "ingest.debezium.unavailable=null")
                .common(Exports.parquet(lake, query, 2));

        lake.run().succeeds();

        assertThat(lake.read("t", "id, v")).containsExactlyInAnyOrder("0|loaded", "1|null", "2|loaded");
    }

    @Test
    @Tag("slow")
    void aLoadForgetsTheKeysThatAnEarlierTableLeftInItsFolder() throws IOException {
        Schema row = Records.schema("id int", "v string", "rank int");
        lake.table("old", "ingest.key=id", "ingest.source.ordering.field=rank", "ingest.filter=v != 'gone'")
                .send("old", row, 7, "gone", 10)
                .run()
                .succeeds();
        FileUtils.copyDirectory(
                lake.path("old").resolve("_ingest/keys").toFile(),
                lake.path("t").resolve("_ingest/keys").toFile());

        lake.table("t", "ingest.key=id", Exports.ranked(lake, "(1, 'loaded', 1)"))
                .send("t", row, 7, "new", 5)
                .run()
                .succeeds();

        assertThat(lake.read("t", "id, v")).containsExactlyInAnyOrder("1|loaded", "7|new");
    }

    @Test
    @Tag("slow")
    void aPartOfALoadedKeyMayBeNull() {
        lake.table("t", "ingest.key=id,v", Exports.values(lake, "(1, 'a'), (1, NULL), (2, 'a')"));

        lake.run().exits(0, "parts of its first load, with 3 rows");

        assertThat(lake.read("t", "id, v")).containsExactlyInAnyOrder("1|a", "1|null", "2|a");
    }

    @Test
    @Tag("slow")
    void aLoadedRowThatIsFilteredOrMarkedAsDeletedIsLeftOut() {
        String query = "SELECT int(id) AS id, id = 1 AS _hoodie_is_deleted FROM range(3)";
        lake.common(Exports.parquet(lake, query, 1), "ingest.key=id")
                .table("marked")
                .table("plain", "ingest.filter=id > 0", "ingest.columns.drop=_hoodie_is_deleted")
                .table("mirror", "ingest.filter=id > 1", "ingest.source=debezium")
                .table("whole", "ingest.source=debezium");

        lake.run().exits(0, lake.name("plain") + ": committed 2 rows, 1 deletes");

        assertThat(lake.read("marked", "id")).containsExactlyInAnyOrder("0", "2");
        assertThat(lake.read("plain", "id")).containsExactlyInAnyOrder("1", "2");
        assertThat(lake.read("mirror", "id")).containsExactly("2");
        // Only a load that merges its rows remembers their keys.
        assertThat(lake.path("marked").resolve("_ingest/keys")).exists();
        assertThat(lake.path("plain").resolve("_ingest/keys")).doesNotExist();
        assertThat(lake.path("whole").resolve("_ingest/keys")).doesNotExist();
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(strings = {"upsert", "history"})
    void theRowsOfALoadThatDiedGetADefaultThatWasAddedMeanwhile(String operation) {
        lake.deltaOnFaultyStorage()
                .common(Exports.parquet(lake, "SELECT int(id) AS id FROM range(1000)", 130))
                .table("t", "ingest.source=debezium", "ingest.op=" + operation);
        Changes changes = new Changes(lake, "t", "id int").create(1000).send();
        FaultyFileSystem.dieAt((change, path) -> path.getName().startsWith("lakeward-3-"));
        lake.run().fails();
        FaultyFileSystem.mend();
        assertThat(lake.read("t", "id")).isNotEmpty().hasSizeLessThan(1000);

        changes.alter("id int", "x int").withDefault(5).create(1001, 5).send();
        FaultyFileSystem.dieAt((change, path) -> path.getName().startsWith("lakeward-5-"));
        lake.run().fails();
        FaultyFileSystem.mend();
        assertThat(lake.read("t", "id")).doesNotHaveDuplicates();
        assertThat(lake.read("t", "x")).containsOnly("5");

        lake.run().succeeds();
        assertThat(lake.read("t", "count(*), count(DISTINCT id), count_if(x = 5)"))
                .containsExactly("1002|1002|1002");
    }

    @Test
    @Tag("slow")
    void retentionMayGoByAColumnThatOnlyTheLoadHas() {
        lake.table(
                "t",
                "ingest.key=id",
                "ingest.retention=30d",
                "ingest.retention.time=at",
                Exports.parquet(
                        lake, "SELECT int(id) AS id, now() - make_interval(0, 0, 0, id * 60) AS at FROM range(2)", 1));

        lake.send("t", Records.schema("id int"), 2).run().succeeds();

        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("0", "2");
    }

    @Test
    @Tag("slow")
    void aKeyThatWasHashedBeforeTheTopicShowedItsTypeDoesNotGetTwoRows() {
        KeyedTopic topic = new KeyedTopic(lake, "t", 1);
        lake.table(
                "t",
                "ingest.source=debezium",
                "ingest.key=id",
                "ingest.columns.mask=id:xxhash64(id)",
                Exports.parquet(lake, "SELECT id, 'loaded' AS v FROM range(1, 4)", 1));
        lake.run().succeeds();
        topic.change('u', 3, "changed", 1).change('d', 2, null, 2).send();

        lake.run().fails("set ingest.columns.type=id:bigint");
        lake.common("ingest.columns.type=id:bigint").run().succeeds();

        assertThat(lake.read("t", "v")).containsExactlyInAnyOrder("loaded", "changed");
    }

    @ParameterizedTest
    @Tag("slow")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ingest.op=upsert            | 1:loaded 2:equal 3:higher 4:hidden
            ingest.deletes=soft         | 1:loaded 2:equal 3:higher 4:hidden
            ingest.filter=v != 'hidden' | 1:loaded 2:equal 3:higher
            """)
    void loadedRowsKeepTheirRanksAgainstTheTopic(String setting, String expected) {
        Schema row = Records.schema("id int", "v string", "rank int");
        lake.table(
                        "t",
                        "ingest.key=id",
                        setting,
                        Exports.ranked(lake, "(1, 'loaded', 5), (2, 'loaded', 5), (3, 'loaded', 5), (4, 'hidden', 5)"))
                .send("t", row, 1, "lower", 4)
                .send("t", row, 2, "equal", 5)
                .send("t", row, 3, "higher", 6)
                .send("t", row, 4, "lower", 4);

        lake.run().succeeds();

        assertThat(lake.read("t", "concat(id, ':', v)")).containsExactlyInAnyOrder(expected.split(" "));
    }

    @Test
    void aSourceThatCannotBeReadIsNamedWithoutItsSecrets() {
        lake.table(
                        "t",
                        "ingest.key=id",
                        "ingest.initial.format=jdbc",
                        "ingest.initial.option.dbtable=t",
                        "ingest.initial.option.url=jdbc:derby:memory:none;password=in-the-url",
                        "ingest.initial.option.password=in-an-option")
                .table("hudi", "ingest.format=hudi", "ingest.initial.format=parquet");
        for (String command : List.of("check", "run")) {
            Outcome outcome = lake.run(command)
                    .fails("reading ingest.initial.format=jdbc failed", "built only for Iceberg and Delta Lake");
            assertThat(outcome.out() + outcome.log()).doesNotContain("in-the-url", "in-an-option");
        }
    }

    private static String hashed(int id) {
        return Stack.sql("SELECT xxhash64(" + id + ")").get(0);
    }
}
