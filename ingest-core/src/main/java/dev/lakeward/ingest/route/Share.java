package dev.lakeward.ingest.route;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.compat.Shuffle;
import dev.lakeward.ingest.memory.MemoryBudget;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RecordMark;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.iterators.LazyIteratorChain;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * One table's records among some offsets.
 *
 * @param ranges the offsets that it covers
 * @param tasks the offsets of each task of the records. Offsets with nothing for the table have no task, but there is always one.
 * @param records rows of {@link KafkaRecord#SCHEMA}
 * @param isEmpty whether it surely has no record
 * @param reached the latest time of each partition's records, whichever table they are for, in epoch microseconds
 */
public record Share(
        List<OffsetRange> ranges,
        List<OffsetRange> tasks,
        JavaRDD<InternalRow> records,
        boolean isEmpty,
        Map<Integer, Long> reached) {
    /** Below this, a further task costs more in small files than it gains. */
    private static final long SMALLEST_TASK = 250_000;

    /** What a task reads of one piece. */
    private record Part(int shuffle, int writer, List<Integer> buckets, OffsetRange range) implements Serializable {
        Iterator<Chunks.Entry> read(Shuffle.Buckets source) {
            List<Iterator<Chunks.Entry>> streams = buckets.stream()
                    .map(bucket -> flatten(
                            source.open(shuffle, writer, bucket),
                            chunk -> Chunks.read(chunk, range.partition()).iterator()))
                    .toList();
            Iterator<Chunks.Entry> inOrder = streams.size() == 1
                    ? streams.get(0)
                    : IteratorUtils.collatedIterator(
                            Comparator.comparingLong(entry -> entry.record().offset()),
                            List.<Iterator<? extends Chunks.Entry>>copyOf(streams));
            return IteratorUtils.filteredIterator(
                    inOrder,
                    entry -> entry.record().offset() >= range.from()
                            && entry.record().offset() < range.until());
        }
    }

    /** The pieces must cover the ranges, and be in the order of their offsets. */
    static Share of(SparkContext context, List<OffsetRange> ranges, List<Split.Piece> pieces, Selector selector) {
        List<Shuffle> shuffles =
                pieces.stream().map(Split.Piece::shuffle).distinct().toList();
        List<List<Part>> tasks = new ArrayList<>();
        Map<Integer, Long> reached = new HashMap<>();
        for (OffsetRange range : ranges) {
            long inTask = SMALLEST_TASK;
            for (Split.Piece piece : pieces.stream()
                    .filter(some -> some.partOf(range).size() > 0)
                    .toList()) {
                OffsetRange part = piece.partOf(range);
                if (part.until() == piece.range().until() && piece.contents().latest() != null) {
                    reached.merge(part.partition(), piece.contents().latest(), Math::max);
                }
                List<Integer> buckets = List.copyOf(selector.buckets(piece.contents(), part));
                if (buckets.isEmpty()) {
                    continue;
                }
                if (inTask >= SMALLEST_TASK) {
                    tasks.add(new ArrayList<>());
                    inTask = 0;
                }
                tasks.get(tasks.size() - 1)
                        .add(new Part(shuffles.indexOf(piece.shuffle()), piece.task(), buckets, part));
                inTask += selector.records(piece.contents(), part);
            }
        }
        if (tasks.isEmpty()) {
            return none(context, ranges, reached);
        }
        return new Share(
                ranges,
                tasks.stream().map(Share::span).toList(),
                Shuffle.read(
                        context, shuffles, tasks.size(), (task, source) -> select(tasks.get(task), source, selector)),
                false,
                reached);
    }

    /** A share of the ranges that has no records. */
    public static Share none(SparkContext context, List<OffsetRange> ranges, Map<Integer, Long> reached) {
        List<OffsetRange> tasks = ranges.stream().limit(1).toList();
        return new Share(
                ranges,
                tasks,
                Shuffle.read(context, List.of(), tasks.size(), (task, source) -> Collections.emptyIterator()),
                true,
                reached);
    }

    /** The first task's first records that have a value. There are fewer if they are large. */
    public List<KafkaRecord> sample(int count) {
        if (isEmpty) {
            return List.of();
        }
        JavaRDD<byte[]> chunks = Rdds.map(records, rows -> {
            Chunks sample = new Chunks();
            long mostBytes = MemoryBudget.here().forReading();
            for (int taken = 0; taken < count && sample.size() < mostBytes && rows.hasNext(); ) {
                KafkaRecord record = KafkaRecord.fromRow(rows.next());
                if (record.value() != null && !(record.mark() instanceof RecordMark.Refused)) {
                    sample.add(record, Destination.HOME);
                    taken++;
                }
            }
            return List.of(sample.take()).iterator();
        });
        return Chunks.read(Rdds.collect(chunks, 0, 1).get(0), tasks.get(0).partition()).stream()
                .map(Chunks.Entry::record)
                .toList();
    }

    private static OffsetRange span(List<Part> parts) {
        OffsetRange first = parts.get(0).range();
        return new OffsetRange(
                first.partition(),
                first.from(),
                parts.get(parts.size() - 1).range().until());
    }

    private static Iterator<InternalRow> select(List<Part> parts, Shuffle.Buckets source, Selector selector) {
        BiFunction<KafkaRecord, Destination, @Nullable KafkaRecord> select = selector.open();
        return rowsOf(IteratorUtils.transformedIterator(
                flatten(parts.iterator(), part -> part.read(source)),
                entry -> select.apply(entry.record(), entry.destination())));
    }

    static Iterator<InternalRow> rowsOf(Iterator<@Nullable KafkaRecord> selected) {
        return IteratorUtils.transformedIterator(
                IteratorUtils.filteredIterator(selected, Objects::nonNull),
                record -> requireNonNull(record).toRow());
    }

    /** A stream's own iterator would read all that one element gives at once. */
    private static <T, U> Iterator<U> flatten(Iterator<T> outer, Function<T, Iterator<U>> inner) {
        return new LazyIteratorChain<>() {
            @Override
            protected @Nullable Iterator<U> nextIterator(int count) {
                return outer.hasNext() ? inner.apply(outer.next()) : null;
            }
        };
    }
}
