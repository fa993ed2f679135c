package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Programs;
import dev.lakeward.testkit.StockSpark;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;

/** delta-rs reads and writes beside Lakeward, and the built jar runs on stock Sparks. */
class DeltaTrial {
    private final Lake lake =
            new Lake().common("ingest.format=delta", "ingest.sync=false", "delta.table.delta.checkpointInterval=2");

    @Test
    void deltaRsReadsTheSourcesRows() {
        Map<String, String> modes = Map.of(
                "vectors", "",
                "copied", "delta.table.delta.enableDeletionVectors=false",
                "mapped", "delta.table.delta.columnMapping.mode=name",
                "widened", "delta.table.delta.enableTypeWidening=true");
        Map<Integer, Long> source = new TreeMap<>();
        List<Changes> captured = new ArrayList<>();
        modes.forEach((table, property) -> {
            lake.table(table, "ingest.source=debezium", "ingest.partition.by=half:concat('a /%', id % 2)", property);
            captured.add(new Changes(lake, table, "id int", "v int?"));
        });
        lake.table("appended", "ingest.partition.by=day").id("appended", Events.SCHEMA);
        for (int id : IntStream.range(0, 40).toArray()) {
            source.put(id, (long) id);
            captured.forEach(changes -> changes.create(id, id));
        }
        captured.forEach(changes -> changes.send().alter("id int", "v long?"));
        lake.run().succeeds();
        for (int round : IntStream.range(0, 4).toArray()) {
            source.put(round, 1L << 40);
            source.remove(10 + round);
            captured.forEach(changes ->
                    changes.update(round, 1L << 40).delete(10 + round, 0L).send());
            lake.events("appended", 3 * round, 3 * round + 3).run().succeeds();
        }

        Events.assertRows(deltaRs("appended", "SELECT " + Events.COLUMNS + " FROM t"), 0, 12);
        List<String> expected = source.entrySet().stream()
                .map(row -> row.getKey() + "|" + row.getValue() + "|a /%" + row.getKey() % 2)
                .toList();
        for (String table : modes.keySet()) {
            assertThat(deltaRs(table, "SELECT id, v, half FROM t"))
                    .as(table)
                    .containsExactlyInAnyOrderElementsOf(expected);
            assertThat(deltaRs(table, "SELECT id FROM t WHERE v > 38"))
                    .as(table)
                    .containsExactlyInAnyOrder("0", "1", "2", "3", "39");
        }
    }

    @Test
    void aRestoreByDeltaRsIsFollowed() {
        lake.table("t").events("t", 0, 2).run().succeeds();
        lake.events("t", 2, 4).run().succeeds();
        python(
                "-c",
                "import sys, deltalake; t = deltalake.DeltaTable(sys.argv[1]); t.restore(0); t.create_checkpoint()",
                lake.path("t").toString());

        assertThat(lake.run().succeeds().log()).contains("went back");
        Events.assertRows(deltaRs("t", "SELECT " + Events.COLUMNS + " FROM t"), 0, 4);
    }

    /** Spark 4 needs the jar that -Pspark4 builds, so the version follows the build. */
    @Test
    void theJarRunsUnderSparkSubmitAloneAndBesideDeltaSpark() {
        StockSpark spark = StockSpark.install(Stack.SPARK.version().startsWith("3.") ? "3.5.5" : "4.0.1");
        List<String> deltaSpark = Arrays.stream(
                        System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(jar -> jar.matches(".*/delta-(spark|storage)[^/]*"))
                .toList();
        List<String> job = ListUtils.union(
                List.of(Child.home().resolve("ingest-cli/target/ingest-cli.jar").toString()),
                lake.arguments("--source-limit", "4"));
        lake.table("t", "ingest.key=id").events("t", 0, 4).events("t", 2, 8);
        assertThat(spark.submit(lake.folder, "", List.of(), job).succeed().err())
                .doesNotContain("WARN  " + lake.db);

        lake.events("t", 6, 12);
        List<String> extensions = List.of(
                "--conf", "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
                "--conf", "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog");
        assertThat(spark.submit(lake.folder, "", deltaSpark, ListUtils.union(extensions, job))
                        .succeed()
                        .err())
                .doesNotContain("WARN  " + lake.db);
        assertThat(lake.path("t").resolve("_delta_log/_last_checkpoint")).exists();
        Events.assertRows(deltaRs("t", "SELECT " + Events.COLUMNS + " FROM t"), 0, 12);
    }

    private List<String> deltaRs(String table, String sql) {
        return python(
                Programs.folder("delta-rs").resolve("rows.py").toString(),
                lake.path(table).toString(),
                sql);
    }

    private List<String> python(String... arguments) {
        String python = Programs.conda("deltalake=1.5.0", "python=3.12")
                .resolve("bin/python")
                .toString();
        return Child.start(lake.folder, Map.of(), List.of(ArrayUtils.insert(0, arguments, python)))
                .succeed()
                .out()
                .lines()
                .toList();
    }
}
