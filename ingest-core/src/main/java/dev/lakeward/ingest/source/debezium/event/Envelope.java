package dev.lakeward.ingest.source.debezium.event;

import dev.lakeward.ingest.error.BadValue;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.schema.Defaults;
import dev.lakeward.ingest.schema.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Flattens one version of Debezium's envelope into a row with the columns of {@link ChangeColumns}. */
public final class Envelope {

    public static final UTF8String CREATE = UTF8String.fromString("c");
    public static final UTF8String READ = UTF8String.fromString("r");
    public static final UTF8String UPDATE = UTF8String.fromString("u");

    /** What to do about records that are no changes. Reading changes as plain rows would lose their deletes. */
    private static final String ADVICE =
            "if a transform of the connector removes a part of the envelope, or flattens events (ExtractNewRecordState) in a topic that has had whole ones, snapshot into a new topic of one form; only for a topic that is not Debezium's, change ingest.source";

    private static final UTF8String DOT = UTF8String.fromString(".");
    private static final UTF8String MESSAGE = UTF8String.fromString("m");

    private record Place(boolean inSource, int index) {}

    private final EventForm form;
    private final int before;
    private final int after;
    private final int operation;
    private final int source;
    private final StructType image;
    private final boolean[] asText;
    private final List<StructField> leading = new ArrayList<>();
    private final List<Place> leadingPlaces = new ArrayList<>();
    private final StructType columns;
    private final int sequence;
    private final int kafkaPartition;
    private final int sourceTable;
    private final int[] sourceNames;
    private final boolean isPostgres;
    private final @Nullable TextPositions textPositions;
    private final int textPosition;
    private final LogPlaces logPlaces;
    private final int snapshot;
    private final int connector;

    /**
     * Reads the shape of a topic's records, which may be in any {@link EventForm}.
     *
     * @param arrayAsText whether an array of this name becomes text, as Hudi's streamer has it
     * @param extras which of {@link ChangeColumns#KAFKA_PARTITION}, {@link ChangeColumns#SOURCE_TABLE} and {@link ChangeColumns#LOG_POSITION} the rows get
     */
    public Envelope(StructType type, Predicate<String> arrayAsText, List<String> extras) {
        form = formOf(type);
        StructType envelope = form.envelope();
        before = envelope.fieldIndex("before");
        after = envelope.fieldIndex("after");
        operation = envelope.fieldIndex("op");
        source = envelope.fieldIndex("source");
        image = (StructType) envelope.fields()[after].dataType();
        asText = new boolean[image.size()];
        StructType origin = (StructType) envelope.fields()[source].dataType();
        boolean mysql = Names.indexOf(origin, "file") >= 0 && Names.indexOf(origin, "pos") >= 0;
        lead(ChangeColumns.OPERATION, envelope, "op", false);
        lead(ChangeColumns.PROCESSED_AT, envelope, "ts_ms", false);
        lead(ChangeColumns.SERVER, origin, "name", true);
        lead(ChangeColumns.SCHEMA, origin, "schema", true);
        lead(ChangeColumns.MADE_AT, origin, "ts_ms", true);
        lead(ChangeColumns.KAFKA_TIME, origin, FlattenedForm.KAFKA_TIME, true);
        lead(mysql ? ChangeColumns.FILE : ChangeColumns.TRANSACTION, origin, mysql ? "file" : "txId", true);
        lead(mysql ? ChangeColumns.POSITION : ChangeColumns.LSN, origin, mysql ? "pos" : "lsn", true);
        lead(mysql ? ChangeColumns.ROW : ChangeColumns.XMIN, origin, mysql ? "row" : "xmin", true);
        List<StructField> fields = new ArrayList<>(leading);
        for (int i = 0; i < image.size(); i++) {
            StructField field = image.fields()[i];
            asText[i] = field.dataType() instanceof ArrayType && arrayAsText.test(field.name());
            fields.add(asText[i] ? Names.field(field.name(), DataTypes.StringType) : field);
        }
        sequence = mysql ? append(fields, ChangeColumns.SEQUENCE, DataTypes.StringType) : -1;
        isPostgres = Names.indexOf(origin, "lsn") >= 0;
        logPlaces = new LogPlaces(origin);
        snapshot = Names.indexOf(origin, "snapshot");
        connector = Names.indexOf(origin, "connector");
        textPositions = extras.contains(ChangeColumns.LOG_POSITION)
                ? TextPositions.of(origin).orElse(null)
                : null;
        textPosition = textPositions == null ? -1 : append(fields, ChangeColumns.LOG_POSITION, DataTypes.StringType);
        sourceNames = Names.indexOf(origin, "table") < 0 && !isDocument()
                ? new int[0]
                : Stream.of("name", "db", "schema", "table", "collection")
                        .mapToInt(name -> Names.indexOf(origin, name))
                        .filter(place -> place >= 0)
                        .toArray();
        sourceTable = extras.contains(ChangeColumns.SOURCE_TABLE) && sourceNames.length > 0
                ? append(fields, ChangeColumns.SOURCE_TABLE, DataTypes.StringType)
                : -1;
        kafkaPartition = extras.contains(ChangeColumns.KAFKA_PARTITION)
                ? append(fields, ChangeColumns.KAFKA_PARTITION, DataTypes.IntegerType)
                : -1;
        columns = Names.struct(fields);
    }

