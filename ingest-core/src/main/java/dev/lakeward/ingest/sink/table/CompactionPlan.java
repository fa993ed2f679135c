package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.sink.RowFiles.FileRef;
import dev.lakeward.ingest.sink.table.task.Tasks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Chooses the files of one partition that are worth merging.
 *
 * <p>Files are merged only with others of about their size. So a row is rewritten a few times in its life, and not at
 * every merge, and a partition keeps at most a few files of each size.
 */
final class CompactionPlan {
    /** How many files of about one size a partition may gather between batches. So many make a file of the next size. */
    static final int FEWEST_FILES = 10;

    private static final long SMALLEST_TIER = 1L << 20;
    private static final int TIER_FACTOR = 8;
    /** A file with this share of its rows deleted is rewritten even alone. */
    private static final double MOST_DELETED = 0.3;

    private CompactionPlan() {}

    /** The groups of files to merge. The files should be in the order in which their rows belong together. */
    static List<List<FileRef>> groups(List<FileRef> partition, long targetSize, long maxRows, int fewestFiles) {
        Map<Integer, List<FileRef>> tiers = new TreeMap<>();
        List<List<FileRef>> groups = new ArrayList<>();
        for (FileRef file : partition) {
            // Writers cap a file by an estimate from before compression, so a full file may be well below the target.
            boolean isSmall = file.bytes() < targetSize / 4 && file.rows() < maxRows / 2;
            if (isSmall) {
                tiers.computeIfAbsent(tier(file.bytes()), unused -> new ArrayList<>())
                        .add(file);
            } else if (hasManyDeletes(file)) {
                groups.add(List.of(file));
            }
        }
        for (List<FileRef> tier : tiers.values()) {
            List<FileRef> chosen = tier.size() >= fewestFiles
                    ? tier
                    : tier.stream()
                            .filter(file -> hasManyDeletes(file) && file.bytes() >= SMALLEST_TIER)
                            .toList();
            Tasks.shares(chosen, FileRef::bytes, targetSize * 3 / 4).stream()
                    .filter(group -> group.size() > 1 || hasManyDeletes(group.get(0)))
                    .forEach(groups::add);
        }
        return groups;
    }

    private static boolean hasManyDeletes(FileRef file) {
        return (double) file.deletedRows() / Math.max(1, file.rows()) >= MOST_DELETED;
    }

    private static int tier(long bytes) {
        int tier = 0;
        for (long limit = SMALLEST_TIER; bytes >= limit; limit *= TIER_FACTOR) {
            tier++;
        }
        return tier;
    }
}
