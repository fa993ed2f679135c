package dev.lakeward.ingest.compat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;
import scala.collection.JavaConverters;

/** Reads a user's SQL expression without resolving it, and so without a Spark session. */
public final class SqlText {
    /** The settings under which a table's SQL runs. An impossible cast fails, and double quotes hold a name and never a text. */
    public static final Map<String, String> STRICT =
            Map.of("spark.sql.ansi.enabled", "true", "spark.sql.ansi.doubleQuotedIdentifiers", "true");

    private static final Pattern AND = Pattern.compile("(?i)\\band\\b");

    private SqlText() {}

    /** The names of the columns that the expression reads. It has none if it cannot be parsed, which its planning will say. */
    public static List<String> columnsOf(String sql) {
        return pathsOf(sql).stream().map(path -> path.get(0)).distinct().toList();
    }

    /** Like {@link #columnsOf}, with the fields that the expression reads inside each column. */
    public static List<List<String>> pathsOf(String sql) {
        return parse(sql).stream().flatMap(SqlText::pathsOf).distinct().toList();
    }

    /** The text literals in the expression. */
    public static List<String> textsOf(String sql) {
        return parse(sql).stream().flatMap(SqlText::textsOf).distinct().toList();
    }

    private static Stream<String> textsOf(Expression expression) {
        if (expression instanceof Literal literal && literal.value() instanceof UTF8String text) {
            return Stream.of(text.toString());
        }
        return JavaConverters.asJavaCollection(expression.children()).stream().flatMap(SqlText::textsOf);
    }

    public static boolean isExpression(String sql) {
        return parse(sql).isPresent();
    }

    /** The conditions that AND joins at the top, in their order. */
    public static List<String> conjuncts(String sql) {
        Optional<Expression> whole = parse(sql);
        if (whole.isPresent() && whole.get() instanceof And) {
            for (MatchResult word : AND.matcher(sql).results().toList()) {
                String left = sql.substring(0, word.start());
                String right = sql.substring(word.end());
                if (parse(left)
                        .flatMap(first -> parse(right).map(second -> new And(first, second)))
                        .filter(whole.get()::equals)
                        .isPresent()) {
                    return ListUtils.union(conjuncts(left), conjuncts(right));
                }
            }
        }
        return List.of(sql.strip());
    }

    private static Stream<List<String>> pathsOf(Expression expression) {
        if (expression instanceof UnresolvedAttribute column) {
            // Such a function may be written without brackets.
            return Stream.of(List.copyOf(JavaConverters.asJavaCollection(column.nameParts())))
                    .filter(path -> !path.get(0).matches("(?i)current_(date|timestamp|user)"));
        }
        return JavaConverters.asJavaCollection(expression.children()).stream().flatMap(SqlText::pathsOf);
    }

    private static Optional<Expression> parse(String sql) {
        SQLConf conf = new SQLConf();
        STRICT.forEach(conf::setConfString);
        try {
            return Optional.of(SQLConf.withExistingConf(conf, () -> CatalystSqlParser$.MODULE$.parseExpression(sql)));
        } catch (Exception | StackOverflowError e) {
            return Optional.empty();
        }
    }
}
