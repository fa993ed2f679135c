package dev.lakeward.ingest.sink.hive;

import static java.util.stream.Collectors.toSet;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.sink.FoundRows;
import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.file.FileMove;
import dev.lakeward.ingest.sink.table.task.Tasks;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.StructType;

/** The commit that takes rows out of a table. Its record swaps each file that has one for a copy, or for none. */
final class ErasingWrite extends SwappingWrite {
    /** What a task gets. */
    private record Order(FoundRows rows, String target) implements Serializable {}

    private final SinkContext context;
    private final Publisher publisher;
    private final TableLayout layout;
    private final List<FoundRows> rows;

    ErasingWrite(
            HiveTableContext table,
            SinkContext context,
            CommitLog log,
            Publisher publisher,
            TableLayout layout,
            List<FoundRows> rows) {
        super(table, log);
        this.context = context;
        this.publisher = publisher;
        this.layout = layout;
        this.rows = rows;
    }

    @Override
    public Written commit(Commit commit) {
        CommitRecord last = log.head().orElseThrow();
        CopyNames names = new CopyNames(table, log.nextNumber(), staging());
        Map<Path, FileStatus> neighbours = new HashMap<>();
        List<Path> folders =
                rows.stream().map(found -> pathOf(found).getParent()).distinct().toList();
        new TableFolders(table).filesUnder(folders).forEach(file -> neighbours.put(file.getPath(), file));
        List<FileMove> all = names.moves(
                rows.stream().map(found -> statusOf(found, neighbours)).toList(),
                neighbours.keySet(),
                commit.position().topics());
        List<FileMove> moves = new ArrayList<>();
        List<Order> orders = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            if (rows.get(i).isWholeFile()) {
                neighbours.remove(pathOf(rows.get(i)));
            } else {
                moves.add(all.get(i));
                orders.add(new Order(
                        rows.get(i),
                        FileMove.resolve(table.location(), all.get(i).from()).toString()));
            }
        }
        long bytes = copy(orders);
        List<Path> emptied = ListUtils.removeAll(
                folders, neighbours.keySet().stream().map(Path::getParent).collect(toSet()));
        emptied.remove(table.location());
        append(new CommitRecord(
                log.nextNumber(),
                Instant.now(),
                commit.position(),
                table.definition(layout),
                CommitRecord.Changes.replacing(
                                relative(rows.stream().map(ErasingWrite::pathOf).toList()), moves, commit.letters())
                        .emptying(relative(emptied)),
                last.eventTimes().without(relative(emptied)),
                Transformed.asOf(last, table.config())));
        return new Written(moves.size(), bytes);
    }

    @Override
    public void publish() {
        publisher.publish(appended(), layout);
    }

    /** Stages the copies in Spark's tasks, and returns their bytes. */
    private long copy(List<Order> orders) {
        StructType columns = (StructType) CharVarcharUtils.replaceCharVarcharWithString(layout.dataColumns());
        FileRetyping copier = new FileRetyping(
                context.taskStorage().get(),
                table.format(),
                table.config().target().compression(),
                columns,
                columns,
                table.config().decode().zone());
        List<Long> lengths = Tasks.map(
                context.session().get(),
                Tasks.shares(
                        orders,
                        order -> order.rows().file().bytes(),
                        table.config().target().flush().size()),
                order -> copier.copy(
                        pathOf(order.rows()),
                        new Path(order.target()),
                        order.rows().positions()));
        table.storage()
                .sync(orders.stream().map(order -> new Path(order.target())).toList());
        return lengths.stream().mapToLong(Long::longValue).sum();
    }

    private List<String> relative(List<Path> paths) {
        return paths.stream()
                .map(path -> FileMove.relative(table.location(), path))
                .toList();
    }

    private static FileStatus statusOf(FoundRows found, Map<Path, FileStatus> files) {
        return Optional.ofNullable(files.get(pathOf(found)))
                .orElseThrow(() ->
                        Failure.outage("another program has just removed " + pathOf(found) + ". Nothing was changed"));
    }

    private static Path pathOf(FoundRows found) {
        return new Path(found.file().location());
    }
}
