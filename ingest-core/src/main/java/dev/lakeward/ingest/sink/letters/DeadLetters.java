package dev.lakeward.ingest.sink.letters;

import static java.util.Objects.requireNonNullElse;

import dev.lakeward.ingest.config.Compression;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.row.KafkaRecord;
import dev.lakeward.ingest.sink.file.DataFile;
import dev.lakeward.ingest.sink.file.FileFormat;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.sink.file.ParquetFile;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Secrets;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** A table's bad records, as Parquet files. A file's name holds the format's version and the id of the topic that its records came from. */
public record DeadLetters(String folder) implements Serializable {
    /** Version 1 of the files' columns. Released letters have these, so they never change. */
    public static final StructType SCHEMA = new StructType()
            .add("topic", DataTypes.StringType)
            .add("partition", DataTypes.IntegerType)
            .add("offset", DataTypes.LongType)
            .add("timestamp", DataTypes.TimestampType)
            .add("key", DataTypes.BinaryType)
            .add("value", DataTypes.BinaryType)
            .add(
                    "headers",
                    DataTypes.createArrayType(
                            new StructType().add("key", DataTypes.StringType).add("value", DataTypes.BinaryType)))
            .add("error", DataTypes.StringType);

    private static final int[] PLACES = IntStream.range(0, SCHEMA.size()).toArray();
    private static final String PREFIX = "letters-v1-";

    public static DeadLetters of(TableConfig config, String location) {
        return new DeadLetters(requireNonNullElse(config.errors().deadLetters(), location + "/_ingest/dead_letters"));
    }

    /** Writes one task's letters. */
    public static final class Writer {
        private final Path path;
        private final DataFile file;

        private final Topics topics;

        private Writer(Storage storage, Path path, Topics topics) {
            this.path = path;
            this.topics = topics;
            file = DataFile.create(FileFormat.PARQUET, storage, path, SCHEMA, Compression.SNAPPY);
        }

        public void write(KafkaRecord record, String error) {
            file.write(
                    new GenericInternalRow(new Object[] {
                        UTF8String.fromString(topics.nameOf(record.partition())),
                        Topics.partitionOf(record.partition()),
                        record.offset(),
                        record.timestampMicros(),
                        record.key(),
                        record.value(),
                        record.headersValue(),
                        UTF8String.fromString(Secrets.hide(error))
                    }),
                    PLACES);
            file.limitMemory(8 << 20);
        }

        /** Returns the staged file's name. */
        public String finish() {
            file.finish();
            return path.getName();
        }

        public void abandon() {
            file.abandon();
        }
    }

    /** Starts the file of a task that reads the partition of this number. */
    public static Writer writer(Storage storage, Path staging, Topics topics, int partition) {
        String name = prefix(topics.at(Topics.placeOf(partition))) + UUID.randomUUID() + ".parquet";
        return new Writer(storage, new Path(staging, name), topics);
    }

    public static Dataset<Row> read(SparkSession spark, List<Path> letters) {
        // Spark would read brackets and stars in a path as a pattern.
        return spark.read()
                .schema(SCHEMA)
                .option("__globPaths__", "false")
                .parquet(letters.stream().map(Path::toString).toArray(String[]::new));
    }

    /** Starts a file for some letters of another, which are of this topic. Their records must have Kafka's own partitions. */
    public static Writer writerInPlaceOf(Path file, String topic, Storage storage, Path staging) {
        String name = file.getName();
        String id = name.substring(PREFIX.length(), name.length() - ("-" + new UUID(0, 0) + ".parquet").length());
        return writer(storage, staging, Topics.of(topic, id), 0);
    }

    /** Like {@link #read}, with Kafka's own timestamps, and with the name of each letter's {@code file}. */
    public static Dataset<Row> readAsRecords(SparkSession spark, List<Path> letters) {
        return read(spark, letters)
                .withColumn("file", functions.col("_metadata.file_name"))
                .withColumn("timestamp", functions.expr("coalesce(unix_millis(timestamp), -1L)"));
    }

    /** The record of a letter of {@link #readAsRecords}, whose topic has this place among the table's. */
    public static KafkaRecord recordOf(Row letter, int place) {
        return new KafkaRecord(
                Topics.number(place, letter.<Integer>getAs("partition")),
                letter.<Long>getAs("offset"),
                letter.<Long>getAs("timestamp"),
                letter.getAs("key"),
                letter.getAs("value"),
                letter.<Row>getList(letter.fieldIndex("headers")).stream()
                        .map(header -> new KafkaRecord.Header(header.getString(0), header.getAs(1)))
                        .toList());
    }

    /** A letter has Kafka's own partition. If its topic is unknown, the table has since been moved from it to its only topic. */
    public static Column partitionNumber(Topics topics) {
        Column place = functions
                .array_position(functions.lit(topics.names().toArray(String[]::new)), functions.col("topic"))
                .minus(1);
        return functions
                .greatest(place, functions.lit(0))
                .multiply(Topics.number(1, 0))
                .plus(functions.col("partition"))
                .cast("int");
    }

    public FileMove move(Storage storage, Path table, Path staged) {
        return FileMove.of(table, staged, new Path(storage.qualify(folder), staged.getName()));
    }

    public List<Path> files(Storage storage) {
        List<Path> files = storage.list(storage.qualify(folder)).stream()
                .map(FileStatus::getPath)
                .filter(path -> path.getName().matches("letters-v.*\\.parquet"))
                .sorted()
                .toList();
        files.stream()
                .filter(file -> !file.getName().startsWith(PREFIX))
                .findFirst()
                .ifPresent(file -> {
                    throw Failure.fault(
                            file + " has a format version that this release does not read; upgrade Lakeward");
                });
        return files;
    }

    /** Whether the file's offsets are those of the topic as it is now. */
    public static boolean isOfSameTopic(Path file, Position position) {
        return position.topics().all().stream().anyMatch(topic -> file.getName().startsWith(prefix(topic)));
    }

    /** Deletes the files that were written before this time, and returns how many letters they had. */
    public long expire(Storage storage, Instant before) {
        long letters = 0;
        for (FileStatus file : storage.list(storage.qualify(folder))) {
            if (file.getPath().getName().startsWith(PREFIX) && file.getModificationTime() < before.toEpochMilli()) {
                letters += ParquetFile.countRows(storage, file.getPath());
                storage.delete(file.getPath());
            }
        }
        return letters;
    }

    public long count(Storage storage) {
        return files(storage).stream()
                .mapToLong(file -> ParquetFile.countRows(storage, file))
                .sum();
    }

    private static String prefix(Topics.Topic topic) {
        return PREFIX + requireNonNullElse(topic.id(), "none") + "-";
    }
}
