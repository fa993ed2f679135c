package dev.lakeward.ingest.load;

import dev.lakeward.ingest.audit.DueRows;
import dev.lakeward.ingest.audit.TopicRecords;
import dev.lakeward.ingest.batch.task.DecodeSpec;
import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.config.RowRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.KafkaColumns;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.mode.WriteMode;
import dev.lakeward.ingest.mode.WriteModes;
import dev.lakeward.ingest.plan.TablePlans;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.Sink;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Tells whether a source has different rows of one key and one rank, of which a table would keep any one. */
public final class DistinctKeys {
    /** Spark would write times only to the millisecond. */
    private static final Map<String, String> EXACT_TIMES = Map.of(
            "timestampFormat", "yyyy-MM-dd HH:mm:ss.SSSSSSXXX", "timestampNTZFormat", "yyyy-MM-dd HH:mm:ss.SSSSSS");

    private static final String DIFFER = "lakeward_differ";
    private static final String RANK = "lakeward_rank";

    private final TableConfig config;
    private final TablePlans plans;
    private final DataSource source;
    private final Dataset<Row> read;
    private final Supplier<TopicRecords> records;

    /**
     * @param read the source's rows, before any rule
     * @param records the same rows, as the table gets them
     */
    DistinctKeys(
            TableConfig config,
            TablePlans plans,
            DataSource source,
            Dataset<Row> read,
            Supplier<TopicRecords> records) {
        this.config = config;
        this.plans = plans;
        this.source = source;
        this.read = read;
        this.records = records;
    }

    /** Whether the source's own columns prove that each key of the table has one row. It reads only those columns. */
    public boolean areUniqueInSource() {
        List<StructField> key = key();
        List<String> fields =
                key.stream().flatMap(column -> plainFieldOf(column).stream()).toList();
        return !key.isEmpty() && fields.size() == key.size() && !source.mayRepeat(read, fields);
    }

    /** Reads all the rows as the table would get them, and throws if chance would choose among different ones. */
    public void requireSameRowsUnderEach(Sink sink) {
        List<String> key = key().stream().map(StructField::name).toList();
        if (key.isEmpty()) {
            return;
        }
        long shared;
        try (DueRows rows = new DueRows(config, sink, plans, source.spark())) {
            Position start = Position.of(config.decode().topics(), Map.of());
            shared = source.spark()
                    .withActive(() ->
                            rows.readEach(records.get(), start, new DecodeSpec.Skip(), each -> countShared(each, key)))
                    .result();
        }
        if (shared > 0) {
            throw refusal(shared, key);
        }
    }

    private Failure refusal(long shared, List<String> key) {
        String rows = "different rows";
        String otherWay = "rank them by ingest.source.ordering.field";
        if (config.decode().isDebezium()) {
            otherWay = "load one row of each key";
        } else if (!ordering().isEmpty()) {
            rows = "different rows of one rank";
            otherWay = "add one that ranks them to ingest.source.ordering.field";
        }
        return Failure.fault("the source of its first load has " + rows + " under " + shared + " values of the key "
                + key + ", which would be merged. Add the columns that tell them apart to ingest.key, or " + otherWay);
    }

    /** Debezium's changes rank by their place in the log, so an ordering field does not count for them. */
    private List<String> ordering() {
        return config.decode().isDebezium()
                ? List.of()
                : config.target().write().ordering();
    }

    /** Empty if the table has no key, or lacks one of its key or ordering fields, for which its first batch is refused. */
    private List<StructField> key() {
        if (!WriteModes.of(config).followsKeys()) {
            return List.of();
        }
        return plans.layout().stream()
                .filter(layout -> ListUtils.union(layout.key(), ordering()).stream()
                        .allMatch(column -> Names.indexOf(layout.columns(), column) >= 0))
                .flatMap(layout -> Arrays.stream(layout.select(layout.key()).fields()))
                .toList();
    }

    /** The source's field of a column, if different values of that field stay different in the table. */
    private Optional<String> plainFieldOf(StructField column) {
        RowRules rules = config.decode().rules();
        if (!config.transformers().isEmpty()
                || ColumnPaths.covers(rules.columns().set().keySet(), column.name())
                || ColumnPaths.covers(plans.current().decoded().computedNames(), column.name())) {
            return Optional.empty();
        }
        return Arrays.stream(read.schema().fields())
                .filter(field -> ColumnPaths.covers(
                        List.of(column.name()), rules.columns().columnOf(Names.column(field.name()))))
                .filter(field -> field.dataType().equals(column.dataType()) || field.dataType() instanceof IntegralType)
                .map(StructField::name)
                .findFirst();
    }

    /** How many keys have rows of one rank that differ, and that the table would show. */
    private long countShared(Rows rows, List<String> key) {
        StructType columns = rows.layout().columns();
        StructType ofKafka = new KafkaColumns(config.decode()).appendedTo(new StructType());
        List<String> values = Arrays.stream(columns.fieldNames())
                .filter(name -> Names.indexOf(ofKafka, name) < 0 && !ChangeColumns.ALL.contains(name))
                .toList();
        // Spark cannot hash maps. Rows that only remove their key get one hash, since their values are not stored.
        Column text = functions.to_json(functions.struct(Datasets.columns(values)), EXACT_TIMES);
        Column content = functions.xxhash64(functions.when(functions.not(RowLayout.removesKey()), text));
        Column[] ofKey = Datasets.columns(List.of(rows.layout().select(key).fieldNames()));
        Column differ = functions.min(content).notEqual(functions.max(content)).as(DIFFER);
        if (ordering().isEmpty()) {
            return rows.dataset().groupBy(ofKey).agg(differ).where(DIFFER).count();
        }
        Column rank = functions.struct(
                Datasets.columns(List.of(rows.layout().select(ordering()).fieldNames())));
        // An upsert table shows only the highest rank. A history shows every rank, and a soft delete the last rank
        // before the delete.
        Column matters = WriteModes.of(config).proof() == WriteMode.Proof.ALL_ROWS
                ? functions.max(DIFFER)
                : functions.max_by(functions.col(DIFFER), functions.col(RANK));
        return rows.dataset()
                .groupBy(ArrayUtils.add(ofKey, rank.as(RANK)))
                .agg(differ)
                .groupBy(ofKey)
                .agg(matters.as(DIFFER))
                .where(DIFFER)
                .count();
    }
}
