package dev.lakeward.ingest.purge;

import dev.lakeward.ingest.decode.KnownSchemas;
import dev.lakeward.ingest.decode.RecordDecoder;
import dev.lakeward.ingest.erased.Purges;
import dev.lakeward.ingest.row.KafkaRecord;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/**
 * Tests a record that gives no row, by whatever can still be read of it. Tasks get a copy.
 *
 * @param keys the digests of the keys whose records are wanted even if they do not match
 * @param erased the erased records of each key. Its earlier ones are wanted too, and a later one may be of another row.
 */
record BadRecordTest(RowCondition condition, Subject subject, Set<String> keys, Map<String, List<Purges.Place>> erased)
        implements Serializable {
    /** Shorter texts are too often there by chance. */
    private static final int SHORTEST_TEXT = 4;

    BadRecordTest orBefore(Map<String, List<Purges.Place>> records) {
        return new BadRecordTest(condition, subject, keys, records);
    }

    Predicate<KafkaRecord> open(KnownSchemas known) {
        RecordDecoder decoder = new RecordDecoder(known);
        UnaryOperator<Object[]> evaluate = condition.test().lenientEvaluator();
        Function<InternalRow, String> identityOf = subject.identity().in(subject.key());
        return record -> {
            LooseFields fields = new LooseFields(
                    record, decoder, known.config(), List.of(subject.key().fieldNames()));
            List<String> texts = condition.texts().stream()
                    .filter(text -> text.length() >= SHORTEST_TEXT && fields.holdsText(text))
                    .toList();
            return fields.rows(condition.test().inputs(), texts)
                            .anyMatch(row -> Boolean.TRUE.equals(evaluate.apply(row)[0]))
                    || fields.rows(subject.key(), List.of())
                            .anyMatch(key -> isWanted(identityOf.apply(new GenericInternalRow(key)), record));
        };
    }

    private boolean isWanted(String key, KafkaRecord record) {
        return keys.contains(key)
                || erased.getOrDefault(key, List.of()).stream()
                        .anyMatch(place -> KeyFate.isBefore(Purges.Place.of(record), place));
    }
}
