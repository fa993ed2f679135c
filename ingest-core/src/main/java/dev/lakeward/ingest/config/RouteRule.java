package dev.lakeward.ingest.config;

import dev.lakeward.ingest.compat.SqlText;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.CharUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * How the values of a topic's records name tables.
 *
 * @param by a field, a header or SQL
 * @param template a table's name, with {@link #VALUE} in it
 * @param mostTables how many tables the values may make
 */
public record RouteRule(String by, String template, int mostTables) implements Serializable {
    public static final String VALUE = "{value}";

    /** The longest name that a Hive metastore stores. */
    public static final int LONGEST_NAME = 128;

    private static final String HEADER = "header:";
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{M}\\p{N}_.@$-]+");

    /** What a value adds to a table's name. Metastores take only the letters and digits of ASCII. */
    public static String namePart(String value) {
        StringBuilder part = new StringBuilder(value.length());
        value.codePoints().forEach(point -> {
            boolean isKept = point < 0x80 && CharUtils.isAsciiAlphanumeric((char) point);
            part.append(isKept ? Character.toLowerCase((char) point) : '_');
        });
        return part.toString();
    }

    /** Empty if the name would be too long, or would be that of a folder which engines hide, as the job's own are. */
    public Optional<TableName> tableOf(String value) {
        return Optional.of(TableName.parse(template.replace(VALUE, namePart(value))))
                .filter(name -> Stream.of(name.database(), name.table())
                        .allMatch(part -> part.length() <= LONGEST_NAME && !part.startsWith("_")));
    }

    /** The header that holds the value. A bare name means a header only in a record that has no such field. */
    public Optional<String> header() {
        if (StringUtils.startsWithIgnoreCase(by, HEADER)) {
            return Optional.of(by.substring(HEADER.length()).strip());
        }
        return field();
    }

    /** The name or path of the field that holds the value. */
    public Optional<String> field() {
        return Optional.of(by).filter(text -> NAME.matcher(text).matches());
    }

    public Optional<String> sql() {
        return header().isPresent() ? Optional.empty() : Optional.of(by);
    }

    /** Whether the path names where a change of Debezium's was made. */
    public static boolean isOfSource(List<String> path) {
        return String.join(".", path).matches("(?i)source\\.(db|schema|table|collection|name)");
    }

    /** The paths of the fields that the value is made of. */
    public List<List<String>> paths() {
        return sql().map(SqlText::pathsOf)
                .orElseGet(() -> field().map(path -> List.of(path.split("\\.", -1))).stream()
                        .toList());
    }

    /** Whether the value depends on a change's source table, so that two values' tables may have the same keys. */
    public boolean readsSource() {
        return paths().stream().anyMatch(RouteRule::isOfSource);
    }
}
