package dev.lakeward.ingest.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.config.LifeConfig;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseTest {
    /** None of these is connected to. */
    @ParameterizedTest
    @CsvSource({"jdbc:db2:shop, true", "jdbc:aws-wrapper:postgresql:shop, true", "jdbc:derby:memory:shop, false"})
    void aDatabaseThatCannotBeAskedMayBeAReplicaUnlessItIsEmbedded(String url, boolean mayBe) {
        Database database = new Database(new LifeConfig.Initial("jdbc", null, Map.of("url", url)));

        assertThat(database.mayBeReplica()).isEqualTo(mayBe);
    }
}
