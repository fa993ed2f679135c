package dev.lakeward.ingest.batch.task;

import dev.lakeward.ingest.decode.RecordDecoder;
import dev.lakeward.ingest.decode.common.SchemaRef;
import dev.lakeward.ingest.decode.common.UnknownSchema;
import dev.lakeward.ingest.decode.json.RescuedText;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.error.SkippedRecord;
import dev.lakeward.ingest.plan.SchemaLookup;
import dev.lakeward.ingest.plan.UnresolvedSchema;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RecordMark;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import dev.lakeward.ingest.source.RecordReader;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.util.TaskFailureListener;
import org.jspecify.annotations.Nullable;

/** One task's pass over its records: rows go on, bad records are set aside or named, and the driver gets a report at the end. */
public final class DecodeTask implements Iterator<InternalRow> {
    private final DecodeSpec spec;
    private final int task;
    private final long allowance;
    private final Iterator<InternalRow> input;
    private final RecordReader reader;
    private final RowLayout layout;
    private final int rescuedPlace;
    private final LatestTimes times = new LatestTimes();
    private final ArrayDeque<Object[]> ready = new ArrayDeque<>();
    private final Map<SchemaRef, UnresolvedSchema> unknown = new LinkedHashMap<>();
    private DeadLetters.@Nullable Writer letters;
    private @Nullable Consumer<KafkaRecord> onlooker;
    private @Nullable String firstError;
    private long records;
    private long bytes;
    private long rows;
    private long deletes;
    private long nulls;
    private long bad;
    private long filtered;
    private long tombstones;
    private long rescued;
    private boolean reported;

    DecodeTask(DecodeSpec spec, int task, Iterator<InternalRow> input) {
        this.spec = spec;
        this.task = task;
        this.allowance = spec.allowance(task);
        this.input = input;
        this.reader = spec.readers().open(new RecordDecoder(spec.known()), ready::add);
        this.layout = RowLayout.of(spec.columns());
        this.rescuedPlace = Names.indexOf(spec.columns(), RescuedText.COLUMN);
    }

    @Override
    public boolean hasNext() {
        while (ready.isEmpty() && !reported) {
            if (unknown.size() <= SchemaLookup.MOST_LOOK_UPS && bytes <= allowance && input.hasNext()) {
                read(KafkaRecord.fromRow(input.next()));
            } else {
                report();
            }
        }
        return !ready.isEmpty();
    }

    @Override
    public InternalRow next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        Object[] row = ready.remove();
        rows++;
        deletes += layout.removesKey(row) ? 1 : 0;
        return new GenericInternalRow(row);
    }

    private void report() {
        reported = true;
        List<String> letterFiles = letters == null ? List.of() : List.of(letters.finish());
        TaskReport report = new TaskReport(
                new RecordCounts(records, bytes, rows, deletes, nulls, bad, filtered, tombstones, rescued),
                unknown.values(),
                letterFiles,
                firstError,
                List.of(reader.report()),
                times.byPartition(),
                bytes > allowance && input.hasNext() ? Map.of(task, records) : Map.of());
        spec.reports().add(report.toMessage(task));
    }

    private void read(KafkaRecord record) {
        records++;
        bytes += record.value() == null ? 0 : record.value().length;
        try {
            if (record.mark() instanceof RecordMark.Refused refused) {
                throw new BadValue(refused.why());
            }
            if (record.mark() instanceof RecordMark.Purged) {
                throw new SkippedRecord();
            }
            count(reader.read(record));
        } catch (SkippedRecord e) {
            ready.clear();
            filtered++;
        } catch (UnknownSchema e) {
            unknown.putIfAbsent(e.ref(), new UnresolvedSchema(e.ref(), record.timestamp()));
        } catch (BadValue e) {
            ready.clear();
            if (unknown.isEmpty()) {
                refuse(record, spec.known().config().rules().columns().mayHideValues() ? e.withoutValues() : e);
            }
        }
        noteTime(record);
        // Once a schema is unknown, the driver will drop this pass. The task reads on only to find all such schemas.
        if (!unknown.isEmpty()) {
            ready.clear();
        }
    }

    private void noteTime(KafkaRecord record) {
        if (record.partition() == Topics.LOADED) {
            return;
        }
        if (!spec.hasEventTimes() && record.timestamp() >= 0) {
            times.add(record.partition(), TimeUnit.MILLISECONDS.toMicros(record.timestamp()));
        } else if (!ready.isEmpty() && layout.eventTime(ready.getLast()) instanceof Long micros) {
            times.add(record.partition(), micros);
        }
    }

    private void count(boolean hasContent) {
        Object[] last = ready.peekLast();
        if (last == null) {
            nulls += hasContent ? 0 : 1;
        } else if (layout.hasRemoval(last, RowLayout.Removal.FILTER)) {
            filtered++;
        } else if (layout.hasRemoval(last, RowLayout.Removal.TOMBSTONE)) {
            tombstones++;
        } else if (rescuedPlace >= 0 && last[rescuedPlace] != null && !layout.removesKey(last)) {
            rescued++;
        }
    }

    private void refuse(KafkaRecord record, BadValue problem) {
        if (spec.badRecords() instanceof DecodeSpec.Show show) {
            onlooker = onlooker != null ? onlooker : show.onlookers().open(spec.known());
            onlooker.accept(record);
            return;
        }
        if (record.partition() == Topics.LOADED && !(spec.badRecords() instanceof DecodeSpec.Skip)) {
            throw Failure.fault(
                    "the first load has a row that the table cannot take: " + problem.getMessage()
                            + ". Nothing is lost; mend the row, convert it with ingest.columns.set, or leave it out with ingest.filter");
        }
        String error = "topic " + spec.known().config().topics().nameOf(record.partition()) + " partition "
                + Topics.partitionOf(record.partition()) + " offset " + record.offset() + ": " + problem.getMessage();
        if (problem.isTableFault()) {
            throw Failure.fault(error).at(record.partition(), record.offset());
        }
        if (spec.badRecords() instanceof DecodeSpec.Stop) {
            throw Failure.badRecord(
                            "bad record at " + error
                                    + ". Nothing is lost; to set a few such records aside as dead letters, set ingest.error.policy=NOOP with ingest.error.max.bad.share=10%, which still stops the table if most are bad")
                    .at(record.partition(), record.offset());
        }
        if (bad++ == 0) {
            firstError = error;
        }
        if (letters == null && spec.badRecords() instanceof DecodeSpec.SetAside setAside) {
            DeadLetters.Writer opened = setAside.open(record.partition());
            TaskContext.get().addTaskFailureListener((TaskFailureListener) (context, thrown) -> opened.abandon());
            letters = opened;
        }
        if (letters != null) {
            boolean keepsRecord = spec.badRecords() instanceof DecodeSpec.SetAside setAside && setAside.keepsRecords();
            letters.write(keepsRecord ? record : record.withoutContent(), problem.getMessage());
        }
    }
}
