package dev.lakeward.ingest.route;

import dev.lakeward.ingest.compat.SparkCores;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.kafka.BatchCutter;
import dev.lakeward.ingest.kafka.RangeReader;
import dev.lakeward.ingest.memory.MemoryBudget;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.query.TableQuery;
import dev.lakeward.ingest.row.KafkaRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Fetches a topic once for the tables that it is split into. They have one streaming query, which runs for whichever table first needs new offsets. */
final class SharedTopic implements AutoCloseable {
    private static final int RECORDS_SAMPLED = 200;

    /** A table that reads ahead of the others must leave room for the pieces that they still need. */
    private static final long MOST_BYTES_OF_BATCH = KeptPieces.MOST_BYTES / 4;

    private final TableConfig home;
    private final Topics topics;
    private final RoutePlanner planner;
    private final KeptPieces pieces = new KeptPieces(split -> split.shuffle().close());
    private final ReentrantLock fetching = new ReentrantLock();
    private volatile @Nullable TableQuery query;
    private volatile @Nullable Object fetcher;
    private volatile double bytesPerOffset;

    SharedTopic(TableConfig home, Topics topics, RoutePlanner planner) {
        this.home = home;
        this.topics = topics;
        this.planner = planner;
    }

    KeptPieces pieces() {
        return pieces;
    }

    /** How many offsets a batch of these ranges may have. The first call looks at a few records, which also spares most topics a dropped pass. */
    synchronized long mostOffsets(List<OffsetRange> pending) {
        sample(pending);
        return (long) Math.max(1, MOST_BYTES_OF_BATCH / Math.max(1, bytesPerOffset));
    }

    /** Before the first fetch, learns from a few records how large they are, and looks up their schemas. */
    synchronized void sample(List<OffsetRange> pending) {
        if (bytesPerOffset == 0 && !pending.isEmpty()) {
            List<KafkaRecord> sample = new ArrayList<>();
            long bytes = 1;
            try (RangeReader reader = new RangeReader(home.source().kafka(), topics, pending.get(0))) {
                while (sample.size() < RECORDS_SAMPLED
                        && bytes < MemoryBudget.here().forReading()
                        && reader.hasNext()) {
                    KafkaRecord record = reader.next();
                    sample.add(record);
                    bytes += record.value() == null ? 0 : record.value().length;
                }
            }
            planner.begin();
            planner.prepareFor(sample);
            bytesPerOffset = (double) bytes / Math.max(1, sample.size());
        }
    }

    /**
     * Makes sure that pieces cover the ranges, and keeps those for the reader.
     *
     * @param mayCut whether fewer offsets will do, if another table has fetched those
     * @return the ranges that are covered
     */
    List<OffsetRange> fetch(Object reader, List<OffsetRange> wanted, boolean mayCut, TableRoute.Cluster spark) {
        List<OffsetRange> ranges = mayCut ? pieces.upToHead(wanted) : wanted;
        if (pieces.reserve(reader, ranges).isEmpty()) {
            return ranges;
        }
        fetching.lock();
        try {
            fetcher = reader;
            ranges = mayCut ? pieces.upToHead(wanted) : wanted;
            List<OffsetRange> gaps = pieces.reserve(reader, ranges);
            if (!gaps.isEmpty()) {
                split(
                        BatchCutter.split(
                                gaps,
                                home.source().minPartitions(),
                                SparkCores.of(spark.session()),
                                spark.longestTask()),
                        spark);
            }
            return ranges;
        } finally {
            fetcher = null;
            fetching.unlock();
        }
    }

    /** Ends a fetch that this reader has begun. Another table that needs the offsets begins its own. */
    void abandon(Object reader) {
        if (reader.equals(fetcher)) {
            stopQuery();
        }
    }

    void stopQuery() {
        Optional.ofNullable(query).ifPresent(TableQuery::close);
    }

    @Override
    public void close() {
        stopQuery();
        pieces.discardAll();
    }

    private void split(List<OffsetRange> tasks, TableRoute.Cluster spark) {
        TableQuery running = query != null ? query : new TableQuery(home, topics, spark.queries());
        query = running;
        planner.begin();
        CompletableFuture<Split> done = new CompletableFuture<>();
        try {
            running.run(tasks, records -> {
                // The watchdog follows the table that waits for this job.
                records.context()
                        .setLocalProperty("spark.scheduler.pool", spark.table().toString());
                done.complete(Split.of(records, tasks, planner));
            });
        } catch (RuntimeException e) {
            running.close();
            throw e;
        }
        Split split = done.join();
        pieces.add(split);
        bytesPerOffset = Math.max(1, (double) split.bytes() / BatchCutter.size(tasks));
    }
}
