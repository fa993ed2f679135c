package dev.lakeward.ingest.erased;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.storage.Storage;
import java.io.File;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a table stored of its purges means the same in every later release. */
class PurgeFilesTest {
    @TempDir
    File folder;

    @Test
    void versionOneStillTellsItsRecordsAndRows() {
        Storage storage = new Storage(new Configuration());
        storage.replace(new Path(folder + "/_ingest/purges/a.json"), """
                {"version":1,"salt":"s","records":[[0,7,1000]],"rows":[{"columns":["id","name"],"rules":"","digests":["847VSe8bDnmmjrg+aKSK"]}],
                "floor":{"topic":"t","offsets":{"0":5},"lost":[]}}""");
        Purges purges = new PurgeFiles(storage, folder.toString()).read(purgedBy("a.json"));

        assertThat(purges.records()).containsExactly(new Purges.Place(0, 7, 1000));
        assertThat(purges.mayHaveUntraced(List.of(new OffsetRange(0, 4, 9)), Topics.of("t", null)))
                .isTrue();
        assertThat(purges.mayHaveUntraced(List.of(new OffsetRange(0, 5, 9)), Topics.of("t", null)))
                .isFalse();
        Identity identity = new Identity(purges.salt(), purges.rows().get(0).columns());
        UTF8String name = UTF8String.fromString("Ann");
        assertThat(purges.rows().get(0).digests())
                .containsExactly(identity.in(StructType.fromDDL("id int, name string"))
                        .apply(new GenericInternalRow(new Object[] {7, name})))
                .containsExactly(identity.in(StructType.fromDDL("name string, id decimal(9,2)"))
                        .apply(new GenericInternalRow(new Object[] {name, Decimal.apply("7.00")})));
    }

    @Test
    void aTableWhoseFileIsGoneStops() {
        assertThatThrownBy(() ->
                        new PurgeFiles(new Storage(new Configuration()), folder.toString()).read(purgedBy("b.json")))
                .hasMessageContaining("their rows could come back");
    }

    private static Position purgedBy(String file) {
        return Position.of("t", null, Map.of()).withLife(Life.NONE.with(new Life.Purge(file, 0, true)));
    }
}
