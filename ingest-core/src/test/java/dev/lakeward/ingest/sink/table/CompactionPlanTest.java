package dev.lakeward.ingest.sink.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.sink.RowFiles.FileRef;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CompactionPlanTest {
    private static final long MB = 1 << 20;

    private record File(String location, long bytes, long rows, long deletedRows) implements FileRef {
        @Override
        public List<String> partition() {
            return List.of();
        }
    }

    @Test
    void filesLevelOffAndEachByteIsRewrittenOnlyAFewTimes() {
        List<FileRef> files = new ArrayList<>();
        long commitSize = 100_000;
        long rewritten = 0;
        for (int commit = 0; commit < 20_000; commit++) {
            files.add(new File("f" + commit, commitSize, 1, 0));
            for (List<FileRef> group :
                    CompactionPlan.groups(files, 128 * MB, Long.MAX_VALUE, CompactionPlan.FEWEST_FILES)) {
                long bytes = group.stream().mapToLong(FileRef::bytes).sum();
                files.removeAll(group);
                files.add(new File(group.get(0).location(), bytes, 1, 0));
                rewritten += bytes;
            }
            assertThat(files.stream().filter(file -> file.bytes() < 32 * MB).count())
                    .isLessThanOrEqualTo(27);
        }
        assertThat(rewritten / (20_000 * commitSize)).isLessThan(4);
    }

    @Test
    void aLargeFileIsRewrittenOnlyForItsDeletes() {
        FileRef holed = new File("holed", 100 * MB, 1000, 300);

        assertThat(CompactionPlan.groups(
                        List.of(holed, new File("whole", 100 * MB, 1000, 290)),
                        128 * MB,
                        Long.MAX_VALUE,
                        CompactionPlan.FEWEST_FILES))
                .containsExactly(List.of(holed));
    }

    @Test
    void filesThatAreFullByTheirCountStay() {
        List<FileRef> files = IntStream.range(0, 19)
                .<FileRef>mapToObj(i -> new File("f" + i, 1000, 40, 0))
                .toList();

        assertThat(CompactionPlan.groups(files, 128 * MB, 40, CompactionPlan.FEWEST_FILES))
                .isEmpty();
    }
}