    /**
     * Refuses records of this type unless they are changes.
     *
     * @param hasEnvelopes whether the topic is known to have whole events. A bare row is then a stranger, not a change.
     */
    public static void require(StructType type, boolean hasEnvelopes) {
        if (formOf(type) instanceof FlattenedForm && hasEnvelopes) {
            throw notAChange();
        }
    }

    public static boolean isChange(StructType type) {
        return EventForm.of(type).isPresent();
    }

    /** Whether records of this type are rows with no envelope, as ExtractNewRecordState leaves them. */
    public static boolean isFlattened(StructType type) {
        return EventForm.of(type).orElse(null) instanceof FlattenedForm;
    }

    /** Whether a record holds a row, as a truncate or an envelope's delete does not. */
    public static boolean hasRow(StructType type, Object[] values) {
        return isFlattened(type) || values[type.fieldIndex("after")] != null;
    }

    /** The value of {@link ChangeColumns#KAFKA_TIME}. */
    public static @Nullable Long kafkaTime(KafkaRecord record) {
        return record.timestamp() < 0 ? null : record.timestamp();
    }

    /** The type of the events that stand for loaded rows of this type. They tell no place in a log, so every change outranks them. */
    public static StructType ofLoaded(StructType row) {
        return new StructType()
                .add("before", row)
                .add("after", row)
                .add("source", new StructType())
                .add("op", DataTypes.StringType);
    }

    public static Object[] ofLoaded(Object[] row) {
        return new Object[] {null, new GenericInternalRow(row), null, READ};
    }

    /** Whether this is the envelope of a relational database. */
    public static boolean matches(StructType envelope) {
        return List.of(envelope.fieldNames()).containsAll(List.of("before", "after", "source", "op"))
                && envelope.apply("source").dataType() instanceof StructType
                && envelope.apply("after").dataType() instanceof StructType
                && envelope.apply("before")
                        .dataType()
                        .equals(envelope.apply("after").dataType());
    }

    /** The values that the source gives its older rows in a new column, as far as the schema tells. */
    public static Defaults defaults(StructType type, Defaults schema) {
        EventForm form = formOf(type);
        return SourceDefaults.known(form.rowDefaults(schema), (StructType)
                form.envelope().apply("source").dataType());
    }

    public StructType columns() {
        return columns;
    }

    /** The source table's own columns. */
    public StructType image() {
        return image;
    }

    public static StructType imageOf(StructType type) {
        return (StructType) formOf(type).envelope().apply("after").dataType();
    }

    public boolean isFlattened() {
        return form instanceof FlattenedForm;
    }

    public boolean isDocument() {
        return form instanceof DocumentForm;
    }

    /**
     * A record's values as the event that the other methods take.
     *
     * @param keyId the field {@code id} of the Kafka key, if it has one
     */
    public Object[] event(Object[] values, KafkaRecord record, @Nullable Object keyId) {
        return form.restate(values, record, keyId);
    }

    /** Whether the event is a message or a watermark, which some connectors send among the changes. */
    public boolean isMessage(Object[] event) {
        return MESSAGE.equals(event[operation]);
    }

