package dev.lakeward.ingest.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.audit.TopicRecords;
import dev.lakeward.ingest.batch.Sources;
import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.compat.SetAccumulator;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.LifeConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.plan.BatchPlan;
import dev.lakeward.ingest.plan.SourceSchemas;
import dev.lakeward.ingest.plan.TablePlans;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RecordMark;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Infinities;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Retyping;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.TypeRules;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.MapUtils;
import org.apache.commons.lang3.mutable.MutableLong;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The rows of a table's first load, in parts that Spark's tasks read side by side. */
public final class LoadedRows {
    /** A row's offset is the number of its part, and then its own number in so many bits. */
    private static final int BITS_OF_A_ROW = 40;
    /** What a part is taken to have, so that it keeps a task of its own. */
    private static final long ROWS_ASSUMED = 1_000_000;

    /** How many rows some parts have, and the sum of their hashes. */
    public record Sum(long rows, long checksum) {}

    /**
     * Some parts as records.
     *
     * @param sum may be asked once they have all been read
     */
    public record Parts(TopicRecords records, Supplier<Sum> sum) {}

    /** What a task needs. */
    private record Reading(
            StructType read,
            Map<Integer, DatabaseText> texts,
            List<String> key,
            StructType from,
            StructType to,
            ZoneId zone,
            PurgedRows.Test purged,
            SourceSchemas.Wrapper wrapper,
            boolean hidesValues)
            implements Serializable {
        Function<InternalRow, RecordMark> open() {
            Function<InternalRow, Object[]> copy = SchemaConverter.copier(read);
            UnaryOperator<Object[]> convert = new Retyping(zone).rows(from, to);
            Predicate<Object[]> isPurged = purged.open();
            return row -> {
                try {
                    Object[] cells = convert.apply(parsed(copy.apply(row)));
                    return isPurged.test(cells) ? new RecordMark.Purged() : new RecordMark.Loaded(wrapper.apply(cells));
                } catch (BadValue e) {
                    return new RecordMark.Refused(
                            (hidesValues ? e.withoutValues() : e).getMessage() + ", which it has in the topic");
                }
            };
        }

        private Object[] parsed(Object[] cells) {
            texts.forEach((place, kind) -> {
                try {
                    if (cells[place] instanceof UTF8String text) {
                        cells[place] = kind.parse(text);
                    }
                    if (cells[place] instanceof Long time
                            && Infinities.isInfinite(time)
                            && ColumnPaths.covers(key, read.fields()[place].name())) {
                        throw new BadValue(
                                "it is infinite and part of the key, and the versions of Debezium send that as different times");
                    }
                } catch (BadValue e) {
                    throw e.in(read.fields()[place].name());
                }
            });
            return cells;
        }
    }

    private final SparkSession spark;
    private final DataSource source;
    private final Map<String, String> split;
    private final JavaRDD<InternalRow> rows;
    private final PurgedRows purged;
    private final Reading reading;
    private final DistinctKeys distinctKeys;

    /**
     * Looks at the source, and tells the table's schemas of its fields. They should know the topic's by now.
     *
     * @param earlierSplit that of a load which is resumed
     */
    public LoadedRows(
            TableConfig config,
            TablePlans plans,
            TypeRules types,
            Purges purges,
            SparkSession spark,
            Optional<Map<String, String>> earlierSplit) {
        this.spark = spark;
        this.source = new DataSource(requireNonNull(config.life().initial()), spark);
        this.purged = new PurgedRows(config, purges);
        LoadedColumns columns = new LoadedColumns(
                config.decode(), plans.schemas().rowType(), plans.schemas().isInferred(), types);
        List<String> key = plans.layout()
                .map(TableLayout::key)
                .orElse(config.target().write().key());
        Map<String, String> renames = config.decode().rules().columns().renames();
        List<String> keyInSource = key.stream()
                .map(column -> ColumnRules.columnOf(MapUtils.invertMap(renames), column))
                .toList();
        Dataset<Row> chosen;
        Map<String, DatabaseText> texts;
        try {
            this.split = earlierSplit.orElseGet(() -> source.split(keyInSource));
            texts = columns.textsOf(source);
            Dataset<Row> all = source.read(split, columns.askedAsText(source, texts.keySet()));
            chosen = all.select(Datasets.columns(columns.chosenOf(all.schema())));
            this.rows = spark.withActive(() -> Datasets.rows(chosen));
            rows.getNumPartitions();
        } catch (Exception e) {
            throw Failure.inUsersCode(
                    "reading ingest.initial.format=" + source.initial().format(), e);
        }
        StructType read = LoadedColumns.named(chosen.schema());
        Map<Integer, DatabaseText> byPlace = new TreeMap<>();
        texts.forEach((column, kind) -> byPlace.put(Names.indexOf(chosen.schema(), column), kind));
        byPlace.remove(-1);
        StructField[] parsed = read.fields().clone();
        byPlace.forEach((place, kind) -> parsed[place] = Names.field(parsed[place].name(), kind.type()));
        StructType named = new StructType(parsed);
        StructType typed = columns.typed(named);
        this.reading = new Reading(
                read,
                byPlace,
                keyInSource,
                named,
                typed,
                config.decode().zone(),
                purged.beforeRules(typed),
                Sources.of(config).loadedRecords(),
                config.decode().rules().columns().mayHideValues());
        this.distinctKeys = new DistinctKeys(
                config, plans, source, chosen, () -> read(0, parts()).records());
        plans.schemas().addLoaded(typed);
    }

