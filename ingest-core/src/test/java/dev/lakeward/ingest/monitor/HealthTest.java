package dev.lakeward.ingest.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.state.JobProcess;
import dev.lakeward.ingest.state.JobRecord;
import dev.lakeward.ingest.state.JobRecords;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.storage.Storage;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthTest {
    private static final TableName TABLE = TableName.parse("Db.T");
    private static final Instant NOW = Instant.ofEpochSecond(1000);
    private static final JobProcess ELSEWHERE = new JobProcess("elsewhere", 1, 1);

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "running, true, false, 990, running, false",
        "running, true, false, 900, down, true",
        "running, true, true, 999, down, true",
        "running, false, false, 900, down, true",
        "stopped, true, true, 900, stopped, true",
        "done, false, true, 1, done, false",
        "paused, false, true, 1, unknown, false"
    })
    void aTableStandsAsItsJobSaidOnlyWhileThatJobLives(
            String noted, boolean continuous, boolean ended, long beat, String state, boolean isTrouble) {
        JobRecord job = new JobRecord(
                1,
                "id",
                ELSEWHERE,
                continuous,
                beat * 1000,
                0,
                ended,
                false,
                Map.of("db.t", new JobRecord.TableNote(noted, noted.equals("stopped") ? "why" : null, 0, null, null)));
        Health health = Health.of(TABLE, List.of(job), Optional.empty(), NOW);
        assertThat(health.state()).isEqualTo(state);
        assertThat(health.problem().isPresent()).isEqualTo(isTrouble);
        assertThat(Health.of(TABLE, List.of(job), Optional.of(NOW), NOW).state())
                .isEqualTo("paused");
    }

    @Test
    void aLivingJobSpeaksBeforeALaterOneThatEndedAndOnlyRecordsThatSpeakAreKept() {
        JobRecords records = new JobRecords(
                new Storage(new Configuration(false)),
                new StateFolder(new org.apache.hadoop.fs.Path(folder.toString())));
        records.write(job("living", 990, false, "db.t"));
        records.write(job("cut off", 999, false, "db.t"));
        records.write(job("later", 995, true, "db.t"));
        records.write(job("other", 500, true, "db.t", "db.u"));
        records.write(job("older", 400, true, "db.u"));
        assertThat(JobRecords.ofTable(records.readAll(NOW), TABLE))
                .map(JobRecord::id)
                .contains("living");
        records.prune(NOW);
        assertThat(records.readAll(NOW)).map(JobRecord::id).containsExactly("living", "cut off", "other");
    }

    @Test
    void aTableThatIsAlwaysALittleBehindIsCompleteThroughTheLastLookThatItReached() {
        Freshness freshness = new Freshness(Instant.EPOCH);
        for (long second = 1; second <= 4; second++) {
            freshness.look(
                    Map.of(0, 10 * second),
                    Position.of("t", null, Map.of(0, 10 * second - 5)),
                    Instant.ofEpochSecond(second));
        }
        assertThat(freshness.completeThrough()).isEqualTo(Instant.ofEpochSecond(3));
        freshness.look(Map.of(0, 40L), Position.of("t", null, Map.of(0, 40L)), NOW);
        assertThat(freshness.completeThrough()).isEqualTo(NOW);
    }

    @Test
    void aTableThatIsBehindWhenAJobTakesItIsAsOldAsItsLastCommit() {
        Freshness freshness = new Freshness(NOW);

        freshness.committedEarlier(Instant.EPOCH);
        freshness.look(Map.of(0, 10L), Position.of("t", null, Map.of(0, 5L)), NOW);

        assertThat(freshness.completeThrough()).isEqualTo(Instant.EPOCH);
    }

    private static JobRecord job(String id, long beat, boolean ended, String... tables) {
        Map<String, JobRecord.TableNote> notes = new HashMap<>();
        List.of(tables).forEach(table -> notes.put(table, new JobRecord.TableNote("running", null, 0, null, null)));
        return new JobRecord(1, id, ELSEWHERE, true, beat * 1000, 0, ended, id.equals("cut off"), notes);
    }
}
