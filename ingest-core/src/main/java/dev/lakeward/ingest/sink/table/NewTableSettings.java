package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.error.Failure;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Words what to do when a setting that describes a new table does not hold for the table that exists. One that was given for this table
 * is refused. One of the common file is meant for the tables that are yet to be made.
 */
public final class NewTableSettings {
    private NewTableSettings() {}

    /** Refuses the setting, or returns a note on it. */
    public static String note(String problem, boolean isRefused) {
        if (isRefused) {
            throw Failure.fault(problem + "; run alter, which applies the setting to the table, or remove the setting");
        }
        return problem + ", which stays so: here the setting describes only new tables, unless you run alter";
    }

    /**
     * Empty if the table has the wanted value of a property.
     *
     * @param prefix what stands before the property's key in the settings
     * @param ownKeys the properties that were given for this table
     */
    public static Optional<String> ofProperty(
            String prefix, String key, String wanted, @Nullable String stored, Set<String> ownKeys) {
        if (wanted.equalsIgnoreCase(stored)) {
            return Optional.empty();
        }
        return Optional.of(note(
                prefix + key + " is " + wanted + ", and the table "
                        + (stored == null ? "lacks that property" : "has " + stored),
                ownKeys.contains(key)));
    }
}