    /** Whether a flattened change says that it is one, by a field or a header. */
    public boolean tellsOperation(KafkaRecord record) {
        return form instanceof FlattenedForm flattened && flattened.tellsOperation(record);
    }

    /** Empty if the event does not name it. */
    public String connector(Object[] event) {
        return connector >= 0 && event[source] instanceof GenericInternalRow origin
                ? Objects.toString(origin.values()[connector], "")
                : "";
    }

    /** Whether all that an update has beside its key has changed, and the rest is NULL before and after it. */
    public boolean hasOnlyChangedColumns(Object[] event, int keyColumns) {
        if (!(event[before] instanceof GenericInternalRow old) || !(event[after] instanceof GenericInternalRow row)) {
            return false;
        }
        List<Object> unchanged = IntStream.range(0, image.size())
                .filter(i -> Objects.deepEquals(old.values()[i], row.values()[i]))
                .mapToObj(i -> row.values()[i])
                .toList();
        return unchanged.stream().anyMatch(Objects::isNull)
                && unchanged.stream().filter(Objects::nonNull).count() <= keyColumns;
    }

    /** The folded names of the columns in which the source gives its older rows values that the schema does not tell. */
    public List<String> columnsWithUnknownPast(Defaults schema) {
        return SourceDefaults.unknown(form.rowDefaults(schema), image, isPostgres);
    }

    /** Whether the event is an update of a MongoDB document that does not have the document. */
    public boolean lacksDocument(Object[] event) {
        return isDocument() && DocumentForm.lacksDocument(event);
    }

    /** The server, database, schema and table that the event is of; empty if it does not name its table. */
    public UTF8String sourceTable(Object[] event) {
        UTF8String[] names = new UTF8String[sourceNames.length];
        for (int i = 0; i < names.length && event[source] instanceof GenericInternalRow origin; i++) {
            names[i] = origin.values()[sourceNames[i]] instanceof UTF8String name ? name : null;
        }
        return UTF8String.concatWs(DOT, names);
    }

    /**
     * Whether an update or a delete surely tells what its row had in these columns. A delete that knows only its key has
     * stand-ins in the others: NULL, zero, empty text, or in PostgreSQL the column's default.
     */
    public boolean tellsOldValues(Object[] event, int[] places) {
        char letter = operation(event);
        if (letter != 'u' && letter != 'd') {
            return true;
        }
        if (event[before] == null || (letter == 'd' && (isPostgres || isFlattened()))) {
            return false;
        }
        Object[] old = flatten(event, before, 0);
        return Arrays.stream(places).noneMatch(place -> old[place] == null || (letter == 'd' && isBlank(old[place])));
    }

    /**
     * Names the NULL columns of a PostgreSQL update that may stand for an unchanged TOAST value. Debezium has a placeholder
     * only for text, bytes, maps, and arrays of text, bytes, whole numbers and dates.
     *
     * @param textMayBeDecimal whether an array of text may be one of decimals that have no fixed scale
     */
    public void forEachErasable(Object[] event, boolean textMayBeDecimal, Consumer<String> column) {
        if (!isPostgres
                || event[before] != null
                || operation(event) != 'u'
                || !(event[after] instanceof GenericInternalRow row)) {
            return;
        }
        for (int i = 0; i < image.size(); i++) {
            if (row.values()[i] == null && lacksPlaceholder(image.fields()[i].dataType(), textMayBeDecimal)) {
                column.accept(image.fields()[i].name());
            }
        }
    }

    /** Debezium's letter: c, r, u, d or t. */
    public char operation(Object[] event) {
        String letter = String.valueOf(event[operation]);
        if (letter.length() != 1 || !"crudt".contains(letter)) {
            throw new BadValue(BadValue.quote(letter) + " is not an operation on a table").in("op");
        }
        return letter.charAt(0);
    }

    /** The row that the event leaves, or for a delete, the row that it removes. */
    public Object[] row(Object[] event, int partition) {
        char letter = operation(event);
        if (letter != 'd' && letter != 't' && event[after] == null) {
            throw new BadValue("it is null, and the operation is " + letter).in("after");
        }
        return flatten(event, letter == 'd' ? before : after, partition);
    }

