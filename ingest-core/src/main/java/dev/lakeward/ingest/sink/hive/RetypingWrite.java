package dev.lakeward.ingest.sink.hive;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.schema.Retyping;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.file.FileMove;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.StructType;

/** The commit that gives columns other types. Its record swaps every data file for a copy, and has the types that the metastore then gets. */
final class RetypingWrite extends SwappingWrite {
    private static final int MOST_TASKS = 10_000;

    private final SinkContext context;
    private final Publisher publisher;
    private final TableLayout stored;
    private final TableLayout wanted;

    RetypingWrite(
            HiveTableContext table,
            SinkContext context,
            CommitLog log,
            Publisher publisher,
            TableLayout stored,
            StructType columns) {
        super(table, log);
        this.context = context;
        this.publisher = publisher;
        this.stored = stored;
        this.wanted = new TableLayout(columns, stored.partitionColumns(), stored.key());
        requireChangeable(new Retyping(table.config().decode().zone()).changedPaths(stored.columns(), columns));
    }

    @Override
    public Written commit(Commit commit) {
        List<FileStatus> files = new TableFolders(table).allFiles(stored);
        List<FileStatus> sources =
                files.stream().filter(file -> file.getLen() > 0).toList();
        List<FileMove> moves = new CopyNames(table, log.nextNumber(), staging())
                .moves(
                        sources,
                        files.stream().map(FileStatus::getPath).collect(toSet()),
                        commit.position().topics());
        long bytes = copy(sources, moves);
        List<String> removed = sources.stream()
                .map(file -> FileMove.relative(table.location(), file.getPath()))
                .toList();
        Optional<CommitRecord> last = log.head();
        append(new CommitRecord(
                log.nextNumber(),
                Instant.now(),
                commit.position(),
                table.definition(wanted),
                CommitRecord.Changes.replacing(removed, moves, commit.letters()),
                last.map(CommitRecord::eventTimes).orElse(EventTimes.NONE),
                last.map(head -> Transformed.asOf(head, table.config())).orElse(Transformed.NEVER)));
        return new Written(moves.size(), bytes);
    }

    @Override
    public void publish() {
        publisher.publishRetyped(appended());
    }

    private void requireChangeable(List<String> paths) {
        for (String path : paths) {
            if (!table.createdByLakeward()) {
                throw Failure.fault(
                        "the column " + path
                                + " keeps its type, because Lakeward did not create the table; rewrite the table with another engine, or load a new table");
            }
            if (stored.partitionColumns().contains(path)) {
                throw Failure.fault(
                        "the column " + path + " keeps its type, because it names the partitions; load a new table");
            }
        }
    }

    /** Stages the copies in Spark's tasks, and returns their bytes. */
    private long copy(List<FileStatus> sources, List<FileMove> moves) {
        if (sources.isEmpty()) {
            return 0;
        }
        FileRetyping retyping = new FileRetyping(
                context.taskStorage().get(),
                table.format(),
                table.config().target().compression(),
                dataColumns(stored),
                dataColumns(wanted),
                table.config().decode().zone());
        List<Path> copies = moves.stream()
                .map(move -> FileMove.resolve(table.location(), move.from()))
                .toList();
        List<String[]> pairs = new ArrayList<>();
        for (int i = 0; i < sources.size(); i++) {
            pairs.add(new String[] {
                sources.get(i).getPath().toString(), copies.get(i).toString()
            });
        }
        long bytes = JavaSparkContext.fromSparkContext(context.session().get().sparkContext())
                .parallelize(pairs, Math.min(pairs.size(), MOST_TASKS))
                .map(pair -> retyping.copy(new Path(pair[0]), new Path(pair[1])))
                .reduce(Long::sum);
        table.storage().sync(copies);
        return bytes;
    }

    private static StructType dataColumns(TableLayout layout) {
        return (StructType) CharVarcharUtils.replaceCharVarcharWithString(layout.dataColumns());
    }
}
