package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.http.Response;
import dev.lakeward.testkit.Child;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;

/** A real job under {@link ChaosTraffic}, and the things that can happen to it. After each, the job must commit again. */
final class Chaos implements AutoCloseable {
    enum Fault {
        KILL,
        PROCESS_FROZEN,
        INSTANCE_LEAVES,
        INSTANCE_DIES,
        INSTANCE_FREEZES,
        DISK_FULL,
        BROKER_DOWN,
        REGISTRY_DOWN,
        REGISTRY_HANGS,
        METASTORE_DOWN,
        METASTORE_HANGS,
        TOPIC_JOINS,
        PAUSE,
        REWIND,
        REPLAY,
        COMPACT,
        PURGE,
        RELOAD,
        ALTER,
        AUDIT_SOURCE,
        ENGINE_COMPACTS,
        ENGINE_EXPIRES,
        ENGINE_ALTERS,
        ENGINE_OVERTAKES
    }

    private final ChaosTraffic traffic;
    private final Lake lake;
    private final Random dice;
    private Child job;

    Chaos(int tables, long seed) {
        traffic = new ChaosTraffic(tables, seed);
        lake = traffic.lake;
        lake.common("ingest.instances.group=" + lake.db, "ingest.instances.timeout=12s");
        dice = new Random(seed);
        job = lake.launch("--continuous");
    }

    /** Causes the faults one after another. At the end each table must be right, by the traffic's own map and by audit. */
    void suffer(List<Fault> faults) throws InterruptedException {
        awaitEachTable(0);
        for (Fault fault : faults) {
            List<ChaosTable> candidates = traffic.tables.stream()
                    .filter(table -> canSuffer(table, fault))
                    .toList();
            ChaosTable table = candidates.get(dice.nextInt(candidates.size()));
            String name = table.names().get(dice.nextInt(table.names().size()));
            System.out.println("Chaos: " + fault + ", table " + name + ", at " + Instant.now());
            cause(fault, table, name);
            awaitCommits(1 + dice.nextInt(traffic.tables.size()));
        }
        awaitEachTable(job.err().length());
        kill();
        traffic.finishAndCheck();
    }

    @Override
    public void close() {
        job.close();
        traffic.close();
    }

    private static boolean canSuffer(ChaosTable table, Fault fault) {
        return switch (fault) {
            case TOPIC_JOINS -> table.mayHaveMoreTopics();
            case PURGE -> table.mayBePurged();
            case AUDIT_SOURCE -> table.mayBeHeldAgainstItsSource();
            case RELOAD, ALTER, ENGINE_COMPACTS, ENGINE_EXPIRES, ENGINE_ALTERS, ENGINE_OVERTAKES ->
                table.isIceberg() || table.isDelta();
            default -> true;
        };
    }

    /** The name is that of the table, or of one that is routed from it. */
    private void cause(Fault fault, ChaosTable table, String name) {
        SecondEngine engine = table.isDelta() ? new DeltaEngine(lake, name) : new IcebergEngine(lake, name);
        switch (fault) {
            case KILL -> {
                kill();
                job = lake.launch("--continuous");
                // A table that the process died in four times with no commit between would first wait.
                awaitEachTable(0);
            }
            case PROCESS_FROZEN -> forAWhile(job::freeze, job::thaw);
            case INSTANCE_LEAVES ->
                besideAnother(other -> assertThat(other.terminate()).isZero());
            case INSTANCE_DIES -> besideAnother(Child::close);
            case INSTANCE_FREEZES -> besideAnother(this::freezeUntilExpelled);
            case DISK_FULL ->
                forAWhile(() -> limitFileSize(Integer.toString(dice.nextInt(2000))), () -> limitFileSize("unlimited"));
            case BROKER_DOWN -> untilNoticed(Stack.BROKER::stop, Stack.BROKER::start);
            case REGISTRY_DOWN -> untilNoticed(() -> Stack.REGISTRY.fail(503), Stack.REGISTRY::recover);
            case REGISTRY_HANGS -> hangRegistry();
            case METASTORE_DOWN -> {
                untilNoticed(Stack.METASTORE::close, Stack.METASTORE::start);
                Stack.METASTORE.uri();
            }
            case METASTORE_HANGS -> forAWhile(Stack.METASTORE::freeze, Stack.METASTORE::thaw);
            case TOPIC_JOINS -> table.joinTopic();
            case PAUSE -> forAWhile(() -> command(name, "pause"), () -> command(name, "resume"));
            case REWIND ->
                command(
                        name,
                        "rewind",
                        "--to",
                        Instant.now().minusSeconds(1 + dice.nextInt(30)).toString());
            case REPLAY -> command(name, "replay");
            case COMPACT -> command(name, "compact");
            case PURGE -> command(table.name, "purge", "--where", "id = " + table.forgetOldestRow());
            case RELOAD -> command(name, "reload");
            case ALTER -> {
                table.changeProperty();
                table.names().forEach(each -> command(each, "alter"));
            }
            case AUDIT_SOURCE -> table.auditAgainstSource();
            case ENGINE_COMPACTS -> engine.compact();
            case ENGINE_EXPIRES -> engine.expire();
            case ENGINE_ALTERS -> engine.alter();
            case ENGINE_OVERTAKES -> overtake(engine);
        }
    }

