package dev.lakeward.ingest.config;

import java.util.Map;

/** One step of a table's transformation. */
public sealed interface TransformerConfig {
    record Sql(String query) implements TransformerConfig {}

    record SqlFile(String path) implements TransformerConfig {}

    record Flatten() implements TransformerConfig {}

    /** Hudi's AWSDmsTransformer. */
    record AddOpColumn() implements TransformerConfig {}

    record Custom(String className, Map<String, String> properties) implements TransformerConfig {}
}
