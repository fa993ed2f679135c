package dev.lakeward.ingest.sink.stored;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.lakeward.ingest.position.Accounts;
import dev.lakeward.ingest.position.Checkpoints;
import dev.lakeward.ingest.position.Facts;
import dev.lakeward.ingest.position.OffsetRange;
import dev.lakeward.ingest.position.Position;
import dev.lakeward.ingest.position.Progress;
import dev.lakeward.ingest.position.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Position} as every table format stores it. Released tables hold these names, so they never change.
 *
 * <p>Version 1 ends with {@code lost}. Version 2 adds the components after it, and keeps the truncation in {@code changes}.
 * Version 3 adds {@code facts}, {@code progress}, Kafka's time of a truncation, and the count of rescued rows.
 * Version 4 adds {@code life} to the facts.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StoredPosition(
        String topic,
        @Nullable String topicId,
        SortedMap<Integer, Long> offsets,
        @Nullable String appliedCheckpoint,
        StoredChangeState.@Nullable StoredTruncation truncation,
        List<StoredRange> lost,
        @Nullable SortedMap<Integer, Integer> epochs,
        @Nullable List<String> earlierCheckpoints,
        @Nullable StoredChangeState changes,
        @Nullable StoredAccounts accounts,
        @Nullable List<StoredTopic> laterTopics,
        @Nullable StoredFacts facts,
        @Nullable StoredProgress progress) {
    /** A topic after the first. Its place in the list gives the numbers of its partitions, as {@link Topics} says. */
    record StoredTopic(String name, @Nullable String id) {}

    record StoredRange(int partition, long from, long until) {}

    public static StoredPosition of(Position position) {
        List<StoredTopic> later = position.topics().all().stream()
                .skip(1)
                .map(topic -> new StoredTopic(topic.name(), topic.id()))
                .toList();
        return new StoredPosition(
                position.topics().at(0).name(),
                position.topics().at(0).id(),
                position.offsets(),
                position.checkpoints().last(),
                null,
                position.lost().stream()
                        .map(range -> new StoredRange(range.partition(), range.from(), range.until()))
                        .toList(),
                position.epochs(),
                position.checkpoints().earlier(),
                StoredChangeState.of(position.changes()),
                StoredAccounts.of(position.accounts()),
                later.isEmpty() ? null : later,
                StoredFacts.of(position.facts()),
                StoredProgress.of(position.progress()));
    }

    public Position restore() {
        List<Topics.Topic> topics = new ArrayList<>(List.of(new Topics.Topic(topic, topicId)));
        if (laterTopics != null) {
            laterTopics.forEach(later -> topics.add(new Topics.Topic(later.name(), later.id())));
        }
        return new Position(
                new Topics(topics),
                offsets,
                requireNonNullElse(epochs, new TreeMap<>()),
                new Checkpoints(appliedCheckpoint, requireNonNullElse(earlierCheckpoints, List.of())),
                changes == null ? StoredChangeState.restoreVersion1(truncation) : changes.restore(),
                lost.stream()
                        .map(range -> new OffsetRange(range.partition(), range.from(), range.until()))
                        .toList(),
                accounts == null ? Accounts.NONE : accounts.restore(),
                facts == null ? Facts.OF_EARLIER_RELEASE : facts.restore(),
                progress == null ? Progress.NONE : progress.restore());
    }
}
