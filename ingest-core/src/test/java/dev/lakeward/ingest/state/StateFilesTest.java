package dev.lakeward.ingest.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.storage.Storage;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** State files that are replaced while they are read, or that a kill has left empty. */
public class StateFilesTest {
    private static final TableName TABLE = TableName.parse("db.t");
    private static final AtomicInteger READS_TO_FAIL = new AtomicInteger();

    /** Shows a file while it is written and renames onto no other, as Azure does. Fails a read as S3 does after a replacement. */
    public static final class Store extends FilterFileSystem {
        private static volatile Predicate<String> diesAt = step -> false;

        public Store() {
            super(new PlainStore());
        }

        @Override
        public void initialize(URI name, Configuration conf) throws IOException {
            setConf(conf);
            fs.initialize(name, conf);
        }

        @Override
        public FSDataOutputStream create(
                org.apache.hadoop.fs.Path path,
                FsPermission permission,
                boolean overwrite,
                int buffer,
                short replication,
                long block,
                Progressable progress)
                throws IOException {
            FSDataOutputStream out = fs.create(path, overwrite);
            step("write");
            return out;
        }

        @Override
        public boolean rename(org.apache.hadoop.fs.Path from, org.apache.hadoop.fs.Path to) throws IOException {
            if (fs.exists(to)) {
                return false;
            }
            step("rename");
            return fs.rename(from, to);
        }

        @Override
        public FSDataInputStream open(org.apache.hadoop.fs.Path path, int buffer) throws IOException {
            FSDataInputStream in = fs.open(path);
            if (READS_TO_FAIL.getAndDecrement() > 0) {
                in.close();
            }
            return in;
        }

        private static void step(String step) throws IOException {
            if (diesAt.test(step)) {
                throw new IOException("killed");
            }
        }
    }

    private static final class PlainStore extends RawLocalFileSystem {
        @Override
        public URI getUri() {
            return URI.create("replacing:///");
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

    @TempDir
    File root;

    private Storage storage;
    private StateFolder folder;
    private JobRecords records;

    @BeforeEach
    void start() {
        Configuration conf = new Configuration(false);
        conf.set("fs.replacing.impl", Store.class.getName());
        storage = new Storage(conf);
        folder = new StateFolder(new org.apache.hadoop.fs.Path("replacing://" + root));
        records = new JobRecords(storage, folder);
        Store.diesAt = step -> false;
        READS_TO_FAIL.set(0);
    }

    @ParameterizedTest
    @CsvSource({"write, 1", "rename, 2"})
    void aKillWhileAFileIsReplacedLeavesOneVersionWhole(String step, long beat) {
        records.write(job(1));
        Store.diesAt = step::equals;

        assertThatThrownBy(() -> records.write(job(2))).hasMessageContaining("killed");

        assertThat(records.read("id")).contains(job(beat));
        assertThat(records.readAll(Instant.EPOCH)).containsExactly(job(beat));
    }

    @Test
    void aFileThatWasReplacedAfterItWasOpenedIsReadAgain() {
        records.write(job(1));
        READS_TO_FAIL.set(2);

        assertThat(records.read("id")).contains(job(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"version\":1,\"i"})
    void aFileThatIsNotWholeIsNoErrorAndLiftsNoPause(String text) throws IOException {
        for (String file : List.of("jobs/id.json", "writing/db.t.json", "paused/db.t.json")) {
            FileUtils.write(new File(root, "_lakeward/" + file), text, UTF_8);
        }
        TableMarks marks = new TableMarks(storage, folder, TABLE);

        assertThat(records.readAll(Instant.EPOCH)).isEmpty();
        assertThat(marks.unendedBatch()).isEmpty();
        assertThat(marks.pausedSince()).isPresent();
    }

    @Test
    void aLaterVersionIsStillRefused() throws IOException {
        FileUtils.write(new File(root, "_lakeward/jobs/id.json"), "{\"version\":9}", UTF_8);

        assertThatThrownBy(() -> records.read("id")).hasMessageContaining("upgrade Lakeward");
    }

    /** S3 refuses every loser of a race, and only the content then tells a loser from a winner whose answer was lost. */
    @Test
    void eachTakerOfARequestWritesSomethingElse() throws IOException {
        Mailbox job = new Mailbox(storage, folder, "id");
        Mailbox sender = new Mailbox(storage, folder, "id");

        assertThat(List.of(job.take("a"), sender.take("a"), sender.take("b"))).containsExactly(true, false, true);
        assertThat(new File(root, "_lakeward/requests/id/a.taken"))
                .content(UTF_8)
                .isNotEqualTo(FileUtils.readFileToString(new File(root, "_lakeward/requests/id/b.taken"), UTF_8));
    }

    private static JobRecord job(long beat) {
        return new JobRecord(1, "id", JobProcess.CURRENT, true, beat, 0, false, false, Map.of());
    }
}
