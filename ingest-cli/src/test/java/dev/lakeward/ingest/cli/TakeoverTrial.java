package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.MySqlServer;
import dev.lakeward.testkit.PostgresServer;
import dev.lakeward.testkit.SourceDatabase;
import dev.lakeward.testkit.Unchecked;
import java.util.List;
import org.junit.jupiter.api.Test;

/** No change falls between a first load from a real database and its topic. */
class TakeoverTrial {
    private final Lake lake = new Lake().common("ingest.format=iceberg", "ingest.source=debezium", "ingest.key=id");
    private final KeyedTopic topic = new KeyedTopic(lake, "t", 1);

    @Test
    void aLoadWaitsForItsConnectorAndIsInDoubtUntilTheSourceAgrees() {
        try (SourceDatabase database = withRows(new PostgresServer(lake.folder.resolve("database")))) {
            loadFrom(database).run().fails("its first load waits for the connector");

            try (Running job = lake.start("--continuous")) {
                job.awaitLog("its first load waits for the connector");
                database.execute(
                        "DELETE FROM shop.t WHERE id = 2",
                        "SELECT pg_create_logical_replication_slot('debezium', 'pgoutput')");
                job.awaitLog("parts of its first load");
                job.stop().succeeds();
            }

            assertThat(lake.read("t", "id, v")).containsExactly("1|old");
            lake.run("status", "--strict").fails("before the connector streamed");
            lake.run("audit", "--source").exits(0, "cleared 1 doubts");
        }
    }

    @Test
    void aStandbyThatLagsGetsTheChangesThatItLacksFromTheTopic() {
        try (PostgresServer primary = withRows(new PostgresServer(lake.folder.resolve("primary")));
                SourceDatabase standby = primary.standby(lake.folder.resolve("standby"))) {
            standby.execute("SELECT pg_wal_replay_pause()");
            Unchecked.until(
                    "the standby lags",
                    () -> standby.rows("SELECT pg_get_wal_replay_pause_state()").contains("paused"));
            primary.execute("UPDATE shop.t SET v = 'new' WHERE id = 1", "DELETE FROM shop.t WHERE id = 2");

            assertLoadAndReloadHaveChangesThatAreOnlyInKafka(standby);
        }
    }

    @Test
    void soDoesAReadOnlyMySql() {
        try (SourceDatabase replica = withRows(new MySqlServer(lake.folder.resolve("database")))) {
            replica.execute("SET GLOBAL read_only = ON");

            assertLoadAndReloadHaveChangesThatAreOnlyInKafka(replica);
        }
    }

    @Test
    void soDoesAMySqlReplicaThatTakesWritesAsByDefault() {
        try (SourceDatabase replica = withRows(new MySqlServer(lake.folder.resolve("database")))) {
            // Replication is never started, so the replica lags for good.
            replica.execute("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1'");

            assertLoadAndReloadHaveChangesThatAreOnlyInKafka(replica);
        }
    }

    @Test
    void earlierChangesArePassedOverOnlyIfTheUserMaySeeThatMySqlIsNoReplica() {
        try (SourceDatabase primary = withRows(new MySqlServer(lake.folder.resolve("database")))) {
            primary.execute("CREATE USER reader", "GRANT SELECT ON shop.* TO reader");
            topic.change('u', 1, "in Kafka", 1).send();
            loadFrom(primary)
                    .table(
                            "unsure",
                            topic.setting(),
                            "ingest.initial.format=jdbc",
                            "ingest.initial.option.url=" + primary.jdbcUrl().replace("user=root", "user=reader"),
                            "ingest.initial.option.dbtable=shop.t");

            lake.run().succeeds();

            assertThat(lake.read("t", "id, v")).containsExactlyInAnyOrder("1|old", "2|old");
            assertThat(lake.read("unsure", "id, v")).containsExactlyInAnyOrder("1|in Kafka", "2|old");
        }
    }

    private void assertLoadAndReloadHaveChangesThatAreOnlyInKafka(SourceDatabase replica) {
        topic.change('u', 1, "new", 1).change('d', 2, null, 2).send();
        for (String command : List.of("run", "reload")) {
            loadFrom(replica).run(command).succeeds();

            assertThat(lake.read("t", "id, v")).as(command).containsExactly("1|new");
        }
    }

    private Lake loadFrom(SourceDatabase database) {
        return lake.table(
                "t",
                "ingest.initial.format=jdbc",
                "ingest.initial.option.url=" + database.jdbcUrl(),
                "ingest.initial.option.dbtable=shop.t");
    }

    private static <T extends SourceDatabase> T withRows(T database) {
        database.execute(
                "CREATE TABLE shop.t (id int PRIMARY KEY, v varchar(8))",
                "INSERT INTO shop.t VALUES (1, 'old'), (2, 'old')");
        return database;
    }
}
