package dev.lakeward.ingest.kafka;

import dev.lakeward.ingest.config.KafkaConfig;
import dev.lakeward.ingest.config.ServiceConfig;
import dev.lakeward.ingest.error.Failure;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The clients of the Kafka group through which a job's instances share its tables. */
public final class GroupClients {
    /** An instance hears of another's coming or going by its next heartbeat. */
    private static final int HEARTBEAT_MILLIS = 1000;

    private GroupClients() {}

    /** The user's settings for consumers that read, such as a long session, do not hold for this one. */
    public static KafkaConsumer<byte[], byte[]> member(
            KafkaConfig kafka, ServiceConfig.Group group, Map<String, Object> more) {
        int timeout = Math.toIntExact(group.timeout().toMillis());
        Map<String, Object> settings = ClientSettings.consumer(kafka);
        settings.keySet()
                .removeAll(Set.of("group.instance.id", "group.protocol", "group.remote.assignor", "client.id"));
        settings.putAll(Map.of(
                "group.id", group.name(),
                "session.timeout.ms", timeout,
                "max.poll.interval.ms", timeout,
                "heartbeat.interval.ms", HEARTBEAT_MILLIS));
        settings.putAll(more);
        try {
            return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        } catch (KafkaException e) {
            throw ClientSettings.cannotConnect(kafka, e);
        }
    }

    /** Fails unless the job may join. Joining would move tables, so it asks to remove a member that does not exist, which takes the same right. */
    public static void requireRight(ServiceConfig.Group group) {
        try (Admin admin = Admin.create(ClientSettings.admin(group.kafka()))) {
            admin.removeMembersFromConsumerGroup(
                            group.name(),
                            new RemoveMembersFromConsumerGroupOptions(
                                    List.of(new MemberToRemove("lakeward-check-" + UUID.randomUUID()))))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (RuntimeException e) {
            if (ExceptionUtils.indexOfType(e, UnknownMemberIdException.class) < 0
                    && ExceptionUtils.indexOfType(e, GroupIdNotFoundException.class) < 0) {
                throw explain(group, e);
            }
        }
    }

    public static Failure explain(ServiceConfig.Group group, Throwable thrown) {
        String what = "cannot join the Kafka group " + group.name() + " of ingest.instances.group";
        if (ExceptionUtils.indexOfType(thrown, GroupAuthorizationException.class) >= 0) {
            return Failure.fault(what
                    + ", because its Kafka user lacks the right Read on that group; grant it, as by kafka-acls --add --operation Read --group "
                    + group.name());
        }
        if (ExceptionUtils.indexOfType(thrown, InconsistentGroupProtocolException.class) >= 0) {
            return Failure.fault(what + ", because other consumers use that group; choose another name");
        }
        return Failure.outage(what, thrown);
    }
}
