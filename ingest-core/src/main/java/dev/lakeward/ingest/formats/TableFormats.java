package dev.lakeward.ingest.formats;

import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.TableFormat;
import dev.lakeward.ingest.sink.delta.DeltaFormat;
import dev.lakeward.ingest.sink.hive.HiveFormat;
import dev.lakeward.ingest.sink.hudi.HudiFormat;
import dev.lakeward.ingest.sink.iceberg.IcebergFormat;
import java.util.List;

/** The list of table formats. No other class outside a format's own package names one. */
public final class TableFormats {
    /** The format of a table whose settings neither name nor imply one. */
    public static final TableFormat DEFAULT = new HiveFormat();

    public static final List<TableFormat> ALL =
            List.of(DEFAULT, new HudiFormat(), new IcebergFormat(), new DeltaFormat());

    private TableFormats() {}

    /** The format that a valid value of {@code ingest.format} selects. */
    public static TableFormat named(String name) {
        return ALL.stream()
                .filter(format -> format.names().contains(name))
                .findFirst()
                .orElseThrow();
    }

    public static TableFormat of(TableConfig table) {
        return named(table.format().formatName());
    }

    /** Explains anything that was thrown while this table was worked on. Its format judges its own library's exceptions. */
    public static Failure classify(TableConfig table, Throwable thrown) {
        return Failure.of(thrown, of(table)::classify);
    }
}
