package dev.lakeward.ingest.plan;

import dev.lakeward.ingest.config.SchemaConfig;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.common.SchemaRef;
import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.registry.Registry;
import dev.lakeward.ingest.registry.SchemaSources;
import dev.lakeward.ingest.schema.SchemaText;
import java.util.List;
import java.util.Optional;

/** Finds the schema that a record names, in the table's registry. */
public record SchemaLookup(TableConfig config, SchemaSources sources) {
    /** The most schemas that one batch may name. */
    public static final int MOST_LOOK_UPS = 1000;

    /** Throws {@link BadValue} if there is no such schema. */
    public SchemaText find(SchemaRef ref) {
        if (ref.kind() == SchemaRef.Kind.EMBEDDED) {
            return new SchemaText(SchemaText.Language.CONNECT, ref.id(), List.of());
        }
        if (config.schemas().registry() == null) {
            throw new BadValue("it names " + ref + ", and schema.registry.url is not set");
        }
        Registry registry = sources.registry(config.schemas().registry());
        String subject = config.schemas().source() instanceof SchemaConfig.InRegistry registered
                ? registered.subject()
                : config.source().topic() + "-value";
        subject = ref.key() ? subject.replaceFirst("-value$", "-key") : subject;
        Optional<SchemaText> found =
                switch (ref.kind()) {
                    case GUID -> registry.byGuid(ref.id(), subject);
                    case GLOBAL_ID -> registry.byGlobalId(ref.id(), subject);
                    default -> registry.byId(ref.id(), subject);
                };
        return found.orElseThrow(() -> new BadValue("the schema registry does not know " + ref));
    }

    public static Failure tooMany(TableConfig config) {
        return Failure.fault(
                "one batch of topic " + config.source().topic() + " names more than " + MOST_LOOK_UPS
                        + " new schemas, so its records are probably not in the registry's format; check ingest.source and ingest.source.framing, or lower --source-limit");
    }
}
