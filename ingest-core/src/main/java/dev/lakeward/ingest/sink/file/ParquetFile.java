package dev.lakeward.ingest.sink.file;

import dev.lakeward.ingest.config.Compression;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.storage.Storage;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** A Parquet file, fed column by column, with none of the record assembly of Parquet's usual writer. */
public final class ParquetFile implements DataFile {
    public static final long ROW_GROUP_SIZE = 128L << 20;
    static final int STATISTICS_LENGTH = 256;
    /**
     * These footer entries say that the file counts days in the Gregorian calendar before 1582 too. Without the first, Spark refuses such dates. Without the second, Hive shifts them from version 3.1.3 on.
     */
    static final Map<String, String> FOOTER = Map.of(
            "org.apache.spark.version",
            org.apache.spark.package$.MODULE$.SPARK_VERSION_SHORT(),
            "writer.date.proleptic",
            "true");

    private static final ParquetProperties PROPERTIES = ParquetProperties.builder()
            .withValuesWriterFactory(new PageValues.Factory())
            .build();

    /**
     * What a table's files have in common.
     *
     * @param types has a field for each column, with the ids that the table's format wants
     * @param notes entries for the footer
     */
    public record Layout(
            StructType columns,
            MessageType types,
            Compression compression,
            long rowGroupBytes,
            Map<String, String> notes) {}

    private final String path;
    private final long rowGroupBytes;
    private final List<ColumnSummary> summaries;
    private final FSDataOutputStream out;
    private final ParquetColumns columns;
    private final ParquetFileWriter file;
    private final CodecFactory codecs;
    private final CompressionCodecName codec;
    private final Map<String, String> footer;
    private RowGroup group;
    private long nextLookAtPages;

    private static final class RowGroup {
        private final ColumnChunkPageWriteStore pages;
        private final List<ColumnPages> columns;
        private long rows;

        @SuppressWarnings("deprecation") // The page store takes no other kind of compressor.
        RowGroup(
                ParquetColumns columns,
                CodecFactory codecs,
                CompressionCodecName codec,
                List<ColumnSummary> summaries) {
            pages = new ColumnChunkPageWriteStore(
                    codecs.getCompressor(codec),
                    columns.schema(),
                    PROPERTIES.getAllocator(),
                    PROPERTIES.getColumnIndexTruncateLength());
            List<ColumnDescriptor> stored = columns.schema().getColumns();
            this.columns = IntStream.range(0, stored.size())
                    .mapToObj(i -> new ColumnPages(
                            stored.get(i),
                            pages.getPageWriter(stored.get(i)),
                            PROPERTIES.newValuesWriter(stored.get(i)),
                            summaries.get(i)))
                    .toList();
            columns.writeTo(this.columns);
        }
    }

    record Stream(FSDataOutputStream out) implements OutputFile {
        @Override
        public PositionOutputStream create(long blockSize) {
            return new DelegatingPositionOutputStream(out) {
                @Override
                public long getPos() {
                    return out.getPos();
                }
            };
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSize) {
            return create(blockSize);
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }

    /** A file of the types that Hive reads. */
    ParquetFile(Storage storage, Path path, StructType struct, Compression compression) throws IOException {
        this(
                new Layout(struct, ParquetSchemas.HIVE.of(struct), compression, ROW_GROUP_SIZE, Map.of()),
                storage.conf(),
                path.toString(),
                storage.create(path));
    }

    /** The configuration is for the codec, and the path for messages. The file closes its stream. */
    public ParquetFile(Layout layout, Configuration conf, String path, FSDataOutputStream out) throws IOException {
        this.path = path;
        this.rowGroupBytes = layout.rowGroupBytes();
        this.columns = new ParquetColumns(layout.columns(), layout.types());
        this.summaries = layout.types().getColumns().stream()
                .map(column -> new ColumnSummary(column.getPrimitiveType()))
                .toList();
        this.codec = codec(layout.compression());
        this.codecs = new CodecFactory(conf, 64 << 10);
        this.out = out;
        this.footer = footerOf(layout);
        this.file = writerOf(layout, out);
        this.group = new RowGroup(columns, codecs, codec, summaries);
        file.start();
    }

