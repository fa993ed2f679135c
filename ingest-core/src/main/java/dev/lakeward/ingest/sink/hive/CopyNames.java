package dev.lakeward.ingest.sink.hive;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.sink.file.FileMove;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Names the copies that one commit swaps in for whole files. */
record CopyNames(HiveTableContext table, long commit, Path staging) {
    /** A copy is named for the offsets of its source. One of another program's file gets a name that tells none. */
    List<FileMove> moves(List<FileStatus> sources, Set<Path> taken, Topics topics) {
        NameReader reader = new NameReader(table.settings().fileNames().template(), topics);
        FileNamer names = new FileNamer(table, topics, commit);
        List<FileMove> moves = new ArrayList<>();
        for (FileStatus source : sources) {
            Path target = reader.read(source)
                    .map(own -> names.nameBeside(
                            taken,
                            new FileNamer.Wanted(own.path().getParent(), own.partition(), own.first(), own.last())))
                    .orElseGet(() -> nameForOthers(source.getPath()));
            moves.add(FileMove.of(
                    table.location(), new Path(staging, UUID.randomUUID().toString()), target));
        }
        return moves;
    }

    private Path nameForOthers(Path source) {
        if (!source.toString().startsWith(table.location() + "/")) {
            throw Failure.fault(
                    "the table's files cannot be written again, because another program wrote " + source
                            + " outside the table's folder, and another table may read it; move that partition into the folder, or load a new table");
        }
        return new Path(
                source.getParent(),
                "part-" + UUID.randomUUID() + "." + table.format().name().toLowerCase(Locale.ROOT));
    }
}
