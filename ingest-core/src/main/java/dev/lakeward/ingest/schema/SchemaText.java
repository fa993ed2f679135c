package dev.lakeward.ingest.schema;

import java.io.Serializable;
import java.util.List;

/**
 * A schema as a registry or a file gives it.
 *
 * @param references the text of everything that it refers to, by the name that it uses, dependencies first
 */
public record SchemaText(Language language, String text, List<Reference> references) implements Serializable {
    public enum Language {
        AVRO,
        JSON,
        PROTOBUF,
        /** Kafka Connect's, which its JSON converter puts in each record. */
        CONNECT,
        /** The columns that Lakeward has inferred from JSON that has no schema. */
        INFERRED,
        /** Spark's JSON of the fields of a first load. */
        LOADED
    }

    public record Reference(String name, String text) implements Serializable {}

    public SchemaText {
        references = List.copyOf(references);
    }
}
