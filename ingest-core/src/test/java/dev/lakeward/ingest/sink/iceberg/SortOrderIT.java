package dev.lakeward.ingest.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SortOrderIT {
    @TempDir
    private Path root;

    @Test
    void aNewTableGetsItsOrderAndAMergeKeepsIt() {
        FolderTable table = new FolderTable(root);
        FolderTable.Writer writer =
                table.open("ingest.sort.by=Part, id DESC").write("id, id % 2 AS part FROM range(0, 4)");
        assertThat(table.rows()).containsExactly("2|0", "0|0", "3|1", "1|1");

        writer.write("id, id % 2 AS part FROM range(4, 6)").sink.upkeep().compact();

        assertThat(table.rows()).containsExactly("4|0", "2|0", "0|0", "5|1", "3|1", "1|1");
        assertThatThrownBy(() -> table.open("ingest.sort.by=id"))
                .hasMessageContainingAll("has the order part, id desc", "run alter");
    }

    @Test
    void aColumnThatTheTableLacksIsNamed() {
        assertThatThrownBy(
                        () -> new FolderTable(root).open("ingest.sort.by=nope").write("1 AS id"))
                .hasMessageContaining("cannot sort by nope");
    }
}
