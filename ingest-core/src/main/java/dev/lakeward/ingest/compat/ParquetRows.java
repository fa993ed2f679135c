package dev.lakeward.ingest.compat;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.api.InitContext;
import org.apache.parquet.hadoop.api.ReadSupport;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Reads one Parquet file from its first row to its last, with Spark's own conversions and outside any query. */
public final class ParquetRows {
    /** Spark's reader expects its caller to have set these. */
    private static final Map<String, String> SETTINGS = Map.of(
            SQLConf.PARQUET_BINARY_AS_STRING().key(), "false",
            SQLConf.PARQUET_INT96_AS_TIMESTAMP().key(), "true",
            SQLConf.CASE_SENSITIVE().key(), "false",
            SQLConf.PARQUET_INFER_TIMESTAMP_NTZ_ENABLED().key(), "false",
            SQLConf.LEGACY_PARQUET_NANOS_AS_LONG().key(), "false",
            // It applies only to columns that are asked for with an id.
            SQLConf.PARQUET_FIELD_ID_READ_ENABLED().key(), "true");

    /** If a file does not say in which calendar it counts, an ancient date in it fails the read. */
    private static final String UNKNOWN_CALENDAR = "EXCEPTION";

    private static final String GREGORIAN = "CORRECTED";

    private ParquetRows() {}

    /**
     * Opens the file. Each row is valid only until the next is read.
     *
     * @param footer the file's footer entries, which tell its calendar
     */
    public static ParquetReader<InternalRow> open(
            Configuration hadoop, Path file, Map<String, String> footer, StructType columns) throws IOException {
        return ParquetReader.builder(conversions(footer, UNKNOWN_CALENDAR), file)
                .withConf(settings(hadoop, columns))
                .build();
    }

    /** Opens a file whose dates are Gregorian unless its footer says otherwise. Each row is valid only until the next is read. */
    public static ParquetReader<InternalRow> open(Configuration hadoop, InputFile file, StructType columns)
            throws IOException {
        ReadSupport<InternalRow> rows = new ReadSupport<>() {
            private ReadSupport<InternalRow> ofFile = conversions(Map.of(), GREGORIAN);

            @Override
            public ReadContext init(InitContext context) {
                Map<String, String> footer = new HashMap<>();
                context.getKeyValueMetadata()
                        .forEach((key, values) ->
                                footer.put(key, values.iterator().next()));
                ofFile = conversions(footer, GREGORIAN);
                return ofFile.init(context);
            }

            @Override
            public RecordMaterializer<InternalRow> prepareForRead(
                    Configuration conf, Map<String, String> footer, MessageType types, ReadContext context) {
                return ofFile.prepareForRead(conf, footer, types, context);
            }
        };
        return new ParquetReader.Builder<InternalRow>(file) {
            @Override
            protected ReadSupport<InternalRow> getReadSupport() {
                return rows;
            }
        }.withConf(settings(hadoop, columns)).build();
    }

    /** The columns that a file was written with. */
    public static StructType columnsOf(InputFile file) throws IOException {
        try (ParquetFileReader reader = ParquetFileReader.open(file)) {
            return new ParquetToSparkSchemaConverter(new SQLConf())
                    .convert(reader.getFileMetaData().getSchema());
        }
    }

    private static Configuration settings(Configuration hadoop, StructType columns) {
        Configuration conf = new Configuration(hadoop);
        SETTINGS.forEach(conf::set);
        conf.set(ParquetReadSupport.SPARK_ROW_REQUESTED_SCHEMA(), columns.json());
        return conf;
    }

    private static ReadSupport<InternalRow> conversions(Map<String, String> footer, String calendarIfUnknown) {
        return new ParquetReadSupport(
                Option.empty(),
                /* enableVectorizedReader= */ false,
                DataSourceUtils.datetimeRebaseSpec(footer::get, calendarIfUnknown),
                DataSourceUtils.int96RebaseSpec(footer::get, calendarIfUnknown));
    }
}
