package dev.lakeward.ingest.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.config.DebeziumConfig;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.OriginConfig;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TimeConfig;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.schema.EvolutionPolicy;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

class KafkaColumnsTest {
    private static final KafkaColumns COLUMNS = new KafkaColumns(new DecodeConfig(
            DecodeConfig.Source.AVRO,
            false,
            null,
            EvolutionPolicy.ADD,
            new OriginConfig(
                    Topics.of("t", null), false, List.of(DecodeConfig.KafkaColumn.TIMESTAMP), true, false, false),
            RowRules.NONE,
            null,
            DebeziumConfig.DEFAULT,
            1,
            ZoneOffset.UTC,
            TimeConfig.DEFAULT));

    @Test
    void anOrdinaryRecordKeepsItsTimeAndKey() {
        assertThat(columns(5, "ké".getBytes(UTF_8))).containsExactly(5000L, 2L, 1, 5L, UTF8String.fromString("ké"));
    }

    @Test
    void whatAColumnCannotHoldIsNull() {
        long nanosSentAsMillis = 1_709_294_400_000_000_000L;
        assertThat(columns(nanosSentAsMillis, new byte[] {0, -1}))
                .containsExactly(null, 2L, 1, nanosSentAsMillis, null);
    }

    /** The record passes through a Spark row, as it does on its way to a task. */
    private static Object[] columns(long timestamp, byte[] key) {
        return COLUMNS.appendedTo(
                new Object[0],
                KafkaRecord.fromRow(UnsafeProjection.create(KafkaRecord.SCHEMA)
                        .apply(new KafkaRecord(1, 2, timestamp, key, null, List.of()).toRow())));
    }
}
