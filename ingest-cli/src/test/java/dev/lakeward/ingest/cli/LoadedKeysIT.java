package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A first load does not let chance choose among the rows of one key. */
@Tag("slow")
class LoadedKeysIT {
    private final Lake lake = new Lake().common("ingest.format=iceberg");

    @AfterEach
    void mendStorage() {
        FaultyFileSystem.mend();
    }

    @Test
    void aLoadThatResumesChecksItsKeysAgain() {
        lake.deltaOnFaultyStorage()
                .common(Exports.parquet(lake, "SELECT id % 999 AS id, id AS rank FROM range(1000)", 130))
                .table("t", "ingest.key=id", "ingest.source.ordering.field=rank");
        FaultyFileSystem.dieAt((change, path) -> path.getName().startsWith("lakeward-3-"));
        lake.run().fails();
        FaultyFileSystem.mend();
        assertThat(lake.read("t", "id")).isNotEmpty().hasSizeLessThan(999);

        lake.table("t", "ingest.key=id").run().fails("different rows under 1 values");
    }

    @Test
    void aSourceThatChangesAfterItsKeysWereCheckedGivesOneRowOfEach() {
        lake.table("t", "ingest.key=id", "ingest.initial.format=" + ChangingSource.class.getName());

        lake.run().succeeds();

        assertThat(lake.read("t", "id")).containsExactlyInAnyOrder("1", "2");
    }

    @ParameterizedTest
    @CsvSource({"'a', 'A', region:upper(region)", "'', __HIVE_DEFAULT_PARTITION__, region"})
    void aPartitionMayMakeTwoKeysEqual(String one, String other, String partition) {
        String rows = "SELECT * FROM VALUES ('" + one + "', 1, 'x'), ('" + other + "', 1, 'y') AS t(region, id, v)";
        lake.common(Exports.parquet(lake, rows, 1), "ingest.format=delta", "ingest.sync=false")
                .table(
                        "t",
                        "ingest.key=region,id",
                        "ingest.partition.by=" + partition,
                        "ingest.partition.empty.as.null=" + one.isEmpty());

        lake.run().fails("different rows under 1 values");
    }

    @Test
    void differentRowsOfOneKeyAreNotMergedByChance() {
        lake.table("t", "ingest.key=id", Exports.values(lake, "(1, 'a'), (1, 'b'), (2, 'c')"))
                .run()
                .fails("different rows under 1 values of the key [id]");

        Exports.values(lake, "(1, 'a'), (1, 'a'), (2, 'c')");
        lake.run().succeeds();

        assertThat(lake.read("t", "id, v")).containsExactlyInAnyOrder("1|a", "2|c");
        Exports.values(lake, "(1, 'b'), (1, 'a'), (2, 'c')");
        lake.run("audit", "--source").fails("different rows under 1 values");
    }

