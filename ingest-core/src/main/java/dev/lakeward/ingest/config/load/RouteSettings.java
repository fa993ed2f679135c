package dev.lakeward.ingest.config.load;

import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.config.RouteRule;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.spec.Section;
import dev.lakeward.ingest.config.spec.Setting;
import dev.lakeward.ingest.config.spec.TableSettings;
import dev.lakeward.ingest.config.spec.ValueType;
import dev.lakeward.ingest.config.spec.Values;
import dev.lakeward.ingest.schema.ColumnPaths;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;

/** The settings that split a topic into a table for each value. */
final class RouteSettings {
    static final Section SECTION = new Section("Routing");

    static final Setting<String> BY = SECTION.add(Setting.of(
            "ingest.route.by",
            ValueType.SQL,
            null,
            "The field, `header:name` or SQL whose value chooses a record's table."));

    static final Setting<String> TABLE = SECTION.add(Setting.of(
            "ingest.route.table",
            new ValueType<>("template", RouteSettings::template),
            null,
            "The name of a value's table. By default it is `<db>.<table>_{value}`."));

    static final Setting<Long> MOST_TABLES = SECTION.add(Setting.of(
            "ingest.route.max.tables",
            ValueType.number(1, 5000),
            "200",
            "The most tables that values make. Records of further values stay in the file's own table."));

    private static final List<String> NAMES_OF_ONE_TABLE =
            List.of("hoodie.datasource.hive_sync.table", "hoodie.datasource.hive_sync.database");

    private RouteSettings() {}

    /** The rule of a home table, if it has one. */
    static Optional<RouteRule> read(Values values, TableConfig home) {
        if (!values.isSet(BY)) {
            Stream.of(TABLE, MOST_TABLES)
                    .filter(values::isChangedInTableFile)
                    .forEach(setting -> values.refuse(setting, "it needs ingest.route.by"));
            return Optional.empty();
        }
        String template = values.given(TABLE).orElse(home.name().table() + "_" + RouteRule.VALUE);
        RouteRule rule = new RouteRule(
                values.given(BY).orElseThrow(),
                template.contains(".") ? template : home.name().database() + "." + template,
                Math.toIntExact(values.get(MOST_TABLES)));
        if (rule.sql().filter(sql -> !SqlText.isExpression(sql)).isPresent()
                || rule.header().filter(String::isEmpty).isPresent()) {
            values.refuse(BY, "expected the name of a field, header:name, or one SQL expression");
        } else if (rule.sql().isPresent() && rule.paths().isEmpty()) {
            values.refuse(BY, "it reads no field; write a field's name with no quotes around it");
        }
        if (home.target().basePath() == null) {
            values.refuse(BY, "the routed tables need a place; give --base-path-prefix");
        }
        values.entry(NAMES_OF_ONE_TABLE)
                .ifPresent(entry -> values.problem(entry.problem(
                        "every routed table would get this name; remove it, and name them with ingest.route.table")));
        refusePrivateFields(values, rule, home.decode());
        return Optional.of(rule);
    }

    /** A routed table's own file may change what the table keeps, but not which records it gets. */
    static void refuseOwnSource(Values values, TableConfig routed, TableConfig home) {
        Stream.of(
                        BY,
                        TABLE,
                        MOST_TABLES,
                        SourceSettings.TOPIC,
                        SchemaSettings.SOURCE,
                        SchemaSettings.FRAMING,
                        TableSettings.BASE_PATH)
                .flatMap(setting -> values.entry(setting).stream())
                .filter(entry -> values.isInTableFile(entry) && !values.isAlsoCommon(entry))
                .forEach(entry -> values.problem(entry.problem(
                        "the table is routed from " + home.name() + ", whose file decides this; remove the line")));
        if (!routed.source().kafka().equals(home.source().kafka())) {
            values.problem("the table is routed from " + home.name()
                    + ", and reads Kafka with it; move the settings of Kafka's client to that table's file");
        }
    }

    /** The home table's rules decide which records reach a routed table, and which of them other tables see. */
    static void refuseUnsafeRules(Values values, TableConfig routed, TableConfig home) {
        if (routed.decode().rules().columns().hideValues()
                && !home.decode().rules().columns().hideValues()) {
            values.problem(
                    "the table has private columns, and other tables may set its records aside as dead letters; move the rule to the file of "
                            + home.name() + ", with ? after a field that may not exist yet");
        }
        if (home.decode().isDebezium()
                && home.target().write().replacesRows()
                && !routed.target().write().replacesRows()) {
            values.problem(
                    "the table is routed from the mirror " + home.name()
                            + ", so as a log it would lack its deletes; remove ingest.op, and route a log from a file of its own");
        }
    }

    /** Table names show the values to anyone who can list the tables. */
    private static void refusePrivateFields(Values values, RouteRule rule, DecodeConfig decode) {
        ColumnRules columns = decode.rules().columns();
        List<String> hidden = ListUtils.union(columns.masks(), columns.drop());
        for (List<String> parts : rule.paths()) {
            boolean isInImage = decode.isDebezium() && StringUtils.equalsAnyIgnoreCase(parts.get(0), "before", "after");
            String path = columns.columnOf(
                    String.join(".", isInImage && parts.size() > 1 ? parts.subList(1, parts.size()) : parts));
            boolean isLeftOut =
                    !columns.keep().isEmpty() && !ColumnPaths.covers(columns.keep(), path) && !path.startsWith("_");
            boolean isWholeRow = isInImage && parts.size() == 1;
            boolean isHidden = ColumnPaths.covers(hidden, path)
                    || hidden.stream().anyMatch(field -> isWholeRow || ColumnPaths.covers(List.of(path), field));
            if ((isHidden || isLeftOut) && !ColumnPaths.covers(columns.cleared(), path)) {
                values.refuse(
                        BY,
                        "the tables' names would show values of " + path
                                + ", which the rules for columns hide; if they may, set ingest.columns.public=" + path);
            }
        }
    }

    private static String template(String text) {
        String template = StringUtils.replaceIgnoreCase(text, RouteRule.VALUE, RouteRule.VALUE);
        if (!template.contains(RouteRule.VALUE)
                || !template.replace(RouteRule.VALUE, "x").matches("([^\\W_]\\w*\\.)?[^\\W_]\\w*")) {
            throw ValueType.expected("a table's name with {value} in it, such as shop.{value}");
        }
        return template;
    }
}
