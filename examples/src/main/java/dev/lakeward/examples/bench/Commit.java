package dev.lakeward.examples.bench;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.testkit.Child;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A commit, as a job logs it once its rows are readable.
 *
 * @param offset the table's position in Kafka partition 0
 */
record Commit(String table, long millis, long offset) {
    private static final Pattern LINE =
            Pattern.compile("(\\S+Z) INFO +bench\\.(\\w+): committed .* up to \\w+,0:(\\d+).*");

    static List<Commit> allOf(Child job) {
        return job.err()
                .lines()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .map(line -> new Commit(
                        line.group(2), Instant.parse(line.group(1)).toEpochMilli(), Long.parseLong(line.group(3))))
                .toList();
    }

    /** The times from one commit to the next, after those that warm the job. */
    static Times intervals(Child job, int warmUps, int timed) {
        List<Commit> commits = allOf(job);
        if (commits.size() != warmUps + timed) {
            throw new IllegalStateException("the records were cut into other batches than intended: " + commits);
        }
        return new Times(IntStream.range(warmUps, commits.size())
                .mapToObj(i -> (commits.get(i).millis() - commits.get(i - 1).millis()) / 1000.0)
                .toList());
    }

    /** Waits until each table has reached the offset. Patience begins anew with each table that gets there. */
    static void await(Child job, List<String> tables, long offset) {
        for (long there = 0; there < tables.size(); there = reached(job, tables, offset)) {
            long before = there;
            job.awaitThat("all tables reach the offset " + offset, () -> reached(job, tables, offset) > before);
        }
    }

    private static long reached(Child job, List<String> tables, long offset) {
        Set<String> there = allOf(job).stream()
                .filter(commit -> commit.offset >= offset)
                .map(Commit::table)
                .collect(toSet());
        return tables.stream().filter(there::contains).count();
    }
}
