package dev.lakeward.ingest.plan;

import static java.util.Objects.requireNonNullElseGet;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.SchemaConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.registry.SchemaSources;
import dev.lakeward.ingest.schema.SchemaText;
import org.jspecify.annotations.Nullable;

/** Reads the schemas that a table's configuration names, from their files or from the registry. */
final class ConfiguredSchemas {
    private final TableConfig config;
    private final SchemaSources sources;
    private @Nullable Failure missingSubject;

    ConfiguredSchemas(TableConfig config, SchemaSources sources) {
        this.config = config;
        this.sources = sources;
    }

    /** Connect's JSON carries its own schema, so a missing subject is a fault only once a record needs it. */
    @Nullable
    SchemaText source() {
        SchemaConfig.Location location = config.schemas().source();
        boolean namesOwnSchemas = config.decode().framed()
                && config.decode().source() != DecodeConfig.Source.JSON
                && !config.decode().isDebezium();
        if (config.decode().origin().isRouted() && namesOwnSchemas) {
            // The topic's current schema is that of one type of record, which need not be this table's.
            return null;
        }
        try {
            return read(location);
        } catch (Failure e) {
            if (e.kind() != Failure.Kind.MISSING
                    || config.decode().source() != DecodeConfig.Source.JSON
                    || !(location instanceof SchemaConfig.InRegistry)) {
                throw e;
            }
            missingSubject = e;
            return null;
        }
    }

    @Nullable
    SchemaText target() {
        return read(config.schemas().target());
    }

    /** Why there is no schema for records that need one. */
    Failure whyNone() {
        return requireNonNullElseGet(
                missingSubject,
                () -> Failure.fault("the records of topic " + config.source().topic()
                        + " carry no schema, and the table has none; set schema.registry.url or ingest.schema.file"));
    }

    private @Nullable SchemaText read(SchemaConfig.@Nullable Location location) {
        try {
            return location == null ? null : sources.read(location);
        } catch (Failure e) {
            // Debezium's JSON carries its own schema, and plain JSON needs none, whatever registry the job's other
            // tables use. A first load has its own, and may come before the topic's first record.
            if (e.kind() == Failure.Kind.MISSING
                    && (config.decode().isDebezium()
                            || SchemaInference.isAllowed(config)
                            || config.life().initial() != null)
                    && location instanceof SchemaConfig.InRegistry) {
                return null;
            }
            throw e;
        }
    }
}
