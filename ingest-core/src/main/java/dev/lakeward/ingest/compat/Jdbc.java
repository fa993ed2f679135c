package dev.lakeward.ingest.compat;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCOptions;
import org.apache.spark.sql.jdbc.JdbcDialect;
import org.apache.spark.sql.jdbc.JdbcDialects;
import scala.Tuple2;

/** Asks a database what Spark's data source does not tell. It connects as Spark does. */
public final class Jdbc {
    /**
     * One column of the query.
     *
     * @param type in lower case. An array of PostgreSQL's has an underscore before its element's.
     */
    public record Column(String name, String type, int precision, boolean isNullable) {}

    private Jdbc() {}

    /** The columns of the options' table, under the database's own names of their types. */
    public static List<Column> columnsOf(Map<String, String> options) {
        JDBCOptions jdbc = parse(options);
        JdbcDialect dialect = JdbcDialects.get(jdbc.url());
        try (Connection connection = dialect.createConnectionFactory(jdbc).apply(-1);
                PreparedStatement query =
                        connection.prepareStatement(jdbc.prepareQuery() + dialect.getSchemaQuery(jdbc.tableOrQuery()));
                ResultSet noRows = query.executeQuery()) {
            ResultSetMetaData found = noRows.getMetaData();
            List<Column> columns = new ArrayList<>();
            for (int place = 1; place <= found.getColumnCount(); place++) {
                columns.add(new Column(
                        found.getColumnLabel(place),
                        found.getColumnTypeName(place).toLowerCase(Locale.ROOT),
                        found.getPrecision(place),
                        found.isNullable(place) != ResultSetMetaData.columnNoNulls));
            }
            return columns;
        } catch (SQLException e) {
            return ExceptionUtils.rethrow(e);
        }
    }

    /** Whether the query gives a row. */
    public static boolean finds(Map<String, String> options, String sql) {
        JDBCOptions jdbc = parse(options);
        try (Connection connection = JdbcDialects.get(jdbc.url())
                        .createConnectionFactory(jdbc)
                        .apply(-1);
                PreparedStatement query = connection.prepareStatement(sql)) {
            query.setMaxRows(1);
            return query.executeQuery().next();
        } catch (SQLException e) {
            return ExceptionUtils.rethrow(e);
        }
    }

    @SuppressWarnings("unchecked") // The two versions of Scala declare other types for the result.
    private static JDBCOptions parse(Map<String, String> options) {
        scala.collection.immutable.Map<String, String> parameters = scala.collection.immutable.Map$.MODULE$.empty();
        for (Map.Entry<String, String> option : options.entrySet()) {
            Object more = parameters.$plus(new Tuple2<>(option.getKey(), option.getValue()));
            parameters = (scala.collection.immutable.Map<String, String>) more;
        }
        return new JDBCOptions(parameters);
    }
}
