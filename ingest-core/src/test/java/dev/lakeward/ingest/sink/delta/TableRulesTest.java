package dev.lakeward.ingest.sink.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.sink.delta.log.Definition;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableRulesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "'type':'binary','metadata':{} | p | | partitioned by the binary column p",
                "'type':'timestamp_ntz','metadata':{'delta.typeChanges':[{'fromType':'date','toType':'timestamp_ntz'}]} | | delta.enableTypeWidening | typeWidening",
                "'type':'long','metadata':{'delta.generationExpression':'id + 1'} | | | generatedColumns",
                "'type':'long','metadata':{'delta.invariants':'{}'} | | | invariants"
            })
    void whatCannotBeWrittenIsRefusedByName(String column, String partition, String property, String words) {
        StructType schema = (StructType) DataType.fromJson(
                ("{'type':'struct','fields':[{'name':'p','nullable':true," + column + "}]}").replace('\'', '"'));

        assertRefused(schema.add("id", "long"), Stream.ofNullable(partition).toList(), property, words);
    }

    @Test
    void aChangeDataFeedReservesItsColumns() {
        assertRefused(
                StructType.fromDDL("id long, _change_type string"),
                List.of(),
                "delta.enableChangeDataFeed",
                "_change_type");
    }

    @Test
    void aMistypedPropertyIsRefused() {
        assertThat(Definition.normalized("DELTA.appendonly", "TRUE"))
                .containsExactly(entry("delta.appendOnly", "true"));
        assertThat(Definition.normalized("owner", "Yes")).containsExactly(entry("owner", "Yes"));
        assertThatThrownBy(() -> Definition.normalized("delta.appendOnly", "no"))
                .hasMessageContaining("true or false");
        assertThatThrownBy(() -> Definition.normalized("enableDeletionVectors", "false"))
                .hasMessageContaining("delta.enableDeletionVectors");
    }

    private static void assertRefused(StructType schema, List<String> partitions, String enabled, String words) {
        Definition table =
                Definition.ofNewTable(schema, partitions, enabled == null ? Map.of() : Map.of(enabled, "true"));
        assertThatThrownBy(() -> new TableRules(table).requireWritable(new Path("/t"), WriteConfig.APPEND))
                .hasMessageContaining(words);
    }
}
