package dev.lakeward.ingest.audit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.batch.task.DecodeSpec;
import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.compat.SqlText;
import dev.lakeward.ingest.config.ColumnRules;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.decode.RecordColumns;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.ChangeColumns;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.row.VersionColumns;
import dev.lakeward.ingest.schema.ColumnPaths;
import dev.lakeward.ingest.schema.Names;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.TableLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;

/**
 * Compares a table that has a key with the source of its first load, while both change. The table is read as it was before the source
 * is. So a key may differ rightly only if the topic has a change of it past the table's position.
 */
public final class SourceAudit {
    private static final int KEYS_NAMED = 20;

    /** Of the keys that the table and the source have in another way. */
    private static final String KIND = """
            CASE WHEN copies > 1 THEN 'extra' WHEN cells <=> stored OR (copies = 0 AND mayBeGone) THEN NULL
            WHEN copies = 0 THEN 'missing' WHEN cells IS NULL THEN 'extra' ELSE 'changed' END""";

    /** The topic's changes past the table's position, as they come in. */
    public interface Changes {
        /** Waits for the connector to send what the source had when it was read, and returns the offsets that Kafka has by then. */
        List<OffsetRange> await();

        /** Whether nothing came during the last wait. */
        boolean wasQuiet();

        boolean mayWaitAgain();
    }

    private final AuditedTable table;
    private final TableConfig config;
    private final SparkSession spark;
    private final Position position;
    private final List<String> notProved = new ArrayList<>();

    /** When the source made the newest of the changes that were seen, in epoch milliseconds. */
    private long newestChange;

    public SourceAudit(AuditedTable table, SparkSession spark) {
        this.table = table;
        this.config = table.config();
        this.spark = spark;
        this.position = requireNonNull(table.sink().state().position());
    }

    /**
     * Reads the source once, and compares.
     *
     * @param fields those that the source has
     */
    public AuditReport run(TopicRecords source, StructType fields, Changes changes) {
        try (DueRows due = new DueRows(config, table.sink(), table.plans(), spark)) {
            DueRows.Records records =
                    new DueRows.Records(source.records(), source.tasks(), position, false, count -> Optional.empty());
            DueRows.Pass<Long> pass =
                    due.read(records, rows -> rows.rows().rdd().count());
            KeyedCells cells = cellsOf(pass.due(), fields);
            Dataset<Row> keys = byKey(cells, pass.due().rows()).persist(StorageLevel.DISK_ONLY());
            try {
                return report(keys, cells, pass, due, changes);
            } finally {
                keys.unpersist();
            }
        }
    }

    /** A column that the source has dropped keeps its old values in the table, and is left out. */
    private KeyedCells cellsOf(DueRows.Due due, StructType fields) {
        ColumnRules rules = config.decode().rules().columns();
        StructType given = ColumnPaths.renamed(fields, rules.renames());
        Map<String, String> computed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        computed.putAll(config.target().partitions().expressions());
        computed.putAll(rules.set());
        TableLayout layout = due.rows().layout();
        RecordColumns ofRecords = new RecordColumns(config.decode());
        List<String> compared = new ArrayList<>();
        for (String name : layout.columns().fieldNames()) {
            if (ofRecords.has(name)) {
                continue;
            }
            if (due.unrepeatable().columns().contains(Names.fold(name))
                    || (computed.containsKey(name)
                            && SqlText.columnsOf(computed.get(name)).stream().anyMatch(ofRecords::has))) {
                notProved.add("the column " + name + ": it is computed from what the source cannot tell");
            } else if (Names.indexOf(given, name) >= 0
                    || computed.containsKey(name)
                    || !config.transformers().isEmpty()) {
                compared.add(name);
            } else {
                notProved.add("the column " + name + ": the source lacks it");
            }
        }
        Optional.ofNullable(due.unrepeatable().rows()).ifPresent(why -> notProved.add("which rows are due: " + why));
        return new KeyedCells(
                layout.key(),
                compared,
                config.decode().zone(),
                table.purges().salt(),
                table.purges().rows(),
                position.life().expiry());
    }

    /** A row for each key, with the source's {@code cells}, the {@code stored} ones, and the {@code kind} of their difference. */
    private Dataset<Row> byKey(KeyedCells cells, Rows due) {
        Dataset<Row> current = CurrentRows.notEnded(table.sink().readRows());
        StructType columns = due.layout().columns();
        return cells.of(spark, Datasets.rows(currentAmong(due)), columns)
                .withColumn("isStored", functions.lit(false))
                .union(cells.of(spark, TableAudit.inColumns(current, columns, config), columns)
                        .withColumn("isStored", functions.lit(true)))
                .groupBy("key")
                .agg(
                        functions.expr("max(label) AS label"),
                        functions.expr("max(if(isStored, NULL, cells)) AS cells"),
                        functions.expr("max(if(isStored, cells, NULL)) AS stored"),
                        functions.expr("count_if(isStored) AS copies"),
                        functions.expr("max(mayBeGone) AS mayBeGone"))
                .withColumn("kind", functions.expr(KIND));
    }

    /** An ordering field lets the source have several rows of a key. */
    private Dataset<Row> currentAmong(Rows due) {
        boolean areMerged = config.decode().isDebezium()
                || VersionColumns.areIn(due.layout().columns());
        return areMerged
                ? CurrentRows.notEnded(due.dataset())
                : CurrentRows.highestRanked(due, table.sink().keyRules(due.layout()));
    }

