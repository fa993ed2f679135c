package dev.lakeward.ingest.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.spark.SharedSpark;
import dev.lakeward.ingest.transform.ComputedColumns;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashedInputsIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            xxhash64(id)                     | int           | bigint
            xxhash64(id)                     | smallint      | int
            xxhash64(bigint(id))             | int           | bigint
            xxhash64(coalesce(id, 0))        | int           | bigint
            xxhash64(abs(id) + other)        | int           | bigint
            xxhash64(struct(other, id))      | int           | bigint
            xxhash64(inner.id)               | int           | bigint
            xxhash64(inner)                  | int           | bigint
            xxhash64(inner.other) + id       | int           | bigint
            xxhash64(string(id))             | int           | string
            HASH(1, ID)                      | decimal(10,2) | decimal(20,2)
            hash(id)                         | decimal(10,2) | decimal(12,2)
            sha2(string(id), 256)            | int           | bigint
            sha2(string(id), 256)            | decimal(10,2) | decimal(12,4)
            sha2(string(id), 256)            | decimal(10,2) | decimal(20,2)
            md5(concat('salt', inner.id))    | int           | double
            md5(to_json(inner))              | int           | bigint
            transform(ids, x -> xxhash64(x))[0] | int        | bigint
            transform(ids, x -> md5(string(x)))[0] | int     | bigint
            crc32(string(bigint(id)))        | int           | double
            """)
    void aTableStopsExactlyIfSparkGivesAnotherHash(String sql, String before, String now) {
        boolean hashesDiffer = !valueOf(sql, before).equals(valueOf(sql, now));
        Map<String, String> stored = settle(sql, before, Map.of());

        assertThat(catchThrowable(() -> settle(sql, now, stored)) instanceof Failure)
                .isEqualTo(hashesDiffer);
    }

    @Test
    void theTypeOutlastsABatchThatLacksTheFieldAndNotAnotherRule() {
        Map<String, String> rules = Map.of("h", "hash(id)");
        Map<String, String> stored = settle("hash(id)", "int", Map.of());

        assertThat(HashedInputs.requireSameTypes(rules, rule("hash(id)", "string"), List.of("other"), stored))
                .isEqualTo(stored);
        assertThat(HashedInputs.requireSameTypes(rules, ComputedColumns.NONE, List.of(), stored))
                .isEqualTo(stored);

        assertThatThrownBy(() -> settle("hash(id)", "bigint", stored)).hasMessageContaining("columns.type=id:int");
        assertThat(settle("xxhash64(id)", "bigint", stored).values()).containsExactly("bigint as bigint");
    }

    private static Map<String, String> settle(String sql, String type, Map<String, String> before) {
        return HashedInputs.requireSameTypes(
                Map.of("h", sql), rule(sql, type), List.of("id", "other", "inner", "ids"), before);
    }

    private static ComputedColumns rule(String sql, String type) {
        return ComputedColumns.of(SharedSpark::get, rowWith(type).schema(), Map.of("h", sql), ColumnRules.NONE);
    }

    private static Object valueOf(String sql, String type) {
        return rowWith(type).selectExpr(sql).first().get(0);
    }

    private static Dataset<Row> rowWith(String type) {
        return SharedSpark.get()
                .sql("SELECT *, struct(*) AS inner, array(id) AS ids FROM VALUES (CAST(7 AS " + type
                        + "), 3) AS t(id, other)");
    }
}
