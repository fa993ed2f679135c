package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.WriteConfig;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.sink.TableFormat;
import java.util.List;
import java.util.Optional;

/** Reads what a batch does to a table's rows, and refuses each combination that is not built. */
record WriteReader(Values values, TableFormat.Traits format) {
    WriteConfig read() {
        WriteConfig.Keeping keeping = new WriteConfig.Keeping(
                values.get(TableSettings.DELETES),
                values.given(TableSettings.HISTORY_IGNORE).orElse(List.of()),
                values.orNull(TableSettings.DEDUP_WINDOW));
        if (!format.hasAllModes()) {
            refuseOtherModes(keeping);
        }
        if (format.upserts() == TableFormat.Upserts.NEVER) {
            return new WriteConfig(
                    WriteConfig.Operation.INSERT,
                    List.of(),
                    List.of(),
                    false,
                    false,
                    WriteConfig.Keeping.NOTHING,
                    requestForUpserts().orElse(null));
        }
        boolean upsertsByDefault =
                format.upserts() == TableFormat.Upserts.BY_DEFAULT || isDebezium() || values.isSet(TableSettings.KEY);
        boolean isDiscovered = values.entry(SourceSettings.TOPIC)
                .filter(entry -> entry.origin().equals(JobSettings.TOPIC_PATTERN.key()))
                .isPresent();
        List<String> key = values.given(TableSettings.KEY).orElse(List.of());
        WriteConfig mode = new WriteConfig(
                values.given(TableSettings.OPERATION)
                        .orElse(upsertsByDefault ? WriteConfig.Operation.UPSERT : WriteConfig.Operation.INSERT),
                key,
                values.given(TableSettings.ORDERING).orElse(List.of()),
                isDebezium() && isDiscovered && !values.isSet(TableSettings.OPERATION) && key.isEmpty(),
                values.get(DebeziumSettings.SNAPSHOT_REMOVES),
                keeping,
                null);
        check(mode);
        return mode;
    }

    private void refuseOtherModes(WriteConfig.Keeping keeping) {
        values.given(TableSettings.OPERATION)
                .filter(given -> given == WriteConfig.Operation.HISTORY || given == WriteConfig.Operation.DEDUP)
                .ifPresent(given -> values.refuse(
                        TableSettings.OPERATION,
                        "a table of this format cannot be written in this way; set ingest.format=iceberg or delta"));
        if (keeping.deletesSoftly()) {
            values.refuse(
                    TableSettings.DELETES,
                    "a table of this format has no soft deletes; set ingest.format=iceberg or delta");
        }
    }

    private void check(WriteConfig mode) {
        WriteConfig.Operation operation = mode.operation();
        if (isDebezium() && mode.discardsRows()) {
            values.refuse(TableSettings.OPERATION, "a Debezium table needs UPSERT to equal its source");
        }
        if (operation == WriteConfig.Operation.DEDUP && mode.key().isEmpty()) {
            values.refuse(TableSettings.OPERATION, "copies are told by a key; set ingest.key");
        }
        requireOperation(
                TableSettings.DELETES,
                WriteConfig.Operation.UPSERT,
                operation,
                "a table with ingest.key or a Debezium topic, and no other ingest.op than upsert");
        requireOperation(TableSettings.HISTORY_IGNORE, WriteConfig.Operation.HISTORY, operation, "ingest.op=history");
        requireOperation(TableSettings.DEDUP_WINDOW, WriteConfig.Operation.DEDUP, operation, "ingest.op=dedup");
        if (mode.keepsVersions() && mode.snapshotsRemove() && isDebezium()) {
            values.refuse(
                    DebeziumSettings.SNAPSHOT_REMOVES,
                    "this does not go with history or soft deletes; remove it for this table");
        }
    }

    /** In the common file, such a setting is meant for the tables that it fits. */
    private void requireOperation(
            Setting<?> setting, WriteConfig.Operation needed, WriteConfig.Operation operation, String remedy) {
        if (operation != needed && values.isChangedInTableFile(setting)) {
            values.refuse(setting, "this is only for " + remedy);
        }
    }

    /** The setting by which the user expects rows to be replaced, unless another says that they are only added. */
    private Optional<String> requestForUpserts() {
        Optional<WriteConfig.Operation> operation = values.given(TableSettings.OPERATION);
        if (operation
                .filter(given -> given == WriteConfig.Operation.INSERT || given == WriteConfig.Operation.BULK_INSERT)
                .isPresent()) {
            return Optional.empty();
        }
        return values.entry(TableSettings.OPERATION)
                .or(() -> values.entry(TableSettings.KEY))
                .or(() -> values.entry(SchemaSettings.SOURCE).filter(source -> isDebezium()))
                .map(entry -> entry.origin() + " sets " + entry.key() + "=" + entry.shownValue());
    }

    private boolean isDebezium() {
        return values.get(SchemaSettings.SOURCE) == DecodeConfig.Source.DEBEZIUM;
    }
}
