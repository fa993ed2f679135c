package dev.lakeward.ingest.source.debezium;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.plan.RecordFlattener;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.TypeRules;
import dev.lakeward.ingest.source.Source;
import dev.lakeward.ingest.source.debezium.event.Envelope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** What both ways of reading Debezium's events share: their envelope. */
interface DebeziumSource extends Source {
    DecodeConfig decode();

    @Override
    default RecordFlattener flattener(TypeRules types, StructType stored, StructType keyOnly) {
        return EnvelopeFlattener.of(decode(), types, stored, identifiesRowsByKafkaKey(), keyOnly);
    }

    @Override
    default StructType rowOf(StructType record) {
        return Envelope.isChange(record) ? Envelope.imageOf(record) : record;
    }

    @Override
    default void requireType(StructType record, List<StructType> others, StructType stored) {
        boolean hasEnvelopes = Names.indexOf(stored, ChangeColumns.MADE_AT) >= 0
                || others.stream().anyMatch(type -> !Envelope.isFlattened(type));
        Envelope.require(record, hasEnvelopes);
    }

    @Override
    default boolean hasRow(StructType record, Object[] values) {
        return Envelope.hasRow(record, values);
    }

    /** MySQL's BOOLEAN is a number in a snapshot and a boolean in the binlog. A stored column decides, and else the number. */
    @Override
    default Map<String, DataType> reconciledTypes(List<StructType> versions, List<StructType> stored) {
        Map<String, List<DataType>> byName = new TreeMap<>();
        ListUtils.union(stored, versions).stream()
                .flatMap(fields -> Arrays.stream(fields.fields()))
                .forEach(field -> byName.computeIfAbsent(Names.fold(field.name()), name -> new ArrayList<>())
                        .add(field.dataType()));
        Map<String, DataType> types = new TreeMap<>();
        byName.forEach((name, all) -> {
            if (Set.copyOf(all).equals(Set.of(DataTypes.BooleanType, DataTypes.IntegerType))) {
                types.put(
                        name,
                        stored.stream().anyMatch(fields -> Names.indexOf(fields, name) >= 0)
                                ? all.get(0)
                                : DataTypes.IntegerType);
            }
        });
        return types;
    }

    @Override
    default StructType recordOf(StructType loaded) {
        return Envelope.ofLoaded(loaded);
    }

    @Override
    default Wrapper loadedRecords() {
        return Envelope::ofLoaded;
    }
}
