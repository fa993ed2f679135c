package dev.lakeward.ingest.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.testkit.Child;
import dev.lakeward.testkit.Ports;
import dev.lakeward.testkit.ReaderSpark;
import dev.lakeward.testkit.Records;
import dev.lakeward.testkit.ThriftMetastore;
import dev.lakeward.testkit.Unchecked;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.commons.collections4.IterableUtils;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One contract for every metastore and store. CI runs 2.3 on HDFS; {@code bin/trial warehouses} runs all. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ParameterizedClass(name = "{0}")
@MethodSource("warehouses")
@Tag("slow")
class WarehouseIT {
    @Parameter
    String warehouse;

    private Store store;
    private ThriftMetastore metastore;
    private HiveReader hive;
    private Lake lake;

    static Stream<String> warehouses() {
        String chosen = System.getProperty("warehouses", "2.3/hdfs");
        return chosen.equals("all")
                ? Metastores.VERSIONS.stream().flatMap(version -> Stream.of(version + "/hdfs", version + "/s3"))
                : Stream.of(chosen.split(","));
    }

    @BeforeParameterizedClassInvocation
    void start() throws IOException {
        Path folder = Stack.ROOT.resolve(warehouse);
        store = warehouse.endsWith("s3") ? Store.s3(folder.resolve("store")) : Store.hdfs(folder.resolve("store"));
        store.settings().forEach(Stack.SPARK.sparkContext().hadoopConfiguration()::set);
        metastore = Metastores.start(warehouse.substring(0, 3), folder.resolve("metastore"), store.settings());
        hive = new HiveReader(metastore.uri(), store.conf());
    }

    @AfterParameterizedClassInvocation
    void stop() {
        metastore.close();
        store.close();
    }

