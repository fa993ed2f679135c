package dev.lakeward.ingest.sink;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.types.StructType;

/** What a purge, and retention, ask of one version of a table that has columns. */
public interface Eraser {
    /**
     * What the table keeps beside its present version.
     *
     * @param description its earlier versions, for people; empty if it has none
     * @param files the data files that only those have, as far as {@link #files} can read them
     * @param unreadable the locations of the others, whose columns have been replaced since
     * @param tellsOfGoneFiles whether it has values of files that are gone, which no search can test, and which only {@link #forgetPast} removes
     * @param holders for each tag or branch that keeps a version, the locations of the files that it keeps or has statistics of
     * @param outOfReach what may hold rows and is not Lakeward's to delete, for people
     */
    record Past(
            String description,
            List<RowFiles.FileRef> files,
            Set<String> unreadable,
            boolean tellsOfGoneFiles,
            Map<String, Set<String>> holders,
            List<String> outOfReach) {
        public static final Past NONE = new Past("", List.of(), Set.of(), false, Map.of(), List.of());
    }

    RowFiles files();

    /**
     * Begins the write that replaces each of these files by a copy with neither the found rows nor those that are marked as deleted.
     * Nothing is staged in it.
     */
    Write begin(List<FoundRows> rows);

    /**
     * Lists the earlier versions, for a search of these columns.
     *
     * @throws Failure if the table cannot give them up
     */
    Past past(StructType columns);

    /**
     * Removes all earlier versions that no tag or branch keeps, their files, and the files of writes that died. It may be
     * repeated after a kill. The table's last commit must be one that changed no file.
     *
     * @param began when the purge began. What another engine has written since may belong to a commit in the making.
     */
    void forgetPast(Instant began);

    /** Removes the statistics of files that are gone, which no search can test. No version that can still be read is lost. */
    default void forgetUnreadableVersions() {}
}
