package dev.lakeward.ingest.batch;

import dev.lakeward.ingest.cdc.Envelope;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.decode.KafkaColumns;
import dev.lakeward.ingest.schema.Defaults;
import java.io.Serializable;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The fields that a decoded record has as a row, once its envelope is flattened and Kafka's columns are added.
 *
 * @param streamerTable whether Hudi's streamer made the table
 * @param merged whether changes replace and delete rows, so that the table equals its source
 */
record RowForm(DecodeConfig config, boolean streamerTable, boolean merged) implements Serializable {
    Envelope envelope(StructType type) {
        return new Envelope(type, streamerTable, merged && !streamerTable);
    }

    StructType fields(StructType type) {
        return new KafkaColumns(config)
                .appendedTo(config.isDebezium() ? envelope(type).columns() : type);
    }

    Defaults defaults(TableSchemas.@Nullable Current current) {
        Defaults declared = current == null ? Defaults.NONE : current.compile().defaults();
        return config.isDebezium() ? Envelope.defaults(declared) : declared;
    }
}