    @BeforeEach
    void configure() {
        lake = new Lake()
                .common(
                        "hive.metastore.uris=thrift://127.0.0.1:" + Ports.free() + "," + metastore.uri(),
                        "ingest.base.path.prefix=" + store.path("lake"),
                        "ingest.partition.by=day");
        store.settings().forEach((key, value) -> lake.common(key + "=" + value));
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc"})
    void hiveReadsEveryTypeAndNewColumnsInOldPartitions(String format) throws IOException {
        String[] fields = {
            "day string",
            "b boolean",
            "f float",
            "m {'type':'bytes','logicalType':'decimal','precision':20,'scale':3}",
            "d {'type':'int','logicalType':'date'}",
            "ts {'type':'long','logicalType':'timestamp-micros'}",
            "a {'type':'array','items':'long'}",
            "kv {'type':'map','values':'double'}",
            "s {'type':'record','name':'S','fields':[{'name':'x','type':'string'}]}",
            "tag string?"
        };
        Schema old = Records.schema(Arrays.copyOf(fields, 9));
        lake.table("t", "ingest.format=" + format)
                .send(
                        "t",
                        old,
                        "a/b",
                        true,
                        1.5f,
                        ByteBuffer.wrap(BigInteger.valueOf(-12345).toByteArray()),
                        19783,
                        1709294400123456L,
                        List.of(1L, 2L),
                        Map.of("k", 0.25),
                        Records.record(old.getField("s").schema(), "茶"));
        lake.run("--props", store.upload(lake)).succeeds();
        fields[8] = fields[8].replace("]}", ",{'name':'y','type':'int'}]}");
        Schema next = Records.schema(fields);
        lake.send(
                        "t",
                        next,
                        "a/b",
                        false,
                        0f,
                        ByteBuffer.wrap(new byte[] {1}),
                        0,
                        0L,
                        List.of(3L),
                        Map.of("j", 1.0),
                        Records.record(next.getField("s").schema(), "", 7),
                        "new")
                .run()
                .succeeds();
        assertThat(hive.rows(lake.db, "t"))
                .containsExactlyInAnyOrder(
                        "[a/b]{'b':true,'f':1.5,'m':-12.345,'d':'2024-03-01','ts':'2024-03-01 12:00:00.123456','a':[1,2],'kv':{'k':0.25},'s':{'x':'茶','y':null},'tag':null}",
                        "[a/b]{'b':false,'f':0.0,'m':0.001,'d':'1970-01-01','ts':'1970-01-01 00:00:00','a':[3],'kv':{'j':1.0},'s':{'x':'','y':7},'tag':'new'}");
    }

    @Test
    void aCommitWithdrawsThePartitionsStatistics() {
        lake.table("t").events("t", 0, 1).run().succeeds();
        HiveReader.Call<Partition> only =
                client -> client.get_partitions(lake.db, "t", (short) 1).get(0);
        Partition analyzed = hive.call(only);
        analyzed.putToParameters("numRows", "1");
        analyzed.putToParameters("spark.sql.statistics.numRows", "1");
        hive.call(client -> {
            client.alter_partition(lake.db, "t", analyzed);
            return true;
        });
        assertThat(lake.events("t", 0, 1).run().succeeds().log()).doesNotContain("statistics");
        assertThat(hive.call(only).getParameters())
                .doesNotContainEntry("numRows", "1")
                .doesNotContainKey("spark.sql.statistics.numRows");
    }

    @Test
    void aUsersTableKeepsItsTypesAndATransactionalOneIsRefused() {
        hive.call(client -> {
            client.create_database(new Database(lake.db, null, null, Map.of()));
            client.create_table(orcTable("t", Map.of("EXTERNAL", "TRUE")));
            return true;
        });
        // Without Hive's query engine, the later servers make only insert-only tables.
        Table acid = orcTable(
                "acid",
                warehouse.compareTo("3") < 0
                        ? Map.of("transactional", "true")
                        : Map.of("transactional", "true", "transactional_properties", "insert_only"));
        hive.create(acid, warehouse.startsWith("4"));
        lake.table("t")
                .send("t", Records.schema("day int", "v string", "c string", "n int"), 7, "abc", "x", 5)
                .run()
                .succeeds();
        assertThat(hive.rows(lake.db, "t")).containsExactly("[7]{'v':'abc','c':'x ','n':5}");
        assertThat(hive.<List<FieldSchema>>call(client -> client.get_partitions(lake.db, "t", (short) 1)
                        .get(0)
                        .getSd()
                        .getCols()))
                .map(FieldSchema::getType)
                .containsExactly("varchar(3)", "char(2)", "int");
        lake.table("acid").events("acid", 0, 1).run().fails("transactional");
    }

    @Test
    void theMetastoreCatchesUpAfterAnOutage() {
        lake.table("t", "ingest.partition.by=n:id + 0").events("t", 0, 1);
        try (Running job = lake.start("--continuous")) {
            job.awaitLog("committed 1 rows");
            metastore.close();
            try {
                lake.events("t", 1, 3);
                job.awaitLog("the table has failed");
            } finally {
                metastore.start();
            }
            lake.events("t", 3, 4);
            job.awaitLog(",0:4");
            job.stop().succeeds();
        }
        assertThat(hive.rows(lake.db, "t")).map(row -> row.substring(0, 3)).containsExactly("[0]", "[1]", "[2]", "[3]");
    }

    @Test
    void aKillInMidPublishIsFinishedByTheNextStart() throws IOException {
        lake.table("t", "ingest.partition.by=n:id % 80").events("t", 0, 160);
        lake.environment.put(
                "LAKEWARD_CLASSPATH",
                Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                        .filter(jar -> jar.matches(
                                ".*/(hadoop-aws|aws-java-sdk|jmespath|ion-java|jackson-dataformat-cbor)[^/]*"))
                        .collect(joining(":")));
        String table = "lake/" + lake.db + "/t/";
        try (Child job = lake.launch()) {
            job.awaitThat("a file is published", () -> store.files().exists(store.path(table + "n=1")));
        }
        assertThat(store.files().globStatus(store.path(table + "_ingest/log/*1.*")))
                .extracting(file -> file.getPath().getName())
                .containsExactly("000000000000000001.json");
        lake.run().succeeds();
        assertThat(hive.rows(lake.db, "t"))
                .map(row -> Integer.valueOf(row.replaceAll(".*'id':(\\d+).*", "$1")))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 160).boxed().toList());
    }

    @Test
    void ofManyWritersOfACommitOneWins() {
        Storage storage = new Storage(store.conf());
        ExecutorService writers = Executors.newFixedThreadPool(8);
        for (int round = 0; round < 10; round++) {
            org.apache.hadoop.fs.Path path = store.path(lake.db + "/race" + round);
            List<String> winners = Unchecked.get(() -> writers.invokeAll(IntStream.range(0, 8)
                            .<Callable<String>>mapToObj(
                                    writer -> () -> storage.createOnce(path, "w" + writer) ? "w" + writer : "")
                            .toList()))
                    .stream()
                    .map(result -> Unchecked.get(result::get))
                    .filter(name -> !name.isEmpty())
                    .toList();
            assertThat(winners).containsExactly(storage.readText(path).orElseThrow());
        }
        writers.shutdown();
    }

    @Test
    void icebergWritesHereWithNoCatalog() {
        lake.table("t", "ingest.format=iceberg", "ingest.sync=false", "ingest.key=id")
                .events("t", 0, 4)
                .events("t", 2, 6)
                .run("--source-limit", "4")
                .succeeds();

        org.apache.iceberg.Table table = new HadoopTables(store.conf())
                .load(store.path("lake/" + lake.db + "/t").toString());
        Events.assertRows(
                IterableUtils.toList(IcebergGenerics.read(table).build()).stream()
                        .map(row -> row.get(0) + "|" + row.get(1) + "|" + row.get(2))
                        .toList(),
                0,
                6);
    }

    @Test
    void deltaLakeIsWrittenAndRegisteredHere() {
        lake.table("t", "ingest.format=delta", "ingest.key=id", "delta.table.delta.checkpointInterval=1")
                .events("t", 0, 4)
                .events("t", 2, 6)
                .run("--source-limit", "4")
                .succeeds();

        String location = store.path("lake/" + lake.db + "/t").toString();
        Events.assertRows(DeltaTables.sql(lake, "SELECT " + Events.COLUMNS + " FROM delta.`" + location + "`"), 0, 6);
        assertThat(hive.<Table>call(client -> client.get_table(lake.db, "t"))
                        .getSd()
                        .getSerdeInfo()
                        .getParameters())
                .containsEntry("path", location);
    }

    @Test
    void hudiWritesHereAndSyncsWhereItsClientReaches() {
        boolean reached = !warehouse.startsWith("4");
        lake.table("t", "ingest.format=hudi", "ingest.key=id")
                .events("t", 0, 4)
                .run()
                .succeeds();
        lake.events("t", 2, 6).run().succeeds();
        Events.assertRows(
                ReaderSpark.rows(Stack.SPARK
                        .read()
                        .format("hudi")
                        .load(store.path("lake/" + lake.db + "/t").toString())
                        .select("id", "day", "note")),
                0,
                6);
        lake.run("--enable-sync").exits(reached ? 0 : 1, reached ? "" : "Hudi's sync");
        if (reached) {
            lake.send("t", Records.schema("id long", "day string", "more int"), 9L, "d3", 1)
                    .run("--enable-sync")
                    .succeeds();
            assertThat(hive.<List<String>>call(client -> client.get_partition_names(lake.db, "t", (short) -1)))
                    .containsExactly("day=d0", "day=d1", "day=d2", "day=d3");
            assertThat(hive.<List<FieldSchema>>call(
                            client -> client.get_table(lake.db, "t").getSd().getCols()))
                    .map(FieldSchema::getName)
                    .contains("more");
        }
    }

    private Table orcTable(String name, Map<String, String> parameters) {
        String orc = "org.apache.hadoop.hive.ql.io.orc.Orc";
        boolean external = parameters.containsKey("EXTERNAL");
        StorageDescriptor storage = new StorageDescriptor(
                List.of(new FieldSchema("v", "varchar(3)", null), new FieldSchema("c", "char(2)", null)),
                external ? store.path("own/" + lake.db).toString() : null,
                orc + "InputFormat",
                orc + "OutputFormat",
                false,
                external ? -1 : 2,
                new SerDeInfo(null, orc + "Serde", Map.of()),
                external ? List.of() : List.of("v"),
                List.of(),
                Map.of());
        return new Table(
                name,
                lake.db,
                "user",
                0,
                0,
                0,
                storage,
                List.of(new FieldSchema("day", "int", null)),
                parameters,
                null,
                null,
                external ? "EXTERNAL_TABLE" : "MANAGED_TABLE");
    }
}
