package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeward.ingest.Lakeward;
import dev.lakeward.testkit.DuckDb;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ManyTablesIT {
    private final Lake lake = new Lake();

    @Test
    void brokenTablesAreNamedAndTheOthersCommit() {
        lake.table("good")
                .events("good", 0, 3)
                .table("poisoned")
                .events("poisoned", 0, 2)
                .sendText("poisoned", "junk");
        lake.table("typo", "ingest.partiton.by=day")
                .table("notopic", "ingest.topic=absent")
                .table("nosubject");
        lake.run("--hoodie-conf", "ingest.error.retries=10", "--hoodie-conf", "ingest.error.retry.interval=1h")
                .fails(
                        "topic " + lake.topic("poisoned") + " partition 0 offset 2",
                        "did you mean ingest.partition.by",
                        "has no topic absent",
                        "has no subject " + lake.topic("nosubject") + "-value");
        Events.assertRows(lake.duck("good", Events.COLUMNS), 0, 3);
        assertThat(lake.files("poisoned")).isEmpty();
        lake.run("--tables", lake.name("poisoned"), "--commit-on-errors").succeeds();
        Events.assertRows(lake.duck("poisoned", Events.COLUMNS), 0, 2);
    }

    @Test
    void allTablesAdvanceWhileOneIsBroken() {
        lake.table("a")
                .events("a", 0, 1)
                .sendText("a", "junk")
                .table("b")
                .events("b", 0, 1)
                .table("c")
                .events("c", 0, 1);
        try (Running job = lake.start("--continuous")) {
            job.awaitLog("bad record");
            lake.events("b", 1, 5).events("c", 1, 5);
            job.awaitThat(() ->
                    lake.duck("b", "id").size() == 5 && lake.duck("c", "id").size() == 5);
            job.awaitThat(
                    () -> lake.gauge("b", "rows") == 5 && lake.gauge("b", "lag") == 0 && lake.gauge("b", "state") == 1);
            assertThat(lake.gauge("b", "bytes"))
                    .isEqualTo(DuckDb.files(lake.path("b")).stream()
                            .mapToLong(file -> file.toFile().length())
                            .sum());
            assertThat(lake.gauge("a", "state")).isEqualTo(4);
            job.stop().fails(lake.name("a"));
        }
    }

    @Test
    void tablesComeChangeAndGoWithNoRestart() {
        lake.common("ingest.reload.interval=200ms").table("a").events("a", 0, 1);
        try (Running job = lake.start("--continuous")) {
            job.awaitLog(".a: committed");
            lake.partitions("b", 1).events("b", 0, 1).table("b");
            job.awaitLog(".b: committed");
            lake.table("a", "ingest.columns.set=note:sha22(note, 256)");
            job.awaitThat(() -> job.log().contains("sha22"));
            lake.events("a", 1, 2).events("b", 1, 2);
            job.awaitThat(() -> lake.files("b").size() == 2);
            job.awaitThat(() -> lake.files("a").size() == 2
                    || lake.run("status", "--strict").out().matches("(?s).*\\.a +stopped.*sha22.*"));
            assertThat(lake.files("a")).hasSize(1);
            lake.table("a", "ingest.file.prefix=renamed").drop("b");

            job.awaitLog(".b: is no longer configured");
            lake.events("b", 2, 3).events("a", 2, 3);
            job.awaitLog("up to " + lake.topic("a") + ",0:3");
            assertThat(lake.files("a")).anyMatch(file -> file.startsWith("renamed"));
            job.stop().succeeds();
        }
        Events.assertRows(lake.duck("a", Events.COLUMNS), 0, 3);
        Events.assertRows(lake.duck("b", Events.COLUMNS), 0, 2);
    }

    @Test
    void aPatternMakesTablesOfTopicsNowAndLater() {
        lake.common("ingest.reload.interval=200ms", "ingest.topic.pattern=(?<db>" + lake.db + ")\\.(?<table>.+)")
                .partitions("now", 1)
                .events("now", 0, 2);
        lake.write(lake.db + "_later_config.properties", "ingest.partition.by=day");
        try (Running job = lake.start("--continuous")) {
            job.awaitLog(".now: committed");
            lake.partitions("later", 1).events("later", 0, 3);
            job.awaitThat(() -> lake.files("later").size() == 3);

            Stack.BROKER.delete(lake.topic("now"));
            job.awaitThat(() -> job.log().matches("(?s).*(its topic is gone|is no longer configured).*"));
            assertThat(lake.hasGauges("now")).isTrue();
            job.awaitThat(() -> lake.run("status", "--strict").out().matches("(?s).*\\.now +failed.*has no topic.*"));
        }
        assertThat(lake.files("later")).allMatch(file -> file.startsWith("day="));
    }

    @Test
    void aMetastoreThatHangsIsWaitedForOnce() throws IOException {
        // The backlog takes connections, and nobody answers them.
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            List<String> hive = List.of("a", "b", "c");
            hive.forEach(table -> lake.table(
                            table,
                            "hive.metastore.uris=thrift://127.0.0.1:" + silent.getLocalPort(),
                            "hive.metastore.client.socket.timeout=1")
                    .events(table, 0, 1));
            lake.table("free", "ingest.sync=false").events("free", 0, 1).run().fails("does not answer");
            Events.assertRows(lake.duck("free", Events.COLUMNS), 0, 1);
            silent.setSoTimeout(100);
            silent.accept().close();
            assertThatThrownBy(silent::accept).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void aBadCommonFileWritesNothing() {
        lake.table("t")
                .events("t", 0, 1)
                .common("ingest.flush.size=big", "ingest.formt=orc")
                .run()
                .exits(2, "common.properties:", "ingest.flush.size=big", "did you mean ingest.format");
        assertThat(lake.folder.resolve("lake")).doesNotExist();
    }

    @Test
    void anApplicationRunsTheJobInItsOwnSession() {
        lake.table("t").events("t", 0, 3);
        try (Lakeward job = Lakeward.create(
                Stack.SPARK, "file://" + lake.folder.resolve("common.properties"), Map.of("ingest.format", "orc"))) {
            assertThat(job.run()).containsExactly(new Lakeward.Result(lake.name("t"), 3, 0, Optional.empty()));
        }
        Events.assertRows(lake.select("t", Events.COLUMNS), 0, 3);
    }
}
