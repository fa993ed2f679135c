package dev.lakeward.ingest.monitor;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** What is measured of each table. Spark's metrics system and {@code /metrics} both have these, by their names in lower case. */
@SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
public enum TableGauge {
    ROWS(
            true,
            "Rows written since this job took the table.",
            stats -> stats.report().totals().rows()),
    BYTES(
            true,
            "Bytes written since this job took the table.",
            stats -> stats.report().totals().bytes()),
    DEAD_LETTERS(
            true,
            "Records set aside since this job took the table.",
            stats -> stats.report().totals().deadLetters()),
    RETRIES(
            true,
            "Retries after outages since this job took the table.",
            stats -> stats.report().retries()),
    LAG(false, "Unread offsets.", stats -> stats.report().lag() + stats.held()),
    HELD(false, "Unread offsets behind an open transaction.", TableStats::held),
    COMMIT_AGE_SECONDS(
            false,
            "Time since the last commit, or -1.",
            stats -> stats.report().committedAt().map(TableGauge::secondsSince).orElse(-1L)),
    STALENESS_SECONDS(
            false, "Time since the table last had all records.", stats -> secondsSince(stats.completeThrough())),
    STATE(
            false,
            "0 starting, 1 running, 2 retrying, 3 failed, 4 stopped, 5 done, 6 paused, 7 stalled.",
            stats -> List.of(TableReport.State.values()).indexOf(stats.report().state())),
    STATE_AGE_SECONDS(false, "Time in that state, or in trouble.", stats -> secondsSince(stats.since())),
    DOUBTS(false, "Stored doubts.", TableStats::doubts),
    RESCUED(false, "Records with values in _rescued.", TableStats::rescued),
    DEAD_LETTERS_WAITING(false, "Stored dead letters.", TableStats::waitingLetters);

    private final boolean onlyGrows;
    private final String help;
    private final ToLongFunction<TableStats> reading;

    TableGauge(boolean onlyGrows, String help, ToLongFunction<TableStats> reading) {
        this.onlyGrows = onlyGrows;
        this.help = help;
        this.reading = reading;
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean onlyGrows() {
        return onlyGrows;
    }

    public String help() {
        return help;
    }

    public long of(TableStats stats) {
        return reading.applyAsLong(stats);
    }

    private static long secondsSince(Instant time) {
        return Duration.between(time, Instant.now()).toSeconds();
    }
}
