package dev.lakeward.ingest.route;

import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.compat.Shuffle;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.util.Json;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;

/** Some ranges of a topic that one job has fetched and sorted by their records' values. */
record Split(Shuffle shuffle, List<Piece> pieces) {
    /** What one task of that job has read. */
    record Piece(Shuffle shuffle, int task, OffsetRange range, Contents contents) {
        /** The offsets that it has of a range; the result is empty or negative in size if it has none. */
        OffsetRange partOf(OffsetRange other) {
            long until = other.partition() == range.partition() ? Math.min(range.until(), other.until()) : 0;
            return new OffsetRange(range.partition(), Math.max(range.from(), other.from()), until);
        }
    }

    /** Runs the job, and runs it again for as long as its tasks lack a schema. The records have a task for each range. */
    static Split of(JavaRDD<InternalRow> records, List<OffsetRange> ranges, RoutePlanner planner) {
        while (true) {
            RouteSpec spec = planner.spec();
            Shuffle shuffle = new Shuffle(Rdds.map(records, some -> new SplitTask(spec, some)), SplitTask.BUCKETS);
            int tasks = ranges.size();
            List<Contents> contents = Rdds.collect(Shuffle.read(
                            records.context(),
                            List.of(shuffle),
                            1,
                            (task, buckets) -> IntStream.range(0, tasks)
                                    .mapToObj(writer -> SplitTask.contentsIn(buckets.open(0, writer, SplitTask.CONTENTS)
                                            .next()))
                                    .iterator()))
                    .stream()
                    .map(json -> Json.read(json, Contents.class))
                    .toList();
            if (contents.stream().allMatch(found -> found.needs().count() == 0)) {
                return new Split(
                        shuffle,
                        IntStream.range(0, tasks)
                                .mapToObj(task -> new Piece(shuffle, task, ranges.get(task), contents.get(task)))
                                .toList());
            }
            shuffle.close();
            contents.forEach(found -> planner.meet(found.needs()));
        }
    }

    long bytes() {
        return pieces.stream().mapToLong(piece -> piece.contents().bytes()).sum();
    }
}
