package dev.lakeward.ingest.table;

import static java.util.Objects.requireNonNull;

import dev.lakeward.ingest.config.Route;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.error.Failure;
import dev.lakeward.ingest.kafka.StartingPoint;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Succession;
import dev.lakeward.ingest.position.Topics;
import dev.lakeward.ingest.sink.Sink;
import dev.lakeward.ingest.sink.TableState;
import dev.lakeward.ingest.state.History;
import dev.lakeward.ingest.state.StateFolder;
import dev.lakeward.ingest.state.Witness;
import dev.lakeward.ingest.storage.Storage;
import dev.lakeward.ingest.util.Log;
import java.time.Instant;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Holds a table's stored position against its {@link Witness}, and keeps the witness and the {@link History} up to date. */
public final class PositionGuard {
    private final TableConfig config;
    private final TableState state;
    private final Optional<Position> undone;
    private final Witness witness;
    private final Optional<History> history;
    private Witness.@Nullable Entry witnessed;
    private boolean warnedOfFailure;

    public PositionGuard(TableConfig config, Sink sink, Storage storage) {
        this.config = config;
        this.state = sink.state();
        this.undone = sink.undonePosition();
        this.witness = new Witness(storage, config, sink.workFolder());
        this.history = StateFolder.of(config).map(folder -> new History(storage, folder, config.name()));
        try {
            this.witnessed = witness.read().orElse(null);
        } catch (Failure e) {
            // A table that has its position needs no witness to go on.
            if (state.position() == null) {
                throw e;
            }
            warnOnce(e);
        }
    }

    /** The places of the table's topics. They outlast a lost position, since the table may go on from its witness. */
    public Topics topics() {
        Optional<Position> known = Optional.ofNullable(state.position())
                .or(() -> Optional.ofNullable(witnessed).map(Witness.Entry::position))
                .or(() -> undone)
                .or(() -> config.route().map(Route::from));
        return StartingPoint.order(config.source(), known);
    }

    /** The position at which the table goes on. It is refused if the table has lost the position that it once had. */
    public Position resolve(StartingPoint start) {
        // A table that was rolled back and still has rows is its own witness.
        Witness.Entry seen = witnessed != null || !state.hasData()
                ? witnessed
                : undone.map(position -> new Witness.Entry(position, true)).orElse(null);
        if (seen == null && state.position() == null && config.source().checkpoint() == null && witness.isCutShort()) {
            throw Failure.missing(
                    state.location() + " has lost its position, and " + witness.file()
                            + " no longer tells it. If the table is only away, bring it back. Otherwise give --checkpoint, or delete that file to load it afresh");
        }
        if (seen == null || state.position() != null) {
            Optional<Position> known = Optional.ofNullable(state.position())
                    .or(() -> config.route().map(route -> firstPositionOf(route, start.topic())));
            return start.resolve(known.orElse(null), state.hasData());
        }
        String checkpoint = config.source().checkpoint();
        if (checkpoint != null && !seen.position().checkpoints().contains(checkpoint)) {
            return start.resolve(seen.position().withAccounts(Accounts.NONE), state.hasData());
        }
        if (!seen.hasRows() && !state.hasData()) {
            // Nothing but a position was lost, and the witness has that.
            return start.resolve(seen.position(), /* hasData= */ false);
        }
        throw Failure.missing(state.location() + " has lost its position, which was " + seen.position()
                + "; it was emptied, rolled back or removed, or its storage is not mounted. If it is only away, bring it back. To go on from there, give --checkpoint "
                + seen.position() + ". To load it afresh, empty it and delete " + witness.file());
    }

    /** Warns if the table has gone back since it was last written. Its rows went back with it, so it may go on. */
    void warnIfTableWentBack() {
        Witness.Entry seen = witnessed;
        Position stored = state.position();
        if (seen != null
                && stored != null
                && seen.position().isAheadAnywhereOf(stored)
                && Succession.of(seen.position(), stored) == Succession.WENT_BACK) {
            Log.warn(
                    config.name(),
                    "went back from " + seen.position() + " to " + stored
                            + ", as after a restore or a rollback, and reads on from there");
        }
    }

    /** Notes a position that the table has stored. The commit stands even if this fails. */
    void record(Position position) {
        noteInHistory(position);
        Witness.Entry seen = witnessed;
        // A position with no accounts is from an earlier release or another tool, so the table's rows were never
        // counted.
        boolean hasRows = position.accounts().commits() == 0
                || position.accounts().total().rows() > 0
                || (seen != null ? seen.hasRows() : state.hasData());
        Witness.Entry next = new Witness.Entry(position, hasRows);
        if (next.equals(seen)) {
            return;
        }
        try {
            witness.write(next);
            witnessed = next;
        } catch (Failure e) {
            warnOnce(e);
        }
    }

    /** Notes a commit. The one that the table had when it was opened may be missing, if its writer died just after it. */
    void noteInHistory(Position position) {
        Instant time = state.committedAt()
                .filter(unused -> position.equals(state.position()))
                .orElseGet(Instant::now);
        try {
            history.ifPresent(commits -> commits.note(position, time));
        } catch (Failure e) {
            warnOnce(e);
        }
    }

    /** A routed table begins where its home table met its value, unless an earlier delete could outrank a change that comes by another partition. */
    private Position firstPositionOf(Route route, TopicState topic) {
        boolean needsEarlierDeletes = config.target().write().replacesRows()
                && topic.latest().size() > 1
                && !requireNonNull(config.routing()).rule().readsSource();
        if (!needsEarlierDeletes) {
            return route.from();
        }
        SortedMap<Integer, Long> offsets = new TreeMap<>(route.from().offsets());
        offsets.replaceAll((partition, next) -> Math.min(next, topic.earliest().getOrDefault(partition, next)));
        return route.from().withOffsets(offsets);
    }

    private void warnOnce(Failure failure) {
        if (!warnedOfFailure) {
            warnedOfFailure = true;
            Log.warn(
                    config.name(),
                    "has no witness or history, so it could start afresh if its folder were emptied: "
                            + failure.getMessage());
        }
    }
}
