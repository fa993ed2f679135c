package dev.lakeward.ingest.mode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeward.ingest.order.Stamp;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Rows and key files hold these bytes, so a later release must read them. */
class StoredStampsTest {
    private static final String STAMP = "00000007" + "01" + "02" + "03" + "04" + "0105";

    @Test
    void version1IsRead() {
        Stamp stamp = Stamp.of(HexFormat.of().parseHex("31" + STAMP));
        assertThat(stamp).usingRecursiveComparison().isEqualTo(new Stamp(7, 1, 2, 3, 4, new byte[] {5}));
        assertThat(LastChanges.of(HexFormat.of().parseHex("72" + "01" + STAMP + STAMP + "01" + STAMP + "00")))
                .usingRecursiveComparison()
                .isEqualTo(new LastChanges(List.of(new LastChanges.Repeat(stamp, stamp)), List.of(stamp), List.of()));
    }

    @Test
    void aLaterVersionIsRefused() {
        assertThatThrownBy(() -> Stamp.of(HexFormat.of().parseHex("32" + STAMP)))
                .hasMessageContaining("upgrade Lakeward");
    }
}