    /** Once the file is finished, what each of its columns holds, in their order. */
    public List<ColumnSummary> summaries() {
        return summaries;
    }

    /** Once the file is finished, where its row groups begin. */
    public List<Long> rowGroupOffsets() {
        return rowGroupOffsets(file);
    }

    static List<Long> rowGroupOffsets(ParquetFileWriter finished) {
        return finished.getFooter().getBlocks().stream()
                .map(BlockMetaData::getStartingPos)
                .toList();
    }

    static ParquetFileWriter writerOf(Layout layout, FSDataOutputStream out) throws IOException {
        return new ParquetFileWriter(
                new Stream(out),
                layout.types(),
                ParquetFileWriter.Mode.CREATE,
                ROW_GROUP_SIZE,
                0,
                PROPERTIES.getColumnIndexTruncateLength(),
                STATISTICS_LENGTH,
                true);
    }

    static Map<String, String> footerOf(Layout layout) {
        Map<String, String> entries = new HashMap<>(FOOTER);
        entries.putAll(layout.notes());
        return entries;
    }

    static CompressionCodecName codec(Compression compression) {
        return compression == Compression.NONE
                ? CompressionCodecName.UNCOMPRESSED
                : CompressionCodecName.valueOf(compression.name());
    }

    public static long countRows(Storage storage, Path path) {
        try (ParquetFileReader reader = ParquetFileReader.open(
                HadoopInputFile.fromPath(path, storage.conf()),
                HadoopReadOptions.builder(storage.conf()).build())) {
            return reader.getRecordCount();
        } catch (IOException e) {
            throw Failure.outage("cannot read " + path, e);
        }
    }

    @Override
    public void write(InternalRow row, int[] places) {
        columns.write(row, places);
        group.rows++;
        if (group.rows % ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT == 0) {
            endPages(0);
        } else if (columns.varyingBytes() > nextLookAtPages) {
            endPages(ParquetProperties.DEFAULT_PAGE_SIZE);
        }
    }

    @Override
    public long size() {
        return out.getPos()
                + group.columns.stream().mapToLong(ColumnPages::bufferedBytes).sum();
    }

    @Override
    public long rawBytes() {
        return columns.varyingBytes();
    }

    @Override
    public void limitMemory(long bytes) {
        if (group.columns.stream().mapToLong(ColumnPages::allocatedBytes).sum() > bytes
                || size() - out.getPos() > rowGroupBytes) {
            try {
                flush();
            } catch (IOException e) {
                throw Failure.outage("cannot write " + path, e);
            }
            group = new RowGroup(columns, codecs, codec, summaries);
        }
    }

    @Override
    public void note(String note) {
        footer.put(FileCopier.NOTE_KEY, note);
    }

    @Override
    public long finish() {
        try {
            flush();
            file.end(footer);
            for (BlockMetaData block : file.getFooter().getBlocks()) {
                for (int i = 0; i < summaries.size(); i++) {
                    summaries.get(i).addBytes(block.getColumns().get(i).getTotalSize());
                }
            }
            return out.getPos();
        } catch (IOException e) {
            throw Failure.outage("cannot write " + path, e);
        } finally {
            codecs.release();
        }
    }

    @Override
    public void abandon() {
        codecs.release();
        IOUtils.closeStream(out);
    }

    /** Ends the pages that have at least this many bytes. Only text, bytes and lists can fill a page before it has its number of rows. */
    private void endPages(long fewestBytes) {
        try {
            for (ColumnPages column : group.columns) {
                if (column.pageBytes() >= fewestBytes) {
                    column.endPage(group.rows);
                }
            }
        } catch (IOException e) {
            throw Failure.outage("cannot write " + path, e);
        }
        nextLookAtPages = columns.varyingBytes() + ParquetProperties.DEFAULT_PAGE_SIZE / 8;
    }

    private void flush() throws IOException {
        if (group.rows > 0) {
            file.startBlock(group.rows);
            for (ColumnPages column : group.columns) {
                column.end(group.rows);
            }
            group.pages.flushToFileWriter(file);
            file.endBlock();
        }
    }
}
