package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeward.ingest.util.Json;
import dev.lakeward.testkit.Broker;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Jobs with one {@code ingest.instances.group} share their tables. The chaos trial also kills and freezes them. */
class InstancesIT {
    private static final List<String> TABLES = List.of("a", "b", "c", "d");

    private final Lake lake = new Lake();

    @Test
    void twoInstancesWithDifferentTablesShareThemAndOneTakesOver() {
        lake.common("ingest.instances.group=" + lake.db);
        TABLES.forEach(table -> lake.table(table).events(table, 0, 2));
        try (Running old =
                lake.start("--continuous", "--tables", lake.name("a") + "," + lake.name("b") + "," + lake.name("c"))) {
            old.awaitLog("has 3 of 3 tables, among 1 instances");
            try (Running next = lake.start("--continuous")) {
                next.awaitLog("has 2 of 4 tables, among 2 instances");
                assertThat(StringUtils.countMatches(next.log(), "goes to another instance"))
                        .isOne();
                awaitInstancesInStatus(next);
                lake.run("pause", "--tables", lake.name("d")).exits(0, "waits for the running job");
                lake.run("resume", "--tables", lake.name("d")).succeeds();

                old.stop().succeeds();
                TABLES.forEach(table -> lake.events(table, 2, 4));
                TABLES.forEach(table -> next.awaitLog(lake.topic(table) + ",0:4"));
                awaitInstancesInStatus(next);
                assertThat(next.stop().succeeds().log()).doesNotContain("ERROR");
            }
        }
        TABLES.forEach(table -> assertThat(lake.duck(table, "id")).containsExactlyInAnyOrder("0", "1", "2", "3"));
    }

    /** Commands learn of a table's instance from its heartbeat, which may come after its first commit. */
    private void awaitInstancesInStatus(Running job) {
        String thisProcess = ":" + ProcessHandle.current().pid();
        job.awaitThat(() -> {
            List<String> instances = Json.read(
                            lake.run("status", "--json").succeeds().out(), JsonNode.class)
                    .findValuesAsText("instance");
            return instances.size() == TABLES.size() && instances.stream().allMatch(name -> name.endsWith(thisProcess));
        });
    }

    @Test
    @Tag("slow")
    void checkNamesTheRightThatTheGroupNeeds() throws Exception {
        try (Broker broker = Broker.withAuthorizer(lake.folder.resolve("broker"))) {
            broker.admin()
                    .createTopics(List.of(new NewTopic(lake.topic("t"), 1, (short) 1)))
                    .all()
                    .get();
            grant(broker, ResourceType.TOPIC, lake.topic("t"), AclOperation.READ);
            grant(broker, ResourceType.GROUP, "shared", AclOperation.DESCRIBE);
            lake.table("t", "ingest.source=json")
                    .common(
                            "ingest.instances.group=shared",
                            "bootstrap.servers=" + broker.saslAddress(),
                            "security.protocol=SASL_PLAINTEXT",
                            "sasl.mechanism=PLAIN",
                            "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username=\""
                                    + Broker.USER + "\" password=\"" + Broker.PASSWORD + "\";");
            lake.run("check").fails("lacks the right Read on that group");

            try (Running job = lake.start("--continuous")) {
                job.awaitLog("lacks the right Read on that group");
                grant(broker, ResourceType.GROUP, "shared", AclOperation.READ);
                job.awaitLog("has 1 of 1 tables");
                lake.run("check").succeeds();
            }
        }
    }

    private static void grant(Broker broker, ResourceType type, String name, AclOperation right) throws Exception {
        broker.admin()
                .createAcls(List.of(new AclBinding(
                        new ResourcePattern(type, name, PatternType.LITERAL),
                        new AccessControlEntry("User:" + Broker.USER, "*", right, AclPermissionType.ALLOW))))
                .all()
                .get();
    }

    @Test
    void aGroupThatCannotWorkIsRefused() {
        lake.table("t")
                .common(
                        "ingest.instances.group=g",
                        "group.id=g",
                        "ingest.group.commit=true",
                        "ingest.instances.timeout=1s");

        lake.run("check").exits(2, "it is also the group.id", "expected from 6s to 30m");
    }
}
