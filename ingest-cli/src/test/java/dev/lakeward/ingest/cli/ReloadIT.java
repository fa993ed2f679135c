package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.avro.Schema;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.TaskContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code reload} builds a table again with today's settings, or refuses. */
class ReloadIT {
    private static final Schema ROW = Records.schema("id int", "name string");
    private static final List<String> FORMATS = List.of("iceberg", "delta");

    private final Lake lake = new Lake().common("ingest.error.policy=NOOP");

    @AfterEach
    void mendStorage() {
        FaultyFileSystem.mend();
    }

    @Test
    void aTableGetsAnotherKeyAndMaskAndGoesOnWithoutItsPurgedRows() {
        tables();
        FORMATS.forEach(table -> lake.send(table, ROW, 1, "a")
                .send(table, ROW, 1, "b")
                .send(table, ROW, 2, "purged")
                .sendText(table, "bad"));
        lake.run().succeeds();
        lake.run("purge", "--where", "id = 2").succeeds();

        tables("ingest.key=id", "ingest.columns.mask=name:upper(name)", "ingest.partition.by=name");
        FORMATS.forEach(table -> lake.send(table, ROW, 3, "c"));
        lake.run("reload").succeeds();

        FORMATS.forEach(table -> assertThat(lake.read(table, "id, name")).containsExactlyInAnyOrder("1|B", "3|C"));
        FORMATS.forEach(table -> assertThat(lake.letters(table, "\"offset\"")).containsExactly("3"));
        FORMATS.forEach(table -> lake.send(table, ROW, 1, "d"));
        lake.run().succeeds();
        FORMATS.forEach(table -> assertThat(lake.read(table, "id, name")).containsExactlyInAnyOrder("1|D", "3|C"));
        lake.run("audit").succeeds();
    }

    @Test
    @Tag("slow")
    void rowsThatKafkaHasLostRefuseItUntilAFirstLoadHasThem() {
        lake.table("iceberg", "ingest.format=iceberg", "ingest.key=id")
                .table("delta", "ingest.format=delta", "ingest.sync=false");
        FORMATS.forEach(table -> lake.send(table, ROW, 1, "a").send(table, ROW, 2, "b"));
        lake.run().succeeds();
        FORMATS.forEach(table -> Stack.BROKER.expire(lake.topic(table), 0, 1));

        lake.run("reload").fails("can give 1 of its rows again", "changed nothing");
        FORMATS.forEach(table -> assertThat(lake.read(table, "id")).containsExactlyInAnyOrder("1", "2"));

        lake.common(Exports.parquet(lake, "SELECT * FROM VALUES (1, 'a'), (3, 'new') AS t(id, name)", 1));
        lake.run("reload", "--tables", lake.name("iceberg")).succeeds();
        lake.run("reload", "--tables", lake.name("delta")).fails("say where the topic takes over");
        lake.run("reload", "--tables", lake.name("delta"), "--checkpoint", lake.topic("delta") + ",0:1")
                .succeeds();
        FORMATS.forEach(
                table -> assertThat(lake.read(table, "id, name")).containsExactlyInAnyOrder("1|a", "2|b", "3|new"));
    }

    @Test
    @Tag("slow")
    void theSameLoadMayNotUndoAChangeThatKafkaHasLost() {
        lake.table(
                "t",
                "ingest.format=iceberg",
                "ingest.key=id",
                Exports.parquet(lake, "SELECT 1 AS id, 'loaded' AS name", 1));
        lake.send("t", ROW, 1, "changed").send("t", ROW, 2, "b").run().succeeds();
        lake.run("reload").succeeds();
        Stack.BROKER.expire(lake.topic("t"), 0, 1);

        lake.run("reload").fails("can give 1 of its rows again");

        assertThat(lake.read("t", "id, name")).containsExactlyInAnyOrder("1|changed", "2|b");
    }

    @Test
    @Tag("slow")
    void aLateRecordMayNotTakeThePlaceOfOneThatKafkaHasLost() {
        lake.table("t", "ingest.format=iceberg", "ingest.key=id", "ingest.source.ordering.field=name");
        lake.send("t", ROW, 1, "z").send("t", ROW, 1, "late").run().succeeds();
        Stack.BROKER.expire(lake.topic("t"), 0, 1);

        lake.run("reload").fails("can give 1 of its rows again");
    }

