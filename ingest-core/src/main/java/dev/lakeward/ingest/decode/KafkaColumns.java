package dev.lakeward.ingest.decode;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The optional columns that tell where a row came from. */
public final class KafkaColumns {
    private final List<StructField> fields = new ArrayList<>();
    private final List<Function<KafkaRecord, @Nullable Object>> readers = new ArrayList<>();

    public KafkaColumns(DecodeConfig config) {
        for (DecodeConfig.KafkaColumn column : config.origin().kafkaColumns()) {
            switch (column) {
                case KEY -> add("_kafka_key", DataTypes.BinaryType, KafkaRecord::key);
                case PARTITION -> add("_kafka_partition", DataTypes.IntegerType, KafkaColumns::partition);
                case OFFSET -> add("_kafka_offset", DataTypes.LongType, KafkaRecord::offset);
                case TIMESTAMP -> add("_kafka_timestamp", DataTypes.TimestampType, KafkaRecord::timestampMicros);
                case HEADERS -> add("_kafka_headers", KafkaRecord.HEADERS_TYPE, KafkaRecord::headersValue);
            }
        }
        if (config.origin().hudiKafkaColumns()) {
            add("_hoodie_kafka_source_offset", DataTypes.LongType, KafkaRecord::offset);
            add("_hoodie_kafka_source_partition", DataTypes.IntegerType, KafkaColumns::partition);
            add("_hoodie_kafka_source_timestamp", DataTypes.LongType, KafkaRecord::timestamp);
            add("_hoodie_kafka_source_key", DataTypes.StringType, KafkaColumns::keyAsText);
        }
        if (config.namesTopic()) {
            List<UTF8String> names =
                    config.topics().names().stream().map(UTF8String::fromString).toList();
            add(Topics.COLUMN, DataTypes.StringType, record -> names.get(Topics.placeOf(record.partition())));
        }
    }

    public StructType appendedTo(StructType type) {
        return Names.concat(type, Names.struct(fields));
    }

    public Object[] appendedTo(Object[] row, KafkaRecord record) {
        if (readers.isEmpty()) {
            return row;
        }
        Object[] longer = Arrays.copyOf(row, row.length + readers.size());
        for (int i = 0; i < readers.size() && record.partition() != Topics.LOADED; i++) {
            longer[row.length + i] = readers.get(i).apply(record);
        }
        return longer;
    }

    private static Integer partition(KafkaRecord record) {
        return Topics.partitionOf(record.partition());
    }

    /** A key that is not UTF-8 gives null, because replacing its bytes would make different keys look the same. */
    private static @Nullable UTF8String keyAsText(KafkaRecord record) {
        byte[] key = record.key();
        try {
            return key == null ? null : Primitives.utf8(key, 0, key.length);
        } catch (BadValue e) {
            return null;
        }
    }

    private void add(String name, DataType type, Function<KafkaRecord, @Nullable Object> reader) {
        fields.add(Names.field(name, type));
        readers.add(reader);
    }
}
