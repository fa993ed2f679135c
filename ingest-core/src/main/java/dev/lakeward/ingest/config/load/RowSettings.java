package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.ValueType;
import java.util.List;
import java.util.Map;

/** Which records and columns a table keeps. */
final class RowSettings {
    static final Section SECTION = new Section("Records and columns");

    static final Setting<List<String>> EVENT_TYPES =
            SECTION.add(Setting.of("ingest.event.types", ValueType.LIST, null, "Records of other types are skipped."));
    static final Setting<String> FILTER =
            SECTION.add(Setting.of("ingest.filter", ValueType.SQL, null, "Rows that fail this condition are skipped."));
    static final Setting<String> TYPES = SECTION.add(
            Setting.of("ingest.columns.type", ValueType.TEXT, null, "The types of columns, such as `paid:int`."));
    static final Setting<List<String>> JSON = SECTION.add(Setting.of(
            "ingest.columns.json",
            ValueType.LIST,
            null,
            "Fields whose text is JSON, which is parsed and gets inferred types."));
    static final Setting<String> SET = SECTION.add(Setting.of(
            "ingest.columns.set", ValueType.SQL, null, "Columns to add or replace, such as `total:price * count`."));
    static final Setting<String> MASK = SECTION.add(Setting.of(
            "ingest.columns.mask",
            ValueType.SQL,
            null,
            "Fields whose values are replaced, such as `email:sha2(email, 256)`."));

    static final Setting<List<String>> DROP =
            SECTION.add(Setting.of("ingest.columns.drop", ValueType.LIST, null, "Fields that are never stored."));

    static final Setting<List<String>> KEEP =
            SECTION.add(Setting.of("ingest.columns.keep", ValueType.LIST, null, "The only fields that are stored."));

    static final Setting<String> RENAME = SECTION.add(Setting.of(
            "ingest.columns.rename", ValueType.TEXT, null, "Fields that get another name, such as `name:full_name`."));

    static final Setting<List<String>> PUBLIC = SECTION.add(Setting.of(
            "ingest.columns.public",
            ValueType.LIST,
            null,
            "Fields that may be stored in clear despite private columns."));

    static final Setting<RowRules.Conflicts> CONFLICTS = SECTION.add(Setting.of(
            "ingest.schema.conflicts",
            ValueType.words(
                    "widen, rescue", Map.of("widen", RowRules.Conflicts.WIDEN, "rescue", RowRules.Conflicts.RESCUE)),
            null,
            "What becomes of an inferred column when a value has another type. New tables `widen`."));
    static final Setting<RowRules.Tombstones> TOMBSTONES = SECTION.add(Setting.of(
            "ingest.tombstones",
            ValueType.words(
                    "skip, delete", Map.of("skip", RowRules.Tombstones.SKIP, "delete", RowRules.Tombstones.DELETE)),
            null,
            "What a record with no value does in an upsert table. In new tables it deletes."));

    /** The settings whose lines add up, in one file and across files. Of any other setting, one line wins. */
    static final List<Setting<?>> ADDING_UP = List.of(FILTER, TYPES, JSON, SET, MASK, DROP, KEEP, RENAME, PUBLIC);

    private RowSettings() {}
}
