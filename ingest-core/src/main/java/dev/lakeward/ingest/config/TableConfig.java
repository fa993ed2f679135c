package dev.lakeward.ingest.config;

import dev.lakeward.ingest.position.Topics;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the user said about one table, checked and typed. Two equal configurations describe the same table,
 * which is how a running job notices an edit.
 *
 * @param target what every table format needs to know about the table
 * @param format the settings that only the table's own format understands
 * @param routing null unless the table shares its topic with others by {@code ingest.route.by}
 */
public record TableConfig(
        TableName name,
        SourceConfig source,
        SchemaConfig schemas,
        DecodeConfig decode,
        List<TransformerConfig> transformers,
        ErrorConfig errors,
        TargetConfig target,
        FormatConfig format,
        LifeConfig life,
        @Nullable RouteConfig routing) {

    /** Whether each row has the columns that describe a change in a database: its operation and its place in the log. */
    public boolean hasChangeColumns() {
        return decode.isDebezium();
    }

    /** The same table as a log, in which each change is a row. */
    public TableConfig asLog() {
        return new TableConfig(
                name,
                source,
                schemas,
                decode,
                transformers,
                errors,
                target.withMode(WriteConfig.APPEND),
                format,
                life,
                routing);
    }

    public TableConfig withFormat(FormatConfig other) {
        return new TableConfig(name, source, schemas, decode, transformers, errors, target, other, life, routing);
    }

    /** This configuration for a table that has given its topics these places. */
    public TableConfig withTopics(Topics order) {
        return new TableConfig(
                name, source, schemas, decode.withTopics(order), transformers, errors, target, format, life, routing);
    }

    public TableConfig withRules(RowRules rules) {
        return new TableConfig(
                name, source, schemas, decode.withRules(rules), transformers, errors, target, format, life, routing);
    }

    public TableConfig withRouting(RouteConfig part) {
        return new TableConfig(name, source, schemas, decode, transformers, errors, target, format, life, part);
    }

    /** Whether the table's file routes its records to other tables. */
    public boolean isHomeTable() {
        return routing != null && routing.route() == null;
    }

    /** The value that made this table, if one did. */
    public Optional<Route> route() {
        return Optional.ofNullable(routing).map(RouteConfig::route);
    }

    /** See {@link FormatConfig#asFound}. */
    public TableConfig asFound() {
        return withFormat(format.asFound());
    }

    /** A table with the same rows that lies all in this folder, and of which no catalog, job or consumer group knows. */
    public TableConfig asDraftIn(String folder) {
        return new TableConfig(
                name,
                source.withoutCopy(),
                schemas,
                decode,
                transformers,
                errors.withLettersInTable(),
                target.asDraftIn(folder),
                format.asDraft(),
                life,
                routing);
    }

    /** The table itself, or the one whose file routes records to it. One process keeps all tables of a home, and fetches their topic once. */
    public TableName home() {
        return routing == null ? name : routing.home().name();
    }

    /** The schema and SQL files that the settings name. */
    public List<String> referencedFiles() {
        Stream<String> ofSchemas = Stream.of(schemas.source(), schemas.target())
                .filter(SchemaConfig.InFile.class::isInstance)
                .map(location -> ((SchemaConfig.InFile) location).path());
        Stream<String> ofQueries = transformers.stream()
                .filter(TransformerConfig.SqlFile.class::isInstance)
                .map(step -> ((TransformerConfig.SqlFile) step).path());
        return Stream.concat(ofSchemas, ofQueries).toList();
    }
}
