package dev.lakeward.ingest.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.schedule.ManualScheduler;
import dev.lakeward.ingest.state.JobClient;
import dev.lakeward.ingest.state.JobRecord;
import dev.lakeward.ingest.state.JobRecords;
import dev.lakeward.ingest.state.Reply;
import dev.lakeward.ingest.state.Request;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Threads;
import dev.lakeward.testkit.Unchecked;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job's channel and a command's client, on a store that is named as an object store is. */
public class ControlChannelTest {
    private static final TableName TABLE = TableName.parse("db.t");
    private static final AtomicInteger REQUESTS = new AtomicInteger();
    private static final AtomicInteger OPENINGS_TO_FAIL = new AtomicInteger();

    /** Counts the requests that S3A makes for each call. */
    public static final class Billed extends RawLocalFileSystem {
        @Override
        public URI getUri() {
            return URI.create("obs:///");
        }

        @Override
        public FSDataOutputStream create(
                org.apache.hadoop.fs.Path path,
                boolean overwrite,
                int buffer,
                short replication,
                long block,
                Progressable progress)
                throws IOException {
            REQUESTS.addAndGet(3);
            return super.create(path, overwrite, buffer, replication, block, progress);
        }

        @Override
        public FSDataInputStream open(org.apache.hadoop.fs.Path path, int buffer) throws IOException {
            REQUESTS.addAndGet(exists(path) ? 2 : 1);
            if (path.toString().contains("/jobs/") && OPENINGS_TO_FAIL.getAndDecrement() > 0) {
                throw OPENINGS_TO_FAIL.get() % 2 == 0
                        ? new FileNotFoundException()
                        : new IOException("the store is busy");
            }
            return super.open(path, buffer);
        }

        @Override
        public FileStatus[] listStatus(org.apache.hadoop.fs.Path path) throws IOException {
            REQUESTS.addAndGet(exists(path) ? 1 : 3);
            return super.listStatus(path);
        }

        @Override
        public FileStatus getFileStatus(org.apache.hadoop.fs.Path path) throws IOException {
            FileStatus status = super.getFileStatus(path);
            return new FileStatus(
                    status.getLen(), status.isDirectory(), 1, 1, status.getModificationTime(), status.getPath());
        }

        @Override
        public void setPermission(org.apache.hadoop.fs.Path path, FsPermission permission) {}
    }

    private final ManualScheduler time = new ManualScheduler();
    private final CompletableFuture<Request> taken = new CompletableFuture<>();
    private final CompletableFuture<Reply> reply = new CompletableFuture<>();
    private volatile Duration ahead = Duration.ZERO;
    private JobClient client;
    private File requests;

    private final class Job implements ControlChannel.Owner {
        @Override
        public boolean isContinuous() {
            return true;
        }

        @Override
        public Map<String, JobRecord.TableNote> notes(StateFolder folder) {
            return Map.of("db.t", new JobRecord.TableNote("running", null, 0, null, null));
        }

        @Override
        public void afterSilence() {}

        @Override
        public void beforeRequests() {}

        @Override
        public CompletableFuture<Reply> carryOut(Request request) {
            taken.complete(request);
            return reply;
        }
    }

    @BeforeEach
    void start(@TempDir File root) {
        Configuration conf = new Configuration(false);
        conf.set("fs.obs.impl", Billed.class.getName());
        Storage storage = new Storage(conf);
        StateFolder folder = new StateFolder(new org.apache.hadoop.fs.Path("obs://" + root));
        OPENINGS_TO_FAIL.set(0);
        requests = new File(root, "_lakeward/requests");
        new ControlChannel(storage, folder, new Job(), time).markChanged();
        client = new JobClient(
                new JobRecords(storage, folder), () -> Instant.now().plus(ahead));
    }

    @Test
    void anIdleJobMakesFewRequests() {
        REQUESTS.set(0);
        time.pass(Duration.ofHours(1));

        assertThat(24 * REQUESTS.get()).isBetween(1, 15_000);
    }

    @Test
    void aCommandOutlastsPollsThatFailOrFindNoHeartbeat() {
        CompletableFuture<Optional<Reply>> answer = ask(Request.Kind.COMPACT);
        OPENINGS_TO_FAIL.set(2);
        Unchecked.until("both polls have failed", () -> OPENINGS_TO_FAIL.get() <= 0);
        reply.complete(Reply.done("merged"));

        assertThat(answer.join()).contains(Reply.done("merged"));
    }

    @ParameterizedTest
    @CsvSource({"PAUSE, true", "REWIND, false"})
    void ofWhatASilentJobHasBegunTheSenderRepeatsOnlyAPause(Request.Kind kind, boolean actsAlone) {
        CompletableFuture<Optional<Reply>> answer = ask(kind);
        ahead = Duration.ofSeconds(91);

        assertThat(answer.join().isEmpty()).isEqualTo(actsAlone);
    }

    /** Returns once the job has taken the request. */
    private CompletableFuture<Optional<Reply>> ask(Request.Kind kind) {
        CompletableFuture<Optional<Reply>> answer = CompletableFuture.supplyAsync(
                () -> client.ask(TABLE, Request.of(kind, TABLE, Map.of())), Threads.background("test"));
        // This store shows a heartbeat while it is written, so the job stands still until the sender has found it.
        Unchecked.until("the request is sent", requests::exists);
        Unchecked.until("the job takes it", () -> {
            time.pass(Duration.ofSeconds(5));
            return taken.isDone();
        });
        return answer;
    }
}
