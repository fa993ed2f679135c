package dev.lakeward.ingest.purge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lakeward.ingest.config.DecodeConfig;
import dev.lakeward.ingest.decode.RecordDecoder;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.Primitives;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.util.Log;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The values that a bad record has at each field's path, as text. JSON is read even if it is cut off. */
final class LooseFields {
    /** A field with its text, its plain value or its opening brace; any other brace; or any other text. */
    private static final Pattern IN_JSON = Pattern.compile(
            "\"([^\"\\\\]{1,200})\"\\s*+:\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"?|([-+.\\w]++)|\\{)|[{}]|\"(?:[^\"\\\\]++|\\\\.)*+\"");

    /** What stands around a row in Connect's JSON and in Debezium's events. */
    private static final Pattern WRAPPERS = Pattern.compile("^(payload\\.)?((before|after)\\.)?");

    /** An envelope has two images of a row, and its Kafka key has the key once more. */
    private static final int MOST_VALUES = 16;

    private static final int LONGEST_PATH = 1000;

    private final Map<String, List<String>> values = new HashMap<>();
    private final DecodeConfig config;
    private final String bytesAsText;

    /** @param key the table's key. If that is one column, a Kafka key that is a lone value counts as its value. */
    LooseFields(KafkaRecord record, RecordDecoder decoder, DecodeConfig config, List<String> key) {
        this.config = config;
        this.bytesAsText = Stream.concat(
                        Stream.of(record.key(), record.value()),
                        record.headers().stream().map(KafkaRecord.Header::value))
                .filter(Objects::nonNull)
                .map(bytes -> new String(bytes, UTF_8))
                .collect(joining("\n"));
        Stream.of(record.key(), record.value())
                .filter(Objects::nonNull)
                .forEach(bytes -> addJson(new String(bytes, UTF_8)));
        asFarAsItGoes(() -> {
            RecordDecoder.Decoded value = decoder.value(record);
            addAll("", value.values(), value.schema().type());
        });
        asFarAsItGoes(() -> decoder.key(record).ifPresent(read -> {
            StructType type = read.schema().type();
            boolean isLoneValue = key.size() == 1 && List.of(type.fieldNames()).equals(List.of(RecordDecoder.Key.BARE));
            addAll(
                    "",
                    read.values(),
                    isLoneValue ? new StructType().add(key.get(0), type.fields()[0].dataType()) : type);
        }));
    }

    /** It does not count as a part of a longer word, as ann@example.com is of joann@example.com. */
    boolean holdsText(String text) {
        return Pattern.compile("(?<![\\p{L}\\d][\\p{L}\\d._+-])" + Pattern.quote(text) + "(?![a-z\\d]{2})")
                .matcher(bytesAsText)
                .find();
    }

    /**
     * The rows of these columns that the record may stand for. There are none if it has a value for no column.
     *
     * @param guesses the values for a column of text that the record has no field for
     */
    Stream<Object[]> rows(StructType columns, List<String> guesses) {
        return IntStream.range(0, count("", columns, guesses)).mapToObj(choice -> cells("", columns, guesses, choice));
    }

    private int count(String parent, StructType columns, List<String> guesses) {
        return Arrays.stream(columns.fields())
                .mapToInt(column -> column.dataType() instanceof StructType struct
                        ? count(parent + column.name() + ".", struct, guesses)
                        : choices(parent, column, guesses).size())
                .max()
                .orElse(0);
    }

    private Object[] cells(String parent, StructType columns, List<String> guesses, int choice) {
        return Arrays.stream(columns.fields())
                .map(column -> {
                    if (column.dataType() instanceof StructType struct) {
                        return new GenericInternalRow(cells(parent + column.name() + ".", struct, guesses, choice));
                    }
                    List<String> texts = choices(parent, column, guesses);
                    return texts.isEmpty()
                            ? null
                            : cast(
                                    UTF8String.fromString(texts.get(Math.min(choice, texts.size() - 1))),
                                    DataTypes.StringType,
                                    column.dataType());
                })
                .toArray();
    }

    private List<String> choices(String parent, StructField column, List<String> guesses) {
        if (Primitives.isNested(column.dataType())) {
            return List.of();
        }
        return values.getOrDefault(
                Names.fold(parent + column.name()), Primitives.isText(column.dataType()) ? guesses : List.of());
    }

    private void addJson(String text) {
        Deque<String> parents = new ArrayDeque<>();
        Matcher token = IN_JSON.matcher(text).region(Math.max(0, text.indexOf('{')), text.length());
        while (token.find()) {
            String parent = requireNonNullElse(parents.peek(), "");
            String path = token.group(1) == null ? parent : parent + Names.column(token.group(1));
            if (token.group(2) != null) {
                add(path, StringEscapeUtils.unescapeJson(token.group(2)));
            } else if (token.group(3) != null && !token.group(3).equals("null")) {
                add(path, token.group(3));
            } else if (token.group().endsWith("{")) {
                parents.push(token.group(1) == null ? parent : StringUtils.left(path, LONGEST_PATH) + ".");
            } else if (token.group().equals("}")) {
                parents.poll();
            }
        }
    }

    private void addAll(String parent, Object[] cells, StructType fields) {
        for (int i = 0; i < fields.size(); i++) {
            StructField field = fields.fields()[i];
            if (cells[i] != null && field.dataType() instanceof StructType struct) {
                addAll(parent + field.name() + ".", SchemaConverter.cells(cells[i], struct), struct);
            } else if (cells[i] != null && !Primitives.isNested(field.dataType())) {
                add(parent + field.name(), String.valueOf(cast(cells[i], field.dataType(), DataTypes.StringType)));
            }
        }
    }

    private void add(String path, String text) {
        for (String column : List.of(path, WRAPPERS.matcher(path).replaceFirst(""))) {
            List<String> known = values.computeIfAbsent(
                    Names.fold(config.rules().columns().columnOf(column)), unused -> new ArrayList<>());
            if (known.size() < MOST_VALUES && !known.contains(text)) {
                known.add(text);
            }
        }
    }

    /** Null if the value is not of that type. */
    private @Nullable Object cast(Object value, DataType from, DataType to) {
        return new Cast(
                        new Literal(value, from),
                        to,
                        scala.Option.apply(config.zone().getId()),
                        EvalMode.TRY())
                .eval(InternalRow.empty());
    }

    private static void asFarAsItGoes(Runnable decoding) {
        try {
            decoding.run();
        } catch (RuntimeException e) {
            // The record is a bad one, and the error may quote its values.
            Log.trace("a bad record", new IllegalArgumentException(e.getClass().getName()));
        }
    }
}
