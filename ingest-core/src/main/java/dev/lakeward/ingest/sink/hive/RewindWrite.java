package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.sink.SinkContext;
import dev.lakeward.ingest.sink.TableLayout;
import dev.lakeward.ingest.sink.file.FileMove;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/** The commit of a rewind. Its record lists the files that go, so the next start removes them if this process cannot. */
final class RewindWrite extends SwappingWrite {
    private final SinkContext context;
    private final Publisher publisher;
    private final TableLayout layout;
    private final FileCut cut;

    RewindWrite(
            HiveTableContext table,
            SinkContext context,
            CommitLog log,
            Publisher publisher,
            TableLayout layout,
            FileCut cut) {
        super(table, log);
        this.context = context;
        this.publisher = publisher;
        this.layout = layout;
        this.cut = cut;
    }

    @Override
    public Written commit(Commit commit) {
        CommitRecord last = log.head().orElseThrow();
        FileNamer names = new FileNamer(table, commit.position().topics(), log.nextNumber());
        List<FileCopy.Staged> copies = FileCopy.stage(cut.copies(), table, context, staging());
        List<FileMove> moves =
                copies.stream().map(copy -> copy.move(table.location(), names)).toList();
        append(new CommitRecord(
                log.nextNumber(),
                Instant.now(),
                commit.position(),
                table.definition(layout),
                CommitRecord.Changes.replacing(removedFiles(), moves, commit.letters()),
                last.eventTimes().withoutClocksOf(commit.position().rangesUpTo(last.position())),
                Transformed.asOf(last, table.config()).cutAt(commit.position())));
        return new Written(
                copies.size(), copies.stream().mapToLong(FileCopy.Staged::bytes).sum());
    }

    @Override
    public void publish() {
        publisher.publish(appended(), layout);
    }

    /** A partition that loses rows is no longer done. Its marker goes first, and comes back once event time has passed it again. */
    private List<String> removedFiles() {
        List<Path> data = cut.removed().stream().map(file -> file.file().path()).toList();
        Stream<Path> markers = table.settings().doneMarkers() == null
                ? Stream.empty()
                : data.stream()
                        .map(file -> new Path(file.getParent(), Publisher.DONE_MARKER))
                        .distinct();
        return Stream.concat(markers, data.stream())
                .map(file -> FileMove.relative(table.location(), file))
                .toList();
    }
}
