package dev.lakeward.ingest.table;

import static java.util.stream.Collectors.toMap;

import dev.lakeward.ingest.audit.Scope;
import dev.lakeward.ingest.config.TableConfig;
import dev.lakeward.ingest.kafka.KafkaCluster;
import dev.lakeward.ingest.kafka.StartingPoint;
import dev.lakeward.ingest.kafka.TopicState;
import dev.lakeward.ingest.load.Takeover;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Coverage;
import dev.lakeward.ingest.position.Facts;
import dev.lakeward.ingest.position.Life;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Topics;
import java.util.Map;
import java.util.TreeMap;

/**
 * Works out where a reload begins.
 *
 * @param old the table's position
 * @param topic numbered as the reloaded table numbers its topics
 */
public record ReloadStart(TableConfig config, Position old, TopicState topic, KafkaCluster kafka) {
    /** The draft's commits are numbered on from the table's, so that the files which are named for them can be told apart. */
    public Position position(boolean keepsEarlierDefaults) {
        Position start = Position.of(topic.topics(), offsets());
        String checkpoint = config.source().checkpoint();
        Life life = new Life(
                config.life().initial() == null ? null : Life.Load.before(start.offsets()),
                old.life().purge(),
                null,
                0);
        return start.withCheckpoints(
                        checkpoint != null && isPlaced() ? old.checkpoints().plus(checkpoint) : old.checkpoints())
                .withAccounts(new Accounts(
                        old.accounts().commits(),
                        new TreeMap<>(),
                        Accounts.Account.EMPTY,
                        Accounts.Account.EMPTY,
                        Coverage.UNKNOWN.opened(null, false)))
                .withFacts((keepsEarlierDefaults ? Facts.OF_EARLIER_RELEASE : Facts.NONE)
                        .withRouting(old.facts().routing())
                        .withDoubts(new Takeover(config, topic)
                                .requireConnector(isPlaced() || config.source().resetsTableWithRows()))
                        .withLife(life));
    }

    /** Whether a {@code --checkpoint} that the table has not obeyed says where to begin. */
    public boolean isPlaced() {
        String checkpoint = config.source().checkpoint();
        return checkpoint != null && !old.checkpoints().contains(checkpoint);
    }

    /** The records that the table has read since any first load, and that Kafka still has. */
    public Scope scope() {
        return Scope.of(old.withLife(Life.NONE), topic, config.source().offsetReset());
    }

    private Map<Integer, Long> offsets() {
        if (isPlaced()) {
            return new StartingPoint(config.source(), kafka, topic)
                    .resolve(null, /* hasData= */ false)
                    .offsets();
        }
        if (config.source().topics().size() == 1
                && !config.source().resetsTableWithRows()
                && new Takeover(config, topic).isAtEnd()) {
            return topic.latest();
        }
        if (config.life().initial() != null
                && old.life().load() == null
                && !config.target().write().looksUpKeys()) {
            throw FirstLoad.needsTakeover(config, "");
        }
        Map<Integer, Long> offsets = new TreeMap<>(topic.earliest());
        // A table that began with a load which is no longer set has only its topic to go by.
        if (config.life().initial() != null || old.life().load() == null) {
            Map<Integer, Long> read =
                    scope().ranges().stream().collect(toMap(OffsetRange::partition, OffsetRange::from, Math::min));
            offsets.replaceAll((partition, first) -> old.topics().isSameAt(Topics.placeOf(partition), topic.topics())
                    ? Math.min(
                            topic.latest().getOrDefault(partition, first),
                            Math.max(first, read.getOrDefault(partition, old.next(partition))))
                    : first);
        }
        return offsets;
    }
}
