package dev.lakeward.ingest.decode.common;

import java.io.Serializable;
import java.util.List;

/**
 * How a record names its schema.
 *
 * @param id the registry's id or GUID, or the whole of an embedded schema
 * @param message the indexes of a Protobuf message within its schema, or the branch of an Avro union
 */
public record SchemaRef(Kind kind, String id, boolean key, List<Integer> message) implements Serializable {
    public enum Kind {
        ID,
        GUID,
        /** Apicurio's id of a version. Its Confluent-compatible interface counts by other ids, those of the contents. */
        GLOBAL_ID,
        CONFIGURED,
        EMBEDDED,
        /** Not a schema, but what a record with none adds to the inferred columns. */
        PATCH,
        LOADED
    }

    public static final SchemaRef CONFIGURED = new SchemaRef(Kind.CONFIGURED, "", false, List.of());

    /** What a record names when Connect's JSON converter had no schema for it, and none is configured. */
    public static final SchemaRef SCHEMALESS = new SchemaRef(Kind.EMBEDDED, "null", false, List.of());

    /** Names no schema, but asks for the column that keeps the keys which a JSON Schema does not list. */
    public static final SchemaRef RESCUING = new SchemaRef(Kind.CONFIGURED, "_rescued", false, List.of());

    public static final SchemaRef LOADED = new SchemaRef(Kind.LOADED, "", false, List.of());

    public SchemaRef withMessage(List<Integer> indexes) {
        return new SchemaRef(kind, id, key, indexes);
    }

    @Override
    public String toString() {
        return switch (kind) {
            case ID, GUID -> "schema id " + id;
            case GLOBAL_ID -> "Apicurio's global id " + id;
            case CONFIGURED -> "the configured schema";
            case EMBEDDED -> "the embedded schema";
            case LOADED -> "the first load";
            case PATCH -> "the inferred schema";
        };
    }
}
