package dev.lakeward.ingest.group;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.jspecify.annotations.Nullable;

/** Makes a Kafka group share out tables, and no partitions. It is public because Kafka's consumer creates it. */
public final class TableAssignor implements ConsumerPartitionAssignor, Configurable {
    /** The consumer's setting that holds the instance's {@link Tenure}. */
    static final String TENURE = "lakeward.tenure";

    private @Nullable Tenure tenure;

    @Override
    public void configure(Map<String, ?> settings) {
        tenure = (Tenure) settings.get(TENURE);
    }

    @Override
    public String name() {
        return "lakeward-tables";
    }

    @Override
    public ByteBuffer subscriptionUserData(Set<String> topics) {
        return Messages.write(requireNonNull(tenure).beginJoin());
    }

    @Override
    public GroupAssignment assign(Cluster cluster, GroupSubscription members) {
        Map<String, Offer> offers = new HashMap<>();
        members.groupSubscription()
                .forEach((member, subscription) -> offers.put(
                        member,
                        Messages.read(subscription.userData(), Offer.class).orElse(Offer.NOTHING)));
        Map<String, Assignment> assignments = new HashMap<>();
        Division.of(offers)
                .forEach((member, share) -> assignments.put(member, new Assignment(List.of(), Messages.write(share))));
        return new GroupAssignment(assignments);
    }

    @Override
    public void onAssignment(Assignment assignment, ConsumerGroupMetadata group) {
        requireNonNull(tenure)
                .take(
                        Messages.read(assignment.userData(), Share.class).orElse(new Share(Set.of(), 0)),
                        group.memberId(),
                        group.generationId());
    }
}