    @Test
    void rowsOfOneKeyAreComparedAsTheTableWouldStoreThem() {
        String twice =
                Exports.parquet(lake, "SELECT * FROM VALUES (1, 'a', 'eu'), (1, 'a', 'us') AS t(id, v, region)", 1);
        lake.common(twice, "ingest.key=id", "ingest.tombstones=skip")
                .table("dropped", "ingest.columns.drop=region")
                .table("mirror", "ingest.source=debezium", "ingest.columns.drop=region")
                .table("unkept", "ingest.columns.keep=id,v")
                .table("computed", "ingest.columns.set=id:concat(region, id)");

        lake.run().succeeds();

        assertThat(lake.read("dropped", "*")).containsExactly("1|a");
        assertThat(lake.read("mirror", "id, v")).containsExactly("1|a");
        assertThat(lake.read("unkept", "*")).containsExactly("1|a");
        assertThat(lake.read("computed", "id")).containsExactlyInAnyOrder("eu1", "us1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ingest.key=the_id;ingest.source=debezium;ingest.source.ordering.field=v",
                "ingest.key=the_id",
                "ingest.key=id;ingest.columns.set=id:the_id + 1",
                "ingest.key=id;ingest.columns.rename=the_id:id;ingest.columns.set=w:upper(v);ingest.columns.drop=v"
            })
    void noSettingLetsChanceChooseAmongTheRowsOfAKey(String settings) {
        String rows = "SELECT * FROM VALUES (1, 'b'), (1, 'a') AS t(`the id`, v)";
        lake.common(Exports.parquet(lake, rows, 1), "ingest.tombstones=skip").table("t", settings.split(";"));

        lake.run().fails("different rows under 1 values");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ('A', 1), ('a', 2)                            | ingest.columns.set=id:lower(id)
            ('a', 1), ('a', 2)                            | ingest.columns.set=id:coalesce(id, string(v))
            (map('k', 1), 1), (map('k', 1), 2)            | ingest.columns.set=id:id['k']
            ('01', 1), ('1', 2)                           | ingest.columns.type=id:int
            (1, 1), (2, 2)                                | ingest.transformer.sql=SELECT 7 AS id, v FROM <SRC>
            (1, 1), (1, 2)                                | ingest.filter=v > 1
            (1, timestamp_micros(100)), (1, timestamp_micros(900)) | ingest.columns.keep=id,v
            """)
    void rowsThatWouldMeetUnderOneKeyAreRefused(String rows, String setting) {
        lake.common(Exports.parquet(lake, "SELECT * FROM VALUES " + rows + " AS t(id, v)", 1))
                .table("t", "ingest.key=id", "ingest.tombstones=skip", setting);

        lake.run().fails("different rows under 1 values");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            (1, 'a', 2), (1, 'b', 2), (1, 'c', 1)       | ingest.op=upsert
            (1, 'a', NULL), (1, 'b', NULL), (2, 'c', 1) | ingest.op=upsert
            (1, 'a', 1), (1, 'b', 1), (1, 'c', 2)       | ingest.op=history
            """)
    void chanceDoesNotChooseAmongRowsOfOneRank(String rows, String mode) {
        lake.table("t", "ingest.key=id", mode, Exports.ranked(lake, rows));

        lake.run().fails("different rows of one rank under 1 values of the key [id]", "ingest.source.ordering.field");
    }

    @Test
    void rowsOfOneKeyMayDifferIfAllAreLeftOut() {
        lake.table(
                "t",
                "ingest.key=id",
                "ingest.filter=id > 1",
                Exports.ranked(lake, "(1, 'a', 2), (1, 'b', 2), (2, 'c', 1)"));

        lake.run().succeeds();

        assertThat(lake.read("t", "id, v")).containsExactly("2|c");
    }

    @Test
    void aKeyThatATombstoneCannotGiveIsRefusedWithItsRemedy() {
        lake.common("ingest.key=code", "ingest.columns.set=code:concat(v, id)", Exports.values(lake, "(1, 'a')"))
                .table("t")
                .run()
                .fails("computes the key column code from", "ingest.tombstones=skip");

        lake.table("t", "ingest.tombstones=skip").run().succeeds();

        assertThat(lake.read("t", "code")).containsExactly("a1");
    }

    @Test
    void rowsOfOneRankMayDifferIfAnotherOutranksThem() {
        lake.table(
                "t",
                "ingest.key=id",
                Exports.ranked(lake, "(1, 'a', 1), (1, 'c', 2), (1, 'b', 1), (2, 'd', 1), (2, 'd', 1)"));

        lake.run().succeeds();

        assertThat(lake.read("t", "id, v")).containsExactlyInAnyOrder("1|c", "2|d");
    }

    @Test
    void aViewMayRepeatTheKeyOfItsDatabase() throws SQLException {
        String url = "jdbc:derby:memory:" + lake.db + ";create=true";
        try (Connection database = DriverManager.getConnection(url)) {
            database.createStatement().execute("CREATE VIEW joined(id, v) AS VALUES (1, 'a'), (1, 'b')");
        }
        new KeyedTopic(lake, "t", 1).change('c', 2, "x", 1).send();
        lake.table(
                "t",
                "ingest.source=debezium",
                "ingest.initial.format=jdbc",
                "ingest.initial.option.url=" + url,
                "ingest.initial.option.dbtable=joined");

        lake.run().fails("different rows under 1 values");
    }
}
