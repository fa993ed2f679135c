package dev.lakeward.ingest.decode;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.schema.Names;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.StructType;

/** The columns that tell of a row's record or of its version, and not of its content. */
public final class RecordColumns {
    private final StructType ofKafka;

    public RecordColumns(DecodeConfig config) {
        this.ofKafka = new KafkaColumns(config).appendedTo(new StructType());
    }

    public boolean has(String column) {
        return ChangeColumns.ALL.contains(column)
                || VersionColumns.ALL.contains(column)
                || Names.indexOf(ofKafka, column) >= 0
                || StringUtils.startsWithAny(column, "_cdc_", "_rescued", ChangeColumns.DELETED_MARKER);
    }
}
