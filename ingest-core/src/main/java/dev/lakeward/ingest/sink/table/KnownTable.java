package dev.lakeward.ingest.sink.table;

import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Succession;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.letters.PendingLetters;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one sink knows of its table: the last commit that it read or made, which it holds against what the table stores. */
public abstract class KnownTable<C extends KnownTable.Commit> {
    /** What a format stores with each of Lakeward's commits. */
    public interface Commit {
        Position position();

        /** The folder in which the letters were staged. While it exists, they may be unpublished. */
        String staging();

        PendingLetters letters();
    }

    private final WorkFolder folder;
    private @Nullable C last;

    protected KnownTable(WorkFolder folder) {
        this.folder = folder;
    }

    /** Reads the table's present state. */
    public abstract void refresh();

    /** Whether, as of the last refresh, someone else has created, dropped or altered the table. */
    public abstract boolean wasAltered();

    /** The last commit as of the last refresh. */
    public abstract Optional<C> storedCommit();

    /** For messages. */
    protected abstract String location();

    public final WorkFolder folder() {
        return folder;
    }

    public final Optional<C> last() {
        return Optional.ofNullable(last);
    }

    public final @Nullable Position position() {
        return last == null ? null : last.position();
    }

    public final void committed(C commit) {
        last = commit;
    }

    /** Stores the commit of a table that has no columns yet, and so cannot be created. */
    public final void start(C commit, String json) {
        if (!folder.starts().take(commit.position().accounts().commits(), json)) {
            throw Failure.fenced(folder.root());
        }
        last = commit;
    }

    /** Refreshes the table, and fails unless it has the position and the definition that this sink knows. */
    public final void requireUnchanged() {
        refresh();
        Succession succession = succession();
        if (succession == Succession.OVERTAKEN) {
            throw Failure.fenced(location());
        }
        if (succession == Succession.WENT_BACK || wasAltered()) {
            throw new Sink.Altered();
        }
    }

    protected final Succession succession() {
        return Succession.of(position(), storedCommit().map(Commit::position).orElse(null));
    }
}