    /** Whether the source goes on changing as the topic does, so that it has what each change has done by the time that Kafka has that. */
    public static boolean isLive(TableConfig config) {
        LifeConfig.Initial initial = config.life().initial();
        return initial != null && initial.isDatabase() && WriteModes.of(config).followsKeys();
    }

    public DistinctKeys distinctKeys() {
        return distinctKeys;
    }

    public Map<String, String> split() {
        return split;
    }

    public int parts() {
        return rows.getNumPartitions();
    }

    /** Stands for the checksum of a live source, whose rows change while its parts stay the same. */
    public long hashOfParts() {
        return source.hashOfParts();
    }

    /** The fields of the source, under the names that it gives them. */
    public StructType fields() {
        return reading.to();
    }

    public BatchPlan withoutPurged(BatchPlan plan) {
        return purged.afterRules(plan);
    }

    public Parts read(int from, int until) {
        SetAccumulator sums = SetAccumulator.of(spark);
        Reading shared = reading;
        JavaRDD<InternalRow> records =
                Rdds.mapTasks(summing(Rdds.someTasks(rows, from, until), reading.read(), sums), (task, some) -> {
                    Function<InternalRow, RecordMark> markOf = shared.open();
                    MutableLong offset = new MutableLong((long) (from + task) << BITS_OF_A_ROW);
                    return IteratorUtils.transformedIterator(
                            some,
                            row -> new KafkaRecord(
                                            Topics.LOADED,
                                            offset.getAndIncrement(),
                                            0,
                                            null,
                                            null,
                                            List.of(),
                                            markOf.apply(row))
                                    .toRow());
                });
        List<OffsetRange> tasks = LongStream.range(from, until)
                .mapToObj(part ->
                        new OffsetRange(Topics.LOADED, part << BITS_OF_A_ROW, (part << BITS_OF_A_ROW) + ROWS_ASSUMED))
                .toList();
        return new Parts(new TopicRecords(records, tasks), () -> total(sums));
    }

    /** Reads the first parts again, and keeps nothing. */
    public Sum sumUpTo(int until) {
        SetAccumulator sums = SetAccumulator.of(spark);
        Rdds.collect(Rdds.map(
                summing(Rdds.someTasks(rows, 0, until), reading.read(), sums),
                some -> List.of(IteratorUtils.size(some)).iterator()));
        return total(sums);
    }

    /** Each task that reaches its end tells its number, its rows and their checksum. */
    private static JavaRDD<InternalRow> summing(JavaRDD<InternalRow> parts, StructType fields, SetAccumulator sums) {
        return Rdds.mapTasks(parts, (task, rows) -> summing(task, rows, fields, sums));
    }

    private static Iterator<InternalRow> summing(
            int task, Iterator<InternalRow> some, StructType fields, SetAccumulator sums) {
        return new Iterator<InternalRow>() {
            private final UnsafeProjection pack = UnsafeProjection.create(fields);
            private long count;
            private long checksum;

            @Override
            public boolean hasNext() {
                if (some.hasNext()) {
                    return true;
                }
                sums.add(task + " " + count + " " + checksum);
                return false;
            }

            @Override
            public InternalRow next() {
                InternalRow row = some.next();
                count++;
                checksum += (row instanceof UnsafeRow packed ? packed : pack.apply(row)).hashCode();
                return row;
            }
        };
    }

    /** A part that was read twice counts once. */
    private static Sum total(SetAccumulator sums) {
        Collection<String[]> parts = sums.value().stream()
                .map(sum -> sum.split(" ", -1))
                .collect(toMap(sum -> sum[0], sum -> sum, (one, other) -> other))
                .values();
        return new Sum(
                parts.stream().mapToLong(sum -> Long.parseLong(sum[1])).sum(),
                parts.stream().mapToLong(sum -> Long.parseLong(sum[2])).sum());
    }
}
