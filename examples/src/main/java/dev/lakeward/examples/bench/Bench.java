package dev.lakeward.examples.bench;

import static java.util.Objects.requireNonNull;

import dev.lakeward.examples.Stage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The benchmarks. A time counts only once the output has been checked. */
public final class Bench {
    /** The works that run if none is named. */
    private static final List<String> USUAL = List.of("parquet", "topics", "hudi", "hudi-tables");

    private Bench() {}

    public static void main(String[] args) {
        Map<String, Consumer<Rig>> works = works();
        List<String> chosen = args.length == 0 ? USUAL : List.of(args);
        List<String> names = chosen.equals(List.of("all")) ? List.copyOf(works.keySet()) : chosen;
        if (!works.keySet().containsAll(names)) {
            System.err.println("usage: bin/bench [all | " + String.join(" ", works.keySet()) + "]");
            System.exit(2);
        }
        Stage.exitAfter(stage -> {
            Rig rig = new Rig(stage);
            List<String> failed = new ArrayList<>();
            for (String name : names) {
                if (!succeeds(name, () -> requireNonNull(works.get(name)).accept(rig))) {
                    failed.add(name);
                }
            }
            if (!failed.isEmpty()) {
                throw new IllegalStateException("these works failed: " + String.join(" ", failed));
            }
        });
    }

    private static Map<String, Consumer<Rig>> works() {
        Map<String, Consumer<Rig>> works = new LinkedHashMap<>();
        works.put("parquet", rig -> new FileRaces(rig).oneTopic());
        works.put("topics", rig -> new FileRaces(rig).manyTopics());
        works.put("json", rig -> new FileRaces(rig).json());
        works.put("debezium", rig -> new FileRaces(rig).debezium());
        works.put("orc", rig -> new FileRaces(rig).orc());
        works.put("iceberg", rig -> new IcebergRaces(rig).oneTopic());
        works.put("iceberg-topics", rig -> new IcebergRaces(rig).manyTopics());
        works.put("iceberg-warm", rig -> new WarmRaces(rig).avro());
        works.put("json-warm", rig -> new WarmRaces(rig).json());
        works.put("upserts-warm", rig -> new WarmRaces(rig).upserts());
        works.put("iceberg-trickle", rig -> new Trickle(rig).measure());
        works.put("iceberg-updates", rig -> new UpsertRaces(rig).iceberg());
        works.put("delta", rig -> new FileRaces(rig).delta(FileRaces.large(rig)));
        works.put("delta-topics", rig -> new FileRaces(rig).delta(FileRaces.many(rig)));
        works.put("delta-updates", rig -> new UpsertRaces(rig).delta());
        works.put("routing", rig -> new RoutingRace(rig).measure());
        works.put("history", rig -> new UpsertRaces(rig).history());
        works.put("history-warm", rig -> new KeptRows(rig, KeptRows.Mode.HISTORY, Shape.CDC).measure());
        works.put("history-uuid", rig -> new KeptRows(rig, KeptRows.Mode.HISTORY, Shape.CDC_UUID).measure());
        works.put("dedup-warm", rig -> new KeptRows(rig, KeptRows.Mode.DEDUP, Shape.ONE_DAY).measure());
        works.put("dedup-uuid", rig -> new KeptRows(rig, KeptRows.Mode.DEDUP, Shape.ONE_DAY_UUID).measure());
        works.put("hudi", rig -> new UpsertRaces(rig).hudi("COPY_ON_WRITE"));
        works.put("hudi-mor", rig -> new UpsertRaces(rig).hudi("MERGE_ON_READ"));
        works.put("hudi-tables", rig -> new UpsertRaces(rig).manyHudiTables());
        works.put("changes", rig -> new BigTables(rig, BigTables.Format.ICEBERG, Shape.CDC).measure());
        works.put("changes-uuid", rig -> new BigTables(rig, BigTables.Format.ICEBERG, Shape.CDC_UUID).measure());
        works.put("hudi-changes", rig -> new BigTables(rig, BigTables.Format.HUDI, Shape.CDC).measure());
        works.put("hudi-changes-uuid", rig -> new BigTables(rig, BigTables.Format.HUDI, Shape.CDC_UUID).measure());
        works.put("first-load", rig -> new TableLife(rig).firstLoad());
        works.put("life", rig -> new TableLife(rig).tenfold());
        works.put("startup", rig -> new Startup(rig).measure());
        works.put("s3", rig -> new S3Commit(rig).measure());
        works.put("audit", rig -> new AuditTimes(rig).measure());
        works.put("tenfold", rig -> new Growth(rig).tenfold());
        works.put("split", rig -> new Growth(rig).onePartition());
        works.put("commits", rig -> new Growth(rig).commits("parquet"));
        works.put("hudi-commits", rig -> new Growth(rig).commits("hudi"));
        works.put("delta-commits", rig -> new Growth(rig).commits("delta"));
        works.put("iceberg-commits", rig -> new Growth(rig).icebergCommits());
        works.put("partitions", rig -> new Growth(rig).partitions());
        works.put("latency", rig -> new Latency(rig).parquet());
        works.put("iceberg-latency", rig -> new Latency(rig).iceberg());
        works.put("fleet", rig -> new Fleet(rig).measure());
        works.put("failover", rig -> new Failover(rig).measure());
        works.put("idle-s3", rig -> new IdleOnS3(rig).measure());
        return works;
    }

    @SuppressWarnings("CatchAndPrintStackTrace")
    private static boolean succeeds(String name, Runnable work) {
        Rig.report("== %s", name);
        long start = System.nanoTime();
        try {
            work.run();
            Rig.report("== %s took %.0f s in all", name, Rig.secondsSince(start));
            return true;
        } catch (Exception | LinkageError e) {
            e.printStackTrace();
            Rig.report("== %s FAILED", name);
            return false;
        }
    }
}