    /** A second instance joins, takes its share and commits. Once it has met its end, the job must have all tables again. */
    private void besideAnother(Consumer<Child> end) {
        try (Child other = lake.launch("--continuous")) {
            other.awaitThat("it commits", () -> other.err().contains(": committed "));
            awaitRecords(dice.nextInt(150));
            end.accept(other);
            assertNoTableStopped(other);
        }
        awaitEachTable(job.err().length());
    }

    private void freezeUntilExpelled(Child other) {
        int logged = job.err().length();
        other.freeze();
        try {
            job.awaitThat("it is alone", () -> job.err().indexOf("among 1 instances", logged) >= 0);
            awaitCommits(traffic.tables.size());
        } finally {
            other.thaw();
        }
        int woke = other.err().length();
        other.awaitThat("it commits again", () -> other.err().indexOf(": committed ", woke) >= 0);
        assertThat(other.terminate()).isZero();
    }

    private void kill() {
        awaitRecords(dice.nextInt(150));
        assertNoTableStopped(job);
        job.close();
    }

    private static void assertNoTableStopped(Child job) {
        // Under the default policy, a long outage makes a table fail until it is over.
        assertThat(job.err().lines())
                .noneMatch(line -> line.contains(" ERROR ")
                        && !line.contains("has failed, and is tried every")
                        && !line.contains("run alter"));
    }

    /** The job wakes in mid-batch, to a table that has other columns, other files, and none of the snapshots that it knew. */
    private void overtake(SecondEngine engine) {
        job.freeze();
        try {
            engine.alter();
            engine.compact();
            engine.expire();
        } finally {
            job.thaw();
        }
    }

    private void command(String table, String... words) {
        lake.run(ArrayUtils.addAll(words, "--tables", lake.name(table))).succeeds();
    }

    /** Waits until the job's log, from this place on, has a commit of every table. */
    private void awaitEachTable(int logged) {
        for (String table :
                traffic.tables.stream().flatMap(some -> some.names().stream()).toList()) {
            job.awaitThat(table + " commits", () -> job.err().indexOf(lake.name(table) + ": committed ", logged) >= 0);
        }
    }

    private void hangRegistry() {
        CompletableFuture<Optional<Response>> answer = new CompletableFuture<>();
        traffic.addField();
        forAWhile(() -> Stack.REGISTRY.interfere(request -> answer.join()), () -> answer.complete(Optional.empty()));
    }

    /** The kernel then cuts short every write of the job beyond this size of file, as it does on a full disk. */
    private void limitFileSize(String bytes) {
        Child.start(
                        lake.folder,
                        Map.of(),
                        List.of("prlimit", "--pid", Long.toString(job.handle().pid()), "--fsize=" + bytes + ":"))
                .succeed();
    }

    private void forAWhile(Runnable begin, Runnable end) {
        begin.run();
        try {
            awaitRecords(30 + dice.nextInt(100));
        } finally {
            end.run();
        }
    }

    private void untilNoticed(Runnable begin, Runnable end) {
        int logged = job.err().length();
        begin.run();
        try {
            traffic.addField();
            job.awaitThat(
                    "it meets the outage", () -> job.err().substring(logged).contains("at the next trigger"));
        } finally {
            end.run();
        }
    }

    private void awaitRecords(int more) {
        int moment = traffic.sent() + more;
        job.awaitThat("the moment comes", () -> traffic.sent() >= moment);
    }

    private void awaitCommits(int more) {
        int wanted = StringUtils.countMatches(job.err(), ": committed ") + more;
        job.awaitThat("it commits", () -> StringUtils.countMatches(job.err(), ": committed ") >= wanted);
    }
}
