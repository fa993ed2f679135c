package dev.lakeward.ingest.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lakeward.ingest.error.Failure;
import java.util.Map;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashedInputsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            xxhash64(id)           | int           | bigint        | true
            HASH(1, ID)            | decimal(10,2) | decimal(20,2) | true
            sha2(string(id), 256)  | decimal(10,2) | decimal(12,4) | true
            md5(string(id))        | date          | int           | true
            xxhash64(id)           | smallint      | int           | false
            xxhash64(bigint(id))   | int           | bigint        | false
            sha2(string(id), 256)  | int           | bigint        | false
            sha2(string(id), 256)  | decimal(10,2) | decimal(20,2) | false
            id + 1                 | int           | double        | false
            """)
    void onlyATypeThatGivesAnotherHashStopsTheTable(String sql, String before, String now, boolean stops) {
        Map<String, String> stored = settle(sql, "id " + before, Map.of());

        assertThat(catchThrowable(() -> settle(sql, "id " + now, stored)) instanceof Failure)
                .isEqualTo(stops);
    }

    @Test
    void theTypeOutlastsABatchThatLacksTheFieldAndNotAnotherRule() {
        Map<String, String> stored = settle("hash(id)", "other int", settle("hash(id)", "id int", Map.of()));

        assertThatThrownBy(() -> settle("hash(id)", "id bigint", stored))
                .hasMessageContaining("ingest.columns.type=id:int");
        assertThat(settle("xxhash64(id)", "id bigint", stored).values()).containsExactly("bigint");
    }

    private static Map<String, String> settle(String sql, String inputs, Map<String, String> before) {
        return HashedInputs.requireSameTypes(Map.of("id", sql), StructType.fromDDL(inputs), before);
    }
}
