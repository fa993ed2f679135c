package dev.lakeward.ingest.plan;

import dev.lakeward.ingest.schema.Primitives;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Crc32;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.HashExpression;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Md5;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.Sha1;
import org.apache.spark.sql.catalyst.expressions.Sha2;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StructType;
import scala.collection.JavaConverters;

/** Finds the fields that a resolved expression hashes, and the forms in which their values reach the hash. */
final class HashedFields {
    private static final String TEXT = "string";

    /** One use of a field. Two types give a value the same hash if all its uses have the same forms. */
    record Use(String path, String form) {}

    private final Expression whole;
    private final StructType inputs;

    /** The array or map whose parts each variable of a lambda stands for. */
    private final Map<ExprId, Expression> collections = new HashMap<>();

    /** @param inputs the fields that the expression is bound to */
    HashedFields(Expression whole, StructType inputs) {
        this.whole = whole;
        this.inputs = inputs;
        for (Expression node : nodesOf(whole).toList()) {
            if (node instanceof HigherOrderFunction function
                    && function.functions().head() instanceof LambdaFunction lambda) {
                JavaConverters.asJavaCollection(lambda.arguments())
                        .forEach(variable -> collections.put(
                                variable.exprId(), function.arguments().head()));
            }
        }
    }

    Stream<Use> uses() {
        return nodesOf(whole).flatMap(node -> {
            if (node instanceof HashExpression<?>) {
                return childrenOf(node).flatMap(argument -> usesIn(argument, HashedFields::bitsOf));
            }
            if (node instanceof Sha1 || node instanceof Sha2 || node instanceof Md5 || node instanceof Crc32) {
                return childrenOf(node).flatMap(argument -> usesIn(argument, type -> TEXT));
            }
            return Stream.empty();
        });
    }

    /** Besides the form of the whole argument, it matters how the values that become text inside it are spelled. */
    private Stream<Use> usesIn(Expression argument, Function<DataType, String> formOf) {
        Stream<Use> spelled = nodesOf(argument)
                .filter(node ->
                        Primitives.isText(node.dataType()) && pathOf(node).isEmpty())
                .flatMap(HashedFields::childrenOf)
                .flatMap(value -> formsOf(value, HashedFields::spellingOf));
        return Stream.concat(formsOf(argument, formOf), spelled);
    }

    private Stream<Use> formsOf(Expression value, Function<DataType, String> formOf) {
        Optional<String> path = pathOf(value);
        if (path.isPresent()) {
            return leavesOf(path.get(), value.dataType(), formOf);
        }
        boolean keepsTypes = value instanceof CreateNamedStruct || value instanceof CreateArray;
        Function<DataType, String> ofParts = keepsTypes ? formOf : unused -> formOf.apply(value.dataType());
        return childrenOf(value).flatMap(part -> formsOf(part, ofParts));
    }

    /** Empty unless the expression is just a field. */
    private Optional<String> pathOf(Expression expression) {
        if (expression instanceof GetStructField inner) {
            return pathOf(inner.child())
                    .map(outer -> outer + "."
                            + inner.childSchema().fields()[inner.ordinal()].name());
        }
        if (expression instanceof NamedLambdaVariable variable) {
            return Stream.ofNullable(collections.get(variable.exprId()))
                    .flatMap(HashedFields::nodesOf)
                    .flatMap(node -> pathOf(node).stream())
                    .findFirst();
        }
        return expression instanceof BoundReference input
                ? Optional.of(inputs.fields()[input.ordinal()].name())
                : Optional.empty();
    }

    private static Stream<Use> leavesOf(String path, DataType type, Function<DataType, String> formOf) {
        if ((type instanceof ArrayType array ? array.elementType() : type) instanceof StructType struct) {
            return Arrays.stream(struct.fields())
                    .flatMap(field -> leavesOf(path + "." + field.name(), field.dataType(), formOf));
        }
        return Stream.of(new Use(path, formOf.apply(type)));
    }

    /** Spark hashes the narrower whole numbers as an int, and a decimal by its unscaled digits, of which 18 fit a long. */
    private static String bitsOf(DataType type) {
        if (type instanceof DecimalType decimal) {
            return (decimal.precision() <= Decimal.MAX_LONG_DIGITS() ? "narrow" : "wide") + decimal.scale();
        }
        return type instanceof ByteType || type instanceof ShortType ? "int" : type.catalogString();
    }

    private static String spellingOf(DataType type) {
        if (type instanceof DecimalType decimal) {
            return decimal.scale() == 0 ? TEXT : "scale" + decimal.scale();
        }
        return type instanceof IntegralType ? TEXT : type.catalogString();
    }

    private static Stream<Expression> nodesOf(Expression expression) {
        return Stream.concat(Stream.of(expression), childrenOf(expression).flatMap(HashedFields::nodesOf));
    }

    private static Stream<Expression> childrenOf(Expression expression) {
        return JavaConverters.asJavaCollection(expression.children()).stream();
    }
}
