package dev.lakeward.ingest.sink.delta.files;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.delta.log.LogFile;
import dev.lakeward.ingest.sink.file.ParquetFile;
import dev.lakeward.ingest.sink.file.ParquetSchemas;
import dev.lakeward.ingest.sink.table.FileChanges;
import dev.lakeward.ingest.sink.table.FileChanges.NewFile;
import dev.lakeward.ingest.sink.table.task.OwnFiles;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One task's data files, under their final names. */
final class DeltaTaskFiles extends OwnFiles<NewFile> {
    private final Path table;
    private final ParquetFile.Layout layout;
    private final List<String> partitionNames;
    private final FileStatistics statistics;
    private final String writeId;

    DeltaTaskFiles(Spec spec, StructType dataColumns, DeltaColumns columns, FileStatistics statistics, String writeId) {
        super(spec, dataColumns);
        StructType physical = columns.forWriting(dataColumns);
        this.table = new Path(spec.folder());
        this.layout = new ParquetFile.Layout(
                physical,
                ParquetSchemas.STANDARD.of(physical),
                spec.compression(),
                ParquetFile.ROW_GROUP_SIZE,
                Map.of());
        this.partitionNames =
                columns.partitions().stream().map(columns::physicalName).toList();
        this.statistics = statistics;
        this.writeId = writeId;
    }

    @Override
    public void discard(List<NewFile> files) {
        new DeltaChanges(new FileChanges(files, List.of(), List.of())).discard(storage(), table);
    }

    @Override
    protected String spell(@Nullable Object value, DataType type) {
        return PartitionValues.spell(value, type);
    }

    @Override
    protected CappedFile newFile(List<String> partition) {
        Map<String, @Nullable String> values = new HashMap<>();
        StringBuilder folder = new StringBuilder();
        for (int i = 0; i < partition.size(); i++) {
            values.put(partitionNames.get(i), partition.get(i).isEmpty() ? null : partition.get(i));
            folder.append(PartitionValues.folder(partitionNames.get(i), partition.get(i)))
                    .append('/');
        }
        String name = folder + writeId + "-" + UUID.randomUUID() + ".parquet";
        Path path = new Path(table, name);
        ParquetFile parquet = create(path);
        return new CappedFile(parquet) {
            @Override
            protected NewFile describe(long bytes) {
                storage().sync(List.of(path));
                return new DeltaChanges.NewDataFile(
                        LogFile.of(name, values, bytes, statistics.describe(layout, rows(), parquet.summaries())));
            }
        };
    }

    private ParquetFile create(Path path) {
        try {
            return new ParquetFile(
                    layout, storage().conf(), path.toString(), storage().create(path));
        } catch (IOException e) {
            throw Failure.outage("cannot create " + path, e);
        }
    }
}
