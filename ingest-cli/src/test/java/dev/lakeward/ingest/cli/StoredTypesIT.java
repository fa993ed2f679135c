package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Records;
import java.util.List;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

/** The names and types that records are decoded to depend on the columns that a table already has. */
class StoredTypesIT {
    private static final Schema QTY = Records.schema("id int", "qty int");
    private static final Schema QUANTITY = Records.parse(
            QTY.toString().replace("\"name\":\"qty\"", "\"name\":\"quantity\",\"aliases\":[\"qty\"],\"default\":0"));
    private static final String DAY = "d {'type':'int','connect.name':'io.debezium.time.Date'}";
    private static final String TIME = "t {'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}";
    private static final String DEBEZIUM = "ingest.source=debezium\ningest.op=insert";

    private final Lake lake = new Lake();

    @Test
    void aliasesAndRawTypesLeaveStoredColumnsAsTheyAre() {
        lake.table("old").send("old", QTY, 1, 7);
        lake.table("fresh").send("fresh", QTY, 1, 7).send("fresh", QUANTITY, 2, 8);
        lake.table("raw", DEBEZIUM, "ingest.raw.types=true").table("typed", DEBEZIUM, "ingest.format=orc");
        new Changes(lake, "raw", "id int", DAY).create(1, 19_783).send();
        lake.table("sql", DEBEZIUM, "ingest.raw.types=true", "ingest.transformer.sql=SELECT * FROM <SRC>");
        new Changes(lake, "sql", "id int", DAY).create(1, 19_783).send();
        Changes typed =
                new Changes(lake, "typed", "id int", DAY).create(1, 19_783).load();

        lake.table("typed", DEBEZIUM, "ingest.format=orc", "ingest.raw.types=true");
        lake.send("old", QUANTITY, 2, 8).send("old", QTY, 3, 9);
        typed.alter("id int", DAY, TIME).create(2, 19_784, 5L).load();

        assertThat(lake.select("old", "*")).containsExactlyInAnyOrder("1|7", "2|8", "3|9");
        assertThat(lake.select("fresh", "id, quantity")).containsExactlyInAnyOrder("1|7", "2|8");
        assertThat(lake.select("raw", "d")).containsExactly("19783");
        assertThat(lake.select("sql", "d")).containsExactly("19783");
        assertThat(lake.select("typed", "d, t")).containsExactlyInAnyOrder("2024-03-01|null", "2024-03-02|5");
    }

    @Test
    void infinitiesSortAsInPostgresOutsideUtc() {
        List<String> formats = List.of("parquet", "orc", "hudi");
        for (String format : formats) {
            lake.table(format, DEBEZIUM, "ingest.format=" + format, "ingest.timezone=America/New_York");
            new Changes(lake, format, "id int", DAY, TIME)
                    .create(1, -2147472691, -9223372036832400000L)
                    .create(2, 0, 0L)
                    .create(3, -2147472692, 9223372036825200000L)
                    .send();
        }

        lake.table("early", DEBEZIUM, "ingest.format=orc");
        new Changes(lake, "early", "id int", DAY).create(1, Integer.MIN_VALUE).send();
        lake.run().fails("ORC cannot store '-5877641-06-23'");
        for (String format : formats) {
            assertThat(lake.read(format, "id, rank() OVER (ORDER BY d), rank() OVER (ORDER BY t)"))
                    .as(format)
                    .containsExactlyInAnyOrder("1|1|1", "2|2|2", "3|3|3");
        }
    }
}