    private AuditReport report(
            Dataset<Row> keys, KeyedCells cells, DueRows.Pass<Long> pass, DueRows due, Changes changes) {
        Row totals = keys.selectExpr("coalesce(sum(copies), 0)", "count_if(copies = 1 AND kind IS NULL)", "count(kind)")
                .first();
        Dataset<Row> suspects = keys.where("kind IS NOT NULL").withColumn("isChanging", functions.lit(false));
        Dataset<Row> left = suspects;
        long readAt = System.currentTimeMillis();
        boolean waits = totals.getLong(2) > 0;
        while (waits) {
            left = unexplained(suspects.drop("isChanging"), changed(changes.await(), cells, due));
            boolean hasCaughtUp = changes.wasQuiet() || newestChange > readAt;
            waits = !hasCaughtUp && changes.mayWaitAgain() && !left.isEmpty();
            if (!hasCaughtUp && !waits) {
                // The connector is still behind, so any of these keys may have its change on the way.
                left = left.withColumn("isChanging", functions.expr("copies <= 1"));
            }
        }
        Map<String, Long> counts =
                left.groupBy(functions.expr("if(isChanging, 'changing', kind)")).count().collectAsList().stream()
                        .collect(toMap(row -> row.getString(0), row -> row.getLong(1)));
        if (counts.containsKey("changing")) {
            notProved.add(counts.get("changing") + " keys whose changes are still on their way; audit again");
        }
        if (pass.counts().bad() > 0) {
            notProved.add(pass.counts().bad() + " rows of the source that the table cannot take; the first: "
                    + pass.firstError());
        }
        List<AuditReport.Difference> differences =
                left.where("NOT isChanging").orderBy("kind", "label").takeAsList(KEYS_NAMED).stream()
                        .map(row -> describe(row, cells.compared()))
                        .toList();
        AuditReport.Result result = notProved.isEmpty() ? AuditReport.Result.OK : AuditReport.Result.PARTIAL;
        return new AuditReport(
                differences.isEmpty() ? result : AuditReport.Result.DIFFERS,
                position.toString(),
                pass.counts().records(),
                totals.getLong(0),
                totals.getLong(1),
                counts.getOrDefault("missing", 0L),
                counts.getOrDefault("extra", 0L),
                counts.getOrDefault("changed", 0L),
                differences,
                notProved);
    }

    /** A key is explained by a change that gives it the source's very cells. One that has only other changes may be right or wrong. */
    private static Dataset<Row> unexplained(Dataset<Row> suspects, Dataset<Row> changes) {
        return suspects.join(
                        changes.groupBy("key").agg(functions.expr("collect_set(coalesce(cells, array())) AS coming")),
                        new String[] {"key"},
                        "left")
                .where("copies > 1 OR coming IS NULL OR NOT array_contains(coming, coalesce(cells, array()))")
                .withColumn("isChanging", functions.expr("coming IS NOT NULL AND copies <= 1"));
    }

    private Dataset<Row> changed(List<OffsetRange> ranges, KeyedCells cells, DueRows due) {
        DueRows.Pass<Long> pass =
                due.readEach(TopicRecords.of(table, spark, ranges), position, new DecodeSpec.Skip(), this::newestAmong);
        newestChange = pass.result();
        Rows rows = pass.due().rows();
        StructType columns = rows.layout().columns();
        int operation = Names.indexOf(columns, ChangeColumns.OPERATION);
        RowLayout layout = RowLayout.of(columns);
        StructType withCells = RowLayout.schemaOf(columns);
        return cells.of(
                spark,
                Rdds.map(
                        rows.rdd(),
                        some -> IteratorUtils.transformedIterator(some, row -> {
                            Object[] change = SchemaConverter.cells(row, withCells);
                            if (operation >= 0 && ChangeColumns.DELETE.equals(change[operation])) {
                                layout.setRemoval(change, RowLayout.Removal.DELETE);
                            }
                            return new GenericInternalRow(change);
                        })),
                columns);
    }

    private long newestAmong(Rows changes) {
        String time = Names.indexOf(changes.layout().columns(), ChangeColumns.MADE_AT) >= 0
                ? ChangeColumns.MADE_AT
                : RowLayout.KAFKA_TIME;
        return changes.dataset()
                .selectExpr("coalesce(max(" + time + "), 0L)")
                .first()
                .getLong(0);
    }

    private AuditReport.Difference describe(Row key, List<String> compared) {
        String kind = key.getAs("kind");
        String label = StringUtils.abbreviate(key.getAs("label"), 200);
        if (key.<Long>getAs("copies") > 1) {
            return new AuditReport.Difference(kind, null, label + " has " + key.getAs("copies") + " rows in the table");
        }
        if (!kind.equals("changed")) {
            return new AuditReport.Difference(
                    kind,
                    null,
                    label
                            + (kind.equals("missing")
                                    ? " is in the source and not in the table"
                                    : " is in the table and not in the source"));
        }
        List<Long> inSource = key.getList(key.fieldIndex("cells"));
        List<Long> stored = key.getList(key.fieldIndex("stored"));
        return new AuditReport.Difference(
                kind,
                null,
                label + " differs from the source in "
                        + IntStream.range(0, compared.size())
                                .filter(i -> !inSource.get(i).equals(stored.get(i)))
                                .mapToObj(i -> table.sink().types().storedName(compared.get(i)))
                                .collect(joining(", ")));
    }
}
