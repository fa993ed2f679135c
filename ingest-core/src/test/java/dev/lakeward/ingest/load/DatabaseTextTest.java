package dev.lakeward.ingest.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeward.ingest.compat.Jdbc;
import org.junit.jupiter.api.Test;

class DatabaseTextTest {
    /** SQL Server's money is a plain decimal, for JDBC and for Debezium. */
    @Test
    void onlyTheMoneyOfPostgreSqlIsRefused() {
        Jdbc.Column money = new Jdbc.Column("price", "money", 19, true);

        assertThat(DatabaseText.isUnlikeChanges(money, Database.Vendor.POSTGRESQL))
                .isTrue();
        assertThat(DatabaseText.isUnlikeChanges(money, Database.Vendor.OTHER)).isFalse();
    }
}
