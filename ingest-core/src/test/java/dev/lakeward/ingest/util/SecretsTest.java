package dev.lakeward.ingest.util;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:db2://db:50000/shop:password=hunter2;",
                "jdbc:teradata://db/USER=ann,PASSWORD=hunter2",
                "jdbc:teradata://db/PASSWORD=hunter2",
                "jdbc:mysql://(host=db,user=ann,password=hunter2)/shop",
                "jdbc:sqlserver://db;password={a;}}hunter2};encrypt=true",
                "AccountEndpoint=https://db;AccountKey=hunter2"
            })
    void aPasswordIsHiddenInEachDriversSpellingOfAUrl(String url) {
        assertThat(Secrets.hide(url)).contains("db", Secrets.MASK).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"spark.cosmos.accountKey", "es.net.http.auth.pass", "connectionString", "awsAccessKey"})
    void theOptionsOfOtherDataSourcesAreSecretsToo(String option) {
        assertThat(Secrets.isSecretKey("ingest.initial.option." + option)).isTrue();
    }
}
