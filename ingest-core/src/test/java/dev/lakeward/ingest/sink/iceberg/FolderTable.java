package dev.lakeward.ingest.sink.iceberg;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.config.load.Folder;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.row.RowLayout;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.Access;
import dev.lakeward.ingest.sink.RowCheck;
import dev.lakeward.ingest.sink.Rows;
import dev.lakeward.ingest.sink.SharedClients;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.Write;
import dev.lakeward.ingest.spark.SharedSpark;
import dev.lakeward.ingest.storage.SharedStorage;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.testkit.Unchecked;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IterableUtils;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;

/** A table with no catalog, which a test writes through the sink alone, and reads or alters through Iceberg's library. */
final class FolderTable {
    /** An open sink, with the position that its next commit follows. */
    final class Writer {
        final Sink sink;
        private final TableConfig config;
        private Position position;

        private Writer(TableConfig config) {
            this.config = config;
            Storage storage = new Storage(hadoop);
            this.sink = new IcebergFormat()
                    .open(
                            config,
                            new SinkContext(
                                    storage,
                                    () -> SharedStorage.of(spark(), storage),
                                    FolderTable.this::spark,
                                    new SharedClients(),
                                    List.of()),
                            Access.WRITE);
            this.position = Optional.ofNullable(sink.state().position()).orElse(Position.of("t", null, Map.of(0, 0L)));
        }

        /** Commits the rows of a query, which is without its SELECT. */
        Writer write(String query) {
            try (Write write = sink.begin()) {
                stage(write, query);
                commit(write);
            }
            return this;
        }

        void stage(Write write, String query) {
            write.stage(rows(query));
        }

        Rows rows(String query) {
            Dataset<Row> result = spark().sql("SELECT " + query).coalesce(1);
            TableLayout layout = new TableLayout(
                    result.schema().asNullable(),
                    List.of(),
                    config.target().write().key());
            RowCheck check = sink.accept(layout);
            StructType columns = layout.columns();
            JavaRDD<InternalRow> rows = Datasets.rows(result)
                    .mapPartitions(some -> IteratorUtils.transformedIterator(some, row -> {
                        Object[] cells = Arrays.copyOf(
                                SchemaConverter.copier(columns).apply(row),
                                RowLayout.schemaOf(columns).size());
                        RowLayout.of(columns).setOrigin(cells, 0, 0);
                        check.prepare(cells);
                        return (InternalRow) new GenericInternalRow(cells);
                    }));
            return new Rows(spark(), rows, layout, List.of(), 1);
        }

        /** Each commit moves the position by one offset. */
        void commit(Write write) {
            Position next = position.withOffsets(Map.of(0, position.next(0) + 1))
                    .withAccounts(position.accounts().plus(position.offsets(), Accounts.Account.EMPTY));
            write.commit(Write.Commit.of(next));
            position = next;
            write.publish();
        }

        /** Commits a position with no rows. */
        Writer move(int times) {
            for (int i = 0; i < times; i++) {
                try (Write write = sink.begin()) {
                    commit(write);
                }
            }
            return this;
        }

        void retype(String columns) {
            try (Write write = sink.beginRetyping(StructType.fromDDL(columns))) {
                commit(write);
            }
        }

        void rewindTo(long offset) {
            try (Write write = sink.planRemoval(position, position.withOffsets(Map.of(0, offset)))
                    .write()
                    .get()) {
                commit(write);
            }
        }
    }

    final Configuration hadoop = new Configuration();
    final Path path;
    private final Path root;
    /** A further line of the common file. */
    String common = "";

    FolderTable(Path root) {
        this.root = root;
        this.path = root.resolve("db/t");
        hadoop.set("fs.watched.impl", WatchedFileSystem.class.getName());
    }

    String location() {
        return "watched://" + path;
    }

    Writer open(String... settings) {
        return new Writer(new Folder(root)
                .tableBeside(
                        common,
                        "ingest.topic=t",
                        "ingest.format=iceberg",
                        "ingest.sync=false",
                        "ingest.path=" + location(),
                        String.join("\n", settings)));
    }

    /** Creates the table as another engine would. */
    Table create(String columns, String... properties) {
        return new HadoopTables(hadoop)
                .create(
                        SparkSchemaUtil.convert(StructType.fromDDL(columns)),
                        PartitionSpec.unpartitioned(),
                        Arrays.stream(properties)
                                .collect(toMap(pair -> pair.split("=", 2)[0], pair -> pair.split("=", 2)[1])),
                        location());
    }

    /** The table as another engine finds it now. */
    Table iceberg() {
        return new HadoopTables(hadoop).load(location());
    }

    /** Appends one row as another engine would. */
    void insert(Object... cells) {
        Table table = iceberg();
        Record row = org.apache.iceberg.data.GenericRecord.create(table.schema());
        IntStream.range(0, cells.length).forEach(i -> row.set(i, cells[i]));
        DataWriter<Record> file = new GenericFileWriterFactory.Builder(table)
                .build()
                .newDataWriter(OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(), table.spec(), null);
        file.write(row);
        Unchecked.run(file::close);
        table.newAppend().appendFile(file.toDataFile()).commit();
    }

    /** Changes the text of the newest metadata file, for what Iceberg's own library would not write. */
    void editMetadata(UnaryOperator<String> edit) {
        Path file = Path.of(URI.create(
                        ((HasTableOperations) iceberg()).operations().current().metadataFileLocation())
                .getPath());
        Unchecked.run(() -> Files.writeString(file, edit.apply(Files.readString(file))));
    }

    /** Makes all of the table's history older. */
    void age(Duration by) {
        editMetadata(json -> Pattern.compile("(\"(?:timestamp|last-updated)-ms\" ?: ?)(\\d+)")
                .matcher(json)
                .replaceAll(time -> time.group(1) + (Long.parseLong(time.group(2)) - by.toMillis())));
    }

    List<Long> snapshots() {
        return IterableUtils.toList(iceberg().snapshots()).stream()
                .map(Snapshot::snapshotId)
                .toList();
    }

    /** Each row's cells, joined by |. */
    List<String> rows() {
        Table table = iceberg();
        return IterableUtils.toList(IcebergGenerics.read(table).build()).stream()
                .map(row -> IntStream.range(0, table.schema().columns().size())
                        .mapToObj(i -> String.valueOf(row.get(i)))
                        .collect(joining("|")))
                .toList();
    }

    String columns() {
        return SparkSchemaUtil.convert(iceberg().schema()).catalogString();
    }

    List<String> files(String folder) {
        return FileUtils.listFiles(path.resolve(folder).toFile(), null, true).stream()
                .map(File::getName)
                .toList();
    }

    SparkSession spark() {
        return SharedSpark.get();
    }
}
