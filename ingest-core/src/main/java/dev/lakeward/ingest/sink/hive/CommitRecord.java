package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.file.FileFormat;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import java.time.Instant;
import java.util.List;

/**
 * One entry of a table's commit log. Its appearance is the commit, and the changes that it lists are made afterwards.
 * {@link CommitRecordFormat} stores it.
 */
record CommitRecord(
        long number,
        Instant time,
        Position position,
        Definition table,
        Changes changes,
        EventTimes eventTimes,
        Transformed transformed) {
    /**
     * The table as of this commit.
     *
     * @param createdByLakeward false if the user made the table, whose column types then never change
     * @param synced whether the writer kept the metastore in step
     */
    record Definition(FileFormat format, TableLayout layout, boolean createdByLakeward, boolean synced) {
        boolean hasColumns() {
            return !layout.columns().isEmpty();
        }
    }

    /**
     * What must be done to publish the commit. Folders are spelled as in {@link FileMove}.
     *
     * @param partitions the partitions that the metastore lacked
     * @param doneFolders the folders that get a _SUCCESS marker
     * @param removed the files that a merge or a rewind takes out, once the new ones are in place
     * @param emptied the folders of the partitions that an erasure leaves with no row, and that go too
     */
    record Changes(
            List<FileMove> dataFiles,
            PendingLetters letters,
            List<NewPartition> partitions,
            List<String> doneFolders,
            List<String> removed,
            List<String> emptied) {
        static Changes replacing(List<String> removed, List<FileMove> dataFiles, PendingLetters letters) {
            return new Changes(dataFiles, letters, List.of(), List.of(), removed, List.of());
        }

        Changes emptying(List<String> folders) {
            return new Changes(dataFiles, letters, partitions, doneFolders, removed, folders);
        }
    }

    record NewPartition(List<String> values, String folder) {}
}
