package dev.lakeward.ingest.config.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.config.TableConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnchangedTablesTest {
    private Folder folder;
    private ConfigLoader loader;

    @BeforeEach
    void start(@TempDir Path path) throws IOException {
        folder = new Folder(path).write("common.properties", Folder.COMMON);
        loader = folder.loader(List.of(), List.of(), List.of());
        writeAt(1000, Folder.TABLE, "ingest.topic=a");
        read();
    }

    @Test
    void aTableIsReadAgainOnlyWhenItsFileOrTheCommonOneChanges() throws IOException {
        TableConfig first = read();
        assertThat(read()).isSameAs(first);

        writeAt(2000, Folder.TABLE, "ingest.topic=b");
        assertThat(read().source().topic()).isEqualTo("b");

        folder.write("common.properties", Folder.COMMON + "ingest.source.limit=7");
        assertThat(read().source().limit()).isEqualTo(7);
    }

    @Test
    void anEditWithinTheFilesOwnTimeIsSeen() throws IOException {
        long now = System.currentTimeMillis();
        writeAt(now, Folder.TABLE, "ingest.topic=b");
        read();

        writeAt(now, Folder.TABLE, "ingest.topic=c");

        assertThat(read().source().topic()).isEqualTo("c");
    }

    @Test
    void anEditOfAnIncludedFileIsSeen() throws IOException {
        writeAt(2000, "more.properties", "ingest.topic=b");
        writeAt(2000, Folder.TABLE, "include=more.properties");
        read();

        writeAt(3000, "more.properties", "ingest.topic=c");

        assertThat(read().source().topic()).isEqualTo("c");
    }

    private TableConfig read() {
        return loader.load().tables().get(0).config();
    }

    private void writeAt(long millis, String file, String text) throws IOException {
        Files.setLastModifiedTime(folder.write(file, text).path().resolve(file), FileTime.fromMillis(millis));
    }
}
