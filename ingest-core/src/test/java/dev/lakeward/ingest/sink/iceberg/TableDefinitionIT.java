package dev.lakeward.ingest.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeward.ingest.error.BadValue;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where records, settings and an existing table disagree. */
class TableDefinitionIT {
    private static final String TWO_ROWS = "* FROM VALUES (1, 'a'), (2, 'a') AS t(id, v)";

    private FolderTable table;

    @BeforeEach
    void start(@TempDir Path folder) {
        table = new FolderTable(folder);
    }

    @ParameterizedTest
    @CsvSource({"comment=x, 0", "write.merge.mode=merge-on-read, 1", "lakeward.created=true, 1"})
    void anotherEnginesTableGetsNoDeleteFileUnlessItAsks(String property, String deleteFiles) {
        table.create("id int, v string", property);

        table.open("ingest.key=id").write(TWO_ROWS).write("1 AS id, 'b' AS v");

        assertThat(table.rows()).containsExactlyInAnyOrder("1|b", "2|a");
        assertThat(table.iceberg().currentSnapshot().summary()).containsEntry("total-delete-files", deleteFiles);
    }

    @Test
    void aNewTableSaysHowItIsWrittenAndMayKeepItsKeyInAProperty() {
        table.open("ingest.key=id,v", "ingest.identifier.fields=false")
                .write(TWO_ROWS)
                .write("* FROM VALUES (1, 'a'), (1, null) AS t(id, v)");

        assertThat(table.rows()).containsExactlyInAnyOrder("1|a", "2|a", "1|null");
        assertThat(table.iceberg().schemas().values())
                .allMatch(schema -> schema.identifierFieldIds().isEmpty());
        assertThat(table.iceberg().properties())
                .containsEntry("write.merge.mode", "merge-on-read")
                .containsEntry("lakeward.key", "id,v");
    }

    @ParameterizedTest
    @CsvSource({
        "parquet, ingest.file.compression=none",
        "orc, ingest.file.compression=none",
        "avro, ingest.file.compression=none",
        "parquet, ingest.flush.size=1KB"
    })
    void theSettingsOfFilesHoldInAnExistingTable(String format, String setting) {
        String rows = "id, repeat(string(id), 100) AS v FROM range(3000)";
        table.create("id bigint, v string", "write.format.default=" + format);
        table.open().write(rows);
        Map<String, String> asTheTableSays = table.iceberg().currentSnapshot().summary();

        table.open(setting).write(rows);

        String measure = setting.contains("flush") ? "added-data-files" : "added-files-size";
        assertThat(Long.parseLong(table.iceberg().currentSnapshot().summary().get(measure)))
                .isGreaterThan(2 * Long.parseLong(asTheTableSays.get(measure)));
    }

    @Test
    void oldMetadataStaysInATableThatSharesItsFiles() {
        String deletes = "write.metadata.delete-after-commit.enabled";
        table.open().write("1 AS id");
        assertThat(table.iceberg().properties()).containsEntry(deletes, "true");

        table.iceberg().updateProperties().set("gc.enabled", "false").commit();
        table.open().write("2 AS id");

        assertThat(table.iceberg().properties()).containsEntry(deletes, "false");
    }

    @Test
    void aFieldUnderTheFormerNameOfAColumnIsRefused() {
        String row = "1 AS amt, array(named_struct('a', 2)) AS l";
        table.open().write(row);
        table.iceberg().updateSchema().renameColumn("amt", "amount").commit();

        assertThatThrownBy(() -> table.open().write("null + 0 AS amount, array(named_struct('a', 2)) AS l, 1 AS AMT"))
                .hasMessageContainingAll("column amount", "ingest.columns.rename=AMT:amount");

        table.iceberg()
                .updateSchema()
                .addColumn("amt", Types.IntegerType.get())
                .renameColumn("l.a", "b")
                .commit();
        table.open().write("1 AS amount, array(named_struct('b', 2)) AS l, 1 AS amt");
        assertThatThrownBy(() -> table.open().write("1 AS amount, array(named_struct('b', 2, 'a', 2)) AS l, 1 AS amt"))
                .hasMessageContaining("column l.element.b");
    }

