package dev.lakeward.ingest.purge;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.audit.AuditedTable;
import dev.lakeward.ingest.audit.DueRows;
import dev.lakeward.ingest.audit.TopicRecords;
import dev.lakeward.ingest.batch.Sources;
import dev.lakeward.ingest.batch.task.DecodeSpec;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.compat.SetAccumulator;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.util.Json;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the records in Kafka whose rows meet the condition, or have one of some keys.
 *
 * @param position the table's, as if it had read all that Kafka has
 */
record RecordSearch(AuditedTable table, SparkSession spark, Position position, String sql, Subject subject) {
    /**
     * The record of one row.
     *
     * @param place null if a transformer has cut the row off from its record
     * @param matches never true of a delete, whose values may be stand-ins
     * @param isShared whether a transformer has also made a row of the record that is none of those sought
     */
    @SuppressWarnings("ArrayRecordComponent") // Records are told apart by their place.
    record Hit(Purges.@Nullable Place place, boolean matches, String identity, byte[] key, boolean isShared)
            implements Serializable {
        Hit shared() {
            return new Hit(place, matches, identity, key, true);
        }
    }

    /** @param bad the records that give no row, and that meet the condition as far as they can be read */
    record Found(List<Hit> hits, Set<Purges.Place> bad) {}

    Found find(List<OffsetRange> ranges, Set<String> keys, BadRecordTest test) {
        if (ranges.isEmpty()) {
            return new Found(List.of(), Set.of());
        }
        SetAccumulator bad = SetAccumulator.of(spark);
        DecodeSpec.Show show = new DecodeSpec.Show(known -> {
            Predicate<KafkaRecord> isWanted = test.open(known);
            return record -> {
                if (isWanted.test(record)) {
                    bad.add(Json.write(Purges.Place.of(record)));
                }
            };
        });
        try (DueRows due = new DueRows(table.config(), table.sink(), table.plans(), spark)) {
            List<Hit> hits = due.readEach(
                            TopicRecords.of(table, spark, ranges), position, show, rows -> hitsAmong(rows, keys))
                    .result();
            return new Found(
                    hits,
                    bad.value().stream()
                            .map(json -> Json.read(json, Purges.Place.class))
                            .collect(toSet()));
        }
    }

    private List<Hit> hitsAmong(Rows rows, Set<String> keys) {
        StructType columns = rows.layout().columns();
        // The input of a transformer may have other values under the names of the table's columns.
        boolean areTablesRows = table.config().transformers().isEmpty()
                || !Sources.of(table.config()).identifiesRowsByKafkaKey();
        RowCondition condition = RowCondition.of(
                sql,
                areTablesRows
                        ? columns
                        : ColumnPaths.only(columns, List.of(subject.key().fieldNames())),
                table,
                spark,
                /* mayLackColumns= */ true);
        StructType fields = RowLayout.schemaOf(columns);
        // Under names that no SQL has, the columns that the condition may not read count as lacking.
        StructType tested = Names.struct(Arrays.stream(fields.fields())
                .map(field -> areTablesRows || Names.indexOf(subject.key(), field.name()) >= 0
                        ? field
                        : Names.field(" " + field.name(), field.dataType()))
                .toList());
        RowLayout cells = RowLayout.of(columns);
        Subject shared = subject;
        JavaRDD<Hit> hits = Rdds.map(rows.rdd(), some -> {
            Predicate<InternalRow> test = condition.in(tested);
            Function<InternalRow, String> identityOf = shared.identity().in(fields);
            Function<InternalRow, byte[]> keyOf = shared.keysIn(fields);
            List<Hit> ofTask = new ArrayList<>();
            // The rows of one record follow each other.
            Purges.Place lastOfOther = null;
            while (some.hasNext()) {
                InternalRow row = some.next();
                Purges.Place place = cells.hasKafkaTime(row)
                        ? new Purges.Place(cells.partition(row), cells.offset(row), Math.max(-1, cells.kafkaTime(row)))
                        : null;
                boolean matches = !cells.removesKey(row) && matches(test, row);
                if (matches || (!keys.isEmpty() && keys.contains(identityOf.apply(row)))) {
                    ofTask.add(new Hit(
                            place,
                            matches,
                            identityOf.apply(row),
                            keyOf.apply(row),
                            place != null && place.equals(lastOfOther)));
                    Subject.requireFew(ofTask.size());
                } else if (place != null && !cells.removesKey(row)) {
                    lastOfOther = place;
                    if (!ofTask.isEmpty()
                            && place.equals(ofTask.get(ofTask.size() - 1).place())) {
                        ofTask.add(ofTask.remove(ofTask.size() - 1).shared());
                    }
                }
            }
            return ofTask.iterator();
        });
        return Findings.collect(hits, hit -> 1);
    }

    /** The SQL has passed for every row that the table has, so a record at which it fails is none of those. */
    private static boolean matches(Predicate<InternalRow> test, InternalRow row) {
        try {
            return test.test(row);
        } catch (BadValue e) {
            return false;
        }
    }
}
