package dev.lakeward.ingest.sink;

import dev.lakeward.ingest.config.FormatConfig;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.config.TargetConfig;
import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.storage.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/**
 * A table format, as a plug-in: its settings, its sink, and the Spark settings that it needs.
 *
 * <p>Every job loads every implementation, whether or not a table uses it. So an implementation has no state, and only
 * {@link #open} and {@link #classify} may touch the format's library, whose jar may be absent.
 */
public interface TableFormat {
    /**
     * The defaults and abilities that decide how the shared settings of a table are read.
     *
     * @param upserts when a table replaces rows by their key
     * @param hasAllModes whether a table can keep history, soft deletes, or the first of each key
     * @param erasesRows whether its sink has an {@link Eraser}
     * @param minInterval the default time between two batches of a continuous job
     * @param syncsByDefault whether a table is registered in the metastore if the user does not say
     * @param hasPartitionTransforms whether {@code ingest.partition.by} takes terms such as {@code days(ts)}
     */
    record Traits(
            Upserts upserts,
            boolean hasAllModes,
            boolean erasesRows,
            Duration minInterval,
            boolean syncsByDefault,
            boolean hasPartitionTransforms,
            RowRules.Tombstones tombstones) {}

    enum Upserts {
        /** The table appends, and {@code ingest.op}, {@code ingest.key} and the ordering field do not apply. */
        NEVER,
        /** The table upserts if it has {@code ingest.key} or a Debezium topic, unless {@code ingest.op} says otherwise. */
        IF_KEYED,
        /** The table upserts, unless {@code ingest.op} says otherwise. */
        BY_DEFAULT
    }

    /**
     * What is known about a table by the time that its format reads its own settings.
     *
     * @param formatName the value of {@code ingest.format}, if the user gave one
     * @param batchInterval how long a continuous job may leave between two batches of a busy topic
     */
    record Table(
            TableName name, Optional<String> formatName, String topic, TargetConfig target, Duration batchInterval) {}

    /** The values of {@code ingest.format} that select this format, in lower case. */
    List<String> names();

    Traits traits();

    /** The settings that only this format has. Their title names the format in messages. */
    Section settings();

    /** The prefixes of undeclared keys that are meant for this format's library. Such keys never reach Kafka's clients. */
    default List<String> keyPrefixes() {
        return List.of();
    }

    /** Whether these settings ask for this format, though {@code ingest.format} is not set. */
    default boolean isImpliedBy(Values values) {
        return false;
    }

    /** Reads this format's settings of a table that has this format. Problems are reported to the values, not thrown. */
    FormatConfig readSettings(Table table, Values values);

    /**
     * Reports those of this format's settings that a table of another format must not ignore: all in the table's own file, and from
     * elsewhere those that would give it other rows.
     */
    default void checkSettingsOfOtherTable(Values values) {
        refuseInTableFile(values);
    }

    /** Refuses each of this format's settings that the own file of a table of another format has. */
    default void refuseInTableFile(Values values) {
        for (Setting<?> setting : settings().settings()) {
            if (values.isChangedInTableFile(setting)) {
                values.refuse(setting, notForThisTable());
            }
        }
    }

    /** Why a table of another format cannot have one of this format's settings, and what to do. */
    default String notForThisTable() {
        return "this is only for " + settings().title()
                + " tables; remove it, or give the key an empty value in this table's file";
    }

    /** Whether the folder holds a table of this format. It keeps the other formats from writing there. */
    boolean isStoredAt(Storage storage, Path location);

    /**
     * Reads a table's state from storage and its catalog, and changes nothing.
     *
     * @throws Failure if the table cannot be reached, or contradicts its configuration
     */
    Sink open(TableConfig table, SinkContext context, Access access);

    /**
     * The settings that Spark gets at its start, unless the user has set them.
     *
     * @param mayBeUsed whether a table of the job has this format, or may come to have it while the job runs
     */
    default Map<String, String> sparkSettings(boolean mayBeUsed) {
        return Map.of();
    }

    /**
     * Tells by its type whether an exception of this format's libraries is an outage or a fault. It is asked about each
     * exception in a chain of causes, outermost first, and the first answer counts.
     */
    Optional<Failure.Kind> classify(Throwable exception);
}
