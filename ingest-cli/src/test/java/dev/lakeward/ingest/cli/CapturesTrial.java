package dev.lakeward.ingest.cli;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The cases of {@link CapturesIT} that take many commits. */
class CapturesTrial {
    @ParameterizedTest
    @CsvSource({
        "mysql,    MERGE_ON_READ, true,  1, 90", "postgres, COPY_ON_WRITE, false, 1, 90",
        "mysql,    COPY_ON_WRITE, false, 3, 150", "postgres, MERGE_ON_READ, false, 3, 150"
    })
    void tablesEqualTheDatabase(String database, String type, boolean json, int partitions, String limit) {
        new CapturesIT().tablesEqualTheDatabase(database, type, json, partitions, limit);
    }

    @ParameterizedTest
    @CsvSource({"postgres, 3, true, 1, 100000", "mysql, 3, true, 3, 90"})
    void icebergTablesEqualTheDatabase(String database, int version, boolean json, int partitions, String limit) {
        new CapturesIT().icebergTablesEqualTheDatabase(database, version, json, partitions, limit);
    }

    @ParameterizedTest
    @CsvSource({"postgres, true, false, 3, 90", "mysql, true, true, 1, 90", "postgres, false, true, 1, 150"})
    void deltaTablesEqualTheDatabase(String database, boolean hasVectors, boolean json, int partitions, String limit) {
        new CapturesIT().deltaTablesEqualTheDatabase(database, hasVectors, json, partitions, limit);
    }
}
