package dev.lakeward.ingest.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.config.TableName;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KeptPiecesTest {
    private static final Instant NOW = Instant.EPOCH;
    private static final TableName FAST = TableName.parse("db.fast");
    private static final TableName SLOW = TableName.parse("db.slow");

    private final List<Split> discarded = new ArrayList<>();
    private final KeptPieces pieces = new KeptPieces(discarded::add);

    @Test
    void onlyTheOffsetsThatNoTableHasFetchedAreFetched() {
        pieces.add(split(10, 20, 1));

        assertThat(pieces.reserve(FAST, List.of(new OffsetRange(0, 5, 25))))
                .containsExactly(new OffsetRange(0, 5, 10), new OffsetRange(0, 20, 25));
        assertThat(pieces.reserve(FAST, List.of(new OffsetRange(0, 12, 20)))).isEmpty();
        assertThat(pieces.upToHead(List.of(new OffsetRange(0, 12, 30)))).containsExactly(new OffsetRange(0, 12, 20));
    }

    @Test
    void aPieceGoesOnceEveryTableHasPassedItOrLeft() {
        move(SLOW, 0, NOW);
        pieces.add(split(0, 10, 1));
        move(FAST, 10, NOW);
        assertThat(discarded).isEmpty();

        pieces.leave(SLOW, NOW);
        assertThat(discarded).hasSize(1);
    }

    @Test
    void aTableThatHasYetToOpenIsAwaitedOnlyForAWhile() {
        pieces.await(SLOW, NOW);
        pieces.add(split(0, 10, 1));
        move(FAST, 10, NOW);
        assertThat(discarded).isEmpty();

        move(FAST, 10, NOW.plus(Duration.ofHours(1)));
        assertThat(discarded).hasSize(1);
    }

    @Test
    void aTableThatFallsFarBehindLosesItsPiecesButNotThoseThatItIsReading() {
        move(SLOW, 0, NOW);
        pieces.add(split(0, 10, KeptPieces.MOST_BYTES));
        pieces.reserve(SLOW, List.of(new OffsetRange(0, 0, 10)));
        Split unread = split(10, 20, KeptPieces.MOST_BYTES);
        pieces.add(unread);
        move(FAST, 20, NOW);

        assertThat(discarded).containsExactly(unread);
    }

    private void move(TableName table, long offset, Instant now) {
        pieces.move(table, table, Position.of(Topics.of("t", null), Map.of(0, offset)), now);
    }

    private static Split split(long from, long until, long bytes) {
        Contents contents = new Contents(Map.of(), false, 0, 0, bytes, null, RoutePlanner.Needs.none());
        return new Split(null, List.of(new Split.Piece(null, 0, new OffsetRange(0, from, until), contents)));
    }
}
