package dev.lakeward.ingest.web;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShownTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "field n: 'secret' is no int",
                "field n: 'it's a secret' is no int",
                "field n: For input string: \"secret\"",
                "field n: Unrecognized token 'a secret that was cut sho",
                "field n: cannot compute x: The value secret cannot be cast",
                "field n: its transformer failed: no such user secret"
            })
    void aRecordsValueIsLeftOut(String message) {
        assertThat(Shown.of(message)).startsWith("field n: ").doesNotContain("secret");
    }

    @Test
    void anApostropheIsNoQuotationMark() {
        String message = "the table's key lacks the records' id; set ingest.key";

        assertThat(Shown.of(message)).isEqualTo(message);
    }
}
