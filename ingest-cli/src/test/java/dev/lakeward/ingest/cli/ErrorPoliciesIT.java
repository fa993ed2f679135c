package dev.lakeward.ingest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.testkit.Broker;
import dev.lakeward.testkit.Records;
import dev.lakeward.testkit.Unchecked;
import java.util.HexFormat;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorPoliciesIT {
    private final Lake lake = new Lake().common("max.retries=0");

    @AfterEach
    void mendRegistry() {
        Stack.REGISTRY.recover();
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "hudi"})
    void deadLettersKeepTheRecordAndAreReplayedOnce(String format) {
        int unknown = 900_000 + format.length();
        byte[] early = Records.framed(unknown, Events.record(1));
        lake.table("t", "ingest.format=" + format, "ingest.op=INSERT", "ingest.error.policy=NOOP")
                .events("t", 0, 1)
                .sendBytes("t", 0, early)
                .sendText("t", "junk")
                .run()
                .succeeds();
        assertThat(lake.letters("t", "topic, \"partition\", \"offset\", hex(value), error")
                        .get(0))
                .isEqualTo(lake.topic("t") + "|0|1|"
                        + HexFormat.of().withUpperCase().formatHex(early)
                        + "|the schema registry does not know schema id " + unknown);
        Stack.REGISTRY.put(unknown, lake.db + "late", "AVRO", Events.SCHEMA.toString());
        lake.run("replay").succeeds();
        lake.run("replay").succeeds();
        lake.run().succeeds();
        Events.assertRows(lake.read("t", Events.COLUMNS), 0, 2);
        assertThat(lake.letters("t", "\"offset\"")).containsExactly("2");
    }

    @Test
    void tooLargeAShareOfBadRecordsStopsTheTable() {
        lake.table("t", "ingest.error.policy=NOOP", "ingest.error.max.bad.share=25%")
                .events("t", 0, 2)
                .sendText("t", "junk")
                .run()
                .fails("1 of the batch's 3");
        assertThat(lake.letters("t", "error")).isEmpty();
        lake.events("t", 2, 3).run().succeeds();
    }

    @ParameterizedTest
    @CsvSource({"NOOP, 401", "NOOP, 503", "RETRY, 429", "RETRY, 404"})
    void anOutageIsNeverTakenForBadData(String policy, int status) {
        lake.table("t", "ingest.error.policy=" + policy, "ingest.error.retries=1")
                .events("t", 0, 1);
        try (Running job = lake.start("--continuous")) {
            job.awaitLog("committed 1 rows");
            Stack.REGISTRY.fail(status);
            lake.send("t", Records.schema("id long", "tag string?"), 1L, "x");
            job.awaitLog(policy.equals("NOOP") ? "at the next trigger" : "the table has failed");
            Stack.REGISTRY.recover();
            job.awaitLog("is well again");
            job.stop().succeeds();
        }
        assertThat(lake.duck("t", "id, tag")).containsExactly("0|null", "1|x");
        assertThat(lake.letters("t", "error")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"THROW, 0", "RETRY, 2", "NOOP, 0"})
    void aRunThatEndsBehindAnOutageFails(String policy, int retries) {
        lake.table("t", "ingest.error.policy=" + policy, "ingest.error.retries=2")
                .events("t", 0, 1);
        Stack.REGISTRY.fail(500);
        assertThat(StringUtils.countMatches(lake.run().fails("answered 500").log(), "(retry "))
                .isEqualTo(retries);
    }

    @Test
    void saslReachesEveryClientAndItsSecretIsNeverPrinted() {
        lake.environment.put("PASS", Broker.PASSWORD);
        lake.common(
                        "bootstrap.servers=" + Stack.BROKER.saslAddress(),
                        "security.protocol=SASL_PLAINTEXT",
                        "sasl.mechanism=PLAIN",
                        "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username=\"lake\" password=\"${env:PASS}\";")
                .table("t", "ingest.group.commit=true")
                .events("t", 0, 3);
        assertThat(lake.run("check").succeeds().toString() + lake.run().succeeds())
                .doesNotContain(Broker.PASSWORD);
        assertThat(Unchecked.get(() -> Stack.BROKER
                                .admin()
                                .listConsumerGroupOffsets("lakeward." + lake.name("t"))
                                .partitionsToOffsetAndMetadata()
                                .get())
                        .values())
                .singleElement()
                .matches(offset -> offset.offset() == 3);
        lake.environment.put("PASS", "wrong-pass");
        assertThat(lake.run().fails("Authentication failed").toString()).doesNotContain("wrong-pass");
    }
}
