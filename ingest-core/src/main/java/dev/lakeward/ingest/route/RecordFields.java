package dev.lakeward.ingest.route;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.decode.KafkaColumns;
import dev.lakeward.ingest.decode.RecordDecoder;
import dev.lakeward.ingest.decode.common.EnvelopeFields;
import dev.lakeward.ingest.decode.common.Payload;
import dev.lakeward.ingest.decode.common.WriterSchema;
import dev.lakeward.ingest.decode.json.JsonText;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.row.UnchangedValues;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The fields of one record as it was sent. It is decoded only as far as they are asked for. One per task. */
final class RecordFields {
    private static final int MOST_KEYS_REMEMBERED = 10_000;

    private final RouteSpec spec;
    private final boolean isDebezium;
    private final RecordDecoder decoder;
    private final KafkaColumns kafkaColumns;
    private final StructType kafkaType;
    private final UnchangedValues placeholders;
    private final Map<List<String>, List<List<String>>> spellings = new HashMap<>();
    private final IdentityHashMap<WriterSchema, Map<String, Integer>> places = new IdentityHashMap<>();
    private final Map<String, String> foldedKeys = new HashMap<>();

    private KafkaRecord record = new KafkaRecord(0, 0, 0, null, null, List.of());
    private RecordDecoder.@Nullable Decoded decoded;
    private @Nullable Cell whole;
    private boolean hasReadPlaceholder;

    RecordFields(RouteSpec spec) {
        this.spec = spec;
        this.isDebezium = spec.known().config().isDebezium();
        this.decoder = new RecordDecoder(spec.known());
        this.placeholders = new UnchangedValues(spec.known().config().placeholder());
        this.kafkaColumns = new KafkaColumns(spec.known().config());
        this.kafkaType = kafkaColumns.appendedTo(new StructType());
    }

    void turnTo(KafkaRecord next) {
        record = next;
        decoded = null;
        whole = null;
        hasReadPlaceholder = false;
    }

    /** Whether a field that was asked for is a large value that the change has left out. */
    boolean hasReadPlaceholder() {
        return hasReadPlaceholder;
    }

    boolean isTombstone() {
        return !decoder.hasValue(record);
    }

    /** Debezium's letter for the operation; null if the record has no envelope. */
    @Nullable
    String operation() {
        Cell operation = isDebezium && whole().field("source") != null ? whole().field("op") : null;
        return operation == null ? null : operation.text(spec.known().config().zone());
    }

    /** Null if the record has no such field. A renamed field is found by either name. */
    @Nullable
    Cell find(List<String> path) {
        if (path.get(0).startsWith("_") && Names.indexOf(kafkaType, path.get(0)) >= 0) {
            return new Cell(new GenericInternalRow(kafkaColumns.appendedTo(new Object[0], record)), kafkaType).at(path);
        }
        if (isTombstone()) {
            return null;
        }
        if (path.size() > 1
                && ColumnPaths.covers(spec.columns().json(), spec.columns().columnOf(path.get(0)))) {
            Cell column = find(path.subList(0, 1));
            return column == null ? null : column.parsed().at(path.subList(1, path.size()));
        }
        for (List<String> spelling : spellings.computeIfAbsent(path, this::spellings)) {
            Cell found = isDebezium ? inChange(spelling) : inRow(spelling);
            if (isDebezium && found != null && placeholders.is(found.value())) {
                hasReadPlaceholder = true;
                return Cell.NULL;
            }
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    private @Nullable Cell inRow(List<String> path) {
        Payload payload = unreadJson();
        if (whole == null && payload != null && payload.parsed() == null) {
            String name = folded(path.get(0));
            JsonNode first = JsonText.firstValue(payload, key -> folded(key).equals(name));
            return first == null ? null : Cell.of(first).at(path.subList(1, path.size()));
        }
        if (path.size() == 1 && payload == null) {
            return ownField(path.get(0));
        }
        return whole().at(path);
    }

    /** Finding a field by its name is slow, so the places are kept. */
    private @Nullable Cell ownField(String name) {
        StructType type = decoded().schema().type();
        int place = places.computeIfAbsent(decoded().schema(), unused -> new HashMap<>())
                .computeIfAbsent(name, unused -> Names.indexOf(type, name));
        return place < 0 ? null : new Cell(decoded().values()[place], type.fields()[place].dataType());
    }

    /** The row's own fields come first, and then those of the envelope, such as {@code source.table}. */
    private @Nullable Cell inChange(List<String> path) {
        if (operation() != null) {
            Cell after = whole().field("after");
            Cell image = after != null && after.value() != null ? after : whole().field("before");
            if (image != null && image.type() instanceof StringType && path.equals(List.of(EnvelopeFields.DOCUMENT))) {
                return image;
            }
            Cell found = image == null ? null : image.at(path);
            if (found != null) {
                return found;
            }
        }
        return whole().at(path);
    }

    private Cell whole() {
        if (whole == null) {
            Payload payload = unreadJson();
            whole = payload != null
                    ? Cell.of(JsonText.parse(payload))
                    : new Cell(
                            new GenericInternalRow(decoded().values()),
                            decoded().schema().type());
        }
        return whole;
    }

    private @Nullable Payload unreadJson() {
        Object[] values = decoded().values();
        return values.length == 1 && values[0] instanceof Payload payload ? payload : null;
    }

    private RecordDecoder.Decoded decoded() {
        if (decoded == null) {
            decoded = decoder.value(record);
        }
        return decoded;
    }

    /** A dot may also be part of a key, as in {@code event.type}. */
    private List<List<String>> spellings(List<String> path) {
        String column = Names.fold(ColumnRules.columnOf(spec.columns().renames(), path.get(0)));
        Stream<String> names = Stream.concat(
                Stream.of(path.get(0), column),
                spec.columns().renames().keySet().stream()
                        .filter(field -> Names.fold(
                                        ColumnRules.columnOf(spec.columns().renames(), field))
                                .equals(column)));
        return Stream.concat(
                        names.map(Names::fold)
                                .distinct()
                                .map(name -> ListUtils.union(List.of(name), path.subList(1, path.size()))),
                        path.size() > 1 ? Stream.of(List.of(String.join(".", path))) : Stream.empty())
                .toList();
    }

    private String folded(String key) {
        if (foldedKeys.size() > MOST_KEYS_REMEMBERED) {
            foldedKeys.clear();
        }
        return foldedKeys.computeIfAbsent(key, Names::fold);
    }
}