    /** For an update that changes the key, the delete of the old key. */
    public Optional<Object[]> deleteOfOldKey(Object[] event, int[] key, Object[] row, int partition) {
        if (event[before] == null || operation(event) != 'u') {
            return Optional.empty();
        }
        Object[] old = flatten(event, before, partition);
        old[0] = ChangeColumns.DELETE;
        boolean changed = Arrays.stream(key).allMatch(place -> old[place] != null)
                && Arrays.stream(key).anyMatch(place -> !Objects.deepEquals(old[place], row[place]));
        return changed ? Optional.of(old) : Optional.empty();
    }

    /** Whether the event is the last row that a snapshot read from its table. MongoDB's connector does not mark those. */
    public boolean endsSnapshot(Object[] event) {
        if (snapshot < 0
                || isDocument()
                || operation(event) != 'r'
                || !(event[source] instanceof GenericInternalRow origin)) {
            return false;
        }
        String marker = String.valueOf(origin.values()[snapshot]);
        return marker.equals("last") || marker.equals("last_in_data_collection");
    }

    /** Empty for a row of a snapshot, which is not sent in the order of the log. */
    Optional<LogPlaces.Place> logPlace(Object[] event) {
        return operation(event) != 'r' && event[source] instanceof GenericInternalRow origin
                ? logPlaces.of(origin.values())
                : Optional.empty();
    }

    /** A hash of what the event does, which is the same when it is sent again. */
    int hashOfChange(Object[] event) {
        return Objects.hash(operation(event), event[before], event[after]);
    }

    private Object[] flatten(Object[] event, int side, int partition) {
        Object[] row = new Object[columns.size()];
        Object[] origin = event[source] instanceof GenericInternalRow struct ? struct.values() : null;
        for (int i = 0; i < leading.size(); i++) {
            Place place = leadingPlaces.get(i);
            Object[] struct = place.inSource() ? origin : event;
            row[i] = struct == null ? null : struct[place.index()];
        }
        if (event[side] instanceof GenericInternalRow cells) {
            for (int i = 0; i < image.size(); i++) {
                row[leading.size() + i] = asText[i] && cells.values()[i] instanceof GenericArrayData array
                        ? UTF8String.fromString(Arrays.deepToString(array.array()))
                        : cells.values()[i];
            }
        }
        if (sequence >= 0) {
            String file = String.valueOf(row[columns.fieldIndex(ChangeColumns.FILE)]);
            row[sequence] = UTF8String.fromString(
                    file.substring(file.lastIndexOf('.') + 1) + "." + row[columns.fieldIndex(ChangeColumns.POSITION)]);
        }
        if (textPositions != null && origin != null) {
            row[textPosition] = UTF8String.fromString(textPositions.of(origin));
        }
        if (sourceTable >= 0) {
            row[sourceTable] = sourceTable(event);
        }
        if (kafkaPartition >= 0 && partition != Topics.LOADED) {
            row[kafkaPartition] = partition;
        }
        return row;
    }

    private void lead(String column, StructType struct, String field, boolean inSource) {
        int place = Names.indexOf(struct, field);
        if (place >= 0) {
            leading.add(Names.field(column, struct.fields()[place].dataType()));
            leadingPlaces.add(new Place(inSource, place));
        }
    }

    private static EventForm formOf(StructType type) {
        return EventForm.of(type).orElseThrow(Envelope::notAChange);
    }

    private static BadValue notAChange() {
        return new BadValue("it is not a Debezium change event, with before, after, source and op (" + ADVICE + ")");
    }

    private static int append(List<StructField> fields, String name, DataType type) {
        fields.add(Names.field(name, type));
        return fields.size() - 1;
    }

    private static boolean isBlank(Object value) {
        return value instanceof Number number
                ? number.doubleValue() == 0
                : value.toString().isEmpty();
    }

    private static boolean lacksPlaceholder(DataType type, boolean textMayBeDecimal) {
        if (type instanceof ArrayType array) {
            return switch (array.elementType().typeName()) {
                case "string" -> textMayBeDecimal;
                case "binary", "integer", "long", "date" -> false;
                default -> true;
            };
        }
        return type instanceof StructType;
    }
}
