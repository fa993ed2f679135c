package dev.lakeward.ingest.table;

import dev.lakeward.ingest.batch.Committer;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.TableSetup;
import dev.lakeward.ingest.formats.TableFormats;
import dev.lakeward.ingest.kafka.KafkaCluster;
import dev.lakeward.ingest.kafka.KafkaClusters;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.registry.SchemaSources;
import dev.lakeward.ingest.route.Routers;
import dev.lakeward.ingest.route.Share;
import dev.lakeward.ingest.route.TableRoute;
import dev.lakeward.ingest.sink.Access;
import dev.lakeward.ingest.sink.SharedClients;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableFormat;
import dev.lakeward.ingest.spark.SparkHost;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Log;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Opens tables of any format, and holds the registry and catalog clients that they share. */
public final class TableOpener implements AutoCloseable {
    private final Storage storage;
    private final KafkaClusters kafka;
    private final SparkHost spark;
    private final SchemaSources schemas;
    private final JobFields fields;
    private final Routers routers;
    private final SharedClients clients = new SharedClients();

    public TableOpener(
            Storage storage,
            KafkaClusters kafka,
            SparkHost spark,
            Supplier<List<TableConfig>> allTables,
            Routers.Job job) {
        this.fields = new JobFields(allTables, table -> {
            try (OpenTable open = read(table)) {
                return open.fields();
            }
        });
        this.storage = storage;
        this.kafka = kafka;
        this.spark = spark;
        this.schemas = new SchemaSources(storage);
        this.routers = new Routers(storage, schemas, job);
    }

    /** Opens the table's storage alone, which works while Kafka and the registry are down. It writes nothing. */
    public Sink readSink(TableConfig table) {
        return TableFormats.of(table).open(table, context(table), Access.READ);
    }

    /** Opens the table's storage alone, and finishes what its last writer left undone. */
    public Sink writeSink(TableConfig table) {
        return openSink(table, context(table), Access.WRITE);
    }

    /** Opens the table and looks at its topic. It writes nothing. */
    public OpenTable read(TableConfig table) {
        return open(table, Access.READ);
    }

    /** Opens the table, and finishes what its last writer left undone. {@code beforeCommit} throws if a batch must be dropped. */
    public TableWriter write(TableConfig table, Runnable beforeCommit) {
        return new TableWriter(() -> open(table, Access.WRITE), spark, beforeCommit);
    }

    public KafkaCluster kafkaOf(TableConfig table) {
        return kafka.of(table.source().kafka());
    }

    /** A routed table's share of ranges that it has passed; empty for any other table. */
    public Optional<Share> passedShare(OpenTable table, Position position, List<OffsetRange> ranges) {
        return table.route()
                .map(route -> route.passed(
                        position,
                        table.topic(),
                        ranges,
                        RoutedBatches.cluster(table, spark, TableWriter.LONGEST_TASK)));
    }

    /** The tables that a home table's unread records will make; none for any other table. */
    public List<TableSetup> comingTables(OpenTable table, Position position) {
        return table.route()
                .filter(unused -> table.config().isHomeTable())
                .map(route -> route.comingTables(
                        position, table.topic(), RoutedBatches.cluster(table, spark, TableWriter.LONGEST_TASK)))
                .orElse(List.of());
    }

    @Override
    public void close() {
        routers.close();
        clients.close();
    }

    private OpenTable open(TableConfig table, Access access) {
        OpenTable open = openAs(table, access);
        if (!OpenTable.isStoredAsLog(open.config(), open.sink())) {
            return open;
        }
        open.close();
        Log.warn(
                table.name(),
                "is stored as a log of changes, and goes on as one. To say that this is meant, set ingest.op=insert; for a table that equals its source, set ingest.key and load a new table");
        return openAs(table.asLog(), access);
    }

    private OpenTable openAs(TableConfig table, Access access) {
        SinkContext context = context(table);
        Sink sink = openSink(table, context, access);
        try {
            TableConfig home = table.routing() == null ? table : table.routing().home();
            Optional<TableRoute> route = routers.open(
                    table, sink.state(), spark.lazySession(home.decode().zone()));
            return new OpenTable(
                    table,
                    sink,
                    context,
                    kafkaOf(table),
                    schemas,
                    fields,
                    route,
                    new InheritedPurges(this, storage, table));
        } catch (RuntimeException e) {
            sink.close();
            throw e;
        }
    }

    private Sink openSink(TableConfig table, SinkContext context, Access access) {
        Sink sink = TableFormats.of(table).open(table, context, access);
        if (access == Access.READ) {
            return sink;
        }
        try {
            Committer committer = new Committer(sink, storage);
            if (committer.recover()) {
                Log.warn(
                        table.name(),
                        "has published the dead letters of a commit that was cut off; status counts them");
            }
            if (!PurgeCommits.isUnfinished(sink)) {
                return sink;
            }
            Log.info(table.name(), "finishes a purge that was cut off");
            PurgeCommits.finish(table, sink, committer, storage);
        } catch (RuntimeException e) {
            sink.close();
            throw e;
        }
        sink.close();
        return openSink(table, context, access);
    }

    private SinkContext context(TableConfig table) {
        TableFormat format = TableFormats.of(table);
        List<TableFormat> others =
                TableFormats.ALL.stream().filter(other -> !other.equals(format)).toList();
        return new SinkContext(
                storage,
                () -> spark.get().storage(),
                spark.lazySession(table.decode().zone()),
                clients,
                others);
    }
}
