package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;

/** Plain records whose cells follow from their id. */
final class Events {
    static final Schema SCHEMA = Records.schema("id long", "day string", "note string?");
    static final String COLUMNS = "id, day, note";

    private Events() {}

    static GenericRecord record(int id) {
        return Records.record(SCHEMA, (long) id, "d" + id % 3, id % 5 == 0 ? null : "note " + id);
    }

    static List<String> rows(int from, int until) {
        return IntStream.range(from, until)
                .mapToObj(Events::record)
                .map(record -> record.get(0) + "|" + record.get(1) + "|" + record.get(2))
                .toList();
    }

    static void assertRows(List<String> actual, int from, int until) {
        assertThat(actual.stream().sorted().toList())
                .isEqualTo(rows(from, until).stream().sorted().toList());
    }
}
