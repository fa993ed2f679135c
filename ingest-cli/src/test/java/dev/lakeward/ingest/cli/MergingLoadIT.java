package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A first load whose keys may repeat looks for each batch's keys among the rows of the batches before it. */
@Tag("slow")
class MergingLoadIT {
    /** Each of 300 keys has ten ranks, which are spread over all files. */
    private static final String VERSIONS = """
            SELECT int(id % 300) AS id, md5(string(id % 300)) AS code, nullif(int(id % 300 / 150), 0) AS half,
            int(id % 150) AS within, id AS rank FROM range(3000)""";

    /** Spark packs so many files into five parts, which take three batches. */
    private static final int FILES = 130;

    private final Lake lake = new Lake();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            iceberg | id          | upsert  | rank >= 2700
            delta   | code        | upsert  | rank >= 2700
            iceberg | half,within | upsert  | rank >= 2700
            delta   | id          | history | true
            """)
    void theRanksOfAKeyMeetAcrossBatches(String format, String key, String operation, String kept) {
        lake.common("ingest.format=" + format, "ingest.sync=" + format.equals("iceberg"))
                .common(Exports.parquet(lake, VERSIONS, FILES))
                .table("t", "ingest.key=" + key, "ingest.op=" + operation, "ingest.source.ordering.field=rank");

        lake.run().exits(0, "has 4 of the 5 parts");

        assertThat(lake.read("t", "id, rank"))
                .containsExactlyInAnyOrderElementsOf(
                        Stack.sql("SELECT id, rank FROM (" + VERSIONS + ") WHERE " + kept));
        lake.run("audit", "--source").succeeds();
    }

    @Test
    void aTableThatSkipsCopiesSkipsThoseOfEarlierBatches() {
        lake.common("ingest.format=iceberg", Exports.parquet(lake, VERSIONS, FILES))
                .table("t", "ingest.key=code", "ingest.op=dedup");

        lake.run().exits(0, "has 4 of the 5 parts");

        assertThat(lake.read("t", "count(*), count(DISTINCT id)")).containsExactly("300|300");
    }

    @Test
    void batchesGrowWithTheTableThatTheySearch() throws SQLException {
        String url = "jdbc:derby:memory:" + lake.db + ";create=true";
        try (Connection database = DriverManager.getConnection(url)) {
            database.createStatement().execute("CREATE VIEW digits(d) AS VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9");
            database.createStatement()
                    .execute("CREATE VIEW numbers(id) AS SELECT 10 * a.d + b.d FROM digits a, digits b WHERE a.d < 8");
        }
        lake.table(
                "t",
                "ingest.format=iceberg",
                "ingest.key=id",
                "ingest.initial.format=jdbc",
                "ingest.initial.option.url=" + url,
                "ingest.initial.option.dbtable=numbers",
                "ingest.initial.option.partitionColumn=id",
                "ingest.initial.option.lowerBound=0",
                "ingest.initial.option.upperBound=80",
                "ingest.initial.option.numPartitions=40",
                // Two parts have four of the partitions, and a batch that has grown has more.
                "ingest.partition.by=id",
                "ingest.partition.max.new=4");

        String log = lake.run().succeeds().log();

        assertThat(log).contains(List.of("has 12 of the 40 parts", "has 15 of the 40 parts", "has 40 of the 40 parts"));
        assertThat(StringUtils.countMatches(log, "of the 40 parts")).isLessThan(20);
        assertThat(lake.read("t", "count(*), count(DISTINCT id), sum(id)")).containsExactly("80|80|3160");
    }
}
