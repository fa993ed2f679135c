package dev.lakeward.examples.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.DeltaSpark;
import dev.lakeward.testkit.ReaderSpark;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.collections4.SetUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.mutable.MutableObject;
import org.apache.spark.sql.SparkSession;

/** A first load against Spark's own INSERT, and the heap and the files that the commands of a table's life need. */
record TableLife(Rig rig) {
    private static final String ROWS = """
            SELECT id, int(id %% 1000) AS shop, int(id %% 77) AS units, id / 8 AS amount, 1700000000000 + id AS ts,
            concat('user', id %% 5000) AS name, concat('s', id %% 4) AS status, if(id %% 3 = 0, NULL, md5(string(id))) AS note,
            concat('2024-01-0', id %% 8 + 1) AS day FROM range(0, %d, 1, %d)""";

    private static final String CHECKSUM =
            "concat(count(*), '|', sum(hash(id, shop, units, amount, ts, name, status, note, day)))";
    private static final int ROWS_OF_A_FILE = 1_000_000;
    private static final String SMALL_HEAP = "1g";

    void firstLoad() {
        int rows = Sizes.of(10_000_000);
        Path export = export(rows);
        race(export, rows, "iceberg");
        race(export, rows, "delta");
        race(export, rows, "iceberg", "ingest.key=id");
    }

    private void race(Path export, int rows, String format, String... settings) {
        Side ours = Side.of("Lakeward", run -> {
            Path folder = configure(export, format, settings);
            return checked(folder, format, export, Rig.seconds(() -> Launch.submit(folder, format)));
        });
        Side peer = Side.of("INSERT ... SELECT", run -> {
            Path folder = configure(export, format);
            String[] arguments = {export.toString(), format, folder.toString(), load().topic()};
            return checked(
                    folder, format, export, Rig.seconds(() -> Launch.peer(folder, HandWrittenInsert.class, arguments)));
        });
        ours.reportAgainst(
                peer,
                String.format(
                        Locale.ROOT,
                        "A first load of %,d rows into %s",
                        rows,
                        String.join(" with ", ArrayUtils.addFirst(settings, format))));
    }

    /** Each step must succeed in the same small heap at both sizes. */
    void tenfold() {
        for (int rows : List.of(Sizes.of(2_000_000), Sizes.of(20_000_000))) {
            Path export = export(rows);
            Path folder = configure(export, "iceberg");
            time(folder, rows, "run");
            checked(folder, "iceberg", export, 0);
            Set<String> before = dataFiles(folder);
            time(folder, rows, "purge", "--where", "id = 1");
            Set<String> gone = SetUtils.difference(before, dataFiles(folder));
            Rig.report("  the purge replaced %d of %d files", gone.size(), before.size());
            time(folder, rows, "reload");
            time(folder, rows, "alter", "--hoodie-conf", "ingest.columns.type=amount:string");
            long left = rig.icebergRows(folder, load().topic())
                    .where("id != 1 AND amount = string(id / 8)")
                    .count();
            if (gone.size() != 1
                    || left != rows - 1
                    || rig.icebergRows(folder, load().topic()).count() != left) {
                throw new IllegalStateException(left + " rows are right, and these files were replaced: " + gone);
            }
            auditAndExpire(export, rows);
            loadUnorderedKeys(export, rows);
        }
    }

    /** A computed key has no proof that it is unique, so each batch searches the table, and no file's bounds help. */
    private void loadUnorderedKeys(Path export, int rows) {
        Path folder = configure(
                export,
                "iceberg",
                "ingest.key=code",
                "ingest.columns.set=code:md5(string(id))",
                "ingest.tombstones=skip");
        time(folder, rows, "run with a computed key");
        checked(folder, "iceberg", export, 0);
    }

    /** A table with a key is held against its files, and then loses the older half of its days. */
    private void auditAndExpire(Path export, int rows) {
        Path folder = configure(export, "iceberg", "ingest.key=id", "ingest.columns.type=day:date");
        time(folder, rows, "run with a key");
        String report = time(folder, rows, "audit", "--source", "--json");
        Duration age = Duration.between(Instant.parse("2024-01-05T12:00:00Z"), Instant.now());
        time(
                folder,
                rows,
                "run with retention",
                "--hoodie-conf",
                "ingest.retention.time=day",
                "--hoodie-conf",
                "ingest.retention=" + age.toHours() + "h");
        long proved = Json.read(report, JsonNode.class).at("/0/proved").asLong();
        List<String> left =
                ReaderSpark.rows(rig.icebergRows(folder, load().topic()).selectExpr("count(*)", "string(min(day))"));
        if (proved != rows || !left.equals(List.of(rows / 2 + "|2024-01-05"))) {
            throw new IllegalStateException(proved + " rows were proved, and retention left " + left);
        }
    }

    /** The first word of the work is its command. Returns what that prints. */
    private static String time(Path folder, int rows, String work, String... flags) {
        MutableObject<Child> process = new MutableObject<>();
        double seconds = Rig.seconds(() -> {
            process.setValue(Launch.ingestWithHeap(folder, SMALL_HEAP, StringUtils.substringBefore(work, " "), flags));
            return process.getValue();
        });
        Rig.report("%s, %,d rows in a heap of %s: %.1f s", work, rows, SMALL_HEAP, seconds);
        return process.getValue().out();
    }

    private Set<String> dataFiles(Path folder) {
        return Set.copyOf(ReaderSpark.rows(
                rig.icebergRows(folder, load().topic()).select("_file").distinct()));
    }

    private Path export(int rows) {
        Path folder = rig.stage().folder().resolve("export" + rows);
        rig.reader()
                .sql(ROWS.formatted(rows, Math.max(2, rows / ROWS_OF_A_FILE)))
                .write()
                .mode("ignore")
                .parquet(folder.toString());
        return folder;
    }

    /** An empty topic with no schema, so that the files alone decide the columns. */
    private Load load() {
        return rig.load("loaded", Shape.JSON, 1, 1, 0);
    }

    private Path configure(Path export, String format, String... more) {
        return rig.configure(
                load(),
                ArrayUtils.addAll(
                        more,
                        "ingest.format=" + format,
                        "ingest.initial.format=parquet",
                        "ingest.initial.path=" + export,
                        "auto.offset.reset=latest"));
    }

    private Side.Run checked(Path folder, String format, Path export, double seconds) {
        SparkSession reader = format.equals("delta") ? DeltaSpark.beside(rig.reader()) : rig.reader();
        List<String> expected =
                ReaderSpark.rows(rig.reader().read().parquet(export.toString()).selectExpr(CHECKSUM));
        List<String> found = reader.withActive(() -> ReaderSpark.rows(reader.read()
                .format(format)
                .load(Rig.table(folder, load().topic()).toString())
                .selectExpr(CHECKSUM)));
        if (!found.equals(expected)) {
            throw new IllegalStateException(
                    "the table has the count and checksum " + found + ", and the files " + expected);
        }
        return new Side.Run(seconds, Rig.bytes(folder));
    }
}
