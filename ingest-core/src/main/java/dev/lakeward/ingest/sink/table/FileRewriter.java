package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.compat.Datasets;
import dev.lakeward.ingest.compat.Rdds;
import dev.lakeward.ingest.schema.Retyping;
import dev.lakeward.ingest.schema.SchemaConverter;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.table.task.PartitionedWriter;
import dev.lakeward.ingest.sink.table.task.Tasks;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;

/** Removes rows from a table's files, and writes the live rows of files into new ones. */
public record FileRewriter(SparkSession spark, FileOutput output) {
    private static final int MARKED_FILES_FOR_A_TASK = 20;

    /** A joined file keeps its parts' row groups. Smaller ones than this would cost readers almost as many requests as the parts did. */
    private static final long SMALLEST_JOINED = 8L << 20;

    /** A file that loses all its rows just goes. Others are marked or copied, as the table asks. */
    FileChanges remove(Collection<FoundRows> rows) {
        FileChanges wholeFiles = FileChanges.removing(
                rows.stream().filter(FoundRows::isWholeFile).toList());
        List<FoundRows> parts =
                rows.stream().filter(found -> !found.isWholeFile()).toList();
        if (output.rules().copiesOnWrite()) {
            return wholeFiles.plus(FileChanges.removing(parts)).plus(copy(shares(parts)));
        }
        List<List<FoundRows>> shares = ListUtils.partition(parts, MARKED_FILES_FOR_A_TASK);
        FileOutput shared = output;
        List<FileChanges.Deletes> deletes = shares.isEmpty()
                ? List.of()
                : Tasks.collect(Tasks.over(
                        spark,
                        shares,
                        share -> List.of(shared.markDeleted(share)).iterator()));
        return new FileChanges(List.of(), wholeFiles.removed(), deletes);
    }

    /** Replaces the files by copies with neither the found rows nor the deleted ones. */
    public FileChanges erase(List<FoundRows> rows) {
        return FileChanges.removing(rows)
                .plus(copy(shares(
                        rows.stream().filter(found -> !found.isWholeFile()).toList())));
    }

    /** Adds one file, or a few, with the live rows of each group. Where it can, it copies bytes and decodes nothing. */
    FileChanges merge(List<List<FoundRows>> groups) {
        List<List<FoundRows>> joinable =
                groups.stream().filter(this::mayBeJoined).toList();
        FileOutput shared = output;
        List<List<FileChanges.NewFile>> joined = Tasks.map(
                spark,
                ListUtils.partition(joinable, 1).stream().map(List::copyOf).toList(),
                group -> shared.join(group.stream().map(FoundRows::file).toList()).stream()
                        .toList());
        List<List<FoundRows>> decoded = new ArrayList<>(groups);
        IntStream.range(0, joinable.size())
                .filter(i -> !joined.get(i).isEmpty())
                .forEach(i -> decoded.remove(joinable.get(i)));
        return FileChanges.adding(joined.stream().flatMap(List::stream).toList())
                .plus(copy(decoded));
    }

    /** Adds copies of the files' live rows, except for the found ones. Each share is copied by one task, and its rows are sorted together. */
    FileChanges copy(List<List<FoundRows>> shares) {
        FileTable table = output.table();
        return shares.isEmpty()
                ? FileChanges.NONE
                : write(new FileScanner(spark, table, copiedColumns(table)).liveRowsBeside(shares));
    }

    /**
     * Replaces all of a table's files by copies in the types of the output's table.
     *
     * @param before the table with its present types
     */
    public FileChanges retype(FileTable before, ZoneId zone) {
        List<FoundRows> files = before.files(List.of()).stream()
                .sorted(Comparator.comparing(file -> file.partition().toString()))
                .map(FoundRows::noneOf)
                .toList();
        StructType from = copiedColumns(before);
        StructType to = copiedColumns(output.table());
        JavaRDD<InternalRow> converted =
                Rdds.map(new FileScanner(spark, before, from).liveRowsBeside(shares(files)), some -> {
                    UnaryOperator<Object[]> convert = new Retyping(zone).rows(from, to);
                    return IteratorUtils.transformedIterator(
                            some, row -> new GenericInternalRow(convert.apply(SchemaConverter.cells(row, from))));
                });
        return FileChanges.removing(files).plus(write(converted));
    }

    /** Shares whose copies each fit one file. */
    List<List<FoundRows>> shares(List<FoundRows> files) {
        return Tasks.shares(files, found -> found.file().bytes(), output.rules().targetBytes() / 2);
    }

    /** Rows with a key are sorted by it, and carried columns may have values that only the table's metadata knows. */
    private boolean mayBeJoined(List<FoundRows> group) {
        return output.table().key().isEmpty()
                && output.table().carriedColumns().isEmpty()
                && group.stream()
                        .allMatch(found -> found.file().bytes()
                                >= Math.min(SMALLEST_JOINED, output.rules().targetBytes() / 16))
                && group.stream().mapToLong(found -> found.file().rows()).sum()
                        <= output.rules().maxRows();
    }

    private FileChanges write(JavaRDD<InternalRow> rows) {
        FileOutput shared = output;
        StructType columns = copiedColumns(output.table());
        JavaRDD<InternalRow> sorted = output.sorted(spark, rows, columns).orElseGet(() -> sortedByKey(rows, columns));
        return FileChanges.adding(
                PartitionedWriter.write(sorted, columns, Integer.MAX_VALUE, task -> shared.newFiles(columns))
                        .files());
    }

    /** Later batches can then skip files by their bounds. */
    private JavaRDD<InternalRow> sortedByKey(JavaRDD<InternalRow> rows, StructType columns) {
        List<String> key = output.table().key();
        return key.isEmpty()
                ? rows
                : Datasets.rows(Datasets.of(spark, rows, columns).sortWithinPartitions(Datasets.columns(key)));
    }

    private static StructType copiedColumns(FileTable table) {
        return new StructType(ArrayUtils.addAll(
                table.columns().fields(), table.carriedColumns().fields()));
    }

    /** Takes all of a table's files out, and reads none. */
    public FileChanges removeAll(FileTable before) {
        return FileChanges.removing(
                before.files(List.of()).stream().map(FoundRows::noneOf).toList());
    }
}
