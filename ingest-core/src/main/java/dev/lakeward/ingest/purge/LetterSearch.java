package dev.lakeward.ingest.purge;

import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.audit.AuditedTable;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.decode.KnownSchemas;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.sink.letters.DeadLetters;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/** Finds the dead letters that a purge erases. */
record LetterSearch(AuditedTable table, SparkSession spark, Topics topics) {
    private record Letter(String name, Purges.Place place) implements Serializable {}

    /** The letters of these records, and those that pass the test, each by the name that {@link PurgePlan#letters} gives it. */
    Map<String, Purges.Place> find(Set<Purges.Place> records, BadRecordTest test) {
        if (table.letters().isEmpty()) {
            return Map.of();
        }
        KnownSchemas known = table.plans().schemas().known();
        Set<Purges.Place> places = new HashSet<>(records);
        Topics numbering = topics;
        JavaRDD<Letter> found =
                Rdds.map(DeadLetters.readAsRecords(spark, table.letters()).javaRDD(), letters -> {
                    Predicate<KafkaRecord> isWanted = test.open(known);
                    List<Letter> ofTask = new ArrayList<>();
                    letters.forEachRemaining(letter -> {
                        KafkaRecord record = DeadLetters.recordOf(
                                letter, Math.max(0, numbering.placeOf(letter.<String>getAs("topic"))));
                        if (places.contains(Purges.Place.of(record)) || isWanted.test(record)) {
                            ofTask.add(
                                    new Letter(letter.getAs("file") + ":" + record.offset(), Purges.Place.of(record)));
                        }
                    });
                    return ofTask.iterator();
                });
        return Findings.collect(found, letter -> 1).stream()
                .collect(toMap(Letter::name, Letter::place, (one, other) -> one));
    }
}
