package dev.lakeward.ingest.decode.common;

import java.util.List;
import org.apache.spark.sql.types.StructType;

/** What the steps before Debezium's own reader must know of its envelope. */
public final class EnvelopeFields {
    /** The fields that hold a row. */
    public static final List<String> IMAGES = List.of("before", "after");

    /** The column of a MongoDB table that has the text of its envelope's images. */
    public static final String DOCUMENT = "document";

    private EnvelopeFields() {}

    public static boolean areIn(StructType record) {
        return List.of(record.fieldNames()).containsAll(List.of("after", "source", "op"));
    }
}