    @Test
    void aFieldThatTheNameMappingGivesToAColumnIsRefused() {
        table.create(
                "amount int",
                "schema.name-mapping.default="
                        + NameMappingParser.toJson(NameMapping.of(MappedField.of(1, List.of("amount", "amt")))));

        assertThatThrownBy(() -> table.open().write("1 AS amount, 1 AS amt"))
                .hasMessageContaining("ingest.columns.rename=amt:amount");
    }

    @Test
    void aReservedNameGetsAnUnderscoreAfterIt() {
        String[] settings = {"ingest.key=_row_id", "ingest.partition.by=_file", "iceberg.table.format-version=3"};
        table.open(settings).write("* FROM VALUES (1, 'f', 5), (2, 'f', 6) AS t(_row_id, _file, _pos)");
        FolderTable.Writer writer =
                table.open(settings).write("1 AS _row_id, 'f' AS _file, 7 AS _pos, true AS _deleted");
        writer.sink.upkeep().compact();

        assertThat(table.columns()).isEqualTo("struct<_row_id_:int,_file_:string,_pos_:int,_deleted_:boolean>");
        assertThat(table.rows()).containsExactlyInAnyOrder("1|f|7|true", "2|f|6|null");
        assertThat(table.open(settings).sink.state().columns().fieldNames())
                .containsExactly("_row_id", "_file", "_pos", "_deleted");
    }

    @Test
    void aFieldThatHasSuchANameItselfKeepsIt() {
        table.open().write("1 AS _pos_");

        assertThat(table.open().sink.state().columns().fieldNames()).containsExactly("_pos_");
        assertThatThrownBy(() -> table.open().write("1 AS _pos_, 2 AS _pos"))
                .hasMessageContainingAll("_pos_", "ingest.columns.rename");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "hours(v) | timestamp_micros(9223372036825200000L)",
                "hours(v) | timestamp_micros(-9223372036832400000L)",
                "truncate(10, v) | -2147483647",
                "truncate(10, v) | -9223372036854775807L"
            })
    void aValueWhosePartitionOverflowsIsABadRecord(String partition, String value) {
        assertThatThrownBy(() -> table.open("ingest.partition.by=" + partition).write(value + " AS v"))
                .hasRootCauseInstanceOf(BadValue.class)
                .hasMessageContainingAll("field v", "partition");
    }

    @Test
    void aTableWithAKeyIsAppendedToOnlyOnRequest() {
        table.open("ingest.key=id").write("1 AS id");

        assertThatThrownBy(table::open).hasMessageContainingAll("ingest.op=upsert", "ingest.op=insert");

        table.open("ingest.op=insert").write("1 AS id");
        assertThat(table.rows()).containsExactly("1", "1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ingest.partition.by=bucket(4, id) | bucket(4, id)",
                "ingest.partition.by=day:id % 2 | day",
                "iceberg.table.format-version=3 | the table has 2",
                "iceberg.table.write.merge.mode=merge-on-read | lacks that property"
            },
            quoteCharacter = '"')
    void aSettingThatContradictsTheTableIsRefusedUnlessAllTablesShareIt(String setting, String words) {
        table.create("id int");

        assertThatThrownBy(() -> table.open(setting))
                .hasMessageContainingAll(StringUtils.substringBefore(setting, "="), words, "run alter");

        table.common = setting;
        assertThat(table.open().sink.defects())
                .singleElement()
                .asString()
                .contains(StringUtils.substringBefore(setting, "="), "new tables");
    }

    @Test
    void settingsThatMadeTheTableDoNotStopItAfterAnotherEngineHasChangedItsPartitions() {
        String[] settings = {
            "ingest.partition.by=Bucket(4, ID), v", "iceberg.table.format-version=3", "iceberg.table.Owner=me"
        };
        assertThat(table.open(settings).write(TWO_ROWS).sink.defects()).isEmpty();
        assertThat(table.open(settings).sink.defects()).isEmpty();

        table.iceberg().updateSpec().removeField("v").commit();

        assertThat(table.open(settings).sink.defects())
                .singleElement()
                .asString()
                .contains("ingest.partition.by");
    }
}