    @Test
    @Tag("slow")
    void aRowOfAnotherProgramRefusesIt() {
        lake.table("plain", "ingest.format=iceberg")
                .table("keyed", "ingest.format=iceberg", "ingest.key=id")
                .table("hive");
        List.of("plain", "keyed", "hive").forEach(table -> lake.send(table, ROW, 1, "a"));
        lake.send("keyed", ROW, 7, "purged").run().succeeds();
        lake.run("purge", "--where", "id = 7").succeeds();
        List.of("plain", "keyed")
                .forEach(table -> IcebergTables.HIVE.sql(lake, "INSERT INTO <db>." + table + " VALUES (2, 'theirs')"));

        Outcome outcome = lake.run("reload").fails("reload is not built for");

        assertThat(StringUtils.countMatches(outcome.out(), "may be another program's"))
                .isEqualTo(2);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "delta"})
    void whatAnotherProgramWroteRefusesItWhateverTheSettings(String format) {
        List<String> tables = List.of("transformed", "rekeyed", "updated", "swapped", "widened");
        lake.common("ingest.format=" + format, "ingest.sync=" + format.equals("iceberg"))
                .table("transformed", "ingest.key=id", "ingest.transformer.sql=SELECT id, name FROM <SRC>")
                .table("rekeyed", "ingest.key=id")
                .table("updated", "ingest.key=id")
                .table("swapped")
                .table("widened");
        tables.forEach(table -> lake.send(table, ROW, 1, "a").send(table, ROW, 2, "b"));
        lake.run().succeeds();
        asAnotherProgram(format, "INSERT INTO <transformed> VALUES (3, 'theirs')");
        asAnotherProgram(format, "INSERT INTO <rekeyed> VALUES (3, 'theirs')");
        asAnotherProgram(format, "UPDATE <updated> SET name = 'theirs' WHERE id = 2");
        asAnotherProgram(format, "DELETE FROM <swapped> WHERE id = 2");
        asAnotherProgram(format, "INSERT INTO <swapped> VALUES (3, 'theirs')");
        asAnotherProgram(format, "ALTER TABLE <widened> ADD COLUMN note string");
        asAnotherProgram(format, "UPDATE <widened> SET note = 'theirs' WHERE id = 2");
        tables.forEach(table -> lake.send(table, ROW, 4, "d"));
        lake.run().succeeds();
        // A change that waits in Kafka is no reason to refuse.
        lake.table("rekeyed", "ingest.key=name").send("updated", ROW, 1, "a2");

        Outcome refused = lake.run("reload").fails("--drop-foreign-rows");

        assertThat(StringUtils.countMatches(refused.out(), "would drop or change 1 of its rows"))
                .as(refused.out())
                .isEqualTo(tables.size());
        tables.forEach(table -> assertThat(lake.read(table, "*").toString()).contains("theirs"));
        lake.run("reload", "--drop-foreign-rows").succeeds();
        tables.forEach(table -> assertThat(lake.read(table, "id")).containsExactlyInAnyOrder("1", "2", "4"));
        lake.table("swapped", "ingest.filter=id < 4")
                .run("reload", "--tables", lake.name("swapped"))
                .succeeds();
    }

    @Test
    @Tag("slow")
    void aTableStillKnowsThatItHadOneWriterOnceItsHistoryIsGone() {
        tables("ingest.key=id");
        for (int id = 1; id <= 3; id++) {
            lake.send("iceberg", ROW, id, "a").send("delta", ROW, id, "a").run().succeeds();
        }
        lake.run("purge", "--where", "id = 3").exits(0, "must expire its history");
        tables("ingest.key=id", "ingest.transformer.sql=SELECT id, upper(name) AS name FROM <SRC> WHERE id > 1");

        lake.run("reload").succeeds();

        FORMATS.forEach(table -> assertThat(lake.read(table, "id, name")).containsExactly("2|A"));
    }

    @Test
    @Tag("slow")
    void aRoutedTableIsReloadedWithItsShareAlone() {
        lake.table(
                "all",
                "ingest.format=iceberg",
                "ingest.route.by=name",
                "ingest.route.table=" + lake.name("of_") + "{value}");
        lake.send("all", ROW, 1, "a")
                .send("all", ROW, 2, "b")
                .send("all", ROW, 3, "a")
                .send("all", ROW, 4, "a")
                .run()
                .succeeds();
        lake.run("purge", "--where", "id = 3").succeeds();

        lake.run("reload", "--tables", lake.name("of_a")).succeeds();
        lake.send("all", ROW, 5, "a").run().succeeds();

        assertThat(lake.read("of_a", "id")).containsExactlyInAnyOrder("1", "4", "5");
        assertThat(lake.read("of_b", "id")).containsExactly("2");
    }

    @Test
    @Tag("slow")
    void aReloadThatDiesLeavesTheOldRows() {
        lake.common("ingest.base.path.prefix=afs://" + lake.folder.resolve("lake"), "ingest.single.writer=true")
                .table("delta", "ingest.format=delta", "ingest.sync=false", "ingest.key=id")
                .send("delta", ROW, 1, "a")
                .run()
                .succeeds();
        lake.common("ingest.columns.mask=name:upper(name)");
        FaultyFileSystem.dieAt((change, path) -> path.toString().contains("/delta/_delta_log/"));
        lake.run("reload").fails();
        FaultyFileSystem.mend();
        assertThat(lake.read("delta", "name")).containsExactly("a");

        lake.run("reload").succeeds();

        assertThat(lake.read("delta", "name")).containsExactly("A");
        assertThat(lake.path("delta").resolve("_ingest/reload")).doesNotExist();
    }

    @Test
    @Tag("slow")
    void aHashedKeyThatOutgrowsItsTypeIsReloadedAsTheMessageSays() {
        Schema wider = Records.schema("id long", "name string");
        lake.table(
                        "t",
                        "ingest.format=iceberg",
                        "ingest.key=uid",
                        "ingest.columns.rename=id:uid",
                        "ingest.columns.mask=uid:xxhash64(coalesce(id, 0))")
                .send("t", ROW, 1, "a")
                .run()
                .succeeds();
        lake.send("t", wider, 1L, "b").send("t", wider, 5_000_000_000L, "c");

        lake.run().fails("set ingest.columns.type=uid:bigint and");
        lake.common("ingest.columns.type=uid:bigint").run("reload").succeeds();

        assertThat(lake.read("t", "name")).containsExactlyInAnyOrder("b", "c");
    }

    /** The other program commits at the driver's next change to storage after a task has written such a file. */
    @Tag("slow")
    @ParameterizedTest
    @CsvSource({
        "iceberg, reload, /t/_ingest/reload/", "iceberg, reload, /t/data/", "iceberg, alter, /t/data/",
        "delta, reload, /t/_ingest/reload/", "delta, reload, /t/[^/]*parquet", "delta, alter, /t/[^/]*parquet"
    })
    void aRowThatAnotherProgramAddsMeanwhileStays(String format, String command, String file) {
        lake.common("ingest.base.path.prefix=afs://" + lake.folder.resolve("lake"), "ingest.single.writer=true")
                .table("t", "ingest.format=" + format, "ingest.sync=" + format.equals("iceberg"))
                .send("t", ROW, 1, "a")
                .run()
                .succeeds();
        AtomicBoolean isWritten = new AtomicBoolean();
        AtomicBoolean isOvertaken = new AtomicBoolean();
        FaultyFileSystem.hook = (change, path) -> {
            if (TaskContext.get() != null) {
                isWritten.compareAndSet(false, path.toString().matches(".*" + file + ".*"));
            } else if (isWritten.get() && !isOvertaken.getAndSet(true)) {
                asAnotherProgram(format, "INSERT INTO <t> VALUES (2, 'theirs')");
            }
            return true;
        };

        lake.common("ingest.columns.type=id:string").run(command).fails("another engine changed the table", " again");

        assertThat(isOvertaken).isTrue();
        assertThat(lake.read("t", "id, name")).containsExactlyInAnyOrder("1|a", "2|theirs");
    }

    private void tables(String... settings) {
        lake.table("iceberg", ArrayUtils.addAll(settings, "ingest.format=iceberg"))
                .table("delta", ArrayUtils.addAll(settings, "ingest.format=delta", "ingest.sync=false"));
    }

    /** Runs SQL in which {@code <t>} is the table t. */
    private void asAnotherProgram(String format, String statement) {
        if (format.equals("delta")) {
            DeltaTables.sql(lake, statement);
        } else {
            IcebergTables.HIVE.sql(lake, statement.replaceAll("<(\\w+)>", "<db>.$1"));
        }
    }
}
